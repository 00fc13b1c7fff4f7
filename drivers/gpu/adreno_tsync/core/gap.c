// SPDX-License-Identifier: GPL-2.0
#include "gap.h"

void tsync_gap_add(struct tsync_gap *gap, const struct tsync_event *event)
{
	struct tsync_gap_context *context = &gap->contexts[event->ctx % TSYNC_CONTEXTS];

	if (!gap->events++)
		gap->from_ns = event->ns;
	gap->to_ns = event->ns;

	switch (event->type) {
	case TSYNC_SUBMITTED:
		if (!context->submits)
			context->first_submitted = event->timestamp;
		else if (!tsync_timestamp_before(context->last_submitted, event->timestamp))
			break;	/* a replay */
		context->last_submitted = event->timestamp;
		context->submits++;
		break;
	case TSYNC_RETIRED:
		gap->retires++;
		if (event->retired.inflight >= 0) {
			context->last_retired = event->timestamp;
			context->retires++;
		}
		break;
	case TSYNC_CONTEXT_CREATE:
	case TSYNC_CONTEXT_DESTROY:
		context->renewed = true;
		context->destroyed = event->type == TSYNC_CONTEXT_DESTROY;
		context->last_submitted = 0;
		break;
	}
}
