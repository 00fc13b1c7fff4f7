/* SPDX-License-Identifier: GPL-2.0 */
/* How a replay hands its results over. Each function takes times as they were recorded. */
#ifndef SOURCES_REPLAY_DELIVERY_H
#define SOURCES_REPLAY_DELIVERY_H

#include "sources/replay/faults.h"

/**
 * struct delivery - where one replay's results go
 * @input: what is replayed
 * @sink: the caller's
 * @totals: what has been delivered
 * @faults: those so far, which are delivered last
 * @event_ns: the time given to the latest point or scheduling event
 * @inferred: the latest hole that was inferred, which may yet grow, if it has a cause
 */
struct delivery {
	struct input *input;
	const struct input_sink *sink;
	struct input_totals totals;
	struct faults *faults;
	u64 event_ns;
	struct item_hole inferred;
};

/* These serve as the core's callbacks too, so @data is the struct delivery. */
void deliver_batch(void *data, const struct adreno_tsync_batch *record);
void deliver_clock(void *data, const struct adreno_tsync_clock *record);
void deliver_lost(void *data, const struct adreno_tsync_lost *record);
void deliver_fault(void *data, const struct adreno_tsync_fault *fault);
void deliver_sample(void *data, u64 ns, s64 late_ns);

void deliver_hole(struct delivery *delivery, const struct item_hole *hole);
/* Inferred holes that overlap are delivered as one. NULL says that there are no more. */
void deliver_inferred(struct delivery *delivery, const struct item_hole *hole);

/* @series is what @item says: its own, unless it is a change of power state. */
void deliver_points(struct delivery *delivery, const struct item *item,
		    const struct item_series *series);
void deliver_stage(struct delivery *delivery, const struct item *item);
void deliver_sched(struct delivery *delivery, const struct item *item);

/* These go into the totals only: the core's fit at the end, and how long the recording ran. */
void deliver_last_clock(struct delivery *delivery, const struct adreno_tsync_clock *record);
void deliver_recorded(struct delivery *delivery);

/* Warns, once, if @sink takes events that can only be roughly aligned with the batches. */
void deliver_warn_of_alignment(struct input *input, const struct input_sink *sink);

#endif /* SOURCES_REPLAY_DELIVERY_H */
