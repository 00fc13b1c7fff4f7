/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An old KGSL does not count a batch's active time. But a batch that preempts another ends first,
 * so its span is among the latest, and lies inside the other's.
 */
#ifndef TSYNC_PREEMPTION_H
#define TSYNC_PREEMPTION_H

#include "platform.h"

/* The compute ring runs beside the others, and not instead of them. */
#define TSYNC_COMPUTE_RING	4
/* How many batches can be taken off one. An old KGSL may lose a batch's ticks after 120. */
#define TSYNC_RECENT_RUNS	256

/**
 * struct tsync_runs - the latest batches that are inside no other; all zeroes is none
 * @recent: a stack, which loses its oldest when it is full
 * @top: the index of the newest
 * @depth: how many it holds
 * @whole_from_ns: it has every batch that started after this
 */
struct tsync_runs {
	struct {
		u64 start_ns;
		u64 end_ns;
	} recent[TSYNC_RECENT_RUNS];
	u32 top;
	u32 depth;
	u64 whole_from_ns;
};

/* Takes batches with GPU times as they retire. Returns its span, less those inside it. */
static inline u64 tsync_runs_add(struct tsync_runs *runs, const struct adreno_tsync_batch *batch)
{
	u64 ns = batch->end_ns - batch->start_ns;
	u32 top = runs->top;

	if (batch->rb == TSYNC_COMPUTE_RING)
		return ns;
	for (; runs->depth && runs->recent[top].start_ns > batch->start_ns &&
	       runs->recent[top].end_ns < batch->end_ns; runs->depth--) {
		ns -= min_t(u64, ns, runs->recent[top].end_ns - runs->recent[top].start_ns);
		top = (top - 1) % TSYNC_RECENT_RUNS;
	}
	top = (top + 1) % TSYNC_RECENT_RUNS;
	if (runs->depth < TSYNC_RECENT_RUNS)
		runs->depth++;
	else
		runs->whole_from_ns = max_t(u64, runs->whole_from_ns, runs->recent[top].start_ns);
	runs->recent[top].start_ns = batch->start_ns;
	runs->recent[top].end_ns = batch->end_ns;
	runs->top = top;
	return ns;
}

#endif /* TSYNC_PREEMPTION_H */
