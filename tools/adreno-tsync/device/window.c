// SPDX-License-Identifier: GPL-2.0
#include "device/window.h"
#include "formats/quality.h"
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
 * @clock: of their times
 * @oldest: its head
 * @tail: where the next one is linked
 * @bytes: the memory that it takes
 * @start_ns: nothing is missing from this time on
 * @reset_ns: the latest fault of the GPU before that time, or 0
 * @states: what was in force at that time, oldest first
 */
struct window {
	enum trace_clock clock;
	struct window_entry *oldest;
	struct window_entry **tail;
	size_t bytes;
	u64 start_ns;
	u64 reset_ns;
	struct window_state *states;
};

struct window *window_create(enum trace_clock clock)
{
	struct window *window = xcalloc(1, sizeof(*window));

	window->clock = clock;
	window->tail = &window->oldest;
	return window;
}

enum trace_clock window_clock(const struct window *window)
{
	return window->clock;
}

u64 window_start(const struct window *window)
{
	return window->start_ns;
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

static void drop_state(struct window_state **states, const struct state_key *key)
{
	struct window_state *state;

	HASH_FIND(hh, *states, key, sizeof(*key), state);
	if (state)
		HASH_DEL(*states, state);
	free(state);
}

/* What has gone is forgotten, or it would pile up: threads, processes and their GPU memory. */
static void keep_state(struct window_state **states, const struct item *item)
{
	struct window_state *state;
	struct state_key key;

	for (u32 is_thread = 0; is_thread < 2 && item_is_death(item); is_thread++)
		drop_state(states, &(struct state_key){ ITEM_NAME, is_thread,
							.task = item->sched_switch.prev_tid });
	if (!find_state_key(item, &key))
		return;
	drop_state(states, &key);
	if (item->type == ITEM_SERIES && item->series.pid && !item->series.numbers[0])
		return;
	state = xcalloc(1, sizeof(*state));
	state->key = key;
	state->item = *item;
	HASH_ADD(hh, *states, key, sizeof(key), state);
}

static void free_states(struct window_state *states)
{
	struct window_state *state, *next;

	HASH_ITER(hh, states, state, next) {
		HASH_DEL(states, state);
		free(state);
	}
}

static void unpack(const struct window_entry *entry, struct item *item)
{
	*item = blank_item;
	memcpy(item, entry->bytes, entry->size);
}

/* A hole matters for as long as any of it is in the window, and an overdue batch has not ended. */
static bool ends_before(const struct item *item, u64 ns)
{
	return item->ns < ns && item->type != ITEM_SUBMIT &&
	       (item->type != ITEM_LOST || item->lost.to_ns < ns);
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
	keep_state(&window->states, &item);
	if (item.type == ITEM_FAULT)
		window->reset_ns = item.ns;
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

/* The sources take turns, so items from before @start_ns can follow later ones. */
static void read_states(const struct window *window, u64 start_ns,
			void (*take)(void *data, const struct item *item), void *data)
{
	struct window_state *states = NULL, *state;
	struct item item;

	for (state = window->states; state; state = state->hh.next)
		keep_state(&states, &state->item);
	for (const struct window_entry *entry = window->oldest; entry; entry = entry->next) {
		unpack(entry, &item);
		if (ends_before(&item, start_ns))
			keep_state(&states, &item);
	}
	for (state = states; state; state = state->hh.next) {
		/* A value is dated at the start. A name or a reading of a clock keeps its time. */
		if (state->item.type == ITEM_SERIES || state->item.type == ITEM_KGSL)
			state->item.ns = start_ns;
		take(data, &state->item);
	}
	free_states(states);
}

/* Whether an item from after @end_ns tells of something before it. Trims it to what was known. */
static bool reaches_back(struct item *item, u64 end_ns)
{
	struct adreno_tsync_batch *batch = &item->batch;

	if (item->type == ITEM_LOST)
		return item->lost.from_ns && item->lost.from_ns <= end_ns;
	if (item->type != ITEM_BATCH || !batch->submit_ns || batch->submit_ns + OVERDUE_NS > end_ns)
		return false;
	/* By then it was overdue, and only its submission was known. */
	*item = (struct item){ batch->submit_ns, ITEM_SUBMIT, -1, .batch = {
		.ctx = batch->ctx, .timestamp = batch->timestamp, .pid = batch->pid,
		.tid = batch->tid, .prio = batch->prio, .rb = batch->rb,
		.queued_ns = batch->queued_ns, .submit_ns = batch->submit_ns,
		.boot_offset_ns = batch->boot_offset_ns } };
	return true;
}

void window_read(const struct window *window, struct span span,
		 void (*take)(void *data, const struct item *item), void *data)
{
	u64 start_ns = max_t(u64, span.from, window->start_ns), reset_ns = window->reset_ns;
	struct item item;

	read_states(window, start_ns, take, data);
	for (const struct window_entry *entry = window->oldest; entry; entry = entry->next) {
		unpack(entry, &item);
		if (item.type == ITEM_FAULT && item.ns < start_ns)
			reset_ns = item.ns;
		if (ends_before(&item, start_ns) ||
		    (item.ns > span.to && !reaches_back(&item, span.to)))
			continue;
		/* A batch that an earlier reset dropped stays overdue, and is old news. */
		if (item.type != ITEM_SUBMIT || item.batch.submit_ns > reset_ns)
			take(data, &item);
	}
}

void window_free(struct window *window)
{
	while (window->oldest)
		remove_oldest(window);
	free_states(window->states);
	free(window);
}
