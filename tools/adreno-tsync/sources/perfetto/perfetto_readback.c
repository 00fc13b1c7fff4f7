// SPDX-License-Identifier: GPL-2.0
/*
 * Reads back a timeline that we drew from a capture, text or trace.dat, and that therefore
 * holds no original events for its batches. Each batch's slice has all the columns of its
 * row as arguments. Holes and verdicts are marks. Series and scheduling are ftrace events,
 * which need nothing here, except in the first release's timelines: those have three
 * series, and only as counter tracks.
 */
#include "core/event.h"
#include "sources/perfetto/perfetto_reader.h"
#include "util/text.h"

#define KGSL_SLUMBER	0x80
/* KGSL reports how busy the GPU was once in this many microseconds. */
#define BUSY_PERIOD_US	1000000

static void read_argument_names(struct perfetto_reader *reader, struct proto interned)
{
	const char *batch = OUR_MODULE "_cmdbatch";
	const struct event *event = event_named(batch, strlen(batch));

	while (proto_next(&interned)) {
		struct definition *argument;
		struct proto name;

		if (interned.number != INTERNED_ARGUMENT_NAMES)
			continue;
		name = proto_field(proto_enter(&interned), INTERNED_VALUE);
		argument = perfetto_define(reader, DEFINED_ARGUMENT, reader->sequence,
					   proto_field(proto_enter(&interned), INTERNED_IID).value);
		text_copy(argument->name, sizeof(argument->name), (const char *)name.data,
			  name.size);
		argument->field = event_field_named(event, (const char *)name.data, name.size);
	}
}

static void read_counter_track(struct perfetto_reader *reader, struct proto track)
{
	static const struct word names[] = {
		{ SERIES_FREQUENCY, "GPU frequency" }, { SERIES_POWER, "GPU power state" },
		{ SERIES_BUSY, "GPU busy" }, {}
	};
	struct proto name = proto_field(track, TRACK_NAME);
	const struct word *word = word_find(names, (const char *)name.data, name.size);

	if (word)
		perfetto_define(reader, DEFINED_COUNTER, 0,
				proto_field(track, TRACK_UUID).value)->value = word->value;
}

static void read_counter(struct perfetto_reader *reader, struct proto event)
{
	static const u32 states[] = {
		KGSL_SLUMBER, TSYNC_KGSL_AWARE, TSYNC_KGSL_NAP, TSYNC_KGSL_ACTIVE
	};
	const struct definition *track = perfetto_find(reader, DEFINED_COUNTER, 0,
						       proto_field(event, EVENT_TRACK).value);
	struct proto field = proto_field(event, EVENT_DOUBLE_VALUE);
	struct item item = { .type = ITEM_SERIES };
	double value = proto_double(&field);
	s64 *numbers = item.series.numbers;

	if (!track || !(value >= 0 && value < 1e12))
		return;
	item.series.id = track->value;
	item.series.remark = REMARK_FROM_TRACK;
	if (track->value == SERIES_FREQUENCY) {
		numbers[0] = value / 1000;
	} else if (track->value == SERIES_POWER) {
		numbers[0] = states[min_t(u64, value, ARRAY_SIZE(states) - 1)];
	} else {
		numbers[BUSY_US] = value * BUSY_PERIOD_US / 100 + 0.5;
		numbers[TOTAL_US] = BUSY_PERIOD_US;
	}
	perfetto_add_stamped(reader, &item);
}

/* @text is words joined by '|', and perhaps a last number for bits that had no name. */
static u32 bits_of(const struct word *words, const struct proto *text)
{
	char copy[QUALITY_TEXT_SIZE], *rest = copy, *name;
	u32 bits = 0;

	text_copy(copy, sizeof(copy), (const char *)text->data, text->size);
	while ((name = strsep(&rest, "|"))) {
		const struct word *word = word_find(words, name, strlen(name));

		bits |= word ? word->value : strtoull(name, NULL, 0);
	}
	return bits;
}

