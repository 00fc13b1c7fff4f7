/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields are those of <uapi/linux/adreno_tsync.h> and "out/durations.h". Perfetto takes
 * at most 31 per event, scalars and strings only, and drops the system from the name.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM adreno_tsync

#if !defined(_TRACE_ADRENO_TSYNC_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_ADRENO_TSYNC_H

#include <linux/tracepoint.h>
#include <uapi/linux/adreno_tsync.h>

#include "out/consumer.h"
#include "out/durations.h"
#include "core/names.h"

TRACE_EVENT_FN(adreno_tsync_submit,
	TP_PROTO(const struct adreno_tsync_batch *batch),
	TP_ARGS(batch),
	TP_STRUCT__entry(
		__field(u64, queued_ns)
		__field(u64, ready_ns)
		__field(u64, submit_ns)
		__field(s64, boot_offset_ns)
		__field(u32, ctx)
		__field(u32, timestamp)
		__field(s32, prio)
		__field(s32, rb)
		__field(u32, flags)
		__field(s32, pid)
		__field(s32, tid)
		__field(u32, quality)
		__array(char, thread, ADRENO_TSYNC_COMM_LEN)
	),
	TP_fast_assign(
		__entry->queued_ns = batch->queued_ns;
		__entry->ready_ns = batch->ready_ns;
		__entry->submit_ns = batch->submit_ns;
		__entry->boot_offset_ns = batch->boot_offset_ns;
		__entry->ctx = batch->ctx;
		__entry->timestamp = batch->timestamp;
		__entry->prio = batch->prio;
		__entry->rb = batch->rb;
		__entry->flags = batch->flags;
		__entry->pid = batch->pid;
		__entry->tid = batch->tid;
		__entry->quality = batch->quality;
		memcpy(__entry->thread, batch->thread, ADRENO_TSYNC_COMM_LEN);
	),
	TP_printk("ctx=%u timestamp=%u prio=%d rb=%d flags=0x%x pid=%d tid=%d queued_ns=%llu ready_ns=%llu submit_ns=%llu boot_offset_ns=%lld quality=%s thread=%s",
		  __entry->ctx, __entry->timestamp, __entry->prio, __entry->rb, __entry->flags,
		  __entry->pid, __entry->tid, __entry->queued_ns, __entry->ready_ns,
		  __entry->submit_ns, __entry->boot_offset_ns,
		  __entry->quality ?
			__print_flags(__entry->quality, "|", TSYNC_QUALITY_NAMES) : "ok",
		  __entry->thread),
	tsync_consumer_get, tsync_consumer_put
);

