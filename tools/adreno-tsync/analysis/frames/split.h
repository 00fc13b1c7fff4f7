/* SPDX-License-Identifier: GPL-2.0 */
/* The one split of a frame's time. Each moment belongs to the oldest batch that is unfinished. */
#ifndef ANALYSIS_FRAMES_SPLIT_H
#define ANALYSIS_FRAMES_SPLIT_H

#include "model/timeline.h"

/* A leg is one part of a batch's latency. */
enum leg {
	LEG_APP,		/* earlier batches were done and the next had not arrived */
	LEG_DEPENDENCY,		/* queued to ready */
	LEG_DISPATCH,		/* ready to submitted */
	LEG_QUEUED,		/* queued to submitted, with no ready event to divide it */
	LEG_RING,		/* submitted to started */
	LEG_ACTIVE,
	LEG_PREEMPTED,
	LEGS
};

/**
 * struct batch_split - one batch's part
 * @spans: when it was in each leg. The last two are both all of its run.
 * @ns: for how long
 * @known: the trace has the events for that leg
 */
struct batch_split {
	struct span spans[LEGS];
	u64 ns[LEGS];
	bool known[LEGS];
};

/* Splits the time from *@now to @batch's end, and moves *@now there. */
struct batch_split split_batch(const struct batch *batch, u64 *now);

#endif /* ANALYSIS_FRAMES_SPLIT_H */
