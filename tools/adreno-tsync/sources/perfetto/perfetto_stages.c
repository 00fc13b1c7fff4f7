// SPDX-License-Identifier: GPL-2.0
/* Reads the slices of Perfetto's gpu.renderstages, with their interned or older inline names. */
#include "sources/perfetto/perfetto_reader.h"
#include "util/text.h"

/* Each of these messages is a number, then a name or a process. */
static void define_pair(struct perfetto_reader *reader, struct proto pair,
			enum definition_kind kind, u32 sequence)
{
	struct proto value = proto_field(pair, INTERNED_VALUE);
	u64 id = proto_field(pair, INTERNED_IID).value;
	struct definition *definition = perfetto_define(reader, kind, sequence, id);

	definition->value = value.value;
	text_copy(definition->name, sizeof(definition->name), (const char *)value.data, value.size);
}

void perfetto_read_interned(struct perfetto_reader *reader, struct proto interned)
{
	while (proto_next(&interned)) {
		if (interned.number == INTERNED_GPU_CONTEXTS)
			define_pair(reader, proto_enter(&interned), DEFINED_GPU_CONTEXT,
				    reader->sequence);
		else if (interned.number == INTERNED_GPU_NAMES)
			define_pair(reader, proto_enter(&interned), DEFINED_GPU_NAME,
				    reader->sequence);
		else if (interned.number == INTERNED_EVENT_NAMES)
			perfetto_read_slice_name(reader, proto_enter(&interned));
	}
}

static void define_old_name(struct perfetto_reader *reader, struct proto description,
			    enum definition_kind kind, u32 index)
{
	struct definition *definition = perfetto_define(reader, kind, 0, index);

	while (proto_next(&description))
		if (description.number == DESCRIPTOR_NAME)
			text_copy(definition->name, sizeof(definition->name),
				  (const char *)description.data, description.size);
}

static void read_specifications(struct perfetto_reader *reader, struct proto list)
{
	u32 queues = 0, stages = 0;

	while (proto_next(&list)) {
		if (list.number == SPECIFICATION_CONTEXT)
			define_pair(reader, proto_enter(&list), DEFINED_GPU_CONTEXT, 0);
		else if (list.number == SPECIFICATION_QUEUE)
			define_old_name(reader, proto_enter(&list), DEFINED_OLD_QUEUE, queues++);
		else if (list.number == SPECIFICATION_STAGE)
			define_old_name(reader, proto_enter(&list), DEFINED_OLD_STAGE, stages++);
	}
}

static void look_up_name(struct perfetto_reader *reader, enum definition_kind kind, u64 id,
			 char *name)
{
	u32 sequence = kind == DEFINED_GPU_NAME ? reader->sequence : 0;
	const struct definition *definition = perfetto_find(reader, kind, sequence, id);

	if (definition && !*name)
		text_copy(name, ITEM_STAGE_NAME_LEN, definition->name, ITEM_STAGE_NAME_LEN);
}

void perfetto_read_stage(struct perfetto_reader *reader, struct proto message)
{
	struct item item = { .type = ITEM_STAGE };
	struct item_stage *stage = &item.stage;
	const struct definition *context;
	u64 values[STAGE_NAME] = {};
	u32 present = 0;

	while (proto_next(&message)) {
		if (message.number == STAGE_SPECIFICATIONS) {
			read_specifications(reader, proto_enter(&message));
		} else if (message.number == STAGE_NAME) {
			text_copy(stage->name, sizeof(stage->name), (const char *)message.data,
				  message.size);
		} else if (message.number < ARRAY_SIZE(values)) {
			values[message.number] = message.value;
			present |= 1 << message.number;
		}
	}
	if (!(present & 1 << STAGE_EVENT_ID))
		return;

	if (present & 1 << STAGE_STAGE_IID)
		look_up_name(reader, DEFINED_GPU_NAME, values[STAGE_STAGE_IID], stage->name);
	else
		look_up_name(reader, DEFINED_OLD_STAGE, values[STAGE_STAGE_INDEX], stage->name);
	if (present & 1 << STAGE_QUEUE_IID)
		look_up_name(reader, DEFINED_GPU_NAME, values[STAGE_QUEUE_IID], stage->queue);
	else
		look_up_name(reader, DEFINED_OLD_QUEUE, values[STAGE_QUEUE_INDEX], stage->queue);

	stage->duration_ns = min_t(u64, values[STAGE_DURATION], MAX_NS);
	stage->context = values[STAGE_CONTEXT];
	stage->submission_id = values[STAGE_SUBMISSION_ID];
	context = perfetto_find(reader, DEFINED_GPU_CONTEXT, reader->sequence, stage->context) ?:
		  perfetto_find(reader, DEFINED_GPU_CONTEXT, 0, stage->context);
	stage->pid = context ? context->value : 0;
	perfetto_add_stamped(reader, &item);
}
