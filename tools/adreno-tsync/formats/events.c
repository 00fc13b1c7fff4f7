// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "formats/atrace.h"
#include "formats/events.h"
#include "formats/series.h"
#include "util/macros.h"
#include "util/text.h"

/* KGSL has four. */
#define MAX_RINGS	16

#define CONTEXT		FIELD("id", "ctx", kgsl.ctx, .number = 1, .required = true)
#define TIMESTAMP	FIELD("timestamp", "ts", kgsl.timestamp, .number = 2, .required = true)
#define PRIO(n)		FIELD("prio", "ctx_prio", kgsl.prio, .number = n)
#define FLAGS(n)	FIELD("flags", "flags", kgsl.flags, .number = n, WORDS(batch_flag_words))
#define RING(n)		FIELD("rb_id", "rb_id", kgsl.rb, .number = n)
#define TICKS(n)	FIELD("ticks", "ticks", kgsl.ticks, .number = n)
#define RETIRED(record_name, member, n) \
	FIELD(record_name, record_name, kgsl.retired.member, .number = n)

static const struct event_field queued[] = { CONTEXT, PRIO(5), TIMESTAMP, FLAGS(4) };
static const struct event_field ready[] = { CONTEXT, PRIO(0), TIMESTAMP };
static const struct event_field batch_sync[] = { CONTEXT, PRIO(4), TIMESTAMP, TICKS(3) };
static const struct event_field fault[] = { CONTEXT, TIMESTAMP };
static const struct event_field gmu_sync[] = { TICKS(0) };
static const struct event_field context[] = { CONTEXT };
static const struct event_field context_switch[] = { FIELD("newctx", "newctx", kgsl.ctx) };

static const struct event_field gpu_fault[] = {
	NEEDED("ctx", kgsl.ctx), NEEDED("ts", kgsl.timestamp), RING(0)
};

static const struct event_field recovery[] = {
	CONTEXT, TIMESTAMP, FIELD("action", "action", kgsl.action, WORDS(recovery_words))
};

static const struct event_field submitted[] = {
	CONTEXT, PRIO(8), TIMESTAMP, FIELD("inflight", "inflight", kgsl.inflight, .number = 3),
	FLAGS(4), TICKS(5),
	{ .name = "", .key = "time", .key_length = 4, .form = FORM_KGSL_TIME },
	FIELD("secs", "secs", kgsl.secs, .number = 6),
	FIELD("usecs", "usecs", kgsl.usecs, .number = 7), FIELD("nsecs", "nsecs", kgsl.nsecs), RING(9)
};

static const struct event_field retired[] = {
	CONTEXT, PRIO(8), TIMESTAMP, RETIRED("inflight", inflight, 3),
	FIELD("recovery", "recovery", kgsl.retired.recovery, .number = 4, WORDS(recovery_words)),
	FLAGS(5), RETIRED("start", start, 6), RETIRED("retire", end, 7), RING(9),
	{ .name = "", .key = "dq_id", .key_length = 5, .form = FORM_QUEUE_ID },
	RETIRED("submitted_to_rb", ring, 15), RETIRED("retired_on_gmu", gmu, 16),
	RETIRED("active", active, 17)
};

static const struct event_field power[] = { NEEDED("state", kgsl.power_state, WORDS(power_words)) };

#define BATCH(member, ...) NEEDED(#member, batch.member, __VA_ARGS__)
#define BATCH_HEAD								\
	SEVERAL(BATCH(ctx), BATCH(timestamp), BATCH(prio), BATCH(rb), BATCH(flags),	\
		BATCH(pid), BATCH(tid), BATCH(queued_ns), BATCH(ready_ns), BATCH(submit_ns))
#define BATCH_TAIL SEVERAL(BATCH(quality, WORDS(quality_words)), BATCH(thread, .form = FORM_NAME))

static const struct event_field submit[] = { BATCH_HEAD, BATCH(boot_offset_ns), BATCH_TAIL };

