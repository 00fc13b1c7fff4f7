/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Carries events from KGSL's contexts to the pump. One queue serves all CPUs: a
 * batch's events then stay in order, and KGSL's own locks keep it uncontended.
 */
#ifndef TSYNC_QUEUE_H
#define TSYNC_QUEUE_H

#include "core/core.h"

int tsync_queue_init(void);
void tsync_queue_exit(void);

/*
 * Fill in the event that the first returns, then call the second. In between IRQs
 * are off and no other CPU can push. They can be called from any context but NMI,
 * and never wait for the pump: a full queue tallies what it drops.
 */
struct tsync_event *tsync_queue_begin(enum tsync_event_type type, u64 ns);
void tsync_queue_push(struct tsync_event *event);

/* The rest are the pump's. This gives @core what is there, and returns whether there was any. */
bool tsync_queue_drain(struct tsync_core *core);

/* Whether it is so full that the pump should not pause */
bool tsync_queue_pressing(void);

/* If it is empty, have the next push wake the pump, and return true. */
bool tsync_queue_rest(void);

#endif /* TSYNC_QUEUE_H */
