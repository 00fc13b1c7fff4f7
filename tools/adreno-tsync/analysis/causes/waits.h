/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's dma fences, and other contexts' batches, that each context's batches waited for */
#ifndef ANALYSIS_CAUSES_WAITS_H
#define ANALYSIS_CAUSES_WAITS_H

#include "model/timeline.h"

/* @point is of SERIES_FENCE_WAIT, SERIES_BATCH_WAIT or SERIES_HARDWARE_FENCE, as @series says. */
struct gpu_wait {
	const struct kept_point *point;
	enum series_id series;
};

/* By context, and then by when they began */
struct waits {
	struct gpu_wait *all;
	size_t count;
};

/* Free the result's all afterwards. */
struct waits waits_list(const struct timeline *timeline);

/* Of the waits that held back @batch, the last to end, which it did at *@end_ns; or NULL */
const struct gpu_wait *waits_last_for(const struct waits *waits, const struct context *context,
				      const struct batch *batch, u64 *end_ns);

/*
 * Such as "batch 12 of decoder (pid 5600) ctx 15". @wait is one of @waits. Free it.
 * Sets *@holder to that context, or to NULL unless it is sure to be a batch of that one.
 */
char *wait_describe(const struct gpu_wait *wait, const struct waits *waits,
		    const struct timeline *timeline, const struct context **holder);

#endif /* ANALYSIS_CAUSES_WAITS_H */
