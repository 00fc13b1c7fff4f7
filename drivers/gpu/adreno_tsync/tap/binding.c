// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>

#include "tap/binding.h"

struct wanted_field {
	const char *name;
	u8 offset;
	u8 size;
	bool needed;
};

#define FIELD(name, member, needed) \
	{ name, offsetof(struct tsync_event, member), \
	  sizeof(((struct tsync_event *)NULL)->member), needed }
#define NEED(name, member)	FIELD(name, member, true)
#define WANT(name, member)	FIELD(name, member, false)
#define CTX			NEED("id", ctx)
#define TIMESTAMP		NEED("timestamp", timestamp)

/*
 * Only submitted and retired are required. The others give:
 *
 * - queued, context_create: queued_ns, the process and the thread;
 * - ready: ready_ns;
 * - sync, gmu_ao_sync: samples that are some microseconds prompter, and a place for direct reads;
 * - queued, ready, drawctxt_switch: the lower stakes that prove a bound (core/stake.h). The last
 *   tightens it under the software dispatcher;
 * - cmdbatch_fault, gpu_fault, recovery: faults (core/fault.h);
 * - pwr_set_state: warning that the counter may step, and the end of a reset;
 * - context_detach, context_destroy: the end of a context, and so of its batches, before its id
 *   is used again.
 */
static const struct {
	const char *name;
	struct wanted_field fields[TSYNC_MAX_FIELDS];
} events[TSYNC_EVENT_TYPES] = {
	[TSYNC_QUEUED] = { "adreno_cmdbatch_queued", {
		CTX, TIMESTAMP, WANT("flags", flags), WANT("prio", prio) } },
	[TSYNC_READY] = { "adreno_cmdbatch_ready", { CTX, TIMESTAMP, WANT("prio", prio) } },
	[TSYNC_SYNC] = { "adreno_cmdbatch_sync", {
		WANT("id", ctx), WANT("timestamp", timestamp), WANT("prio", prio),
		NEED("ticks", sample.ticks) } },
	[TSYNC_SUBMITTED] = { "adreno_cmdbatch_submitted", {
		CTX, TIMESTAMP, NEED("ticks", sample.ticks), WANT("flags", flags),
		WANT("prio", prio), WANT("rb_id", rb) } },
	[TSYNC_RETIRED] = { "adreno_cmdbatch_retired", {
		CTX, TIMESTAMP, NEED("start", retired.start), NEED("retire", retired.end),
		WANT("flags", flags), WANT("prio", prio), WANT("rb_id", rb),
		WANT("inflight", retired.inflight), WANT("recovery", retired.recovery),
		WANT("submitted_to_rb", retired.ring), WANT("retired_on_gmu", retired.gmu),
		WANT("active", retired.active) } },
	[TSYNC_FAULT] = { "adreno_cmdbatch_fault", { CTX, TIMESTAMP } },
	[TSYNC_GPU_FAULT] = { "adreno_gpu_fault", {
		NEED("ctx", ctx), NEED("ts", timestamp), WANT("rb_id", rb) } },
	[TSYNC_RECOVERY] = { "adreno_cmdbatch_recovery", {
		CTX, TIMESTAMP, WANT("action", action) } },
	[TSYNC_GMU_SYNC] = { "gmu_ao_sync", { NEED("ticks", sample.ticks) } },
	[TSYNC_POWER] = { "kgsl_pwr_set_state", { NEED("state", power_state) } },
	[TSYNC_CONTEXT_CREATE] = { "kgsl_context_create", { CTX } },
	[TSYNC_CONTEXT_DETACH] = { "kgsl_context_detach", { CTX } },
	[TSYNC_CONTEXT_DESTROY] = { "kgsl_context_destroy", { CTX } },
	[TSYNC_CONTEXT_SWITCH] = { "adreno_drawctxt_switch" },
};

const char *tsync_event_name(enum tsync_event_type type)
{
	return events[type].name;
}

bool tsync_event_required(enum tsync_event_type type)
{
	return type == TSYNC_SUBMITTED || type == TSYNC_RETIRED;
}

static bool is_integer(const struct tsync_field *field)
{
	return is_power_of_2(field->size) && field->size <= sizeof(u64) &&
	       field->offset <= PERF_MAX_TRACE_SIZE - field->size &&
	       IS_ALIGNED(field->offset, field->size) &&
	       !strchr(field->type, '[') && !strchr(field->type, '*');
}

static void add_move(struct tsync_binding *binding, const struct wanted_field *wanted,
		     const struct tsync_field *field)
{
	unsigned int place = binding->count++;

	if (field->size == wanted->size)
		place = wanted->size == sizeof(u32) ? binding->words++ :
						      binding->words + binding->quads++;
	memmove(&binding->moves[place] + 1, &binding->moves[place],
		(binding->count - 1 - place) * sizeof(struct tsync_move));
	binding->moves[place] = (struct tsync_move){
		.from = field->offset,
		.to = wanted->offset,
		.from_size = field->size,
		.to_size = wanted->size,
		/* Ticks are never negative, whatever type holds them. */
		.is_signed = field->is_signed && wanted->size == sizeof(u32),
	};
}

const char *tsync_binding_init(struct tsync_binding *binding, enum tsync_event_type type,
			       struct trace_event_call *call)
{
	const struct wanted_field *wanted = events[type].fields;
	struct tsync_field field;

	*binding = (struct tsync_binding){ .type = type };
	for (; wanted < events[type].fields + TSYNC_MAX_FIELDS && wanted->name; wanted++) {
		if (tsync_find_field(call, wanted->name, &field) && is_integer(&field))
			add_move(binding, wanted, &field);
		else if (wanted->needed)
			return wanted->name;
	}
	return NULL;
}

const char *tsync_binding_difference(const struct tsync_event *a, const struct tsync_event *b)
{
	const struct wanted_field *wanted = events[a->type].fields;
	const struct wanted_field *end = wanted + TSYNC_MAX_FIELDS;

	/* This runs inside KGSL, so try one quick comparison first, of everything but the stamp. */
	if (!memcmp(&a->type, &b->type, sizeof(*a) - offsetof(struct tsync_event, type)))
		return NULL;
	for (; wanted < end && wanted->name; wanted++)
		if (memcmp((void *)a + wanted->offset, (void *)b + wanted->offset, wanted->size))
			return wanted->name;
	return NULL;
}

static noinline void resize(const struct tsync_move *move, const void *from, void *to)
{
	u64 value;

	switch (move->from_size) {
	case sizeof(u8):
		value = *(u8 *)from;
		break;
	case sizeof(u16):
		value = *(u16 *)from;
		break;
	case sizeof(u32):
		value = *(u32 *)from;
		break;
	default:
		value = *(u64 *)from;
	}
	if (move->is_signed)
		value = sign_extend64(value, move->from_size * BITS_PER_BYTE - 1);
	if (move->to_size == sizeof(u32))
		*(u32 *)to = value;
	else
		*(u64 *)to = value;
}

void tsync_binding_decode(const struct tsync_binding *binding, const void *record,
			  struct tsync_event *event)
{
	const struct tsync_move *move = binding->moves;
	const struct tsync_move *quads = move + binding->words;
	const struct tsync_move *others = quads + binding->quads;
	const struct tsync_move *end = move + binding->count;
	void *out = event;

	for (; move < quads; move++)
		*(u32 *)(out + move->to) = *(u32 *)(record + move->from);
	for (; move < others; move++)
		*(u64 *)(out + move->to) = *(u64 *)(record + move->from);
	for (; move < end; move++)
		resize(move, record + move->from, out + move->to);
}
