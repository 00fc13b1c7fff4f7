/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tally of dropped events. It is small and of fixed size, yet enough to say
 * exactly how many batches lose their record, and which tracked ones they are.
 */
#ifndef TSYNC_GAP_H
#define TSYNC_GAP_H

#include "event.h"

/* KGSL's ids stay below about 810. Two live ids that share a slot end each other's life. */
#define TSYNC_CONTEXTS	1024

/**
 * struct tsync_gap_context - the dropped events of one context
 * @submits: batches submitted
 * @retires: batches retired, skipped ones aside
 * @first_submitted: the timestamp of the first of @submits
 * @last_submitted: and of the last
 * @last_retired: that of the last of @retires
 * @renewed: the id changed hands
 * @destroyed: and it has no owner now
 */
struct tsync_gap_context {
	u32 submits;
	u32 retires;
	u32 first_submitted;
	u32 last_submitted;
	u32 last_retired;
	bool renewed;
	bool destroyed;
};

/**
 * struct tsync_gap - one unbroken run of dropped events. Zeroed, it is empty.
 * @events: how many
 * @retires: how many of them were retired events
 * @from_ns: the first one's time
 * @to_ns: the last one's
 * @contexts: by id
 */
struct tsync_gap {
	u64 events;
	u64 retires;
	u64 from_ns;
	u64 to_ns;
	struct tsync_gap_context contexts[TSYNC_CONTEXTS];
};

void tsync_gap_add(struct tsync_gap *gap, const struct tsync_event *event);

#endif /* TSYNC_GAP_H */
