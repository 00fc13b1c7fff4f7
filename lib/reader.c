// SPDX-License-Identifier: MIT OR GPL-2.0
/**
 * DOC: Reading the ring
 *
 * This reads the module's records from the mapping of /dev/adreno_tsync, by the
 * protocol in the uapi header. The module never waits for a reader, so each copy is
 * checked afterwards, and a reader that was overtaken gets a lost record.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adreno-tsync.h"

/**
 * struct adreno_tsync_reader - a place in the ring
 * @file: the device, for poll()
 * @page: the mapping, or NULL
 * @size: its bytes
 * @seq: the next record
 * @batches: batches delivered or reported lost before it
 * @ns: when the reader was last in step
 */
struct adreno_tsync_reader {
	int file;
	const struct adreno_tsync_page *page;
	size_t size;
	uint64_t seq;
	uint64_t batches;
	uint64_t ns;
};

static uint64_t load_head(const struct adreno_tsync_reader *reader)
{
	/* Pairs with the release of head in the module's tsync_ring_write(). */
	return __atomic_load_n(&reader->page->head, __ATOMIC_ACQUIRE);
}

/* Returns false if the writer has reused the slot. */
static bool copy_slot(const struct adreno_tsync_reader *reader, uint64_t seq,
		      struct adreno_tsync_record *record)
{
	const struct adreno_tsync_page *page = reader->page;
	const struct adreno_tsync_record *slot =
		(const void *)((const char *)page + page->data_offset);

	slot += seq & (page->record_count - 1);
	/* Pairs with the release of seq in tsync_ring_write(). */
	if (__atomic_load_n(&slot->header.seq, __ATOMIC_ACQUIRE) != seq)
		return false;
	*record = *slot;
	/* Pairs with the write barrier there. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return __atomic_load_n(&slot->header.seq, __ATOMIC_RELAXED) == seq;
}

static uint64_t retired_ns(const struct adreno_tsync_record *record)
{
	return record->header.type == ADRENO_TSYNC_RECORD_BATCH ? record->body.batch.retired_ns : 0;
}

static void step_past(struct adreno_tsync_reader *reader, const struct adreno_tsync_record *record)
{
	reader->seq = record->header.seq + 1;
	reader->batches = record->header.batches;
	if (record->header.type == ADRENO_TSYNC_RECORD_BATCH)
		reader->batches++;
	else if (record->header.type == ADRENO_TSYNC_RECORD_LOST)
		reader->batches += record->body.lost.batches;
	if (retired_ns(record))
		reader->ns = retired_ns(record);
}

static bool map(struct adreno_tsync_reader *reader, size_t size)
{
	void *page = mmap(NULL, size, PROT_READ, MAP_SHARED, reader->file, 0);

	if (page == MAP_FAILED)
		return false;
	if (reader->page)
		munmap((void *)reader->page, reader->size);
	reader->page = page;
	reader->size = size;
	return true;
}

static bool map_ring(struct adreno_tsync_reader *reader)
{
	const struct adreno_tsync_page *page;

	if (!map(reader, sizeof(*page)))
		return false;
	page = reader->page;
	if (page->version != ADRENO_TSYNC_VERSION ||
	    page->record_size != ADRENO_TSYNC_RECORD_SIZE) {
		errno = EPROTO;
		return false;
	}
	return map(reader, page->data_offset + (size_t)page->record_count * page->record_size);
}

struct adreno_tsync_reader *adreno_tsync_reader_open(void)
{
	struct adreno_tsync_reader *reader = calloc(1, sizeof(*reader));
	struct adreno_tsync_record last;
	uint64_t head;

	if (!reader)
		return NULL;
	reader->file = open("/dev/adreno_tsync", O_RDONLY | O_CLOEXEC);
	if (reader->file < 0 || !map_ring(reader)) {
		int error = errno;

		adreno_tsync_reader_close(reader);
		errno = error;
		return NULL;
	}

	do {
		head = load_head(reader);
	} while (head && !copy_slot(reader, head - 1, &last));
	if (head)
		step_past(reader, &last);
	reader->ns = adreno_tsync_now().raw_ns;
	return reader;
}

void adreno_tsync_reader_close(struct adreno_tsync_reader *reader)
{
	if (!reader)
		return;
	if (reader->page)
		munmap((void *)reader->page, reader->size);
	if (reader->file >= 0)
		close(reader->file);
	free(reader);
}

/* Resume a little way into the ring, or the writer would lap us again at once. */
static void report_lap(struct adreno_tsync_reader *reader, struct adreno_tsync_record *record)
{
	uint32_t count = reader->page->record_count;
	struct adreno_tsync_lost *lost = &record->body.lost;
	struct adreno_tsync_record next;
	uint64_t resume, to_ns;

	do {
		resume = load_head(reader) - count + count / 8;
	} while (!copy_slot(reader, resume, &next));
	to_ns = retired_ns(&next) ? retired_ns(&next) : adreno_tsync_now().raw_ns;

	memset(record, 0, sizeof(*record));
	record->header = (struct adreno_tsync_header){
		.type = ADRENO_TSYNC_RECORD_LOST,
		.size = sizeof(*record),
		.version = ADRENO_TSYNC_VERSION,
		.seq = reader->seq,
		.batches = reader->batches,
	};
	*lost = (struct adreno_tsync_lost){
		.from_ns = reader->ns,
		.to_ns = to_ns > reader->ns ? to_ns : reader->ns,
		.events = resume - reader->seq,
		.batches = next.header.batches - reader->batches,
		.where = ADRENO_TSYNC_LOST_READER,
		.cpu = -1,
	};
	reader->seq = resume;
	reader->batches = next.header.batches;
	reader->ns = lost->to_ns;
}

int adreno_tsync_reader_next(struct adreno_tsync_reader *reader, struct adreno_tsync_record *record)
{
	if (reader->seq == load_head(reader))
		return 0;
	if (copy_slot(reader, reader->seq, record))
		step_past(reader, record);
	else
		report_lap(reader, record);
	return 1;
}

int adreno_tsync_reader_wait(struct adreno_tsync_reader *reader, int timeout_ms)
{
	struct pollfd poller = { .fd = reader->file, .events = POLLIN };

	/* poll() knows only the file's place. Move that first, so that no record slips between. */
	if (lseek(reader->file, 0, SEEK_END) < 0)
		return -1;
	return reader->seq != load_head(reader) ? 1 : poll(&poller, 1, timeout_ms);
}
