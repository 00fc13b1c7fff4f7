// SPDX-License-Identifier: GPL-2.0
/* Reads Perfetto's bundles of ftrace events: typed, generic in both encodings, and compact. */
#include "input/perfetto_reader.h"
#include "util/text.h"

/* Kernels before 4.14 mark a preempted task with one of these bits. */
#define OLD_PREEMPTED	0x1800
#define PREEMPTED	0x100
/* Perfetto reads each CPU's buffer ten times a second by default. One silent for this is idle. */
#define LONGEST_DRAIN_NS NSEC_PER_SEC

void perfetto_bind_typed(struct perfetto_reader *reader)
{
	for (int i = 0; i < EVENT_COUNT; i++) {
		struct binding *binding = &reader->bindings[i];

		if (!events[i].number)
			continue;
		binding->event = &events[i];
		for (int j = 0; j < events[i].field_count; j++)
			binding->fields[events[i].fields[j].number] = &events[i].fields[j];
		reader->typed[events[i].number] = binding;
	}
}

static const struct event *find_event(struct proto message, u32 name_number)
{
	while (proto_next(&message))
		if (message.number == name_number)
			return event_named((const char *)message.data, message.size);
	return NULL;
}

static void bind_field(struct binding *binding, struct proto descriptor)
{
	const struct event_field *field = NULL;
	u64 number = 0;

	while (proto_next(&descriptor)) {
		if (descriptor.number == DESCRIPTOR_NAME)
			field = event_field_named(binding->event, (const char *)descriptor.data,
						  descriptor.size);
		else if (descriptor.number == DESCRIPTOR_FIELD_NUMBER)
			number = descriptor.value;
	}
	if (number < MAX_FIELD_NUMBER)
		binding->fields[number] = field;
}

static void read_descriptor(struct perfetto_reader *reader, struct proto dense)
{
	struct proto descriptor = proto_open(dense.end, 0, dense.damaged);
	struct definition *definition;
	const struct event *event;
	u64 id = 0;

	while (proto_next(&dense)) {
		if (dense.number == DENSE_FIELD_ID)
			id = dense.value;
		else if (dense.number == DENSE_DESCRIPTOR)
			descriptor = proto_enter(&dense);
	}
	definition = perfetto_define(reader, DEFINED_DENSE_EVENT, 0, id);
	free(definition->binding);
	definition->binding = NULL;
	event = find_event(descriptor, DESCRIPTOR_NAME);
	if (!event)
		return;
	definition->binding = xcalloc(1, sizeof(*definition->binding));
	definition->binding->event = event;
	while (proto_next(&descriptor))
		if (descriptor.number == DESCRIPTOR_FIELD)
			bind_field(definition->binding, proto_enter(&descriptor));
}

/* Returns the field's bit. */
static u32 set_field(const struct event *event, const struct event_field *field, struct item *item,
		     const struct proto *value)
{
	if (!field)
		return 0;
	if (field->form == FORM_NAME)
		event_set_name(field, item, (const char *)value->data, value->size);
	else
		event_set(field, item, value->value);
	return 1U << (field - event->fields);
}

static u32 read_numbered(const struct binding *binding, struct proto message, struct item *item)
{
	u32 present = 0;

	while (proto_next(&message))
		if (message.number < MAX_FIELD_NUMBER)
			present |= set_field(binding->event, binding->fields[message.number], item,
					     &message);
	return present;
}

static u32 read_named_field(const struct event *event, struct proto pair, struct item *item)
{
	const struct event_field *field = NULL;
	struct proto value;

	value.value = 0;
	value.data = pair.end;
	value.size = 0;
	while (proto_next(&pair)) {
		if (pair.number == GENERIC_FIELD_NAME) {
			field = event_field_named(event, (const char *)pair.data, pair.size);
			if (!field)
				break;
		} else if (pair.number >= GENERIC_STRING && pair.number <= GENERIC_UINT) {
			value.value = pair.value;
			value.data = pair.data;
			value.size = pair.size;
		}
	}
	return set_field(event, field, item, &value);
}

static u32 read_named(const struct event *event, struct proto generic, struct item *item)
{
	u32 present = 0;

	while (proto_next(&generic))
		if (generic.number == GENERIC_FIELD)
			present |= read_named_field(event, proto_enter(&generic), item);
	return present;
}

/* CPUs are drained in turn, so what was dropped can follow on from any one's last event. */
void perfetto_begin_drop(struct perfetto_reader *reader)
{
	u64 from_ns = reader->last_ns;

	if (reader->drop.open)
		return;
	for (int i = 0; i < MAX_CPUS; i++)
		if (reader->cpus[i].last_ns + LONGEST_DRAIN_NS > reader->last_ns)
			from_ns = min_t(u64, from_ns, reader->cpus[i].last_ns ?: from_ns);
	reader->drop.open = true;
	reader->drop.from_ns = from_ns;
	reader->drop.seen_ns = reader->last_ns;
}

