/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which trace events a recording turns on. There is no list to keep: it asks for groups
 * (enum event_group), and gets every event of events.c and series.c that is in one of them.
 */
#ifndef FORMATS_EVENT_LISTS_H
#define FORMATS_EVENT_LISTS_H

#include "formats/event.h"

/* Added to the groups: of EVENTS_CPU, leave out the scheduler's events. */
#define EVENTS_NO_SCHEDULER	(1 << 16)
/* Added to the groups: of EVENTS_MODULE, take the submit event, which the module's ring lacks. */
#define EVENTS_SUBMITS		(1 << 17)

/* What explains a slow frame from the GPU's side. These come about as often as batches. */
#define EVENTS_GPU_SIDE		(EVENTS_GPU | EVENTS_WAITS | EVENTS_DISPLAY | EVENTS_SYSTEM)
/* What explains one from the CPU's side. These can be a hundred times as many. */
#define EVENTS_CPU_SIDE		(EVENTS_CPU | EVENTS_MARKERS)

/* The event of @groups that follows @event, or the first for NULL. NULL after the last. */
const struct event *event_next_in(u32 groups, const struct event *event);

#define for_each_event_in(event, groups) \
	for (event = event_next_in(groups, NULL); event; event = event_next_in(groups, event))

/* sched_wakeup repeats sched_waking, so it is worth recording only where that cannot be had. */
bool event_is_spare_wakeup(const struct event *event);

#endif /* FORMATS_EVENT_LISTS_H */
