// SPDX-License-Identifier: GPL-2.0
#include <linux/spinlock.h>
#include <linux/vmalloc.h>

#include "core/gap.h"
#include "params.h"
#include "pump.h"
#include "queue.h"

/**
 * struct queue - a ring of events
 * @lock: serialises pushes, and guards the members from @gap on
 * @slots: @size of them
 * @size: a power of two
 * @head: events pushed
 * @tail: events taken; written by the pump alone
 * @gaps: two tallies, so that the pump can read one while the other fills
 * @gap: the one being filled
 * @closed: it overflowed. It reopens once empty, so that each loss is one unbroken run.
 * @watched: the pump will come by without being woken
 * @irq_flags: the state of IRQs before the push under way
 * @dropped: stands in for a slot when there is none
 */
static struct queue {
	raw_spinlock_t lock;
	struct tsync_event *slots;
	u32 size;
	u32 head;
	u32 tail;
	struct tsync_gap *gaps;
	struct tsync_gap *gap;
	bool closed;
	bool watched;
	unsigned long irq_flags;
	struct tsync_event dropped;
} queue = { .lock = __RAW_SPIN_LOCK_UNLOCKED(queue.lock) };

int tsync_queue_init(void)
{
	queue.size = tsync_params.queue_events;
	queue.gaps = vzalloc(2 * sizeof(*queue.gaps) + queue.size * sizeof(*queue.slots));
	if (!queue.gaps)
		return -ENOMEM;
	queue.gap = queue.gaps;
	queue.slots = (struct tsync_event *)(queue.gaps + 2);
	return 0;
}

void tsync_queue_exit(void)
{
	vfree(queue.gaps);
}

struct tsync_event *tsync_queue_begin(enum tsync_event_type type, u64 ns)
	__acquires(&queue.lock)
{
	struct tsync_event *event;
	unsigned long flags;

	raw_spin_lock_irqsave(&queue.lock, flags);
	queue.irq_flags = flags;
	/* Pairs with the release in tsync_queue_drain(): the pump is done with the slot. */
	if (unlikely(queue.closed || queue.head - smp_load_acquire(&queue.tail) == queue.size))
		event = &queue.dropped;
	else
		event = &queue.slots[queue.head & (queue.size - 1)];
	tsync_event_init(event, type, ns);
	return event;
}

void tsync_queue_push(struct tsync_event *event)
	__releases(&queue.lock)
{
	bool wake;

	if (unlikely(event == &queue.dropped)) {
		wake = !queue.closed;
		queue.closed = true;
		tsync_gap_add(queue.gap, event);
	} else {
		wake = !queue.watched || queue.head - READ_ONCE(queue.tail) == queue.size / 2;
		queue.watched = true;
		/* Pairs with the acquire in tsync_queue_drain(): the slot is filled. */
		smp_store_release(&queue.head, queue.head + 1);
	}
	raw_spin_unlock_irqrestore(&queue.lock, queue.irq_flags);

	if (unlikely(wake))
		tsync_pump_wake();
}

static struct tsync_gap *reopen(void)
{
	struct tsync_gap *gap = NULL;

	raw_spin_lock_irq(&queue.lock);
	if (queue.closed && queue.head == queue.tail) {
		gap = queue.gap;
		queue.gap = &queue.gaps[gap == queue.gaps];
		queue.closed = false;
	}
	raw_spin_unlock_irq(&queue.lock);
	return gap;
}

static void report(struct tsync_core *core, struct tsync_gap *gap)
{
	const struct adreno_tsync_lost lost = {
		.from_ns = gap->from_ns,
		.to_ns = gap->to_ns,
		.events = gap->events,
		.where = ADRENO_TSYNC_LOST_QUEUE,
		.cpu = -1,
	};

	tsync_core_lost(core, &lost, gap);
	memset(gap, 0, sizeof(*gap));
}

bool tsync_queue_drain(struct tsync_core *core)
{
	/* Pairs with the release in tsync_queue_push(). */
	u32 head = smp_load_acquire(&queue.head), tail = queue.tail;
	bool any = head != tail;
	struct tsync_gap *gap;

	while (tail != head) {
		tsync_core_event(core, &queue.slots[tail++ & (queue.size - 1)]);
		/* Pairs with the acquire in tsync_queue_begin(). */
		smp_store_release(&queue.tail, tail);
	}
	gap = reopen();
	if (gap)
		report(core, gap);
	return any;
}

bool tsync_queue_pressing(void)
{
	return READ_ONCE(queue.closed) || READ_ONCE(queue.head) - queue.tail >= queue.size / 2;
}

bool tsync_queue_rest(void)
{
	bool empty;

	raw_spin_lock_irq(&queue.lock);
	empty = queue.head == queue.tail && !queue.closed;
	queue.watched = !empty;
	raw_spin_unlock_irq(&queue.lock);
	return empty;
}
