// SPDX-License-Identifier: GPL-2.0
/* Reads the tool's own capture files. */
#include <zlib.h>

#include "core/event.h"
#include "formats/capture_file.h"
#include "formats/series.h"
#include "sources/reader.h"

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')
/*
 * Earlier releases stored this for any recovery. Taken as skipcmd it blames no innocent batch,
 * and their captures have adreno_cmdbatch_fault to name the guilty one.
 */
#define SOME_RECOVERY 1

static bool read_header(struct input *input)
{
	struct source *source = input->source;
	struct capture_header header;

	if (source_peek(source, sizeof(header)) < sizeof(header)) {
		input_fail(input, "the capture ends inside its header");
		return false;
	}
	memcpy(&header, source->data, sizeof(header));
	if (memcmp(header.magic, CAPTURE_MAGIC, sizeof(header.magic)))
		input_fail(input, "the capture's line ends were altered; copy it with adb pull");
	else if (header.version > CAPTURE_VERSION)
		input_fail(input, "the capture is of version %u: it needs a newer adreno-tsync",
			   header.version);
	else if (header.crc != crc32(0, source->data, offsetof(struct capture_header, crc)))
		input_fail(input, "the capture's header is damaged");

	input->info.trace_clock = header.clock < TRACE_CLOCK_IDS ? header.clock : 0;
	input->info.stamp_early_ns = header.stamp_early_ns;
	source_skip(source, sizeof(header));
	return !input->failed;
}

static void terminate_names(struct item *item)
{
	switch (item->type) {
	case ITEM_BATCH:
	case ITEM_SUBMIT:
		TERMINATE(item->batch.thread);
		break;
	case ITEM_FAULT:
		TERMINATE(item->fault.thread);
		break;
	case ITEM_KGSL:
		if (item->kgsl.kind == KGSL_QUEUED || item->kgsl.kind == KGSL_CONTEXT_CREATE)
			TERMINATE(item->kgsl.task.comm);
		break;
	case ITEM_SWITCH:
		TERMINATE(item->sched_switch.prev_comm);
		TERMINATE(item->sched_switch.next_comm);
		break;
	case ITEM_WAKING:
		TERMINATE(item->waking.comm);
		break;
	case ITEM_SERIES:
		TERMINATE(item->series.text);
		item->series.remark = REMARK_NONE;
		break;
	case ITEM_STAGE:
		TERMINATE(item->stage.name);
		TERMINATE(item->stage.queue);
		break;
	}
}

static bool is_known(const struct capture_record *record, const u8 *body)
{
	u32 id = 0;

	if (record->type != ITEM_SERIES)
		return record->type && record->type < ITEM_TYPES;
	if (record->words)
		memcpy(&id, body, sizeof(id));
	return series_by_id(id);
}

static void add_record(struct input *input, const struct capture_record *record, const u8 *body,
		       u64 *last_ns)
{
	struct item item = { .ns = record->ns, .type = record->type, .cpu = record->cpu };

	memcpy(item.words, body, min_t(size_t, record->words * sizeof(u64), sizeof(item.words)));
	terminate_names(&item);
	if (item.type == ITEM_KGSL && item.kgsl.kind == KGSL_RETIRED &&
	    item.kgsl.retired.recovery == SOME_RECOVERY)
		item.kgsl.retired.recovery = TSYNC_KGSL_SKIPCMD;
	/* A loss that has no time of its own keeps its place among the batches. */
	if (item.type == ITEM_BATCH)
		*last_ns = item.ns;
	else if (item.type == ITEM_LOST && !item.ns)
		item.ns = *last_ns;
	input_add(input, &item);
}

void read_capture(struct input *input)
{
	struct source *source = input->source;
	struct capture_record record;
	u64 unknown = 0, last_ns = 0;

	if (!read_header(input))
		return;
	do {
		size_t size = sizeof(record);
		u64 offset = source->offset;

		if (source_peek(source, size) >= size) {
			memcpy(&record, source->data, size);
			size += record.words * sizeof(u64);
		}
		if (source_peek(source, size) < size) {
			input_cut_short(input, "the recording has no end mark");
			break;
		}
		if (record.crc != capture_record_crc(source->data, size)) {
			bool zeroes;

			/* The zeroes must begin inside this record, and go on beyond it. */
			source_skip(source, size - 1);
			zeroes = source_last_zeroes(source) > 1;
			source->offset = offset;
			if (zeroes)
				input_cut_short(input, "it ends in zeroes");
			else
				input_fail(input, "a record is damaged: its checksum is wrong");
			break;
		}
		if (is_known(&record, source->data + sizeof(record)))
			add_record(input, &record, source->data + sizeof(record), &last_ns);
		else if (record.type == CAPTURE_END)
			input_note_time(input, record.ns);
		else
			unknown++;
		source_skip(source, size);
	} while (record.type != CAPTURE_END && !input->failed);

	if (!input->info.cut_short &&
	    source_starts_with(source, CAPTURE_MAGIC, strlen(CAPTURE_MAGIC)))
		input_fail(input, "a second capture begins here; convert each one alone");
	else if (!input->info.cut_short && !input->failed && source_peek(source, 1))
		warning("%s: ignoring what follows the capture's end mark, from byte %llu",
			input->info.name, source->offset);
	if (unknown && !input->failed)
		warning("%s: skipped %llu records of kinds that need a newer adreno-tsync",
			input->info.name, unknown);
}
