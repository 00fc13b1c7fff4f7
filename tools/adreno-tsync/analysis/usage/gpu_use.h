/* SPDX-License-Identifier: GPL-2.0 */
/* What a process or a context asked of the GPU */
#ifndef ANALYSIS_USAGE_GPU_USE_H
#define ANALYSIS_USAGE_GPU_USE_H

#include "analysis/selection.h"
#include "util/order.h"

/**
 * struct gpu_use - the selected batches of some contexts
 * @batches: by class
 * @gpu_ns: their active time, also of those whose place on the timeline is unknown
 * @percent: @gpu_ns as a share of the selected time, or NAN if that has no length
 * @preempted_ns: the time inside timed batches for which they were not active
 * @active: the active time of each batch that has one. With none, @gpu_ns is unknown.
 * @wait: from queuing to the start, for each timed batch
 * @latency: from queuing to the end, likewise
 * @has_queued: if not, @wait and @latency run from submission
 * @inferred: KGSL gave no active time, so it was worked out from how batches overlap
 */
struct gpu_use {
	struct tally batches;
	u64 gpu_ns;
	double percent;
	u64 preempted_ns;
	struct spread active;
	struct spread wait;
	struct spread latency;
	bool has_queued;
	bool inferred;
};

/* A length in ticks needs only the counter's rate, so it can be known where the place is not. */
static inline bool batch_has_duration(const struct batch *batch)
{
	return batch_timed(batch) || (!batch_skipped(batch) && batch->active);
}

void gpu_use_measure(struct gpu_use *use, const struct context *const *contexts, size_t count,
		     const struct selection *selection, u64 duration_ns);

#endif /* ANALYSIS_USAGE_GPU_USE_H */
