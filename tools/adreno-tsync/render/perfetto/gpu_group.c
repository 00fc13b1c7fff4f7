// SPDX-License-Identifier: GPL-2.0
#include "render/perfetto/gpu_group.h"
#include "util/text.h"

/* Ids of queues, contexts and counters are shared with the driver, which counts from 0. */
#define FIRST_ID 0x74730000

/* KGSL has five rings. Batches that name none, or one beyond these, share one more queue. */
#define RINGS 16

/* Queues and stages share one list of names. */
enum { NAME_BATCH = FIRST_ID, NAME_DOUBTFUL_BATCH, NAME_FIRST_RING };

static void describe_name(struct packets *packets, u32 id, const char *name,
			  const char *description)
{
	struct proto_draft *draft = &packets->draft;

	packets_begin(packets, PACKET_INTERNED_DATA);
	proto_begin(draft, INTERNED_GPU_NAMES);
	proto_put(draft, INTERNED_IID, id);
	proto_put_string(draft, INTERNED_VALUE, name);
	proto_put_string(draft, GPU_NAME_DESCRIPTION, description);
	packets_finish(packets);
}

static u32 queue_of(struct gpu_group *group, s32 rb)
{
	u32 ring = min_t(u32, rb, RINGS);
	char name[32] = "KGSL ring unknown";

	if (!group->rings) {
		describe_name(group->packets, NAME_BATCH, "batch",
			      "Its true start and end lie within error_ns of these");
		describe_name(group->packets, NAME_DOUBTFUL_BATCH, "doubtful batch",
			      "Its times are a best effort, and may be far off");
	}
	if (!(group->rings & 1U << ring)) {
		if (ring < RINGS)
			snprintf(name, sizeof(name), "KGSL ring %u", ring);
		describe_name(group->packets, NAME_FIRST_RING + ring, name,
			      "Command batches, timed by adreno-tsync");
		group->rings |= 1U << ring;
	}
	return NAME_FIRST_RING + ring;
}

u32 gpu_group_add_context(struct gpu_group *group, s32 pid)
{
	struct proto_draft *draft = &group->packets->draft;
	u32 id = FIRST_ID + group->contexts++;

	packets_begin(group->packets, PACKET_INTERNED_DATA);
	proto_begin(draft, INTERNED_GPU_CONTEXTS);
	proto_put(draft, INTERNED_IID, id);
	proto_put(draft, INTERNED_VALUE, max_t(s32, pid, 0));
	packets_finish(group->packets);
	return id;
}

static void put_extra(struct proto_draft *draft, const char *name, const char *value)
{
	if (!*value)
		return;
	proto_begin(draft, STAGE_EXTRA_DATA);
	proto_put_string(draft, EXTRA_NAME, name);
	proto_put_string(draft, EXTRA_VALUE, value);
	proto_end(draft);
}

/* A render stage's arguments can only be text. */
static void put_extra_number(struct proto_draft *draft, const char *name, u32 value)
{
	char digits[24];

	*text_decimal(digits, value) = '\0';
	put_extra(draft, name, digits);
}

void gpu_group_draw_batch(struct gpu_group *group, const struct adreno_tsync_batch *batch,
			  const struct row *row, u32 context, u64 id)
{
	struct proto_draft *draft = &group->packets->draft;
	u32 queue = queue_of(group, batch->rb);

	packets_begin_at(group->packets, batch->start_ns, PACKET_RENDER_STAGE);
	proto_put(draft, STAGE_EVENT_ID, id);
	proto_put(draft, STAGE_DURATION, elapsed(batch->start_ns, batch->end_ns));
	proto_put(draft, STAGE_CONTEXT, context);
	proto_put(draft, STAGE_QUEUE_IID, queue);
	proto_put(draft, STAGE_STAGE_IID,
		  batch->quality & ADRENO_TSYNC_Q_DOUBTFUL ? NAME_DOUBTFUL_BATCH : NAME_BATCH);
	put_extra(draft, "process", row->process);
	put_extra_number(draft, "ctx", batch->ctx);
	put_extra_number(draft, "timestamp", batch->timestamp);
	if (batch->error_ns)
		put_extra_number(draft, "error_ns", batch->error_ns);
	packets_finish(group->packets);
}

static void begin_field(struct proto_draft *draft, u32 list, const char *name, u32 number,
			u32 label, u32 type)
{
	proto_begin(draft, list);
	proto_put_string(draft, SCHEMA_NAME, name);
	proto_put(draft, SCHEMA_FIELD_NUMBER, number);
	proto_put(draft, SCHEMA_FIELD_LABEL, label);
	proto_put(draft, SCHEMA_FIELD_TYPE, type);
}

/*
 * Before v55, Perfetto reports an extension that the trace does not declare as lost data.
 * From then on it has this one built in, and can refuse a trace that gives it another type,
 * so the names must be exactly Perfetto's.
 */
