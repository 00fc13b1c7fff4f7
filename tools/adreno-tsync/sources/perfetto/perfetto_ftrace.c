// SPDX-License-Identifier: GPL-2.0
/* Reads Perfetto's bundles of ftrace events: typed, generic in both encodings, and compact. */
#include "sources/perfetto/perfetto_reader.h"
#include "util/text.h"

/* Kernels before 4.14 mark a preempted task with one of these bits. */
#define OLD_PREEMPTED	0x1800
#define PREEMPTED	0x100

void perfetto_bind_typed(struct perfetto_reader *reader)
{
	for (int i = 0; i < event_count; i++) {
		struct binding *binding = &reader->bindings[i];

		if (!events[i].number)
			continue;
		binding->event = &events[i];
		for (int j = 0; j < events[i].field_count; j++)
			binding->fields[events[i].fields[j].number] = &events[i].fields[j];
		reader->typed[events[i].number] = binding;
	}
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
	struct proto field = proto_field(dense, DENSE_DESCRIPTOR);
	struct proto descriptor = proto_enter(&field), name;
	u64 id = proto_field(dense, DENSE_FIELD_ID).value;
	struct definition *definition;
	const struct event *event;

	definition = perfetto_define(reader, DEFINED_DENSE_EVENT, 0, id);
	free(definition->binding);
	definition->binding = NULL;
	name = proto_field(descriptor, DESCRIPTOR_NAME);
	if (!proto_is(&name, definition->name))
		perfetto_report_skipped(reader, definition);
	text_copy(definition->name, sizeof(definition->name), (const char *)name.data, name.size);
	event = event_named((const char *)name.data, name.size);
	if (!event)
		return;
	definition->binding = xcalloc(1, sizeof(*definition->binding));
	definition->binding->event = event;
	while (proto_next(&descriptor))
		if (descriptor.number == DESCRIPTOR_FIELD)
			bind_field(definition->binding, proto_enter(&descriptor));
}

/* Returns the field's bit. */
static inline ALWAYS_INLINE u32
set_field(const struct event *event, const struct event_field *field, struct item *item,
	  const struct proto *value)
{
	if (!field)
		return 0;
	if (field_is_text(field))
		event_set_name(field, item, (const char *)value->data, value->size);
	else
		event_set(field, item, value->value);
	return 1U << (field - event->fields);
}

