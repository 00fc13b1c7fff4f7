/* SPDX-License-Identifier: GPL-2.0 */
/* KGSL's events: its names, fields, order and text, behind arguments of our own. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kgsl

#if !defined(KGSL_SIM_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KGSL_SIM_TRACE_H

#include <linux/tracepoint.h>

#include "sim.h"

#define SIM_DEVICE "kgsl-3d0"
#define show_flags(flags) ((flags) ? __print_flags(flags, "|", \
	{ 0x002, "MARKER" }, { 0x008, "CTX_SWITCH" }, { 0x100, "EOF" }, { 0x400, "SYNC" }) : "none")
#define show_recovery(bits) ((bits) ? __print_flags(bits, "|", { 2, "replay" }) : "none")

/* __assign_str() changed its arguments in 6.10; the bytes are the same. */
#define DEVICE_FIELD __dynamic_array(char, device_name, sizeof(SIM_DEVICE))
#define DEVICE_ASSIGN memcpy(__get_dynamic_array(device_name), SIM_DEVICE, sizeof(SIM_DEVICE))

#undef HARDWARE_ONLY
#if SIM_HARDWARE_SCHEDULER
#define HARDWARE_ONLY(...) __VA_ARGS__
#else
#define HARDWARE_ONLY(...)
#endif

TRACE_EVENT(adreno_cmdbatch_queued,
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(unsigned int, queued)
		__field(unsigned int, flags)
		__field(unsigned int, prio)
	),
	TP_fast_assign(
		__entry->id = e->ctx;
		__entry->timestamp = e->timestamp;
		__entry->queued = e->inflight;
		__entry->flags = e->flags;
		__entry->prio = e->prio;
	),
	TP_printk("ctx=%u ctx_prio=%u ts=%u queued=%u flags=%s", __entry->id, __entry->prio,
		  __entry->timestamp, __entry->queued, show_flags(__entry->flags))
);

TRACE_EVENT(adreno_cmdbatch_sync,
#if SIM_HARDWARE_SCHEDULER
	TP_PROTO(unsigned int id, unsigned int prio, unsigned int timestamp, uint64_t ticks),
	TP_ARGS(id, prio, timestamp, ticks),
#define SYNC_ASSIGN(entry) ((entry)->id = id, (entry)->prio = prio, (entry)->timestamp = timestamp)
#else
	TP_PROTO(const struct sim_event *e, uint64_t ticks),
	TP_ARGS(e, ticks),
#define SYNC_ASSIGN(entry) \
	((entry)->id = e->ctx, (entry)->prio = e->prio, (entry)->timestamp = e->timestamp)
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
	TP_PROTO(const struct sim_event *e, unsigned long secs, unsigned long usecs),
	TP_ARGS(e, secs, usecs),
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
		__entry->id = e->ctx;
		__entry->timestamp = e->timestamp;
		__entry->inflight = e->inflight;
		__entry->flags = e->flags;
		__entry->ticks = e->ticks;
		__entry->secs = secs;
		__entry->usecs = usecs;
		__entry->prio = e->prio;
		__entry->rb_id = e->rb;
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
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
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
		__entry->id = e->ctx;
		__entry->timestamp = e->timestamp;
		__entry->inflight = e->inflight;
		__entry->recovery = e->value;
		__entry->flags = e->flags;
		__entry->start = e->start;
		__entry->retire = e->end;
		__entry->prio = e->prio;
		__entry->rb_id = e->rb;
		__entry->rptr = 0;
		__entry->wptr = 0;
		__entry->q_inflight = 0;
		/* KGSL never writes this one. */
		__entry->fault_recovery = 0xdeadbeef;
		HARDWARE_ONLY(__entry->dispatch_queue = -1);
		HARDWARE_ONLY(__entry->submitted_to_rb = e->ring);
		HARDWARE_ONLY(__entry->retired_on_gmu = e->gmu);
		HARDWARE_ONLY(__entry->active = e->active);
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

TRACE_EVENT(adreno_cmdbatch_fault,
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(unsigned int, fault)
	),
	TP_fast_assign(
		__entry->id = e->ctx;
		__entry->timestamp = e->timestamp;
		__entry->fault = e->value;
	),
	TP_printk("ctx=%u ts=%u type=%s", __entry->id, __entry->timestamp,
		  __print_symbolic(__entry->fault, { 0, "none" }, { 2, "hard" }))
);