void gpu_group_declare_submission(struct gpu_group *group)
{
	struct proto_draft *draft = &group->packets->draft;

	packets_begin(group->packets, PACKET_EXTENSIONS);
	proto_begin(draft, EXTENSIONS_SET);
	proto_begin(draft, SCHEMA_SET_FILE);
	proto_put_string(draft, SCHEMA_NAME, "adreno_tsync.proto");
	proto_put_string(draft, SCHEMA_PACKAGE, "perfetto.protos");

	proto_begin(draft, SCHEMA_MESSAGE);
	proto_put_string(draft, SCHEMA_NAME, "GpuCorrelation");
	begin_field(draft, DESCRIPTOR_FIELD, "render_stage_submission_event_ids",
		    CORRELATION_SUBMITTED, SCHEMA_REPEATED, SCHEMA_TYPE_UINT64);
	proto_end(draft);
	proto_end(draft);

	begin_field(draft, SCHEMA_EXTENSION, "gpu_correlation", EVENT_GPU_CORRELATION,
		    SCHEMA_OPTIONAL, SCHEMA_TYPE_MESSAGE);
	proto_put_string(draft, SCHEMA_FIELD_TYPE_NAME, ".perfetto.protos.GpuCorrelation");
	proto_put_string(draft, SCHEMA_FIELD_EXTENDS, ".perfetto.protos.TrackEvent");
	packets_finish(group->packets);
}

void gpu_group_put_submission(struct gpu_group *group, u64 id)
{
	struct proto_draft *draft = &group->packets->draft;

	proto_begin(draft, EVENT_GPU_CORRELATION);
	proto_put(draft, CORRELATION_SUBMITTED, id);
	proto_end(draft);
}

/* Perfetto has a fixed list of units. Returns UNIT_NONE for the @length bytes of any other. */
static u32 unit_named(const char *name, size_t length)
{
	static const struct word units[] = {
		{ UNIT_PERCENT, "%" }, { UNIT_BYTE, "bytes" }, { UNIT_HERTZ, "Hz" },
		{ UNIT_NANOSECOND, "ns" }, { UNIT_SECOND, "s" }, {}
	};
	const struct word *unit = word_find(units, name, length);

	return unit ? unit->value : UNIT_NONE;
}

/*
 * The descriptor is inline, which every release of Perfetto reads. In an Android trace
 * the UI takes a counter for a count, and divides it by time, unless its description
 * has a word such as " over ".
 */
void gpu_group_describe_counter(struct gpu_group *group, struct group_counter *counter,
				const char *name, const char *unit, const char *description)
{
	struct proto_draft *draft = &group->packets->draft;
	size_t before_slash = strcspn(unit, "/");
	const char *per = unit + before_slash;
	char text[512];

	counter->id = FIRST_ID + group->counters++;
	snprintf(text, sizeof(text), "%s. Each value is the whole GPU's, over the time that it %s",
		 description, "spans. Where nothing was measured, 0 is drawn.");
	packets_begin(group->packets, PACKET_GPU_COUNTER);
	proto_begin(draft, GPU_COUNTER_DESCRIPTOR);
	proto_begin(draft, COUNTERS_SPEC);
	proto_put(draft, SPEC_ID, counter->id);
	proto_put_string(draft, SPEC_NAME, name);
	proto_put_string(draft, SPEC_DESCRIPTION, text);
	proto_put(draft, SPEC_NUMERATOR, unit_named(unit, before_slash));
	if (*per)
		proto_put(draft, SPEC_DENOMINATOR, unit_named(per + 1, strlen(per + 1)));
	packets_finish(group->packets);
}

static void write_count(struct gpu_group *group, u32 id, u64 ns, double value)
{
	struct proto_draft *draft = &group->packets->draft;

	packets_begin_at(group->packets, ns, PACKET_GPU_COUNTER);
	proto_begin(draft, GPU_COUNTER_SAMPLE);
	proto_put(draft, SAMPLE_ID, id);
	proto_put_double(draft, SAMPLE_DOUBLE_VALUE, value);
	packets_finish(group->packets);
}

/* Perfetto stretches a value back to the sample before it, so a pause needs a sample of its own. */
void gpu_group_count(struct gpu_group *group, struct group_counter *counter, struct span span,
		     u64 slack_ns, double value)
{
	if (!counter->last_ns || span.from > counter->last_ns + slack_ns)
		write_count(group, counter->id, span.from, 0);
	write_count(group, counter->id, span.to, value);
	counter->last_ns = span.to;
}

bool gpu_group_draw_point(struct gpu_group *group, const struct point *point)
{
	struct proto_draft *draft = &group->packets->draft;

	if (point->series->id == SERIES_FREQUENCY) {
		packets_begin_at(group->packets, point->ns, PACKET_GPU_FREQUENCY);
		proto_put(draft, GPU_FREQUENCY_GPU, 0);
		proto_put(draft, GPU_FREQUENCY_KHZ, point->item->numbers[0]);
	} else if (point->series->id == SERIES_MEMORY) {
		packets_begin_at(group->packets, point->ns, PACKET_GPU_MEMORY);
		proto_put(draft, GPU_MEMORY_PID, point->item->pid);
		proto_put(draft, GPU_MEMORY_SIZE, point->item->numbers[0]);
	} else {
		return false;
	}
	packets_finish(group->packets);
	return true;
}
