/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The queue
 *
 * The queue carries events from KGSL's tracepoints to the worker. One queue serves all
 * CPUs, so that a batch's events stay in order. Its lock is rarely contended, since
 * KGSL's own locks already serialise most events.
 *
 * A push never waits for the worker. When the queue is full, events are tallied in a
 * hole (core/hole.h) and the loss is reported.
 */
#ifndef TSYNC_QUEUE_H
#define TSYNC_QUEUE_H

#include <linux/spinlock.h>

#include "core/core.h"

/* A folded event (fold.h). The queue gives it to the core twice: as sync, then as submitted. */
#define TSYNC_SYNC_AND_SUBMITTED	TSYNC_EVENT_TYPES

/**
 * struct tsync_queue - a ring of events. It is here only so that pushes can be inlined.
 * @lock: serialises pushes, and guards the members from @hole on
 * @slots: @size of them
 * @size: a power of two
 * @wake: wakes the worker
 * @head: events pushed
 * @tail: events taken; written by the worker alone
 * @holes: two tallies, so that the worker can read one while the other fills
 * @hole: the one being filled
 * @closed: it overflowed. It reopens once empty, so that each loss is one unbroken run.
 * @worker_due: the worker will run again by itself, so a push need not wake it
 * @irq_flags: the state of IRQs before the push under way
 * @dropped: stands in for a slot when there is none
 */
struct tsync_queue {
	raw_spinlock_t lock;
	struct tsync_event *slots;
	u32 size;
	void (*wake)(void);
	u32 head;
	u32 tail;
	struct tsync_hole *holes;
	struct tsync_hole *hole;
	bool closed;
	bool worker_due;
	unsigned long irq_flags;
	struct tsync_event dropped;
};

extern struct tsync_queue tsync_queue;

/* A push calls @wake, outside the lock, when the worker is needed. */
int tsync_queue_init(void (*wake)(void));
void tsync_queue_exit(void);

/* Tally @dropped, for a push that found the queue full. */
void tsync_queue_drop(void);

/*
 * To queue an event, fill in the one that tsync_queue_begin() returns, then push or
 * cancel it. In between, IRQs are off and no other CPU can push. These can be called
 * from any context but NMI.
 */
static __always_inline struct tsync_event *tsync_queue_begin(enum tsync_event_type type, u64 ns)
	__acquires(&tsync_queue.lock)
{
	struct tsync_queue *queue = &tsync_queue;
	struct tsync_event *event;
	unsigned long flags;

	raw_spin_lock_irqsave(&queue->lock, flags);
	queue->irq_flags = flags;
	/* Pairs with the release in tsync_queue_drain(): the worker is done with the slot. */
	if (unlikely(queue->closed || queue->head - smp_load_acquire(&queue->tail) == queue->size))
		event = &queue->dropped;
	else
		event = &queue->slots[queue->head & (queue->size - 1)];
	tsync_event_init(event, type, ns);
	return event;
}

static __always_inline void tsync_queue_cancel(void)
	__releases(&tsync_queue.lock)
{
	raw_spin_unlock_irqrestore(&tsync_queue.lock, tsync_queue.irq_flags);
}

static __always_inline void tsync_queue_push(struct tsync_event *event)
	__releases(&tsync_queue.lock)
{
	struct tsync_queue *queue = &tsync_queue;
	u32 head = queue->head;
	bool wake;

	if (unlikely(event == &queue->dropped)) {
		wake = !queue->closed;
		tsync_queue_drop();
	} else {
		wake = !queue->worker_due || head - READ_ONCE(queue->tail) == queue->size / 2;
		if (unlikely(wake))
			queue->worker_due = true;
		/* Pairs with the acquire in tsync_queue_length(): the slot is filled. */
		smp_store_release(&queue->head, head + 1);
	}
	raw_spin_unlock_irqrestore(&queue->lock, queue->irq_flags);

	if (unlikely(wake))
		queue->wake();
}

/* The rest are for the worker. A drain gives @core the oldest @count events, and then any loss. */
u32 tsync_queue_length(void);
void tsync_queue_drain(struct tsync_core *core, u32 count);

/* Whether the queue is half full or has overflowed, so that the worker should run again at once */
bool tsync_queue_backlogged(void);

/* If the queue is empty, arrange for the next push to wake the worker, and return true. */
bool tsync_queue_try_sleep(void);

#endif /* TSYNC_QUEUE_H */
