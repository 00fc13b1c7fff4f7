// SPDX-License-Identifier: GPL-2.0
#include <linux/vmalloc.h>

#include "core/hole.h"
#include "params.h"
#include "tap/queue.h"

struct tsync_queue tsync_queue = { .lock = __RAW_SPIN_LOCK_UNLOCKED(tsync_queue.lock) };
static struct tsync_queue *const queue = &tsync_queue;

int tsync_queue_init(void (*wake)(void))
{
	queue->wake = wake;
	queue->size = tsync_params.queue_events;
	queue->holes = vzalloc(2 * sizeof(*queue->holes) + queue->size * sizeof(*queue->slots));
	if (!queue->holes)
		return -ENOMEM;
	queue->hole = queue->holes;
	queue->slots = (struct tsync_event *)(queue->holes + 2);
	return 0;
}

void tsync_queue_exit(void)
{
	vfree(queue->holes);
}

/* Turn a sync into the submitted event that it stands for, which has KGSL's own ticks. */
static void unfold(struct tsync_event *event)
{
	event->type = TSYNC_SUBMITTED;
	if (event->sample.before_ns) {
		event->sample.ticks = event->sample.sync_ticks;
		event->sample.sync_ticks = 0;
		event->sample.before_ns = 0;
	}
}

void tsync_queue_drop(void)
{
	struct tsync_event *event = &queue->dropped;

	queue->closed = true;
	if (event->type == TSYNC_SYNC_AND_SUBMITTED) {
		event->type = TSYNC_SYNC;
		tsync_hole_add(queue->hole, event);
		unfold(event);
	}
	tsync_hole_add(queue->hole, event);
}

static struct tsync_hole *reopen(void)
{
	struct tsync_hole *hole = NULL;

	raw_spin_lock_irq(&queue->lock);
	if (queue->closed && queue->head == queue->tail) {
		hole = queue->hole;
		queue->hole = &queue->holes[hole == queue->holes];
		queue->closed = false;
	}
	raw_spin_unlock_irq(&queue->lock);
	return hole;
}

static void report(struct tsync_core *core, struct tsync_hole *hole)
{
	const struct adreno_tsync_lost lost = {
		.from_ns = hole->from_ns,
		.to_ns = hole->to_ns,
		.events = hole->events,
		.where = ADRENO_TSYNC_LOST_QUEUE,
		.cpu = -1,
	};

	tsync_core_lost(core, &lost, hole);
	memset(hole, 0, sizeof(*hole));
}

u32 tsync_queue_length(void)
{
	/* Pairs with the release in tsync_queue_push(). */
	return smp_load_acquire(&queue->head) - queue->tail;
}

void tsync_queue_drain(struct tsync_core *core, u32 count)
{
	u32 tail = queue->tail, head = tail + count;
	struct tsync_event *slots = queue->slots;
	u32 mask = queue->size - 1;
	struct tsync_hole *hole;

	while (tail != head) {
		struct tsync_event *event = &slots[tail++ & mask];

		if (event->type == TSYNC_SYNC_AND_SUBMITTED) {
			event->type = TSYNC_SYNC;
			tsync_core_event(core, event);
			unfold(event);
		}
		tsync_core_event(core, event);
		/* Pairs with the acquire in tsync_queue_begin(). */
		smp_store_release(&queue->tail, tail);
	}
	hole = reopen();
	if (hole)
		report(core, hole);
}

bool tsync_queue_backlogged(void)
{
	return READ_ONCE(queue->closed) || READ_ONCE(queue->head) - queue->tail >= queue->size / 2;
}

bool tsync_queue_try_sleep(void)
{
	bool empty;

	raw_spin_lock_irq(&queue->lock);
	empty = queue->head == queue->tail && !queue->closed;
	queue->worker_due = !empty;
	raw_spin_unlock_irq(&queue->lock);
	return empty;
}
