/* SPDX-License-Identifier: GPL-2.0 */
/* KGSL's events of batches: its names, arguments, fields, order and text. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kgsl

#if !defined(KGSL_SIM_ADRENO_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KGSL_SIM_ADRENO_TRACE_H

#include <linux/tracepoint.h>

#include "adreno.h"

#define show_flags(flags) ((flags) ? __print_flags(flags, "|", \
	{ 0x002, "MARKER" }, { 0x008, "CTX_SWITCH" }, { 0x100, "EOF" }, { 0x400, "SYNC" }) : "none")
#define RECOVERIES { 2, "replay" }, { 4, "skipib" }, { 8, "skipframe" }, { 0x80, "skipcmd" }
#define show_recovery(bits) ((bits) ? __print_flags(bits, "|", RECOVERIES) : "none")

#undef HARDWARE_ONLY
#if SIM_HARDWARE_SCHEDULER
#define HARDWARE_ONLY(...) __VA_ARGS__
#else
#define HARDWARE_ONLY(...)
#endif

/* The fields that each generation takes from different arguments */
#if SIM_HARDWARE_SCHEDULER
#define SYNC_ASSIGN(entry) ((entry)->id = id, (entry)->prio = prio, (entry)->timestamp = timestamp)
#define SUBMITTED_ASSIGN(entry) ((entry)->inflight = info->inflight, (entry)->rb_id = info->rb_id)
#define RETIRED_ASSIGN(entry) \
	((entry)->id = context->id, (entry)->prio = context->priority, (entry)->flags = flags, \
	 (entry)->timestamp = info->timestamp, (entry)->inflight = info->inflight, \
	 (entry)->start = info->sop, (entry)->retire = info->eop, (entry)->rb_id = info->rb_id, \
	 (entry)->dispatch_queue = -1, (entry)->submitted_to_rb = info->submitted_to_rb, \
	 (entry)->retired_on_gmu = info->retired_on_gmu, (entry)->active = info->active)
#else
#define SYNC_ASSIGN(entry) \
	((entry)->id = drawctxt->base.id, (entry)->prio = drawctxt->base.priority, \
	 (entry)->timestamp = drawctxt->timestamp)
#define SUBMITTED_ASSIGN(entry) ((entry)->inflight = inflight, (entry)->rb_id = rb->id)
#define RETIRED_ASSIGN(entry) \
	((entry)->id = drawobj->context->id, (entry)->prio = drawobj->context->priority, \
	 (entry)->flags = drawobj->flags, (entry)->timestamp = drawobj->timestamp, \
	 (entry)->inflight = inflight, (entry)->start = start, (entry)->retire = retire, \
	 (entry)->rb_id = rb->id)
#endif

TRACE_EVENT(adreno_cmdbatch_queued,
	TP_PROTO(struct kgsl_drawobj *drawobj, unsigned int queued),
	TP_ARGS(drawobj, queued),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(unsigned int, queued)
		__field(unsigned int, flags)
		__field(unsigned int, prio)
	),
	TP_fast_assign(
		__entry->id = drawobj->context->id;
		__entry->timestamp = drawobj->timestamp;
		__entry->queued = queued;
		__entry->flags = drawobj->flags;
		__entry->prio = drawobj->context->priority;
	),
	TP_printk("ctx=%u ctx_prio=%u ts=%u queued=%u flags=%s", __entry->id, __entry->prio,
		  __entry->timestamp, __entry->queued, show_flags(__entry->flags))
);

TRACE_EVENT(adreno_cmdbatch_sync,
#if SIM_HARDWARE_SCHEDULER
	TP_PROTO(unsigned int id, unsigned int prio, unsigned int timestamp, uint64_t ticks),
	TP_ARGS(id, prio, timestamp, ticks),
#else
	TP_PROTO(struct adreno_context *drawctxt, uint64_t ticks),
	TP_ARGS(drawctxt, ticks),
#endif
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(uint64_t, ticks)
		__field(int, prio)
	),
	TP_fast_assign(
		SYNC_ASSIGN(__entry);
		__entry->ticks = ticks;
	),
	TP_printk("ctx=%u ctx_prio=%d ts=%u ticks=%lld", __entry->id, __entry->prio,
		  __entry->timestamp, __entry->ticks)
);

