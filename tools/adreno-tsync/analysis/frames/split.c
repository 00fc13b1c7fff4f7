// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/split.h"

static void pass(struct batch_split *split, enum leg leg, u64 *now, u64 until)
{
	split->spans[leg] = (struct span){ *now, max_t(u64, *now, until) };
	split->ns[leg] = span_length(split->spans[leg]);
	split->known[leg] = true;
	*now = split->spans[leg].to;
}

struct batch_split split_batch(const struct batch *batch, u64 *now)
{
	u64 submit = min_t(u64, batch->submit ?: batch->start, batch->start);
	struct batch_split split = {};

	pass(&split, LEG_APP, now, min_t(u64, batch_arrival(batch), submit));
	if (batch->queued && batch->ready) {
		pass(&split, LEG_DEPENDENCY, now, min_t(u64, batch->ready, submit));
		pass(&split, LEG_DISPATCH, now, submit);
	} else if (batch->queued) {
		pass(&split, LEG_QUEUED, now, submit);
	}
	pass(&split, LEG_RING, now, batch->start);
	pass(&split, LEG_PREEMPTED, now, batch->end);
	split.spans[LEG_ACTIVE] = split.spans[LEG_PREEMPTED];
	split.ns[LEG_ACTIVE] = min_t(u64, batch->active, split.ns[LEG_PREEMPTED]);
	split.ns[LEG_PREEMPTED] -= split.ns[LEG_ACTIVE];
	split.known[LEG_ACTIVE] = true;
	return split;
}
