// SPDX-License-Identifier: GPL-2.0
/*
 * The only file that sees KGSL's headers. Kbuild searches them, and defines a
 * TSYNC_KGSL_HAS_* for each thing that only some generations have.
 */
#include <linux/timekeeping.h>

#include "tap/fold.h"
#include "tap/intake.h"
#include "tap/latency.h"
#include "tap/queue.h"
#include "tap/route.h"
#include "tap/typed.h"

#if !defined(TSYNC_KGSL_SRC)
const struct tsync_typed tsync_typed = { .absent = "built without KGSL_SRC" };
#elif defined(TSYNC_UNTESTED_KERNEL)
const struct tsync_typed tsync_typed = { .absent = "this kernel is newer than any tested" };
#else

/* The trace headers need this one first. */
#include <adreno.h>

#include <adreno_trace.h>
#include <kgsl_trace.h>

/*
 * Returns a pointer through which to read @size bytes at @from. With no @guard that is
 * @from itself. Otherwise it is a safe @copy, and a bad pointer gives zeros and sets
 * @guard->faulted.
 */
static __always_inline void *fetch(struct tsync_reading *guard, void *from, void *copy, size_t size)
{
	if (!guard)
		return from;
	if (copy_from_kernel_nofault(copy, from, size)) {
		memset(copy, 0, size);
		guard->faulted = true;
	}
	return copy;
}

#define GET(guard, member) ({ \
	typeof(member) got; \
	*(typeof(got) *)fetch(guard, &(member), &got, sizeof(got)); })

/* Each read_*() fills in what binding.c lists for its events, as KGSL's TP_fast_assign does. */
#define READER(name, ...) static __always_inline void \
	read_##name(struct tsync_event *event, struct tsync_reading *guard, ##__VA_ARGS__)

static __always_inline u64 stamp(void)
{
	return ktime_get_raw_ns() - tsync_latency.probe_ns;
}

/*
 * Take an event with guarded reads. Rare events always come this way, as the audit may
 * not have seen them.
 */
#define TAKE_GUARDED(type, name, ...) do { \
	if (READ_ONCE(tsync_route.listening)) { \
		struct tsync_reading reading; \
		reading.deliver = tsync_route_state() >= TSYNC_ROUTE_HANDOVER; \
		tsync_event_init(&reading.event, type, reading.deliver ? stamp() : 0); \
		reading.faulted = false; \
		reading.ticks_only = false; \
		read_##name(&reading.event, &reading, ##__VA_ARGS__); \
		tsync_intake_reading(&reading); \
	} \
} while (0)

#define TAKE(type, name, ...) do { \
	if (unlikely(tsync_route_state() != TSYNC_ROUTE_TYPED)) { \
		TAKE_GUARDED(type, name, ##__VA_ARGS__); \
	} else if (READ_ONCE(tsync_route.listening)) { \
		struct tsync_event *slot = tsync_queue_begin(type, stamp()); \
		read_##name(slot, NULL, ##__VA_ARGS__); \
		tsync_intake_finish(slot, type); \
	} \
} while (0)

READER(nothing)
{
}

READER(ticks, u64 ticks)
{
	event->sample.ticks = ticks;
	if (guard)
		guard->ticks_only = true;
}

READER(power, unsigned int state)
{
	event->power_state = state;
}

READER(context, struct kgsl_context *context)
{
	event->ctx = GET(guard, context->id);
}

READER(fault, struct kgsl_drawobj *drawobj)
{
	read_context(event, guard, GET(guard, drawobj->context));
	event->timestamp = GET(guard, drawobj->timestamp);
}

READER(recovery, struct kgsl_drawobj *drawobj, unsigned int action)
{
	read_fault(event, guard, drawobj);
	event->action = action;
}

READER(gpu_fault, unsigned int ctx, unsigned int timestamp, int rb)
{
	event->ctx = ctx;
	event->timestamp = timestamp;
	event->rb = rb;
}

READER(owner, struct kgsl_context *context)
{
	struct kgsl_context copy;

	/* It is large, but these two are near its start. */
	context = fetch(guard, context, &copy, max(offsetofend(struct kgsl_context, id),
						   offsetofend(struct kgsl_context, priority)));
	event->ctx = context->id;
	event->prio = context->priority;
}

