// SPDX-License-Identifier: GPL-2.0
#include <zlib.h>

#include "formats/capture_file.h"
#include "util/macros.h"
#include "util/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "captures are little-endian");

/* crc_tables[n][byte] is what @byte adds to the CRC when n more bytes follow it. */
static u32 crc_tables[sizeof(u64)][256];

static void ATTRIBUTE(__constructor__) make_crc_tables(void)
{
	const z_crc_t *table = get_crc_table();

	for (int byte = 0; byte < 256; byte++) {
		u32 crc = table[byte];

		for (size_t n = 0; n < sizeof(u64); n++, crc = table[crc & 0xff] ^ crc >> 8)
			crc_tables[n][byte] = crc;
	}
}

static inline u32 crc_of_four(u32 bytes, int following)
{
	return crc_tables[following + 3][bytes & 0xff] ^
	       crc_tables[following + 2][bytes >> 8 & 0xff] ^
	       crc_tables[following + 1][bytes >> 16 & 0xff] ^
	       crc_tables[following][bytes >> 24];
}

/* zlib takes anything as short as a record byte by byte, which is several times slower. */
u32 capture_record_crc(const void *record, size_t size)
{
	u32 crc, half[2];

	memcpy(half, record, sizeof(half));
	crc = crc_of_four(~half[1], 0);
	for (size_t at = sizeof(half); at < size; at += sizeof(half)) {
		memcpy(half, (const u8 *)record + at, sizeof(half));
		crc = crc_of_four(half[0] ^ crc, 4) ^ crc_of_four(half[1], 0);
	}
	return ~crc;
}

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
	record.head.crc = capture_record_crc(&record, size);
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