static void add_batch(struct perfetto_reader *reader, struct item *item,
		      const struct proto *process)
{
	const struct adreno_tsync_batch *batch = &item->batch;
	struct perfetto_readback *readback = &reader->readback;
	bool shifted = batch->boot_offset_ns != ADRENO_TSYNC_NO_OFFSET;
	u64 ns = (batch->retired_ns ?: batch->submit_ns) + (shifted ? batch->boot_offset_ns : 0);

	/* Batches keep the order that they were drawn in. */
	if (ns < MAX_NS)
		readback->last_ns = max_t(u64, readback->last_ns, ns);
	readback->shifted |= shifted;
	item->ns = readback->last_ns;
	reader->input->now_ns = item->ns;
	if (process->size)
		input_name_process(reader->input, batch->pid, (const char *)process->data,
				   process->size);
	input_add(reader->input, item);
}

static void read_batch(struct perfetto_reader *reader, struct proto event)
{
	struct item item = { .type = ITEM_BATCH, .cpu = -1 };
	struct proto process = {};
	bool found = false;

	item.batch.prio = -1;
	item.batch.rb = -1;
	item.batch.boot_offset_ns = ADRENO_TSYNC_NO_OFFSET;
	while (proto_next(&event)) {
		u64 values[ARGUMENT_INT + 1] = {};
		const struct definition *column;
		struct proto text;

		if (event.number != EVENT_ARGUMENTS)
			continue;
		proto_values(proto_enter(&event), values, ARRAY_SIZE(values));
		column = perfetto_find(reader, DEFINED_ARGUMENT, reader->sequence,
				       values[ARGUMENT_NAME_IID]);
		if (!column)
			continue;
		if (column->field && column->field->form == FORM_NUMBER) {
			event_set(column->field, &item, values[ARGUMENT_INT]);
			continue;
		}
		text = proto_field(proto_enter(&event), ARGUMENT_STRING);
		if (!strcmp(column->name, "quality")) {
			item.batch.quality = bits_of(quality_words, &text);
			found = true;
		} else if (!strcmp(column->name, "process")) {
			process = text;
		} else if (!strcmp(column->name, "clock")) {
			const struct word *clock = word_find(clock_words, (const char *)text.data,
							     text.size);

			reader->input->info.record_clock = clock ? clock->value : 0;
		} else if (column->field) {
			event_set_name(column->field, &item, (const char *)text.data, text.size);
		}
	}
	if (found)
		add_batch(reader, &item, &process);
}

/* The fields of the argument that has @name, or none */
static struct proto argument_named(struct proto event, const char *name)
{
	while (proto_next(&event)) {
		struct proto key;

		if (event.number != EVENT_ARGUMENTS)
			continue;
		key = proto_field(proto_enter(&event), ARGUMENT_NAME);
		if (proto_is(&key, name))
			return proto_enter(&event);
	}
	return (struct proto){};
}

static s64 number_named(struct proto event, const char *name, s64 otherwise)
{
	struct proto argument = argument_named(event, name);

	return argument.end ? (s64)proto_field(argument, ARGUMENT_INT).value : otherwise;
}

static u32 value_of(const struct word *words, const char *name)
{
	const struct word *word = word_find(words, name, strlen(name));

	return word ? word->value : 0;
}

static void read_hole(struct perfetto_reader *reader, struct proto event, u32 where)
{
	struct proto cause = proto_field(argument_named(event, "cause"), ARGUMENT_STRING);
	u64 duration_ns = min_t(u64, number_named(event, "duration_ns", 0), MAX_NS);
	u64 ns = number_named(event, "time_unknown", 0) ? 0 : reader->packet.ns;
	struct item item = { .type = ITEM_LOST };

	item.hole = (struct item_hole){
		.lost = {
			.from_ns = ns,
			.to_ns = number_named(event, "end_unknown", 0) ? 0 : ns + duration_ns,
			.events = number_named(event, "events", 0),
			.batches = number_named(event, "batches", 0),
			.where = where,
			.cpu = number_named(event, "cpu", -1),
		},
		.cause = hole_cause_named((const char *)cause.data, cause.size),
		.ctx = number_named(event, "ctx", 0),
		.written = number_named(event, "written", 0),
	};
	perfetto_add_stamped(reader, &item);
}