TRACE_EVENT(adreno_cmdbatch_recovery,
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(unsigned int, action)
	),
	TP_fast_assign(
		__entry->id = e->ctx;
		__entry->timestamp = e->timestamp;
		__entry->action = e->value;
	),
	TP_printk("ctx=%u ts=%u action=%s", __entry->id, __entry->timestamp,
		  show_recovery(__entry->action))
);

DECLARE_EVENT_CLASS(kgsl_power_state,
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
	TP_STRUCT__entry(DEVICE_FIELD __field(unsigned int, state)),
	TP_fast_assign(DEVICE_ASSIGN; __entry->state = e->value;),
	TP_printk("d_name=%s state=%s", __get_str(device_name),
		  __print_symbolic(__entry->state, { 0, "NONE" }, { 2, "ACTIVE" },
				   { 0x10, "SUSPEND" }, { 0x20, "AWARE" }, { 0x80, "SLUMBER" },
				   { 0x100, "RESET" }))
);
DEFINE_EVENT(kgsl_power_state, kgsl_pwr_set_state, TP_PROTO(const struct sim_event *e), TP_ARGS(e));
DEFINE_EVENT(kgsl_power_state, kgsl_pwr_request_state, TP_PROTO(const struct sim_event *e),
	     TP_ARGS(e));

TRACE_EVENT(kgsl_context_create,
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
	TP_STRUCT__entry(
		DEVICE_FIELD
		__field(unsigned int, id)
		__field(unsigned int, flags)
		__field(unsigned int, priority)
		__field(unsigned int, type)
	),
	TP_fast_assign(
		DEVICE_ASSIGN;
		__entry->id = e->ctx;
		__entry->flags = 0;
		__entry->priority = e->value;
		__entry->type = 0;
	),
	TP_printk("d_name=%s ctx=%u flags=0x%x  priority=%u type=ANY", __get_str(device_name),
		  __entry->id, __entry->flags, __entry->priority)
);

DECLARE_EVENT_CLASS(kgsl_context_end,
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
	TP_STRUCT__entry(DEVICE_FIELD __field(unsigned int, id)),
	TP_fast_assign(DEVICE_ASSIGN; __entry->id = e->ctx;),
	TP_printk("d_name=%s ctx=%u", __get_str(device_name), __entry->id)
);
DEFINE_EVENT(kgsl_context_end, kgsl_context_detach, TP_PROTO(const struct sim_event *e),
	     TP_ARGS(e));
DEFINE_EVENT(kgsl_context_end, kgsl_context_destroy, TP_PROTO(const struct sim_event *e),
	     TP_ARGS(e));

TRACE_EVENT(kgsl_pwrlevel,
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
	TP_STRUCT__entry(
		DEVICE_FIELD
		__field(unsigned int, pwrlevel)
		__field(unsigned int, freq)
		__field(unsigned int, prev_pwrlevel)
		__field(unsigned int, prev_freq)
	),
	TP_fast_assign(
		DEVICE_ASSIGN;
		__entry->pwrlevel = 0;
		__entry->freq = e->value;
		__entry->prev_pwrlevel = 0;
		__entry->prev_freq = 0;
	),
	TP_printk("d_name=%s pwrlevel=%d freq=%d prev_pwrlevel=%d prev_freq=%d",
		  __get_str(device_name), __entry->pwrlevel, __entry->freq, __entry->prev_pwrlevel,
		  __entry->prev_freq)
);

TRACE_EVENT(kgsl_gpubusy,
	TP_PROTO(const struct sim_event *e),
	TP_ARGS(e),
	TP_STRUCT__entry(DEVICE_FIELD __field(unsigned int, busy) __field(unsigned int, elapsed)),
	TP_fast_assign(DEVICE_ASSIGN; __entry->busy = e->value; __entry->elapsed = e->ctx;),
	TP_printk("d_name=%s busy=%u elapsed=%d", __get_str(device_name), __entry->busy,
		  __entry->elapsed)
);

#endif /* KGSL_SIM_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE kgsl_trace
#include <trace/define_trace.h>