static const struct event_field cmdbatch[] = {
	BATCH_HEAD, BATCH(ring_ns), BATCH(start_ns), BATCH(end_ns), BATCH(gmu_retire_ns),
	BATCH(retired_ns), BATCH(active_ns), BATCH(start_ticks), BATCH(end_ticks), BATCH(epoch),
	BATCH(boot_offset_ns), BATCH(error_ns), BATCH_TAIL
};

#define CLOCK(member, ...) NEEDED(#member, clock.member, __VA_ARGS__)

static const struct event_field clock_fit[] = {
	CLOCK(cause, WORDS(cause_words)), CLOCK(state, WORDS(state_words)),
	CLOCK(reason, WORDS(reason_words)), CLOCK(source, WORDS(source_words)), CLOCK(epoch),
	CLOCK(sample_ns), CLOCK(anchor_ticks), CLOCK(anchor_ns), CLOCK(mult), CLOCK(shift),
	CLOCK(width), CLOCK(error_ns), CLOCK(error_ppb), CLOCK(nominal_hz), CLOCK(rate_ppb),
	CLOCK(period_ms), CLOCK(spread_ns), CLOCK(step_ns), CLOCK(boot_offset_ns),
	FIELD("bracket_ns", "bracket_ns", clock.bracket_ns),
	FIELD("floor", "floor", clock.floor, WORDS(floor_words))
};

static const struct event_field lost[] = {
	NEEDED("where", lost.where, WORDS(where_words)), NEEDED("events", lost.events),
	NEEDED("batches", lost.batches), NEEDED("on_cpu", lost.cpu),
	NEEDED("from_ns", lost.from_ns), NEEDED("to_ns", lost.to_ns)
};

#define FAULT(member, ...) NEEDED(#member, fault.member, __VA_ARGS__)

static const struct event_field our_fault[] = {
	FAULT(ctx), FAULT(timestamp), FAULT(pid), FAULT(tid), FAULT(fault_ns), FAULT(began_ns),
	FAULT(resumed_ns), FAULT(boot_offset_ns), FAULT(thread, .form = FORM_NAME)
};

static const struct event_field sched_switch[] = {
	NEEDED("prev_comm", sched_switch.prev_comm, .number = 1, .form = FORM_NAME),
	NEEDED("prev_pid", sched_switch.prev_tid, .number = 2),
	NEEDED("prev_prio", sched_switch.prev_prio, .number = 3),
	NEEDED("prev_state", sched_switch.prev_state, .number = 4, .form = FORM_TASK_STATE),
	NEEDED("next_comm", sched_switch.next_comm, .number = 5, .form = FORM_NAME),
	NEEDED("next_pid", sched_switch.next_tid, .number = 6),
	NEEDED("next_prio", sched_switch.next_prio, .number = 7)
};

static const struct event_field waking[] = {
	NEEDED("comm", waking.comm, .number = 1, .form = FORM_NAME),
	NEEDED("pid", waking.tid, .number = 2), NEEDED("prio", waking.prio, .number = 3),
	FIELD("target_cpu", "target_cpu", waking.target_cpu, .number = 5)
};

static const struct event_field new_task[] = {
	NEEDED("pid", name.tid, .number = 1),
	NEEDED("comm", name.name, .number = 2, .form = FORM_NAME),
	NEEDED("clone_flags", name.clone_flags, .number = 3, .form = FORM_CLONE_FLAGS)
};

static const struct event_field rename_task[] = {
	FIELD("pid", "pid", name.tid, .number = 1), IGNORED("oldcomm", .form = FORM_NAME),
	NEEDED("newcomm", name.name, .number = 3, .form = FORM_NAME), IGNORED("oom_score_adj")
};

static const struct event_field module_free[] = {
	NEEDED("name", unload.module, .form = FORM_NAME)
};

#define EVENT(group, system, name, fields, type, kind, number)			\
	{									\
		system, name, fields, sizeof(name) - 1, ARRAY_SIZE(fields), type, kind,	\
		EDGE_NONE, EVENTS_##group, number				\
	}
