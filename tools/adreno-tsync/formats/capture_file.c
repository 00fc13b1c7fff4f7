// SPDX-License-Identifier: GPL-2.0
#include <zlib.h>

#include "formats/capture_file.h"
#include "util/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "captures are little-endian");

void capture_write_header(FILE *file, enum trace_clock clock, u32 stamp_early_ns)
{
	struct capture_header header = {
		.version = CAPTURE_VERSION,
		.clock = clock,
		.stamp_early_ns = stamp_early_ns,
	};

	memcpy(header.magic, CAPTURE_MAGIC, sizeof(header.magic));
	header.crc = crc32(0, (const u8 *)&header, offsetof(struct capture_header, crc));
	fwrite(&header, sizeof(header), 1, file);
}

void capture_write(FILE *file, const struct item *item)
{
	struct {
		struct capture_record head;
		u64 words[ARRAY_SIZE(item->words)];
	} record;
	size_t words = item_words(item), size = sizeof(record.head) + words * sizeof(u64);

	record.head = (struct capture_record){
		.type = item->type,
		.words = words,
		.cpu = item->cpu,
		.ns = item->ns,
	};
	memcpy(record.words, item->words, sizeof(record.words));
	record.head.crc = crc32(0, (const u8 *)&record + sizeof(u32), size - sizeof(u32));
	fwrite(&record, size, 1, file);
}

void capture_write_end(FILE *file, u64 ns)
{
	capture_write(file, &(struct item){ ns, .type = CAPTURE_END, .cpu = -1 });
}

void capture_write_name(FILE *file, s32 pid, s32 tid, const char *name)
{
	struct item item = { .type = ITEM_NAME, .cpu = -1 };

	item.name.pid = pid;
	item.name.tid = tid;
	text_copy(item.name.name, sizeof(item.name.name), name, strlen(name));
	capture_write(file, &item);
}

static void copy_body(struct item *item, const struct adreno_tsync_record *record, size_t size)
{
	size_t given = max_t(size_t, record->header.size, sizeof(record->header));

	memcpy(item->words, &record->body, min_t(size_t, size, given - sizeof(record->header)));
}

bool item_from_record(struct item *item, const struct adreno_tsync_record *record)
{
	*item = (struct item){ .cpu = -1 };
	switch (record->header.type) {
	case ADRENO_TSYNC_RECORD_BATCH:
		copy_body(item, record, sizeof(item->batch));
		item->type = ITEM_BATCH;
		item->ns = item->batch.retired_ns ?: item->batch.submit_ns;
		return true;
	case ADRENO_TSYNC_RECORD_CLOCK:
		copy_body(item, record, sizeof(item->clock));
		item->type = ITEM_CLOCK;
		item->ns = item->clock.sample_ns;
		return true;
	case ADRENO_TSYNC_RECORD_FAULT:
		copy_body(item, record, sizeof(item->fault));
		item->type = ITEM_FAULT;
		item->ns = item->fault.resumed_ns ?: item->fault.fault_ns;
		return true;
	case ADRENO_TSYNC_RECORD_LOST:
		copy_body(item, record, sizeof(item->lost));
		item->type = ITEM_LOST;
		item->ns = item->lost.to_ns ?: item->lost.from_ns;
		return true;
	}
	return false;
}