static void end_drop(struct perfetto_reader *reader)
{
	if (reader->drop.open)
		input_add_hole(reader->input, -1, reader->drop.from_ns, reader->last_ns, 0);
	reader->drop.open = false;
}

void perfetto_end_holes(struct perfetto_reader *reader)
{
	end_drop(reader);
	for (int i = 0; i < MAX_CPUS; i++)
		if (reader->cpus[i].hole)
			input_add_hole(reader->input, i, reader->cpus[i].last_ns, reader->last_ns,
				       0);
}

static void note_time(struct perfetto_reader *reader, s32 number, u64 ns)
{
	struct perfetto_cpu *cpu = &reader->cpus[number];

	if (cpu->hole)
		input_add_hole(reader->input, number, cpu->last_ns, ns, 0);
	cpu->hole = false;
	cpu->last_ns = max_t(u64, cpu->last_ns, ns);
	reader->last_ns = max_t(u64, reader->last_ns, ns);
}

static void add_item(struct perfetto_reader *reader, struct item *item)
{
	if (item->type == ITEM_SWITCH) {
		if (item->sched_switch.prev_state & OLD_PREEMPTED)
			item->sched_switch.prev_state = PREEMPTED;
		reader->cpus[item->cpu].running = item->sched_switch;
	}
	input_add(reader->input, item);
}

static const struct binding *binding_for(struct perfetto_reader *reader, u32 number)
{
	const struct definition *definition;

	if (number < FTRACE_EVENT_FIRST_DENSE)
		return number < MAX_TYPED_NUMBER ? reader->typed[number] : NULL;
	definition = perfetto_find(reader, DEFINED_DENSE_EVENT, 0, number);
	reader->undescribed += !definition;
	return definition ? definition->binding : NULL;
}

static void read_event(struct perfetto_reader *reader, struct proto message, s32 cpu)
{
	const struct binding *binding = NULL;
	const struct event_field *missing;
	const struct event *event = NULL;
	struct item_task task = {};
	struct proto body;
	struct item item;
	u32 present;

	item.ns = 0;
	item.cpu = cpu;
	while (proto_next(&message)) {
		if (message.number == FTRACE_EVENT_TIMESTAMP) {
			item.ns = message.value;
		} else if (message.number == FTRACE_EVENT_TID) {
			task.tid = message.value;
		} else if (!event) {
			body = proto_enter(&message);
			binding = binding_for(reader, message.number);
			if (binding)
				event = binding->event;
			else if (message.number == FTRACE_EVENT_GENERIC)
				event = find_event(body, GENERIC_NAME);
		}
	}
	note_time(reader, cpu, item.ns);
	if (!event)
		return;

	event_begin(event, &item, &task);
	present = binding ? read_numbered(binding, body, &item) : read_named(event, body, &item);
	missing = event_missing(event, present);
	/* In Perfetto's own messages, as in any protobuf, a field that is left out is 0. */
	if (missing && binding != &reader->bindings[event - events] && !reader->damaged)
		input_fail(reader->input, "%s has no field '%s'", event->name, missing->name);
	add_item(reader, &item);
}

/* A bundle's scheduling events as packed columns, with times as differences */
struct compact {
	struct proto columns[COMPACT_COLUMNS];
	struct proto *names;
	size_t name_count;
};

static u64 next_in(struct compact *compact, int column)
{
	return proto_next_packed(&compact->columns[column]);
}

/* UINT64_MAX once there are no more */
static u64 next_time(struct compact *compact, int column, u64 ns)
{
	const struct proto *times = &compact->columns[column];

	return times->at != times->end ? ns + next_in(compact, column) : UINT64_MAX;
}

static void next_name(struct compact *compact, int column, char *comm)
{
	u64 index = next_in(compact, column);

	if (index < compact->name_count)
		text_copy(comm, ADRENO_TSYNC_COMM_LEN, (const char *)compact->names[index].data,
			  compact->names[index].size);
}

static void next_switch(struct compact *compact, const struct item_switch *running,
			struct item_switch *to)
{
	to->prev_tid = running->next_tid;
	to->prev_prio = running->next_prio;
	memcpy(to->prev_comm, running->next_comm, sizeof(to->prev_comm));
	to->prev_state = next_in(compact, COMPACT_SWITCH_PREV_STATE);
	to->next_tid = next_in(compact, COMPACT_SWITCH_NEXT_TID);
	to->next_prio = next_in(compact, COMPACT_SWITCH_NEXT_PRIO);
	next_name(compact, COMPACT_SWITCH_NEXT_NAME, to->next_comm);
}