#define KGSL(name, fields, kind, number) \
	EVENT(BATCHES, "kgsl", name, fields, ITEM_KGSL, kind, number)
#define OURS(name, fields, type) EVENT(MODULE, OUR_MODULE, name, fields, type, 0, 0)

/* The commonest come first, as names are looked up in this order. */
static const struct event plain_events[] = {
	EVENT(CPU, "sched", "sched_switch", sched_switch, ITEM_SWITCH, 0, 4),
	KGSL("adreno_cmdbatch_queued", queued, KGSL_QUEUED, 534),
	KGSL("adreno_cmdbatch_submitted", submitted, KGSL_SUBMITTED, 535),
	KGSL("adreno_cmdbatch_sync", batch_sync, KGSL_SYNC, 536),
	KGSL("adreno_cmdbatch_retired", retired, KGSL_RETIRED, 537),
	KGSL("adreno_cmdbatch_ready", ready, KGSL_READY, 0),
	EVENT(CPU, "sched", "sched_waking", waking, ITEM_WAKING, 0, 20),
	EVENT(CPU, "sched", "sched_wakeup", waking, ITEM_WAKING, 1, 17),
	OURS("adreno_tsync_cmdbatch", cmdbatch, ITEM_BATCH),
	OURS("adreno_tsync_submit", submit, ITEM_SUBMIT),
	OURS("adreno_tsync_clock", clock_fit, ITEM_CLOCK),
	OURS("adreno_tsync_lost", lost, ITEM_LOST),
	OURS("adreno_tsync_fault", our_fault, ITEM_FAULT),
	KGSL("gmu_ao_sync", gmu_sync, KGSL_GMU_SYNC, 0),
	KGSL("kgsl_context_create", context, KGSL_CONTEXT_CREATE, 0),
	KGSL("kgsl_context_detach", context, KGSL_CONTEXT_DETACH, 0),
	KGSL("kgsl_context_destroy", context, KGSL_CONTEXT_DESTROY, 0),
	KGSL("adreno_drawctxt_switch", context_switch, KGSL_CONTEXT_SWITCH, 0),
	EVENT(GPU, "kgsl", "kgsl_pwr_set_state", power, ITEM_KGSL, KGSL_POWER, 0),
	EVENT(GPU, "kgsl", "adreno_gpu_fault", gpu_fault, ITEM_KGSL, KGSL_GPU_FAULT, 0),
	EVENT(GPU, "kgsl", "adreno_cmdbatch_fault", fault, ITEM_KGSL, KGSL_FAULT, 0),
	EVENT(GPU, "kgsl", "adreno_cmdbatch_recovery", recovery, ITEM_KGSL, KGSL_RECOVERY, 0),
	EVENT(SYSTEM, "task", "task_newtask", new_task, ITEM_NAME, 1, 235),
	EVENT(SYSTEM, "task", "task_rename", rename_task, ITEM_NAME, 0, 236),
	EVENT(SYSTEM, "module", "module_free", module_free, ITEM_UNLOAD, 0, 0),
};

struct event events[MAX_EVENTS];
int event_count;

/**
 * struct event_digest - what spares a search of an event's fields
 * @required: a bit for each field that is
 * @words: the word_bit() of each field's key and name
 */
static struct event_digest {
	u32 required;
	u64 words;
} digests[MAX_EVENTS];

static u64 word_bit(const char *word, size_t length)
{
	return 1ULL << ((u8)*word + 5 * length) % 64;
}

static struct event_digest digest_of(const struct event *event)
{
	struct event_digest digest = {};

	for (int i = 0; i < event->field_count; i++) {
		const struct event_field *field = &event->fields[i];

		digest.required |= (u32)field->required << i;
		digest.words |= word_bit(field->key, field->key_length) |
				word_bit(field->name, strlen(field->name));
	}
	return digest;
}

