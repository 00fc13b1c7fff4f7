// SPDX-License-Identifier: GPL-2.0
#include "device/window.h"
#include "util/memory.h"

/* Items that stay true until the next of their kind */
enum state_kind { STATE_SNAPSHOT, STATE_CLOCK, STATE_FREQUENCY, STATE_POWER, STATE_KINDS };

struct entry {
	struct entry *next;
	struct item item;
};

struct window {
	struct entry *oldest;
	struct entry **tail;
	size_t count;
	u64 start_ns;
	struct item states[STATE_KINDS];
};

struct window *window_create(void)
{
	struct window *window = xcalloc(1, sizeof(*window));

	window->tail = &window->oldest;
	return window;
}

static enum state_kind state_kind(const struct item *item)
{
	if (item->type == ITEM_SNAPSHOT)
		return STATE_SNAPSHOT;
	if (item->type == ITEM_CLOCK)
		return STATE_CLOCK;
	if (item->type == ITEM_COUNTER && item->counter.kind == COUNTER_FREQUENCY)
		return STATE_FREQUENCY;
	if (item->type == ITEM_KGSL && item->kgsl.kind == KGSL_POWER)
		return STATE_POWER;
	return STATE_KINDS;
}

static void drop_oldest(struct window *window)
{
	struct entry *entry = window->oldest;
	enum state_kind kind = state_kind(&entry->item);

	if (kind != STATE_KINDS)
		window->states[kind] = entry->item;
	window->start_ns = max_t(u64, window->start_ns, entry->item.ns);
	window->oldest = entry->next;
	if (!--window->count)
		window->tail = &window->oldest;
	free(entry);
}

void window_add(struct window *window, const struct item *item)
{
	struct entry *entry = xcalloc(1, sizeof(*entry));

	if (window->count == WINDOW_MAX_ITEMS)
		drop_oldest(window);
	entry->item = *item;
	*window->tail = entry;
	window->tail = &entry->next;
	window->count++;
}

/* A hole matters for as long as any of it is in the window. */
static u64 end_ns(const struct item *item)
{
	return item->type == ITEM_LOST ? max_t(u64, item->ns, item->lost.to_ns) : item->ns;
}

void window_advance(struct window *window, u64 start_ns)
{
	while (window->oldest && end_ns(&window->oldest->item) < start_ns)
		drop_oldest(window);
	window->start_ns = max_t(u64, window->start_ns, start_ns);
}

u64 window_drain(struct window *window, void (*take)(void *data, const struct item *item),
		 void *data)
{
	u64 start_ns = window->start_ns;

	/* A counter still had its value at the start; a reading of a clock keeps its time. */
	window->states[STATE_FREQUENCY].ns = start_ns;
	window->states[STATE_POWER].ns = start_ns;
	for (int kind = 0; kind < STATE_KINDS; kind++)
		if (window->states[kind].type)
			take(data, &window->states[kind]);
	for (; window->oldest; drop_oldest(window))
		take(data, &window->oldest->item);
	free(window);
	return start_ns;
}
