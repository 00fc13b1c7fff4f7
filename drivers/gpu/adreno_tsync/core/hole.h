/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Holes
 *
 * When the module's queue is full, events are dropped, which leaves a hole. Its events are
 * tallied in fixed memory, from inside KGSL's tracepoints. The tally is enough for the
 * tracker to say exactly how many batches lose their record, and which of those that it
 * follows.
 */
#ifndef TSYNC_HOLE_H
#define TSYNC_HOLE_H

#include "event.h"

/* Slots in the smallest table of contexts. KGSL's ids stay below about 810, so each has its own. */
#define TSYNC_CONTEXTS	1024
/* An id whose own slot is taken tries others, up to this many in all. */
#define TSYNC_SLOT_TRIES	32

/* Which slot @id tries at its @attempt, in a table of @slots, a power of two */
static inline u32 tsync_context_slot(u32 id, u32 attempt, u32 slots)
{
	u32 stride = id * 0x61C88647ULL >> 16 | 1;

	return (id + attempt * stride) & (slots - 1);
}

/**
 * struct tsync_hole_lifetime - the dropped events of one lifetime of a context id
 * @submits: batches submitted
 * @retires: batches retired, skipped ones aside
 * @first_submitted: the timestamp of the first of @submits
 * @last_submitted: and of the last
 * @last_retired: that of the last of @retires
 */
struct tsync_hole_lifetime {
	u32 submits;
	u32 retires;
	u32 first_submitted;
	u32 last_submitted;
	u32 last_retired;
};

/**
 * struct tsync_hole_context - the dropped events of one context id
 * @id: KGSL's, or 0 if the slot is unused
 * @renewed: a context with this id was created or destroyed
 * @first: the events before that. Only these can be of batches that the tracker knows.
 * @last: the events since the id last changed hands, if @renewed
 */
struct tsync_hole_context {
	u32 id;
	bool renewed;
	struct tsync_hole_lifetime first;
	struct tsync_hole_lifetime last;
};

/**
 * struct tsync_hole - one unbroken run of dropped events. Zeroed, it is empty.
 * @events: how many
 * @retires: how many of them were retired events
 * @unretired: batches that never retired, of contexts that came and went within the hole
 * @from_ns: the first one's time
 * @to_ns: the last one's
 * @contexts: by tsync_context_slot()
 */
struct tsync_hole {
	u64 events;
	u64 retires;
	u64 unretired;
	u64 from_ns;
	u64 to_ns;
	struct tsync_hole_context contexts[TSYNC_CONTEXTS];
};

void tsync_hole_add(struct tsync_hole *hole, const struct tsync_event *event);

#endif /* TSYNC_HOLE_H */