static void read_mark(struct perfetto_reader *reader, struct proto event)
{
	struct proto field = proto_field(event, EVENT_NAME);
	struct input_info *info = &reader->input->info;
	char name[96], first[32], second[32];
	u64 ns = reader->packet.ns;
	struct item item = {};

	text_copy(name, sizeof(name), (const char *)field.data, field.size);
	if (sscanf(name, "lost (%31[a-z_])", first) == 1) {
		read_hole(reader, event, value_of(where_words, first));
	} else if (sscanf(name, "clock %31[a-z_] (%31[a-z_])", first, second) == 2) {
		item.type = ITEM_CLOCK;
		item.clock.sample_ns = ns;
		item.clock.state = value_of(state_words, first);
		item.clock.reason = value_of(reason_words, second);
		item.clock.cause = ADRENO_TSYNC_CAUSE_VERDICT;
		perfetto_add_stamped(reader, &item);
	} else if (!strcmp(name, MARK_CUT_SHORT)) {
		info->cut_short = true;
		warning("%s: the trace that it was made from was cut short", info->name);
	} else if (!strcmp(name, MARK_UNRECORDED)) {
		item.hole = hole_in_trace(HOLE_UNRECORDED, 0, 0);
		item.lost.batches = number_named(event, "batches", 0);
		input_add_hole(reader->input, item.hole);
	} else if (!strcmp(name, MARK_END)) {
		input_note_time(reader->input, ns);
	}
}

/* Its arguments are in the timeline's own clock already. */
static void read_fault(struct perfetto_reader *reader, struct proto event)
{
	struct item item = { .type = ITEM_FAULT };

	item.fault = (struct adreno_tsync_fault){
		.fault_ns = number_named(event, "fault_ns", 0),
		.began_ns = number_named(event, "began_ns", 0),
		.resumed_ns = number_named(event, "resumed_ns", 0),
		.ctx = number_named(event, "ctx", 0),
		.timestamp = number_named(event, "timestamp", 0),
		.pid = number_named(event, "pid", 0),
	};
	perfetto_add_stamped(reader, &item);
}

static void read_track_event(struct perfetto_reader *reader, struct proto event)
{
	u64 type = proto_field(event, EVENT_TYPE).value;
	struct proto category;

	if (type == TYPE_COUNTER) {
		read_counter(reader, event);
	} else if (type != TYPE_END) {
		category = proto_field(event, EVENT_CATEGORY);
		if (type == TYPE_INSTANT && proto_is(&category, "gpu_mark"))
			read_mark(reader, event);
		else if (proto_is(&category, "gpu_fault"))
			read_fault(reader, event);
		else
			read_batch(reader, event);
	}
}

void perfetto_read_back(struct perfetto_reader *reader, const struct proto *field)
{
	if (field->number == PACKET_INTERNED_DATA)
		read_argument_names(reader, proto_enter(field));
	else if (field->number == PACKET_TRACK_DESCRIPTOR)
		read_counter_track(reader, proto_enter(field));
	else if (field->number == PACKET_TRACK_EVENT)
		read_track_event(reader, proto_enter(field));
}

/* Perfetto has no id for some clocks, so the batches say better than the snapshot which it is. */
void perfetto_end_readback(struct perfetto_reader *reader)
{
	struct input_info *info = &reader->input->info;

	if (reader->ours != OURS_ALONE)
		return;
	info->from_timeline = true;
	info->timeline_clock = reader->readback.shifted ? TRACE_CLOCK_BOOT : info->record_clock;
	info->trace_clock = info->timeline_clock;
	reader->readback.has_series = info->items[ITEM_SERIES] || info->kgsl[KGSL_POWER];
}
