// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/split.h"

static void pass(struct batch_split *split, enum phase phase, u64 *now, u64 until)
{
	split->spans[phase] = (struct span){ *now, max_t(u64, *now, until) };
	split->ns[phase] = span_length(split->spans[phase]);
	split->known[phase] = true;
	*now = split->spans[phase].to;
}

struct batch_split split_batch(const struct batch *batch, u64 *now)
{
	u64 submit = min_t(u64, batch->submit ?: batch->start, batch->start);
	struct batch_split split = {};

	pass(&split, PHASE_APP, now, min_t(u64, batch_arrival(batch), submit));
	if (batch->queued && batch->ready) {
		pass(&split, PHASE_DEPENDENCY, now, min_t(u64, batch->ready, submit));
		pass(&split, PHASE_DISPATCH, now, submit);
	} else if (batch->queued) {
		pass(&split, PHASE_QUEUED, now, submit);
	}
	pass(&split, PHASE_RING, now, batch->start);
	pass(&split, PHASE_PREEMPTED, now, batch->end);
	split.spans[PHASE_ACTIVE] = split.spans[PHASE_PREEMPTED];
	split.ns[PHASE_ACTIVE] = min_t(u64, batch->active, split.ns[PHASE_PREEMPTED]);
	split.ns[PHASE_PREEMPTED] -= split.ns[PHASE_ACTIVE];
	split.known[PHASE_ACTIVE] = true;
	return split;
}
