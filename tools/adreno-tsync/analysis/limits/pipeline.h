/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that each of an app's frames passes through, and what they did for one */
#ifndef ANALYSIS_LIMITS_PIPELINE_H
#define ANALYSIS_LIMITS_PIPELINE_H

#include "analysis/limits/lap.h"
#include "util/order.h"

/* A game's thread, a renderer's, a driver's, and as many helpers */
#define MAX_PIPELINE 6

struct pipeline {
	const struct timeline *timeline;
	s32 pid;
	s32 tids[MAX_PIPELINE];
	size_t count;
};

/* Each thread, in order of the other thread of its process that may be its usual waker */
struct followers {
	struct keyed *all;
	size_t count;
};

/* Free the result's all afterwards. */
struct followers followers_find(const struct timeline *timeline);

/*
 * Those that queue and begin @frames, and those of the same process that wake them, or that they
 * wake, once a frame. A thread that keeps its own time is left out, however busy it is.
 */
struct pipeline pipeline_find(const struct timeline *timeline, const struct followers *followers,
			      const struct frame *const *frames, size_t count);

/* The longest sleep of any of the threads that lasted until just after @ns, or 0 */
u64 pipeline_awaited_ns(const struct pipeline *pipeline, u64 ns);

/*
 * Sets @lap's tid, LAP_CPU and LAP_STARVED from what the threads did in @window. Spinning is
 * left out: in a call that only waits, or in one that presents and lasts until @gpu_end_ns.
 */
void pipeline_measure(const struct pipeline *pipeline, struct lap *lap, struct span window,
		      u64 gpu_end_ns);

/* Adds to @busy when in @window a thread had work, or waited for storage or a helper's work. */
void pipeline_add_busy(const struct pipeline *pipeline, struct spans *busy, struct span window);

#endif /* ANALYSIS_LIMITS_PIPELINE_H */
