// SPDX-License-Identifier: GPL-2.0
#include "render/perfetto/packets.h"

static inline void begin_packet(struct packets *packets, u32 sequence)
{
	proto_start(&packets->draft);
	proto_begin(&packets->draft, TRACE_PACKET);
	proto_put(&packets->draft, PACKET_SEQUENCE_ID, sequence);
}

void packets_begin(struct packets *packets, u32 payload)
{
	begin_packet(packets, packets->sequence);
	proto_begin(&packets->draft, payload);
}

void packets_finish(struct packets *packets)
{
	struct proto_draft *draft = &packets->draft;

	while (draft->depth)
		proto_end(draft);
	fwrite(draft->bytes, 1, draft->size, packets->file);
}

static void put_reading(struct proto_draft *draft, u32 clock)
{
	proto_begin(draft, SNAPSHOT_CLOCKS);
	proto_put(draft, READING_CLOCK_ID, clock);
	proto_put(draft, READING_TIMESTAMP, 0);
	proto_end(draft);
}

/*
 * Perfetto takes the stamps of ftrace events to be in BOOTTIME. Saying that it reads
 * the same as the trace's clock makes Perfetto leave them as they are.
 */
void packets_write_clock(struct packets *packets, bool has_ftrace_events)
{
	packets_begin(packets, PACKET_CLOCK_SNAPSHOT);
	proto_put(&packets->draft, SNAPSHOT_PRIMARY_CLOCK, packets->clock);
	put_reading(&packets->draft, packets->clock);
	if (has_ftrace_events && packets->clock != TRACE_CLOCK_BOOT)
		put_reading(&packets->draft, TRACE_CLOCK_BOOT);
	packets_finish(packets);
}

void packets_start(struct packets *packets)
{
	struct proto_draft *draft = &packets->draft;

	begin_packet(packets, packets->sequence);
	proto_put(draft, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
	proto_begin(draft, PACKET_INTERNED_DATA);
	for (int i = 0; i < COLUMN_COUNT; i++) {
		proto_begin(draft, INTERNED_ARGUMENT_NAMES);
		proto_put(draft, INTERNED_IID, i + 1);
		proto_put_string(draft, INTERNED_VALUE, column_names[i]);
		proto_end(draft);
	}
	packets_finish(packets);
}

u64 packets_new_id(struct packets *packets)
{
	return ((u64)packets->sequence << 32) + ++packets->last_id;
}

static inline void begin_stamped(struct packets *packets, u32 sequence, u64 ns)
{
	begin_packet(packets, sequence);
	proto_put(&packets->draft, PACKET_TIMESTAMP, ns + offsets_at(packets->to_clock, ns));
	proto_put(&packets->draft, PACKET_CLOCK_ID, packets->clock);
}

void packets_begin_at(struct packets *packets, u64 ns, u32 payload)
{
	begin_stamped(packets, packets->sequence, ns);
	proto_put(&packets->draft, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
	proto_begin(&packets->draft, payload);
}

/*
 * If Perfetto meets a task before its birth or after its end, it makes up a second with that id.
 * It meets it at the descriptor's time, and also at each event of the sequence that last
 * described a thread. So these have a time, and a sequence with no events.
 */
void packets_begin_task(struct packets *packets, u64 ns)
{
	begin_stamped(packets, packets->sequence + 1, ns);
	proto_begin(&packets->draft, PACKET_TRACK_DESCRIPTOR);
}

static void begin_event(struct packets *packets, u64 ns, u32 type, u64 track)
{
	packets_begin_at(packets, ns, PACKET_TRACK_EVENT);
	proto_put(&packets->draft, EVENT_TYPE, type);
	proto_put(&packets->draft, EVENT_TRACK, track);
}

void packets_begin_named(struct packets *packets, u64 ns, u32 type, u64 track, const char *name,
			 const char *category)
{
	begin_event(packets, ns, type, track);
	proto_put_string(&packets->draft, EVENT_NAME, name);
	proto_put_string(&packets->draft, EVENT_CATEGORY, category);
}

void packets_write_end(struct packets *packets, u64 ns, u64 track)
{
	begin_event(packets, ns, TYPE_END, track);
	packets_finish(packets);
}

void packets_write_counter(struct packets *packets, u64 ns, u64 track, double value)
{
	begin_event(packets, ns, TYPE_COUNTER, track);
	proto_put_double(&packets->draft, EVENT_DOUBLE_VALUE, value);
	packets_finish(packets);
}

void packets_put_row(struct packets *packets, const struct row *row)
{
	struct proto_draft *draft = &packets->draft;

	for (int i = 0; i < COLUMN_COUNT; i++) {
		const struct cell *cell = &row->cells[i];

		if (cell->kind == CELL_TEXT) {
			proto_begin(draft, EVENT_ARGUMENTS);
			proto_put(draft, ARGUMENT_NAME_IID, i + 1);
			proto_put_string(draft, ARGUMENT_STRING, cell->text);
			proto_end(draft);
		} else if (cell->kind != CELL_UNKNOWN) {
			proto_put_pair(draft, EVENT_ARGUMENTS, ARGUMENT_NAME_IID, i + 1,
				       ARGUMENT_INT, cell->number);
		}
	}
}

void packets_put_number(struct packets *packets, const char *name, s64 value)
{
	proto_begin(&packets->draft, EVENT_ARGUMENTS);
	proto_put_string(&packets->draft, ARGUMENT_NAME, name);
	proto_put(&packets->draft, ARGUMENT_INT, value);
	proto_end(&packets->draft);
}

void packets_put_text(struct packets *packets, const char *name, const char *value)
{
	proto_begin(&packets->draft, EVENT_ARGUMENTS);
	proto_put_string(&packets->draft, ARGUMENT_NAME, name);
	proto_put_string(&packets->draft, ARGUMENT_STRING, value);
	proto_end(&packets->draft);
}
