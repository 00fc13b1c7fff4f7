// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "sources/bytes/spool.h"
#include "util/memory.h"
#include "util/order.h"
#include "util/scratch.h"

/* The fuzzer makes this small, so that small inputs are merged too. */
#ifndef CHUNK_SIZE
#define CHUNK_SIZE	(32 << 20)
#endif
#define BLOCK_SIZE	(64 << 10)
#define PROGRESS_ITEMS	65536

/* An item without the zeroes at its end */
struct packed {
	u64 ns;
	u16 type;
	u16 count;
	s32 cpu;
	u64 words[];
};

/**
 * struct spool_run - a sorted stretch of the file
 * @start: its offset
 * @end: and that of its end
 * @next: in a replay, the first byte that has not been read
 * @block: what has been read
 * @used: how much of that has been replayed
 * @filled: how much there is
 */
struct spool_run {
	u64 start;
	u64 end;
	u64 next;
	u8 *block;
	size_t used;
	size_t filled;
};

/**
 * struct spool - the items so far
 * @chunk: the latest, packed
 * @used: bytes of it
 * @index: each of those, by its time
 * @count: entries
 * @unsorted: they are out of order
 * @reordered: they have been sorted, and @chunk has not
 * @total: all items
 * @fd: the file of runs, if there are any
 * @runs: earlier chunks
 * @run_count: how many
 * @last_ns: the end of the last
 */
struct spool {
	u8 *chunk;
	size_t used;
	struct keyed *index;
	size_t count;
	bool unsorted;
	bool reordered;
	u64 total;
	int fd;
	struct spool_run *runs;
	size_t run_count;
	u64 last_ns;
};

static size_t packed_size(const struct packed *packed)
{
	return sizeof(*packed) + packed->count * sizeof(u64);
}

struct spool *spool_new(void)
{
	struct spool *spool = xcalloc(1, sizeof(*spool));

	spool->chunk = xreallocarray(NULL, CHUNK_SIZE, 1);
	spool->index = xreallocarray(NULL, CHUNK_SIZE / sizeof(struct packed),
				     sizeof(struct keyed));
	return spool;
}

void spool_free(struct spool *spool)
{
	if (spool->run_count)
		close(spool->fd);
	free(spool->chunk);
	free(spool->index);
	free(spool->runs);
	free(spool);
}

static void write_sorted(struct spool *spool)
{
	u8 block[BLOCK_SIZE];
	size_t used = 0;

	sort_keyed(spool->index, spool->count);
	for (size_t i = 0; i < spool->count; i++) {
		size_t size = packed_size(spool->index[i].data);

		if (used + size > sizeof(block)) {
			scratch_write(spool->fd, block, used);
			used = 0;
		}
		memcpy(block + used, spool->index[i].data, size);
		used += size;
	}
	scratch_write(spool->fd, block, used);
}

static void spill(struct spool *spool)
{
	u64 start = spool->run_count ? spool->runs[spool->run_count - 1].end : 0;

	if (!spool->run_count)
		spool->fd = scratch_open();
	if (spool->unsorted || spool->reordered)
		write_sorted(spool);
	else
		scratch_write(spool->fd, spool->chunk, spool->used);

	if (!spool->run_count || spool->index->key < spool->last_ns) {
		spool->runs = array_grow(spool->runs, spool->run_count, sizeof(*spool->runs));
		spool->runs[spool->run_count++] = (struct spool_run){ .start = start };
	}
	spool->runs[spool->run_count - 1].end = start + spool->used;
	spool->last_ns = spool->index[spool->count - 1].key;
	spool->used = 0;
	spool->count = 0;
	spool->unsorted = false;
	spool->reordered = false;
}

void spool_add(struct spool *spool, const struct item *item)
{
	struct packed *packed;

	if (spool->used + sizeof(*item) > CHUNK_SIZE)
		spill(spool);
	packed = (struct packed *)(spool->chunk + spool->used);
	packed->ns = item->ns;
	packed->type = item->type;
	packed->count = item_words(item);
	packed->cpu = item->cpu;
	memcpy(packed->words, item->words, sizeof(item->words));
	spool->used += packed_size(packed);

	spool->unsorted |= spool->count && item->ns < spool->index[spool->count - 1].key;
	spool->index[spool->count++] = (struct keyed){ item->ns, packed };
	spool->total++;
}

static void unpack(struct item *item, const struct packed *packed)
{
	item->ns = packed->ns;
	item->type = packed->type;
	item->cpu = packed->cpu;
	item_clear_body(item);
	for (size_t i = 0; i < packed->count; i++)
		item->words[i] = packed->words[i];
}

static const struct packed *head_of(const struct spool_run *run)
{
	return (const struct packed *)(run->block + run->used);
}

/* Makes sure that the run's next item is in its block. False if it has no more. */
static bool top_up(const struct spool *spool, struct spool_run *run)
{
	size_t left = run->filled - run->used, size;

	if (left >= sizeof(struct item) || run->next == run->end)
		return left;
	memmove(run->block, run->block + run->used, left);
	size = min_t(u64, BLOCK_SIZE - left, run->end - run->next);
	if (pread(spool->fd, run->block + left, size, run->next) != (ssize_t)size)
		die("cannot read a temporary file back: %s", ERRNO_TEXT);
	run->next += size;
	run->used = 0;
	run->filled = left + size;
	return true;
}

static bool comes_first(const struct spool_run *a, const struct spool_run *b)
{
	return head_of(a)->ns != head_of(b)->ns ? head_of(a)->ns < head_of(b)->ns : a < b;
}

static void sift_down(struct spool_run **heap, size_t count, size_t parent)
{
	for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
		struct spool_run *run = heap[parent];

		if (child + 1 < count && comes_first(heap[child + 1], heap[child]))
			child++;
		if (!comes_first(heap[child], run))
			break;
		heap[parent] = heap[child];
		heap[child] = run;
	}
}

static void merge_runs(struct spool *spool, void (*take)(void *data, const struct item *item),
		       void *data)
{
	size_t count = spool->run_count;
	struct spool_run **heap = xcalloc(count, sizeof(*heap));
	u8 *blocks = xcalloc(count, BLOCK_SIZE);
	struct item item;

	for (size_t i = count; i--;) {
		struct spool_run *run = &spool->runs[i];

		run->next = run->start;
		run->block = blocks + i * BLOCK_SIZE;
		run->used = 0;
		run->filled = 0;
		top_up(spool, run);
		heap[i] = run;
		sift_down(heap, count, i);
	}
	for (u64 done = 0; count; done++) {
		struct spool_run *run = *heap;

		unpack(&item, head_of(run));
		run->used += packed_size(head_of(run));
		if (!top_up(spool, run))
			*heap = heap[--count];
		sift_down(heap, count, 0);
		take(data, &item);
		if (done % PROGRESS_ITEMS == 0)
			progress("converting", done, spool->total);
	}
	progress_end();
	free(blocks);
	free(heap);
}

void spool_replay(struct spool *spool, void (*take)(void *data, const struct item *item),
		  void *data)
{
	struct item item;

	if (spool->run_count) {
		if (spool->count)
			spill(spool);
		merge_runs(spool, take, data);
		return;
	}
	if (spool->unsorted)
		sort_keyed(spool->index, spool->count);
	spool->reordered |= spool->unsorted;
	spool->unsorted = false;
	for (size_t i = 0; i < spool->count; i++) {
		unpack(&item, spool->index[i].data);
		take(data, &item);
	}
}
