// SPDX-License-Identifier: GPL-2.0
#include "convert/packets.h"
#include "trace/events.h"
#include "util/text.h"

static void begin_packet(struct packets *packets)
{
	proto_start(&packets->draft);
	proto_begin(&packets->draft, TRACE_PACKET);
	proto_put(&packets->draft, PACKET_SEQUENCE_ID, packets->sequence);
}

void packets_begin(struct packets *packets, u32 payload)
{
	begin_packet(packets);
	proto_begin(&packets->draft, payload);
}

void packets_finish(struct packets *packets)
{
	struct proto_draft *draft = &packets->draft;

	while (draft->depth)
		proto_end(draft);
	fwrite_unlocked(draft->bytes, 1, draft->size, packets->file);
}

static void write_snapshot(struct packets *packets)
{
	struct proto_draft *draft = &packets->draft;

	packets_begin(packets, PACKET_CLOCK_SNAPSHOT);
	proto_put(draft, SNAPSHOT_PRIMARY_CLOCK, packets->clock);
	proto_begin(draft, SNAPSHOT_CLOCKS);
	proto_put(draft, READING_CLOCK_ID, packets->clock);
	proto_put(draft, READING_TIMESTAMP, 0);
	packets_finish(packets);
}

void packets_start(struct packets *packets, bool stand_alone)
{
	struct proto_draft *draft = &packets->draft;

	if (stand_alone)
		write_snapshot(packets);
	begin_packet(packets);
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

void packets_begin_track(struct packets *packets, u64 uuid, u64 parent)
{
	packets_begin(packets, PACKET_TRACK_DESCRIPTOR);
	proto_put(&packets->draft, TRACK_UUID, uuid);
	if (parent)
		proto_put(&packets->draft, TRACK_PARENT, parent);
}

void packets_begin_event(struct packets *packets, u64 ns, u32 type, u64 track)
{
	struct proto_draft *draft = &packets->draft;

	begin_packet(packets);
	proto_put(draft, PACKET_TIMESTAMP, ns + offsets_at(packets->to_clock, ns));
	proto_put(draft, PACKET_CLOCK_ID, packets->clock);
	proto_put(draft, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
	proto_begin(draft, PACKET_TRACK_EVENT);
	proto_put(draft, EVENT_TYPE, type);
	proto_put(draft, EVENT_TRACK, track);
}

void packets_put_row(struct packets *packets, const struct row *row)
{
	struct proto_draft *draft = &packets->draft;

	for (int i = 0; i < COLUMN_COUNT; i++) {
		const struct cell *cell = &row->cells[i];

		if (cell->kind == CELL_UNKNOWN)
			continue;
		proto_begin(draft, EVENT_ARGUMENTS);
		proto_put(draft, ARGUMENT_NAME_IID, i + 1);
		if (cell->kind == CELL_TEXT)
			proto_put_string(draft, ARGUMENT_STRING, cell->text);
		else
			proto_put(draft, ARGUMENT_INT, cell->number);
		proto_end(draft);
	}
}

void packets_put_number(struct packets *packets, const char *name, s64 value)
{
	proto_begin(&packets->draft, EVENT_ARGUMENTS);
	proto_put_string(&packets->draft, ARGUMENT_NAME, name);
	proto_put(&packets->draft, ARGUMENT_INT, value);
	proto_end(&packets->draft);
}

static void put_name(struct proto_draft *draft, u32 number, const char *name)
{
	char safe[ITEM_NAME_LEN];

	if (*name)
		proto_put_string(draft, number, text_printable(safe, sizeof(safe), name));
}

void packets_write_name(struct packets *packets, const struct item_name *name)
{
	struct proto_draft *draft = &packets->draft;

	packets_begin(packets, PACKET_PROCESS_TREE);
	if (name->tid) {
		proto_begin(draft, TREE_THREADS);
		proto_put(draft, TREE_THREAD_TID, name->tid);
		put_name(draft, TREE_THREAD_NAME, name->name);
		proto_put(draft, TREE_THREAD_TGID, name->pid);
	} else {
		proto_begin(draft, TREE_PROCESSES);
		proto_put(draft, TREE_PROCESS_PID, name->pid);
		put_name(draft, TREE_PROCESS_CMDLINE, name->name);
	}
	packets_finish(packets);
}

/* Perfetto reads the states of a trace that names no kernel as those of Linux 4.4. */
static u64 old_task_state(u64 state)
{
	return (state & 0x3f) | (state & 0x40 ? 0x200 : 0) | (state & 0x80 ? 0x402 : 0) |
	       (state & 0x100 ? 0x800 : 0);
}

static void put_fields(struct proto_draft *draft, const struct event *event,
		       const struct item *item)
{
	proto_begin(draft, event->number);
	for (int i = 0; i < event->field_count; i++) {
		const struct event_field *field = &event->fields[i];
		const void *value = (const char *)item + field->offset;

		if (field->form == FORM_NAME)
			put_name(draft, field->number, value);
		else if (field->form == FORM_TASK_STATE)
			proto_put(draft, field->number, old_task_state(*(const u64 *)value));
		else
			proto_put(draft, field->number, *(const s32 *)value);
	}
}

void packets_write_sched(struct packets *packets, const struct item *item)
{
	struct proto_draft *draft = &packets->draft;
	bool is_switch = item->type == ITEM_SWITCH;
	const char *name = is_switch ? "sched_switch" :
			   item->waking.woken ? "sched_wakeup" : "sched_waking";

	packets_begin(packets, PACKET_FTRACE_EVENTS);
	proto_put(draft, BUNDLE_CPU, item->cpu);
	proto_begin(draft, BUNDLE_EVENT);
	proto_put(draft, FTRACE_EVENT_TIMESTAMP, item->ns);
	proto_put(draft, FTRACE_EVENT_TID,
		  (u32)(is_switch ? item->sched_switch.prev_tid : item->waking.waker_tid));
	put_fields(draft, event_named(name, strlen(name)), item);
	packets_finish(packets);
}