static u32 read_numbered(const struct binding *binding, const struct proto *body, struct item *item)
{
	struct proto message = proto_enter(body);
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

static void add_item(struct perfetto_reader *reader, struct item *item)
{
	event_set_flags(item, reader->event_flags);
	if (item->type == ITEM_SWITCH) {
		if (item->sched_switch.prev_state & OLD_PREEMPTED)
			item->sched_switch.prev_state = PREEMPTED;
		reader->cpus[item->cpu].running = item->sched_switch;
	}
	if (item->type == ITEM_SERIES && item->series.id == SERIES_GPU_WORK)
		perfetto_hold_work(reader, item);
	else
		input_add(reader->input, item);
}

/* Returns whether @item, whose fields are those of @present, can be used. */
static bool check_fields(struct perfetto_reader *reader, const struct event *event, u32 present)
{
	const struct event_field *missing = event_missing(event, present);

	/* Vendors give events of their own the names of others, which is no reason to stop. */
	if (event->type == ITEM_SERIES && (missing || !present)) {
		input_left_out(reader->input, event->name, event->name_length, 1);
		return false;
	}
	if (missing && !reader->damaged)
		input_fail(reader->input, "%s has no field '%s'", event->name, missing->name);
	return true;
}

static void read_generic(struct perfetto_reader *reader, struct proto body, struct item *item,
			 const struct item_task *task)
{
	struct proto name = body;
	const struct event *event;

	while (proto_next(&name) && name.number != GENERIC_NAME)
		continue;
	if (name.number != GENERIC_NAME)
		return;
	event = event_named((const char *)name.data, name.size);
	if (!event) {
		input_left_out(reader->input, (const char *)name.data, name.size, 1);
		return;
	}
	event_begin(event, item, task);
	if (check_fields(reader, event, read_named(event, body, item)))
		add_item(reader, item);
}

static void read_dense(struct perfetto_reader *reader, const struct proto *field,
		       struct item *item, const struct item_task *task)
{
	struct definition *definition = perfetto_find(reader, DEFINED_DENSE_EVENT, 0,
						      field->number);
	const struct binding *binding = definition ? definition->binding : NULL;

	if (!definition) {
		reader->undescribed++;
	} else if (!binding) {
		definition->value++;
	} else {
		event_begin(binding->event, item, task);
		if (check_fields(reader, binding->event,
				 read_numbered(binding, field, item)))
			add_item(reader, item);
	}
}

/* In Perfetto's own messages, as in any protobuf, a field that is left out is 0. */
static void read_typed(struct perfetto_reader *reader, const struct binding *binding,
		       const struct proto *body, struct item *item, const struct item_task *task)
{
	event_begin(binding->event, item, task);
	read_numbered(binding, body, item);
	add_item(reader, item);
}

static void read_event(struct perfetto_reader *reader, const struct proto *event, s32 cpu)
{
	struct proto message = proto_enter(event);
	struct item_task task = {};
	struct proto field = {};
	struct item item;

	item.ns = 0;
	item.cpu = cpu;
	reader->event_flags = 0;
	while (proto_next(&message)) {
		if (message.number == FTRACE_EVENT_TIMESTAMP)
			item.ns = message.value;
		else if (message.number == FTRACE_EVENT_TID)
			task.tid = message.value;
		else if (message.number == FTRACE_EVENT_COMMON_FLAGS)
			reader->event_flags = message.value;
		else
			field = message;
	}
	perfetto_note_time(reader, cpu, item.ns);
	if (field.number >= FTRACE_EVENT_FIRST_DENSE)
		read_dense(reader, &field, &item, &task);
	else if (field.number < MAX_TYPED_NUMBER && reader->typed[field.number])
		read_typed(reader, reader->typed[field.number], &field, &item, &task);
	else if (field.number == FTRACE_EVENT_GENERIC)
		read_generic(reader, proto_enter(&field), &item, &task);
	else if (field.number == FTRACE_EVENT_SUSPEND_RESUME)
		perfetto_read_suspend(reader, proto_enter(&field), item.ns);
	else if (field.number)
		reader->skipped[min_t(u32, field.number, MAX_TYPED_NUMBER - 1)]++;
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

		perfetto_note_time(reader, cpu, item.ns);
		if (waking_ns <= switch_ns) {
			item.type = ITEM_WAKING;
			next_waking(&compact, running, &item.waking);
			reader->event_flags = next_in(&compact, COMPACT_WAKING_FLAGS);
			waking_ns = next_time(&compact, COMPACT_WAKING_TIME, waking_ns);
		} else {
			item.type = ITEM_SWITCH;
			next_switch(&compact, running, &item.sched_switch);
			switch_ns = next_time(&compact, COMPACT_SWITCH_TIME, switch_ns);
		}
		add_item(reader, &item);
	}
	free(compact.names);
}

void perfetto_read_bundle(struct perfetto_reader *reader, struct proto bundle)
{
	u64 header[BUNDLE_PREVIOUS_END + 1] = {};
	struct proto first_pass = bundle, error = {}, first = {};
	bool has_events = false;
	s32 cpu;

	/* Descriptors follow the events that they describe. */
	while (proto_next(&first_pass)) {
		if (first_pass.number == BUNDLE_DESCRIPTORS)
			read_descriptor(reader, proto_enter(&first_pass));
		else if (first_pass.number == BUNDLE_ERROR && !error.end)
			error = proto_enter(&first_pass);
		else if (first_pass.number < ARRAY_SIZE(header))
			header[first_pass.number] = first_pass.value;
		if (first_pass.number == BUNDLE_EVENT && !first.end)
			first = proto_enter(&first_pass);
		has_events |= first_pass.number == BUNDLE_EVENT ||
			      first_pass.number == BUNDLE_COMPACT_SCHED;
	}
	if (header[BUNDLE_CPU] >= MAX_CPUS) {
		input_fail(reader->input, "it has events of CPU %llu", header[BUNDLE_CPU]);
		return;
	}
	cpu = header[BUNDLE_CPU];
	if (has_events)
		perfetto_note_bundle_clock(reader, header, first);
	perfetto_begin_bundle(reader, cpu, header);

	while (proto_next(&bundle) && !reader->input->failed) {
		if (bundle.number == BUNDLE_EVENT)
			read_event(reader, &bundle, cpu);
		else if (bundle.number == BUNDLE_COMPACT_SCHED)
			read_compact(reader, proto_enter(&bundle), cpu);
	}
	perfetto_end_bundle(reader, cpu, error.end ? &error : NULL);
}