READER(drawobj, struct kgsl_drawobj *drawobj)
{
	struct kgsl_drawobj copy;

	drawobj = fetch(guard, drawobj, &copy, sizeof(copy));
	read_owner(event, guard, drawobj->context);
	event->timestamp = drawobj->timestamp;
	event->flags = drawobj->flags;
}

#ifdef TSYNC_KGSL_HAS_RETIRE_INFO

READER(numbers, unsigned int ctx, unsigned int prio, unsigned int timestamp, u64 ticks)
{
	event->ctx = ctx;
	event->prio = prio;
	event->timestamp = timestamp;
	event->sample.ticks = ticks;
}

READER(submitted, struct kgsl_drawobj *drawobj, struct submission_info *info, u64 ticks)
{
	read_drawobj(event, guard, drawobj);
	event->rb = GET(guard, info->rb_id);
	event->sample.ticks = ticks;
}

READER(retired, struct kgsl_context *context, struct retire_info *info, u32 flags, u32 recovery)
{
	struct retire_info copy;

	info = fetch(guard, info, &copy, sizeof(copy));
	read_owner(event, guard, context);
	event->timestamp = info->timestamp;
	event->rb = info->rb_id;
	event->flags = flags;
	event->retired.start = info->sop;
	event->retired.end = info->eop;
	event->retired.ring = info->submitted_to_rb;
	event->retired.gmu = info->retired_on_gmu;
#ifdef TSYNC_KGSL_HAS_ACTIVE
	event->retired.active = info->active;
#endif
	event->retired.inflight = info->inflight;
	event->retired.recovery = recovery;
}

static void on_sync(void *data, unsigned int ctx, unsigned int prio, unsigned int timestamp,
		    u64 ticks)
{
	TAKE(TSYNC_SYNC, numbers, ctx, prio, timestamp, ticks);
}

/* This probe stays on when events are folded, to catch a batch whose sync did not come. */
static void on_submitted(void *data, struct kgsl_drawobj *drawobj, struct submission_info *info,
			 u64 ticks, unsigned long secs, unsigned long usecs, int q_inflight)
{
	if (tsync_route_state() != TSYNC_ROUTE_TYPED || !tsync_fold_covers(ticks))
		TAKE(TSYNC_SUBMITTED, submitted, drawobj, info, ticks);
}

static void on_retired(void *data, struct kgsl_context *context, struct retire_info *info,
		       unsigned int flags, int q_inflight, unsigned long recovery)
{
	TAKE(TSYNC_RETIRED, retired, context, info, flags, recovery);
}

#else /* Quest 2's generation */

READER(submitted, struct kgsl_drawobj *drawobj, struct adreno_ringbuffer *rb, u64 ticks)
{
	read_drawobj(event, guard, drawobj);
	event->rb = GET(guard, rb->id);
	event->sample.ticks = ticks;
}

READER(retired, struct kgsl_drawobj *drawobj, struct adreno_ringbuffer *rb, int inflight,
	u64 start, u64 end, u32 recovery)
{
	read_drawobj(event, guard, drawobj);
	event->rb = GET(guard, rb->id);
	event->retired.start = start;
	event->retired.end = end;
	event->retired.inflight = inflight;
	event->retired.recovery = recovery;
}

/* The context's timestamp is that of its newest batch, which need not be this one. */
static void on_sync(void *data, struct adreno_context *context, u64 ticks)
{
	TAKE(TSYNC_SYNC, ticks, ticks);
}

static void on_submitted(void *data, struct kgsl_drawobj *drawobj, int inflight, u64 ticks,
			 unsigned long secs, unsigned long usecs, struct adreno_ringbuffer *rb,
			 unsigned int rptr)
{
	TAKE(TSYNC_SUBMITTED, submitted, drawobj, rb, ticks);
}

static void on_retired(void *data, struct kgsl_drawobj *drawobj, int inflight, u64 start, u64 end,
		       struct adreno_ringbuffer *rb, unsigned int rptr, unsigned long recovery)
{
	TAKE(TSYNC_RETIRED, retired, drawobj, rb, inflight, start, end, recovery);
}

#endif /* TSYNC_KGSL_HAS_RETIRE_INFO */

#ifdef TSYNC_KGSL_HAS_READY
static void on_ready(void *data, unsigned int ctx, unsigned int prio, unsigned int timestamp,
		     unsigned int requeues)
{
	TAKE(TSYNC_READY, numbers, ctx, prio, timestamp, 0);
}
#endif