TRACE_EVENT_FN(adreno_tsync_cmdbatch,
	TP_PROTO(const struct adreno_tsync_batch *batch, const struct tsync_durations *durations),
	TP_ARGS(batch, durations),
	TP_STRUCT__entry(
		__field(u64, queued_ns)
		__field(u64, ready_ns)
		__field(u64, submit_ns)
		__field(u64, ring_ns)
		__field(u64, start_ns)
		__field(u64, end_ns)
		__field(u64, gmu_retire_ns)
		__field(u64, retired_ns)
		__field(u64, active_ns)
		__field(u64, start_ticks)
		__field(u64, end_ticks)
		__field(s64, boot_offset_ns)
		__field(u32, ctx)
		__field(u32, timestamp)
		__field(s32, prio)
		__field(s32, rb)
		__field(u32, flags)
		__field(s32, pid)
		__field(s32, tid)
		__field(u32, epoch)
		__field(u32, error_ns)
		__field(u32, quality)
		__array(char, thread, ADRENO_TSYNC_COMM_LEN)
		__field(u64, gpu_ns)
		__field(u64, wait_ns)
		__field(u64, latency_ns)
	),
	TP_fast_assign(
		__entry->queued_ns = batch->queued_ns;
		__entry->ready_ns = batch->ready_ns;
		__entry->submit_ns = batch->submit_ns;
		__entry->ring_ns = batch->ring_ns;
		__entry->start_ns = batch->start_ns;
		__entry->end_ns = batch->end_ns;
		__entry->gmu_retire_ns = batch->gmu_retire_ns;
		__entry->retired_ns = batch->retired_ns;
		__entry->active_ns = batch->active_ns;
		__entry->start_ticks = batch->start_ticks;
		__entry->end_ticks = batch->end_ticks;
		__entry->boot_offset_ns = batch->boot_offset_ns;
		__entry->ctx = batch->ctx;
		__entry->timestamp = batch->timestamp;
		__entry->prio = batch->prio;
		__entry->rb = batch->rb;
		__entry->flags = batch->flags;
		__entry->pid = batch->pid;
		__entry->tid = batch->tid;
		__entry->epoch = batch->epoch;
		__entry->error_ns = batch->error_ns;
		__entry->quality = batch->quality;
		memcpy(__entry->thread, batch->thread, ADRENO_TSYNC_COMM_LEN);
		__entry->gpu_ns = durations->gpu_ns;
		__entry->wait_ns = durations->wait_ns;
		__entry->latency_ns = durations->latency_ns;
	),
	TP_printk("ctx=%u timestamp=%u prio=%d rb=%d flags=0x%x pid=%d tid=%d queued_ns=%llu ready_ns=%llu submit_ns=%llu ring_ns=%llu start_ns=%llu end_ns=%llu gmu_retire_ns=%llu retired_ns=%llu active_ns=%llu start_ticks=%llu end_ticks=%llu epoch=%u boot_offset_ns=%lld error_ns=%u gpu_ns=%llu wait_ns=%llu latency_ns=%llu quality=%s thread=%s",
		  __entry->ctx, __entry->timestamp, __entry->prio, __entry->rb, __entry->flags,
		  __entry->pid, __entry->tid, __entry->queued_ns, __entry->ready_ns,
		  __entry->submit_ns, __entry->ring_ns, __entry->start_ns, __entry->end_ns,
		  __entry->gmu_retire_ns, __entry->retired_ns, __entry->active_ns,
		  __entry->start_ticks, __entry->end_ticks, __entry->epoch,
		  __entry->boot_offset_ns, __entry->error_ns, __entry->gpu_ns, __entry->wait_ns,
		  __entry->latency_ns,
		  __entry->quality ?
			__print_flags(__entry->quality, "|", TSYNC_QUALITY_NAMES) : "ok",
		  __entry->thread),
	tsync_consumer_get, tsync_consumer_put
);

TRACE_EVENT_FN(adreno_tsync_clock,
	TP_PROTO(const struct adreno_tsync_clock *clock),
	TP_ARGS(clock),
	TP_STRUCT__entry(
		__field(u64, sample_ns)
		__field(u64, anchor_ticks)
		__field(u64, anchor_ns)
		__field(s64, step_ns)
		__field(s64, boot_offset_ns)
		__field(u32, mult)
		__field(u32, shift)
		__field(u32, width)
		__field(u32, epoch)
		__field(u32, error_ns)
		__field(u32, error_ppb)
		__field(u32, nominal_hz)
		__field(s32, rate_ppb)
		__field(u32, period_ms)
		__field(u32, spread_ns)
		__field(u32, state)
		__field(u32, reason)
		__field(u32, cause)
		__field(u32, source)
		__field(u32, bracket_ns)
		__field(u32, floor)
	),
	TP_fast_assign(
		__entry->sample_ns = clock->sample_ns;
		__entry->anchor_ticks = clock->anchor_ticks;
		__entry->anchor_ns = clock->anchor_ns;
		__entry->step_ns = clock->step_ns;
		__entry->boot_offset_ns = clock->boot_offset_ns;
		__entry->mult = clock->mult;
		__entry->shift = clock->shift;
		__entry->width = clock->width;
		__entry->epoch = clock->epoch;
		__entry->error_ns = clock->error_ns;
		__entry->error_ppb = clock->error_ppb;
		__entry->nominal_hz = clock->nominal_hz;
		__entry->rate_ppb = clock->rate_ppb;
		__entry->period_ms = clock->period_ms;
		__entry->spread_ns = clock->spread_ns;
		__entry->state = clock->state;
		__entry->reason = clock->reason;
		__entry->cause = clock->cause;
		__entry->source = clock->source;
		__entry->bracket_ns = clock->bracket_ns;
		__entry->floor = clock->floor;
	),
	TP_printk("cause=%s state=%s reason=%s source=%s epoch=%u sample_ns=%llu anchor_ticks=%llu anchor_ns=%llu mult=%u shift=%u width=%u error_ns=%u error_ppb=%u nominal_hz=%u rate_ppb=%d period_ms=%u spread_ns=%u step_ns=%lld boot_offset_ns=%lld bracket_ns=%u floor=%s",
		  __print_symbolic(__entry->cause, TSYNC_CAUSE_NAMES),
		  __print_symbolic(__entry->state, TSYNC_STATE_NAMES),
		  __print_symbolic(__entry->reason, TSYNC_REASON_NAMES),
		  __print_symbolic(__entry->source, TSYNC_SOURCE_NAMES),
		  __entry->epoch, __entry->sample_ns, __entry->anchor_ticks, __entry->anchor_ns,
		  __entry->mult, __entry->shift, __entry->width, __entry->error_ns,
		  __entry->error_ppb, __entry->nominal_hz, __entry->rate_ppb, __entry->period_ms,
		  __entry->spread_ns, __entry->step_ns, __entry->boot_offset_ns,
		  __entry->bracket_ns, __print_symbolic(__entry->floor, TSYNC_FLOOR_NAMES)),
	tsync_consumer_get, tsync_consumer_put
);

