/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace's holes come to, cause by cause: when, how much, and whose batches */
#ifndef ANALYSIS_LOSSES_H
#define ANALYSIS_LOSSES_H

#include "analysis/selection.h"

/**
 * struct loss - all the holes of one cause
 * @cause: which
 * @holes: how many
 * @span: from the start of the first to the end of the last; all zeroes if none has a time
 * @endless: one has no known end
 * @ns: how long they last together
 * @percent: their share of the recording, by events if those were counted and else by time
 * @events: how many are known to be lost
 * @written: of how many in all, or 0 if that is not known
 * @batches: how many are known to be lost
 * @certain: each hole says whose batches it took
 * @contexts: the contexts whose batches they took, or if not @certain may have
 * @context_count: how many
 * @stranger: the id of such a context that has no batch in the trace, or 0
 */
struct loss {
	enum hole_cause cause;
	u64 holes;
	struct span span;
	bool endless;
	u64 ns;
	double percent;
	u64 events;
	u64 written;
	u64 batches;
	bool certain;
	const struct context **contexts;
	size_t context_count;
	u32 stranger;
};

struct losses {
	struct loss all[HOLE_CAUSES];
	size_t count;
};

/* Of the holes that may touch @selection */
void losses_find(struct losses *losses, const struct timeline *timeline,
		 const struct selection *selection);
void losses_free(struct losses *losses);

/* What happened, when, to whom, and the cure. The caller frees it. */
char *loss_sentence(const struct loss *loss);

#endif /* ANALYSIS_LOSSES_H */