static void ATTRIBUTE(__constructor__) list_events(void)
{
	memcpy(events, plain_events, sizeof(plain_events));
	event_count = ARRAY_SIZE(plain_events);
	for (const struct series *series = series_table; series->name; series++) {
		for (int i = 0; i < SERIES_MAX_EVENTS && series->events[i].name; i++) {
			assert(event_count < MAX_EVENTS);
			events[event_count] = series->events[i];
			events[event_count++].kind = series->id;
		}
	}
	for (int i = 0; i < event_count; i++)
		digests[i] = digest_of(&events[i]);
}

/* "kgsl_adreno_cmdbatch_sync" */
static bool is_full_name(const struct event *event, const char *name, size_t length)
{
	size_t before = length - event->name_length - 1;

	return length > event->name_length + 1U && name[before] == '_' &&
	       event->system && *event->system == *name && strlen(event->system) == before &&
	       !memcmp(event->system, name, before) &&
	       !memcmp(event->name, name + before + 1, event->name_length);
}

const struct event *event_named(const char *name, size_t length)
{
	for (const struct event *event = events; event < events + event_count; event++)
		if (event->name_length == length && !memcmp(event->name, name, length))
			return event;
	for (const struct event *event = events; event < events + event_count; event++)
		if (is_full_name(event, name, length))
			return event;
	return NULL;
}

bool event_may_have(const struct event *event, const char *word, size_t length)
{
	return length && digests[event - events].words & word_bit(word, length);
}

const struct event_field *event_field_named(const struct event *event, const char *name,
					    size_t length)
{
	for (int i = 0; length && i < event->field_count; i++) {
		const struct event_field *field = &event->fields[i];

		if (*field->name == *name && strlen(field->name) == length &&
		    !memcmp(field->name, name, length))
			return field;
	}
	return NULL;
}

const struct event_field *event_missing(const struct event *event, u32 present)
{
	u32 missing = digests[event - events].required & ~present;

	return missing ? &event->fields[__builtin_ctz(missing)] : NULL;
}

void event_begin(const struct event *event, struct item *item, const struct item_task *task)
{
	item_clear_body(item);
	item->type = event->type;
	switch (event->type) {
	case ITEM_KGSL:
		item->kgsl.kind = event->kind;
		item->kgsl.prio = -1;
		item->kgsl.rb = -1;
		if (event->kind == KGSL_QUEUED || event->kind == KGSL_CONTEXT_CREATE)
			item->kgsl.task = *task;
		break;
	case ITEM_SERIES:
		item->series.id = event->kind;
		item->series.edge = event->edge;
		if (series_by_id(event->kind)->keys & KEY_TID)
			item->series.tid = task->tid;
		break;
	case ITEM_NAME:
		item->name.tid = task->tid;
		item->name.parent_tid = event->kind ? task->tid : 0;
		break;
	case ITEM_WAKING:
		item->waking.waker_tid = task->tid;
		item->waking.woken = event->kind;
		break;
	}
}

u64 event_convert(const struct event_field *field, struct item *item, u64 value)
{
	switch (field->form) {
	case FORM_HZ:
		return (u32)value / 1000;
	case FORM_LEVEL:
		return (u32)(value + 1);
	case FORM_RING:
		return value < MAX_RINGS ? value : -1ULL;
	case FORM_MARKER_LETTER:
		atrace_set_letter(&item->series, value);
		break;
	case FORM_MARKER_BEGIN:
		atrace_set_letter(&item->series, value ? 'B' : 'E');
		break;
	}
	return value;
}

void event_set_name(const struct event_field *field, struct item *item, const char *text,
		    size_t length)
{
	if (field->form == FORM_MARKER)
		atrace_parse(text, length, &item->series);
	else if (field->form == FORM_DRIVER)
		event_set(field, item, fence_driver_named(text, length));
	else if (field->form == FORM_NAME && field->size)
		text_copy((char *)item + field->offset, field->size, text, length);
}