TRACE_EVENT_FN(adreno_tsync_lost,
	TP_PROTO(const struct adreno_tsync_lost *lost),
	TP_ARGS(lost),
	TP_STRUCT__entry(
		__field(u64, from_ns)
		__field(u64, to_ns)
		__field(u64, events)
		__field(u64, batches)
		__field(u32, where)
		__field(s32, on_cpu)
	),
	TP_fast_assign(
		__entry->from_ns = lost->from_ns;
		__entry->to_ns = lost->to_ns;
		__entry->events = lost->events;
		__entry->batches = lost->batches;
		__entry->where = lost->where;
		/* An event filter takes "cpu" to mean the CPU that emitted the event. */
		__entry->on_cpu = lost->cpu;
	),
	TP_printk("where=%s events=%llu batches=%llu on_cpu=%d from_ns=%llu to_ns=%llu",
		  __print_symbolic(__entry->where, TSYNC_WHERE_NAMES), __entry->events,
		  __entry->batches, __entry->on_cpu, __entry->from_ns, __entry->to_ns),
	tsync_consumer_get, tsync_consumer_put
);

TRACE_EVENT_FN(adreno_tsync_fault,
	TP_PROTO(const struct adreno_tsync_fault *fault),
	TP_ARGS(fault),
	TP_STRUCT__entry(
		__field(u64, fault_ns)
		__field(u64, began_ns)
		__field(u64, resumed_ns)
		__field(s64, boot_offset_ns)
		__field(u32, ctx)
		__field(u32, timestamp)
		__field(s32, pid)
		__field(s32, tid)
		__array(char, thread, ADRENO_TSYNC_COMM_LEN)
	),
	TP_fast_assign(
		__entry->fault_ns = fault->fault_ns;
		__entry->began_ns = fault->began_ns;
		__entry->resumed_ns = fault->resumed_ns;
		__entry->boot_offset_ns = fault->boot_offset_ns;
		__entry->ctx = fault->ctx;
		__entry->timestamp = fault->timestamp;
		__entry->pid = fault->pid;
		__entry->tid = fault->tid;
		memcpy(__entry->thread, fault->thread, ADRENO_TSYNC_COMM_LEN);
	),
	TP_printk("ctx=%u timestamp=%u pid=%d tid=%d fault_ns=%llu began_ns=%llu resumed_ns=%llu boot_offset_ns=%lld thread=%s",
		  __entry->ctx, __entry->timestamp, __entry->pid, __entry->tid, __entry->fault_ns,
		  __entry->began_ns, __entry->resumed_ns, __entry->boot_offset_ns, __entry->thread),
	tsync_consumer_get, tsync_consumer_put
);

#endif /* _TRACE_ADRENO_TSYNC_H */

#include <trace/define_trace.h>
