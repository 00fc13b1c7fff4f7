/* SPDX-License-Identifier: GPL-2.0 */
/* Where the time goes: what each of the apps' markers cost, with the markers inside it */
#ifndef ANALYSIS_USAGE_MARKER_COSTS_H
#define ANALYSIS_USAGE_MARKER_COSTS_H

#include "analysis/selection.h"

/**
 * struct marker_cost - all spans of one name in one process. What is unknown is NAN.
 * @pid: whose
 * @name: as the trace gave it, but with N for each number if those only count its spans
 * @count: how many spans
 * @wall_ns: their length
 * @cpu_ns: for how much of that their threads ran; this takes scheduling events
 * @gpu_ns: the GPU time of the batches that were queued in them; this takes KGSL's queued events
 * @batches: how many those are
 * @waits: it is a call that waits for the display or the GPU
 */
struct marker_cost {
	s32 pid;
	char name[ITEM_TEXT_LEN + 1];
	u64 count;
	double wall_ns;
	double cpu_ns;
	double gpu_ns;
	double batches;
	bool waits;
};

/* By process, and then the heaviest first */
struct marker_costs {
	struct marker_cost *all;
	size_t count;
};

/* Of the spans that begin in @selection. Free the result's all afterwards. */
struct marker_costs marker_costs_find(const struct timeline *timeline,
				      const struct selection *selection);

/* The part of @costs that is @pid's */
struct marker_costs marker_costs_of(struct marker_costs costs, s32 pid);

/* Its CPU time; without scheduling, its length unless it is known to wait */
double marker_work_ns(const struct marker_cost *cost);

#endif /* ANALYSIS_USAGE_MARKER_COSTS_H */
