// SPDX-License-Identifier: GPL-2.0
#include "hole.h"

static struct tsync_hole_context *tally_of(struct tsync_hole *hole, u32 id)
{
	struct tsync_hole_context *context;
	u32 attempt;

	for (attempt = 0; attempt < TSYNC_SLOT_TRIES; attempt++) {
		context = &hole->contexts[tsync_context_slot(id, attempt, TSYNC_CONTEXTS)];
		if (!context->id || context->id == id) {
			context->id = id;
			return context;
		}
	}
	return NULL;
}

void tsync_hole_add(struct tsync_hole *hole, const struct tsync_event *event)
{
	struct tsync_hole_context *context = tally_of(hole, event->ctx);
	struct tsync_hole_lifetime *lifetime;

	if (!hole->events++)
		hole->from_ns = event->ns;
	hole->to_ns = event->ns;
	hole->retires += event->type == TSYNC_RETIRED;
	if (!context)
		return;

	lifetime = context->renewed ? &context->last : &context->first;
	switch (event->type) {
	case TSYNC_SUBMITTED:
		if (!lifetime->submits)
			lifetime->first_submitted = event->timestamp;
		else if (!tsync_timestamp_before(lifetime->last_submitted, event->timestamp))
			break;	/* a replay */
		lifetime->last_submitted = event->timestamp;
		lifetime->submits++;
		break;
	case TSYNC_RETIRED:
		if (event->retired.inflight >= 0) {
			lifetime->last_retired = event->timestamp;
			lifetime->retires++;
		}
		break;
	case TSYNC_CONTEXT_CREATE:
	case TSYNC_CONTEXT_DESTROY:
		if (context->last.submits > context->last.retires)
			hole->unretired += context->last.submits - context->last.retires;
		context->last = (struct tsync_hole_lifetime){};
		context->renewed = true;
		break;
	}
}