#ifdef TSYNC_KGSL_HAS_GMU_SYNC
static void on_gmu_sync(void *data, u64 ticks)
{
	TAKE(TSYNC_GMU_SYNC, ticks, ticks);
}
#endif

static void on_queued(void *data, struct kgsl_drawobj *drawobj, unsigned int queued)
{
	TAKE(TSYNC_QUEUED, drawobj, drawobj);
}

static void on_switch(void *data, struct adreno_ringbuffer *rb, struct adreno_context *context)
{
	TAKE(TSYNC_CONTEXT_SWITCH, nothing);
}

static void on_power(void *data, struct kgsl_device *device, unsigned int state)
{
	TAKE(TSYNC_POWER, power, state);
}

static void on_fault(void *data, struct kgsl_drawobj_cmd *command, unsigned int fault)
{
	TAKE_GUARDED(TSYNC_FAULT, fault, &command->base);
}

static void on_recovery(void *data, struct kgsl_drawobj_cmd *command, unsigned int action)
{
	TAKE_GUARDED(TSYNC_RECOVERY, recovery, &command->base, action);
}

#ifdef TSYNC_KGSL_HAS_WIDE_IB
#define GPU_ADDRESS u64
#else
#define GPU_ADDRESS unsigned int
#endif

static void on_gpu_fault(void *data, unsigned int ctx, unsigned int timestamp, unsigned int status,
			 unsigned int rptr, unsigned int wptr, GPU_ADDRESS ib1,
			 unsigned int ib1_size, GPU_ADDRESS ib2, unsigned int ib2_size, int rb)
{
	TAKE_GUARDED(TSYNC_GPU_FAULT, gpu_fault, ctx, timestamp, rb);
}

static void on_create(void *data, struct kgsl_device *device, struct kgsl_context *context,
		      unsigned int flags)
{
	TAKE_GUARDED(TSYNC_CONTEXT_CREATE, context, context);
}

static void on_detach(void *data, struct kgsl_device *device, struct kgsl_context *context)
{
	TAKE_GUARDED(TSYNC_CONTEXT_DETACH, context, context);
}

static void on_destroy(void *data, struct kgsl_device *device, struct kgsl_context *context)
{
	TAKE_GUARDED(TSYNC_CONTEXT_DESTROY, context, context);
}

/* The build fails unless @probe has the prototype that KGSL's header gives @event. */
#define PROBE(event, probe) \
	__builtin_choose_expr(sizeof((check_trace_callback_type_##event(probe), 0)), probe, NULL)

const struct tsync_typed tsync_typed = {
	.probes = {
		[TSYNC_QUEUED] = PROBE(adreno_cmdbatch_queued, on_queued),
#ifdef TSYNC_KGSL_HAS_READY
		[TSYNC_READY] = PROBE(adreno_cmdbatch_ready, on_ready),
#endif
		[TSYNC_SYNC] = PROBE(adreno_cmdbatch_sync, on_sync),
		[TSYNC_SUBMITTED] = PROBE(adreno_cmdbatch_submitted, on_submitted),
		[TSYNC_RETIRED] = PROBE(adreno_cmdbatch_retired, on_retired),
		[TSYNC_FAULT] = PROBE(adreno_cmdbatch_fault, on_fault),
		[TSYNC_GPU_FAULT] = PROBE(adreno_gpu_fault, on_gpu_fault),
		[TSYNC_RECOVERY] = PROBE(adreno_cmdbatch_recovery, on_recovery),
#ifdef TSYNC_KGSL_HAS_GMU_SYNC
		[TSYNC_GMU_SYNC] = PROBE(gmu_ao_sync, on_gmu_sync),
#endif
		[TSYNC_POWER] = PROBE(kgsl_pwr_set_state, on_power),
		[TSYNC_CONTEXT_CREATE] = PROBE(kgsl_context_create, on_create),
		[TSYNC_CONTEXT_DETACH] = PROBE(kgsl_context_detach, on_detach),
		[TSYNC_CONTEXT_DESTROY] = PROBE(kgsl_context_destroy, on_destroy),
		[TSYNC_CONTEXT_SWITCH] = PROBE(adreno_drawctxt_switch, on_switch),
	},
	.address_size = sizeof(GPU_ADDRESS),
#ifdef TSYNC_KGSL_HAS_RETIRE_INFO
	.retire_info = true,
#endif
#ifdef TSYNC_KGSL_HAS_ACTIVE
	.active = true,
#endif
};

#endif /* TSYNC_KGSL_SRC */