TRACE_EVENT(adreno_cmdbatch_submitted,
#if SIM_HARDWARE_SCHEDULER
	TP_PROTO(struct kgsl_drawobj *drawobj, struct submission_info *info, uint64_t ticks,
		 unsigned long secs, unsigned long usecs, int q_inflight),
	TP_ARGS(drawobj, info, ticks, secs, usecs, q_inflight),
#else
	TP_PROTO(struct kgsl_drawobj *drawobj, int inflight, uint64_t ticks, unsigned long secs,
		 unsigned long usecs, struct adreno_ringbuffer *rb, unsigned int rptr),
	TP_ARGS(drawobj, inflight, ticks, secs, usecs, rb, rptr),
#endif
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(int, inflight)
		__field(unsigned int, flags)
		__field(uint64_t, ticks)
		__field(unsigned long, secs)
		__field(unsigned long, usecs)
		__field(int, prio)
		__field(int, rb_id)
		__field(unsigned int, rptr)
		__field(unsigned int, wptr)
		__field(int, q_inflight)
		HARDWARE_ONLY(__field(int, dispatch_queue))
	),
	TP_fast_assign(
		__entry->id = drawobj->context->id;
		__entry->timestamp = drawobj->timestamp;
		SUBMITTED_ASSIGN(__entry);
		__entry->flags = drawobj->flags;
		__entry->ticks = ticks;
		__entry->secs = secs;
		__entry->usecs = usecs;
		__entry->prio = drawobj->context->priority;
		__entry->rptr = 0;
		__entry->wptr = 0;
		__entry->q_inflight = 0;
		HARDWARE_ONLY(__entry->dispatch_queue = -1);
	),
	TP_printk("ctx=%u ctx_prio=%d ts=%u inflight=%d flags=%s ticks=%lld time=%lu.%0lu rb_id=%d r/w=%x/%x, q_inflight=%d"
		  HARDWARE_ONLY(" dq_id=-1"),
		  __entry->id, __entry->prio, __entry->timestamp, __entry->inflight,
		  show_flags(__entry->flags), __entry->ticks, __entry->secs, __entry->usecs,
		  __entry->rb_id, __entry->rptr, __entry->wptr, __entry->q_inflight)
);

#define RETIRED_TEXT "ctx=%u ctx_prio=%d ts=%u inflight=%d recovery=%s flags=%s start=%llu retire=%llu rb_id=%d, r/w=%x/%x, q_inflight=%d"
#define RETIRED_VALUES __entry->id, __entry->prio, __entry->timestamp, __entry->inflight, \
	show_recovery(__entry->recovery), show_flags(__entry->flags), __entry->start, \
	__entry->retire, __entry->rb_id, __entry->rptr, __entry->wptr, __entry->q_inflight

TRACE_EVENT(adreno_cmdbatch_retired,
#if SIM_HARDWARE_SCHEDULER
	TP_PROTO(struct kgsl_context *context, struct retire_info *info, unsigned int flags,
		 int q_inflight, unsigned long fault_recovery),
	TP_ARGS(context, info, flags, q_inflight, fault_recovery),
#else
	TP_PROTO(struct kgsl_drawobj *drawobj, int inflight, uint64_t start, uint64_t retire,
		 struct adreno_ringbuffer *rb, unsigned int rptr, unsigned long fault_recovery),
	TP_ARGS(drawobj, inflight, start, retire, rb, rptr, fault_recovery),
#endif
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(int, inflight)
		__field(unsigned int, recovery)
		__field(unsigned int, flags)
		__field(uint64_t, start)
		__field(uint64_t, retire)
		__field(int, prio)
		__field(int, rb_id)
		__field(unsigned int, rptr)
		__field(unsigned int, wptr)
		__field(int, q_inflight)
		__field(unsigned long, fault_recovery)
		HARDWARE_ONLY(__field(unsigned int, dispatch_queue)
			      __field(uint64_t, submitted_to_rb)
			      __field(uint64_t, retired_on_gmu)
			      __field(uint64_t, active))
	),
	TP_fast_assign(
		RETIRED_ASSIGN(__entry);
		__entry->recovery = fault_recovery;
		__entry->rptr = 0;
		__entry->wptr = 0;
		__entry->q_inflight = 0;
		/* KGSL never writes this one. */
		__entry->fault_recovery = 0xdeadbeef;
	),
#if SIM_HARDWARE_SCHEDULER
	TP_printk(RETIRED_TEXT ", dq_id=%u, submitted_to_rb=%llu retired_on_gmu=%llu active=%llu",
		  RETIRED_VALUES, __entry->dispatch_queue, __entry->submitted_to_rb,
		  __entry->retired_on_gmu, __entry->active)
#else
	TP_printk(RETIRED_TEXT, RETIRED_VALUES)
#endif
);

#if SIM_HARDWARE_SCHEDULER
TRACE_EVENT(adreno_cmdbatch_ready,
	TP_PROTO(unsigned int id, unsigned int prio, unsigned int timestamp, unsigned int requeues),
	TP_ARGS(id, prio, timestamp, requeues),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(int, prio)
		__field(unsigned int, timestamp)
		__field(unsigned int, requeue_cnt)
	),
	TP_fast_assign(
		__entry->id = id;
		__entry->prio = prio;
		__entry->timestamp = timestamp;
		__entry->requeue_cnt = requeues;
	),
	TP_printk("ctx=%u ctx_prio=%d ts=%u requeue_cnt=%u", __entry->id, __entry->prio,
		  __entry->timestamp, __entry->requeue_cnt)
);

