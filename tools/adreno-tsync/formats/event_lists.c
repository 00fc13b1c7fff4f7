// SPDX-License-Identifier: GPL-2.0
#include "formats/event_lists.h"
#include "formats/events.h"

static bool is_in(u32 groups, const struct event *event)
{
	bool scheduler = event->type == ITEM_SWITCH || event->type == ITEM_WAKING;

	if (event->type == ITEM_SUBMIT && (groups & EVENTS_SUBMITS))
		return true;
	/* One with no system is only another name for an event, and cannot be turned on. */
	return event->system && (event->group & groups) &&
	       !(scheduler && (groups & EVENTS_NO_SCHEDULER));
}

const struct event *event_next_in(u32 groups, const struct event *event)
{
	for (event = event ? event + 1 : events; event < events + event_count; event++)
		if (is_in(groups, event))
			return event;
	return NULL;
}

bool event_is_spare_wakeup(const struct event *event)
{
	return event->type == ITEM_WAKING && event->kind;
}
