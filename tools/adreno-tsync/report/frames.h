/* SPDX-License-Identifier: GPL-2.0 */
/* Groups a context's batches into frames, judges them and says where their time went. */
#ifndef REPORT_FRAMES_H
#define REPORT_FRAMES_H

#include "report/holders.h"

/**
 * struct frame_rules - what the user expects of a frame
 * @hz: how many a second
 * @budget_ns: how long one may take, from its first batch's arrival to its last one's end
 * @gap_ns: in a context with no EOF flag, a pause this long between arrivals ends a frame
 */
struct frame_rules {
	double hz;
	u64 budget_ns;
	u64 gap_ns;
};

enum outcome {
	FRAME_ON_TIME,
	FRAME_LATE,
	FRAME_TOO_CLOSE,	/* the budget is within the error bound */
	FRAME_NOT_TIMED,	/* some batch is doubtful or untimed */
	FRAME_PARTIAL,		/* some of it may be missing from the trace */
	FRAME_UNBOUNDED,	/* a batch in a stream with no pauses, itself within the budget */
	FRAME_OUTCOMES
};

/**
 * struct frame - consecutive batches of one context
 * @first: the first that ran
 * @last: the last that ran; there can be skipped ones between
 * @span: from the first arrival to the last end
 * @outcome: the judgement
 */
struct frame {
	const struct batch *first;
	const struct batch *last;
	struct span span;
	enum outcome outcome;
};

struct frames {
	struct frame *all;
	size_t count;
	bool by_flag;
	bool has_queued;
};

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

/* A frame's time, each moment of it charged to the oldest of its batches that was unfinished */
struct frame_split {
	u64 ns[PHASES];
	bool known[PHASES];
	struct holders holders[PHASES];
};

/* Free @frames->all afterwards. */
void frames_find(struct frames *frames, const struct timeline *timeline,
		 const struct context *context, const struct frame_rules *rules);

/* Adds a judged frame to @split. With no @timeline, the holders are not looked up. */
void frame_split_add(struct frame_split *split, const struct frame *frame,
		     const struct timeline *timeline, const struct context *context);
void frame_split_free(struct frame_split *split);

#endif /* REPORT_FRAMES_H */