TRACE_EVENT(adreno_cmdbatch_done,
	TP_PROTO(unsigned int id, unsigned int prio, unsigned int timestamp),
	TP_ARGS(id, prio, timestamp),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, prio)
		__field(unsigned int, timestamp)
	),
	TP_fast_assign(
		__entry->id = id;
		__entry->prio = prio;
		__entry->timestamp = timestamp;
	),
	TP_printk("ctx=%u ctx_prio=%u ts=%u", __entry->id, __entry->prio, __entry->timestamp)
);

TRACE_EVENT(gmu_ao_sync,
	TP_PROTO(u64 ticks),
	TP_ARGS(ticks),
	TP_STRUCT__entry(__field(u64, ticks)),
	TP_fast_assign(__entry->ticks = ticks;),
	TP_printk("ticks=%llu", __entry->ticks)
);
#endif

TRACE_EVENT(adreno_drawctxt_switch,
	TP_PROTO(struct adreno_ringbuffer *rb, struct adreno_context *newctx),
	TP_ARGS(rb, newctx),
	TP_STRUCT__entry(
		__field(int, rb_level)
		__field(unsigned int, oldctx)
		__field(unsigned int, newctx)
	),
	TP_fast_assign(
		__entry->rb_level = rb->id;
		__entry->oldctx = rb->drawctxt_active->base.id;
		__entry->newctx = newctx->base.id;
	),
	TP_printk("rb level=%d oldctx=%u newctx=%u", __entry->rb_level, __entry->oldctx,
		  __entry->newctx)
);

TRACE_EVENT(adreno_cmdbatch_fault,
	TP_PROTO(struct kgsl_drawobj_cmd *cmdobj, unsigned int fault),
	TP_ARGS(cmdobj, fault),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(unsigned int, fault)
	),
	TP_fast_assign(
		__entry->id = cmdobj->base.context->id;
		__entry->timestamp = cmdobj->base.timestamp;
		__entry->fault = fault;
	),
	TP_printk("ctx=%u ts=%u type=%s", __entry->id, __entry->timestamp,
		  __print_symbolic(__entry->fault, { 0, "none" }, { 1, "soft" }, { 2, "hard" },
				   { 4, "timeout" }))
);

TRACE_EVENT(adreno_cmdbatch_recovery,
	TP_PROTO(struct kgsl_drawobj_cmd *cmdobj, unsigned int action),
	TP_ARGS(cmdobj, action),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(unsigned int, action)
	),
	TP_fast_assign(
		__entry->id = cmdobj->base.context->id;
		__entry->timestamp = cmdobj->base.timestamp;
		__entry->action = action;
	),
	TP_printk("ctx=%u ts=%u action=%s", __entry->id, __entry->timestamp,
		  __print_symbolic(__entry->action, RECOVERIES))
);

/* As on both Quests. Later generations give the two addresses 64 bits. */
TRACE_EVENT(adreno_gpu_fault,
	TP_PROTO(unsigned int ctx, unsigned int ts, unsigned int status, unsigned int rptr,
		 unsigned int wptr, unsigned int ib1base, unsigned int ib1size,
		 unsigned int ib2base, unsigned int ib2size, int rb_id),
	TP_ARGS(ctx, ts, status, rptr, wptr, ib1base, ib1size, ib2base, ib2size, rb_id),
	TP_STRUCT__entry(
		__field(unsigned int, ctx)
		__field(unsigned int, ts)
		__field(unsigned int, status)
		__field(unsigned int, rptr)
		__field(unsigned int, wptr)
		__field(unsigned int, ib1base)
		__field(unsigned int, ib1size)
		__field(unsigned int, ib2base)
		__field(unsigned int, ib2size)
		__field(int, rb_id)
	),
	TP_fast_assign(
		__entry->ctx = ctx;
		__entry->ts = ts;
		__entry->status = status;
		__entry->rptr = rptr;
		__entry->wptr = wptr;
		__entry->ib1base = ib1base;
		__entry->ib1size = ib1size;
		__entry->ib2base = ib2base;
		__entry->ib2size = ib2size;
		__entry->rb_id = rb_id;
	),
	TP_printk("ctx=%d ts=%d rb_id=%d status=%X RB=%X/%X IB1=%X/%X IB2=%X/%X", __entry->ctx,
		  __entry->ts, __entry->rb_id, __entry->status, __entry->wptr, __entry->rptr,
		  __entry->ib1base, __entry->ib1size, __entry->ib2base, __entry->ib2size)
);

TRACE_EVENT(adreno_drawctxt_invalidate,
	TP_PROTO(struct adreno_context *drawctxt),
	TP_ARGS(drawctxt),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, priority)
	),
	TP_fast_assign(
		__entry->id = drawctxt->base.id;
		__entry->priority = drawctxt->base.priority;
	),
	TP_printk("ctx=%u priority=%u", __entry->id, __entry->priority)
);

#endif /* KGSL_SIM_ADRENO_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE adreno_trace
#include <trace/define_trace.h>