static void next_waking(struct compact *compact, const struct item_switch *running,
			struct item_waking *to)
{
	to->waker_tid = running->next_tid;
	to->tid = next_in(compact, COMPACT_WAKING_TID);
	to->target_cpu = next_in(compact, COMPACT_WAKING_CPU);
	to->prio = next_in(compact, COMPACT_WAKING_PRIO);
	next_name(compact, COMPACT_WAKING_NAME, to->comm);
}

static void read_compact(struct perfetto_reader *reader, struct proto message, s32 cpu)
{
	const struct item_switch *running = &reader->cpus[cpu].running;
	struct compact compact = {};
	u64 switch_ns, waking_ns;

	while (proto_next(&message)) {
		if (message.number == COMPACT_NAMES && compact.name_count < MAX_NAMES) {
			compact.names = array_grow(compact.names, compact.name_count,
						   sizeof(message));
			compact.names[compact.name_count++] = message;
		} else if (message.number < COMPACT_COLUMNS) {
			compact.columns[message.number] = proto_enter(&message);
		}
	}
	switch_ns = next_time(&compact, COMPACT_SWITCH_TIME, 0);
	waking_ns = next_time(&compact, COMPACT_WAKING_TIME, 0);

	/* In order of time, since the waker is whoever was running. */
	while ((switch_ns & waking_ns) != UINT64_MAX && !reader->damaged &&
	       !reader->input->failed) {
		struct item item = { .ns = min_t(u64, switch_ns, waking_ns), .cpu = cpu };

		if (waking_ns <= switch_ns) {
			item.type = ITEM_WAKING;
			next_waking(&compact, running, &item.waking);
			waking_ns = next_time(&compact, COMPACT_WAKING_TIME, waking_ns);
		} else {
			item.type = ITEM_SWITCH;
			next_switch(&compact, running, &item.sched_switch);
			switch_ns = next_time(&compact, COMPACT_SWITCH_TIME, switch_ns);
		}
		note_time(reader, cpu, item.ns);
		add_item(reader, &item);
	}
	free(compact.names);
}

static void note_clock(struct perfetto_reader *reader, u64 number, u64 ftrace_ns, u64 boot_ns)
{
	static const enum trace_clock clocks[] = {
		TRACE_CLOCK_BOOT, TRACE_CLOCK_UNKNOWN, TRACE_CLOCK_GLOBAL, TRACE_CLOCK_LOCAL,
		TRACE_CLOCK_MONO_RAW
	};
	enum trace_clock clock = number < ARRAY_SIZE(clocks) ? clocks[number] : TRACE_CLOCK_UNKNOWN;
	struct item item = { .ns = ftrace_ns, .type = ITEM_SNAPSHOT, .cpu = -1 };
	struct input *input = reader->input;

	if (reader->has_bundle && clock != input->info.trace_clock)
		input_fail(input, "its ftrace events change clock; convert each recording alone");
	reader->has_bundle = true;
	input->info.trace_clock = clock;

	/* These pairs are coarse, and MONOTONIC_RAW has better ones in the snapshot packets. */
	item.snapshot = (struct item_snapshot){ .boot_ns = boot_ns, .clock = clock };
	if (ftrace_ns && boot_ns && clock != TRACE_CLOCK_BOOT &&
	    (clock != TRACE_CLOCK_MONO_RAW || !input->to_boot[clock].count))
		input_add(input, &item);
}

void perfetto_read_bundle(struct perfetto_reader *reader, struct proto bundle)
{
	u64 header[BUNDLE_BOOT_TIMESTAMP + 1] = {};
	struct proto first_pass = bundle;
	bool has_events = false;
	s32 cpu;

	/* Descriptors follow the events that they describe. */
	while (proto_next(&first_pass)) {
		if (first_pass.number == BUNDLE_DESCRIPTORS)
			read_descriptor(reader, proto_enter(&first_pass));
		else if (first_pass.number < ARRAY_SIZE(header))
			header[first_pass.number] = first_pass.value;
		has_events |= first_pass.number == BUNDLE_EVENT ||
			      first_pass.number == BUNDLE_COMPACT_SCHED;
	}
	if (header[BUNDLE_CPU] >= MAX_CPUS) {
		input_fail(reader->input, "it has events of CPU %llu", header[BUNDLE_CPU]);
		return;
	}
	cpu = header[BUNDLE_CPU];
	if (has_events)
		note_clock(reader, header[BUNDLE_CLOCK], header[BUNDLE_FTRACE_TIMESTAMP],
			   header[BUNDLE_BOOT_TIMESTAMP]);
	reader->cpus[cpu].hole |= !!header[BUNDLE_LOST_EVENTS];

	while (proto_next(&bundle) && !reader->input->failed) {
		if (bundle.number == BUNDLE_EVENT)
			read_event(reader, proto_enter(&bundle), cpu);
		else if (bundle.number == BUNDLE_COMPACT_SCHED)
			read_compact(reader, proto_enter(&bundle), cpu);
	}
	if (reader->last_ns > reader->drop.seen_ns)
		end_drop(reader);
}
