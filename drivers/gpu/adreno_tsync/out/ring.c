// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "out/ring.h"
#include "params.h"

#define SEQ_BUSY	U64_MAX

DECLARE_WAIT_QUEUE_HEAD(tsync_ring_wait);

/**
 * struct ring - the memory that readers share. They can map it, but never write to it.
 * @page: its first page
 * @slots: the rest
 * @count: slots, a power of two
 * @batches: the writer's count of batches recorded or reported lost
 * @announced: the head when the readers were last woken
 * @readers: open files
 */
static struct ring {
	struct adreno_tsync_page *page;
	struct adreno_tsync_record *slots;
	u32 count;
	u64 batches;
	u64 announced;
	atomic_t readers;
} ring;

int tsync_ring_init(void)
{
	u32 i;

	/* Readers step by this size. What does not fit needs a record type of its own. */
	BUILD_BUG_ON(sizeof(struct adreno_tsync_record) != ADRENO_TSYNC_RECORD_SIZE);

	ring.count = tsync_params.ring_records;
	ring.page = vmalloc_user(PAGE_SIZE + ring.count * sizeof(*ring.slots));
	if (!ring.page)
		return -ENOMEM;
	ring.slots = (void *)ring.page + PAGE_SIZE;
	ring.page->version = ADRENO_TSYNC_VERSION;
	ring.page->record_size = sizeof(*ring.slots);
	ring.page->record_count = ring.count;
	ring.page->data_offset = PAGE_SIZE;
	for (i = 0; i < ring.count; i++)
		ring.slots[i].header.seq = SEQ_BUSY;
	return 0;
}

void tsync_ring_exit(void)
{
	vfree(ring.page);
}

static u64 batches_in(const struct adreno_tsync_record *record)
{
	if (record->header.type == ADRENO_TSYNC_RECORD_LOST)
		return record->body.lost.batches;
	return record->header.type == ADRENO_TSYNC_RECORD_BATCH;
}

static void fill(struct adreno_tsync_record *record, enum adreno_tsync_type type, u64 batches,
		 const void *body, size_t size)
{
	record->header.type = type;
	record->header.size = sizeof(*record);
	record->header.version = ADRENO_TSYNC_VERSION;
	record->header.batches = batches;
	memcpy(&record->body, body, size);
	memset((void *)&record->body + size, 0, sizeof(record->body) - size);
}

bool tsync_ring_has_readers(void)
{
	return atomic_read(&ring.readers);
}

void tsync_ring_write(enum adreno_tsync_type type, const void *body, size_t size)
{
	u64 seq = ring.page->head;
	struct adreno_tsync_record *slot = &ring.slots[seq & (ring.count - 1)];

	if (!tsync_ring_has_readers())
		return;

	WRITE_ONCE(slot->header.seq, SEQ_BUSY);
	/* Pairs with smp_rmb() in copy_slot(): whoever sees the new contents sees the mark. */
	smp_wmb();
	fill(slot, type, ring.batches, body, size);
	ring.batches += batches_in(slot);
	/* Pairs with the acquire in copy_slot(). */
	smp_store_release(&slot->header.seq, seq);
	/* Pairs with the acquire in load_head(). */
	smp_store_release(&ring.page->head, seq + 1);
}

void tsync_ring_publish(const struct adreno_tsync_clock *clock)
{
	struct adreno_tsync_page *page = ring.page;

	/*
	 * An open-coded seqcount: seqcount_t can hold lockdep's pointers, and this page is
	 * mapped.
	 */
	WRITE_ONCE(page->clock_seq, page->clock_seq + 1);
	/* Pairs with the read barrier that the uapi header asks of readers. */
	smp_wmb();
	page->clock = *clock;
	/* Pairs with their acquire. */
	smp_store_release(&page->clock_seq, page->clock_seq + 1);

	if (ring.announced != page->head)
		wake_up_interruptible_poll(&tsync_ring_wait, EPOLLIN | EPOLLRDNORM);
	ring.announced = page->head;
}

void tsync_ring_join(void)
{
	atomic_inc(&ring.readers);
}

void tsync_ring_leave(void)
{
	atomic_dec(&ring.readers);
}

static u64 load_head(void)
{
	/* Pairs with the release of head in tsync_ring_write(). */
	return smp_load_acquire(&ring.page->head);
}

/* Returns false if the writer has reused the slot. */
static bool copy_slot(u64 seq, struct adreno_tsync_record *record)
{
	const struct adreno_tsync_record *slot = &ring.slots[seq & (ring.count - 1)];

	/* Pairs with the release of seq in tsync_ring_write(). */
	if (smp_load_acquire(&slot->header.seq) != seq)
		return false;
	memcpy(record, slot, sizeof(*record));
	/* Pairs with smp_wmb() in tsync_ring_write(). */
	smp_rmb();
	return READ_ONCE(slot->header.seq) == seq;
}

static void step_past(struct tsync_cursor *cursor, const struct adreno_tsync_record *record)
{
	WRITE_ONCE(cursor->seq, record->header.seq + 1);
	cursor->batches = record->header.batches + batches_in(record);
	if (record->header.type == ADRENO_TSYNC_RECORD_BATCH && record->body.batch.retired_ns)
		cursor->ns = record->body.batch.retired_ns;
}

void tsync_ring_seek_end(struct tsync_cursor *cursor)
{
	struct adreno_tsync_record last;
	u64 head;

	do {
		head = load_head();
	} while (head && !copy_slot(head - 1, &last));
	if (head)
		step_past(cursor, &last);
	cursor->ns = ktime_get_raw_ns();
}

bool tsync_ring_readable(const struct tsync_cursor *cursor)
{
	return load_head() != READ_ONCE(cursor->seq);
}

void tsync_ring_read(struct tsync_cursor *cursor, struct adreno_tsync_record *record)
{
	struct adreno_tsync_lost lost = { .where = ADRENO_TSYNC_LOST_READER, .cpu = -1 };
	u64 resume;

	if (copy_slot(cursor->seq, record)) {
		step_past(cursor, record);
		return;
	}

	/* Lapped. Resume a little way in, or the writer would lap us again at once. */
	do {
		resume = load_head() - ring.count + ring.count / 8;
	} while (!copy_slot(resume, record));

	lost.events = resume - cursor->seq;
	lost.batches = record->header.batches - cursor->batches;
	lost.from_ns = cursor->ns;
	lost.to_ns = ktime_get_raw_ns();
	if (record->header.type == ADRENO_TSYNC_RECORD_BATCH && record->body.batch.retired_ns)
		lost.to_ns = max(record->body.batch.retired_ns, lost.from_ns);

	fill(record, ADRENO_TSYNC_RECORD_LOST, cursor->batches, &lost, sizeof(lost));
	record->header.seq = cursor->seq;
	*cursor = (struct tsync_cursor){ resume, cursor->batches + lost.batches, lost.to_ns };
}

int tsync_ring_mmap(struct vm_area_struct *vma)
{
	/* The file is read-only, so only a private mapping could ever become writable. */
	if (vma->vm_flags & VM_MAYWRITE)
		return -EACCES;
	return remap_vmalloc_range(vma, ring.page, vma->vm_pgoff);
}
