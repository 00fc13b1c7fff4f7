/* SPDX-License-Identifier: GPL-2.0 */
/* The one split of a frame's time. Each moment belongs to the oldest batch that is unfinished. */
#ifndef ANALYSIS_FRAMES_SPLIT_H
#define ANALYSIS_FRAMES_SPLIT_H

#include "model/timeline.h"

enum phase {
	PHASE_APP,		/* earlier batches were done and the next had not arrived */
	PHASE_DEPENDENCY,	/* queued to ready */
	PHASE_DISPATCH,		/* ready to submitted */
	PHASE_QUEUED,		/* queued to submitted, with no ready event to divide it */
	PHASE_RING,		/* submitted to started */
	PHASE_ACTIVE,
	PHASE_PREEMPTED,
	PHASES
};

/**
 * struct batch_split - one batch's part
 * @spans: when it was in each phase. The last two are both all of its run.
 * @ns: for how long
 * @known: the trace has the events for that phase
 */
struct batch_split {
	struct span spans[PHASES];
	u64 ns[PHASES];
	bool known[PHASES];
};

/* Splits the time from *@now to @batch's end, and moves *@now there. */
struct batch_split split_batch(const struct batch *batch, u64 *now);

#endif /* ANALYSIS_FRAMES_SPLIT_H */
