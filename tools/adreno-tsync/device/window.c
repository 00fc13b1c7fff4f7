// SPDX-License-Identifier: GPL-2.0
#include "device/window.h"
#include "formats/series.h"
#include "util/memory.h"

/* What malloc() adds to each block, roughly */
#define BLOCK_OVERHEAD 16

/* An item in the queue, without the zeroes at its end, which are most of a scheduler event */
struct window_entry {
	struct window_entry *next;
	u32 size;
	u8 bytes[];
};

/* An item that has left the window but is still true, until another with the same key */
struct window_state {
	struct state_key {
		u32 type;
		u32 id;
		s32 task;
		u32 number;
		char text[ITEM_TEXT_LEN];
	} key;
	struct item item;
	UT_hash_handle hh;
};

/**
 * struct window - a queue of items in their order of arrival
 * @oldest: its head
 * @tail: where the next one is linked
 * @bytes: the memory that it takes
 * @start_ns: nothing is missing from this time on
 * @states: what was in force at that time, oldest first
 */
struct window {
	struct window_entry *oldest;
	struct window_entry **tail;
	size_t bytes;
	u64 start_ns;
	struct window_state *states;
};

struct window *window_create(void)
{
	struct window *window = xcalloc(1, sizeof(*window));

	window->tail = &window->oldest;
	return window;
}

/* Returns false for an item that says nothing of later times. */
static bool find_state_key(const struct item *item, struct state_key *key)
{
	*key = (struct state_key){ .type = item->type };
	switch (item->type) {
	case ITEM_SNAPSHOT:
	case ITEM_CLOCK:
		return true;
	case ITEM_KGSL:
		return item->kgsl.kind == KGSL_POWER;
	case ITEM_NAME:
		key->id = !!item->name.tid;
		key->task = item->name.tid ?: item->name.pid;
		return item->name.pid;
	case ITEM_SERIES:
		key->id = item->series.id;
		key->task = item->series.pid;
		key->number = item->series.key;
		memcpy(key->text, item->series.text, strnlen(item->series.text, ITEM_TEXT_LEN));
		return series_holds(series_by_id(item->series.id));
	}
	return false;
}

static void keep_state(struct window *window, const struct item *item)
{
	struct window_state *state;
	struct state_key key;

	if (!find_state_key(item, &key))
		return;
	HASH_FIND(hh, window->states, &key, sizeof(key), state);
	if (state)
		HASH_DEL(window->states, state);
	/* Processes that have given up their GPU memory would pile up. */
	if (item->type == ITEM_SERIES && item->series.pid && !item->series.numbers[0]) {
		free(state);
		return;
	}
	state = state ?: xcalloc(1, sizeof(*state));
	state->key = key;
	state->item = *item;
	HASH_ADD(hh, window->states, key, sizeof(key), state);
}

static void unpack(const struct window_entry *entry, struct item *item)
{
	*item = blank_item;
	memcpy(item, entry->bytes, entry->size);
}

/* A hole matters for as long as any of it is in the window. */
static bool ends_before(const struct item *item, u64 ns)
{
	return item->ns < ns && (item->type != ITEM_LOST || item->lost.to_ns < ns);
}

static void remove_oldest(struct window *window)
{
	struct window_entry *entry = window->oldest;

	window->oldest = entry->next;
	if (!window->oldest)
		window->tail = &window->oldest;
	window->bytes -= sizeof(*entry) + entry->size + BLOCK_OVERHEAD;
	free(entry);
}

/* Drops the oldest item if it ends before @start_ns. */
static bool expire_oldest(struct window *window, u64 start_ns)
{
	struct item item;

	if (!window->oldest)
		return false;
	unpack(window->oldest, &item);
	if (!ends_before(&item, start_ns))
		return false;
	keep_state(window, &item);
	window->start_ns = max_t(u64, window->start_ns, item.ns);
	remove_oldest(window);
	return true;
}

void window_add(struct window *window, const struct item *item)
{
	size_t size = offsetof(struct item, words) + item_words(item) * sizeof(u64);
	struct window_entry *entry = xcalloc(1, sizeof(*entry) + size);

	while (window->bytes > (size_t)WINDOW_MAX_MIB << 20)
		expire_oldest(window, UINT64_MAX);
	entry->size = size;
	memcpy(entry->bytes, item, size);
	*window->tail = entry;
	window->tail = &entry->next;
	window->bytes += sizeof(*entry) + size + BLOCK_OVERHEAD;
}

void window_advance(struct window *window, u64 start_ns)
{
	while (expire_oldest(window, start_ns))
		;
	window->start_ns = max_t(u64, window->start_ns, start_ns);
}

u64 window_drain(struct window *window, void (*take)(void *data, const struct item *item),
		 void *data)
{
	u64 start_ns = window->start_ns;
	struct window_state *state, *next;
	struct item item;

	/* The sources take turns, so items from before the start can follow later ones. */
	for (const struct window_entry *entry = window->oldest; entry; entry = entry->next) {
		unpack(entry, &item);
		if (ends_before(&item, start_ns))
			keep_state(window, &item);
	}
	HASH_ITER(hh, window->states, state, next) {
		/* A value is dated at the start. A name or a reading of a clock keeps its time. */
		if (state->item.type == ITEM_SERIES || state->item.type == ITEM_KGSL)
			state->item.ns = start_ns;
		take(data, &state->item);
		HASH_DEL(window->states, state);
		free(state);
	}
	for (; window->oldest; remove_oldest(window)) {
		unpack(window->oldest, &item);
		if (!ends_before(&item, start_ns))
			take(data, &item);
	}
	free(window);
	return start_ns;
}
