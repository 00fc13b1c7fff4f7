// SPDX-License-Identifier: GPL-2.0
#include <linux/spinlock.h>

#include "tap/route.h"

struct tsync_route tsync_route __read_mostly;

static struct irq_work *route_changed;

/* Guards the refusal, and serialises changes of state. Nests inside the queue's lock. */
static DEFINE_RAW_SPINLOCK(route_lock);
static struct refusal {
	const char *why;
	const char *event;
	const char *field;
} refusal;

void tsync_route_init(struct irq_work *changed)
{
	route_changed = changed;
}

void tsync_route_reset(enum tsync_route_state state)
{
	raw_spin_lock_irq(&route_lock);
	WRITE_ONCE(tsync_route.state, state);
	WRITE_ONCE(tsync_route.folded, false);
	refusal = (struct refusal){};
	raw_spin_unlock_irq(&route_lock);
}

void tsync_route_move(enum tsync_route_state from, enum tsync_route_state to)
{
	unsigned long flags;
	bool moved;

	raw_spin_lock_irqsave(&route_lock, flags);
	moved = tsync_route.state == from;
	if (moved)
		WRITE_ONCE(tsync_route.state, to);
	raw_spin_unlock_irqrestore(&route_lock, flags);
	if (moved && to == TSYNC_ROUTE_HANDOVER)
		irq_work_queue(route_changed);
}

void tsync_route_refuse(const char *why, const char *event, const char *field)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&route_lock, flags);
	if (tsync_route.state == TSYNC_ROUTE_WAITING || tsync_route.state == TSYNC_ROUTE_CHECKING) {
		WRITE_ONCE(tsync_route.state, TSYNC_ROUTE_BY_NAME);
		refusal = (struct refusal){ why, event, field };
	}
	raw_spin_unlock_irqrestore(&route_lock, flags);
	irq_work_queue(route_changed);
}

void tsync_route_fold(void)
{
	WRITE_ONCE(tsync_route.folded, true);
	irq_work_queue(route_changed);
}

void tsync_route_describe(char *text, size_t size)
{
	struct refusal now;
	int state;

	raw_spin_lock_irq(&route_lock);
	state = tsync_route.state;
	now = refusal;
	raw_spin_unlock_irq(&route_lock);

	if (state >= TSYNC_ROUTE_HANDOVER)
		snprintf(text, size, "typed");
	else if (state != TSYNC_ROUTE_BY_NAME)
		snprintf(text, size, "checking");
	else if (!now.why)
		snprintf(text, size, "none");
	else
		snprintf(text, size, "by name: %s%s%s%s%s", now.why, now.event ? " " : "",
			 now.event ?: "", now.field ? "." : "", now.field ?: "");
}
