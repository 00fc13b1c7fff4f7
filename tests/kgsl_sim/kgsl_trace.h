/* SPDX-License-Identifier: GPL-2.0 */
/* KGSL's events of power and contexts: its names, arguments, fields, order and text. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kgsl

#if !defined(KGSL_SIM_KGSL_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KGSL_SIM_KGSL_TRACE_H

#include <linux/tracepoint.h>

#include "kgsl_device.h"

#define SIM_DEVICE "kgsl-3d0"

/* __assign_str() changed its arguments in 6.10; the bytes are the same. */
#define DEVICE_FIELD __dynamic_array(char, device_name, sizeof(SIM_DEVICE))
#define DEVICE_ASSIGN memcpy(__get_dynamic_array(device_name), SIM_DEVICE, sizeof(SIM_DEVICE))

DECLARE_EVENT_CLASS(kgsl_power_state,
	TP_PROTO(struct kgsl_device *device, unsigned int state),
	TP_ARGS(device, state),
	TP_STRUCT__entry(DEVICE_FIELD __field(unsigned int, state)),
	TP_fast_assign(DEVICE_ASSIGN; __entry->state = state;),
	TP_printk("d_name=%s state=%s", __get_str(device_name),
		  __print_symbolic(__entry->state, { 0, "NONE" }, { 1, "INIT" }, { 2, "ACTIVE" },
				   { 0x10, "SUSPEND" }, { 0x20, "AWARE" }, { 0x80, "SLUMBER" }))
);
DEFINE_EVENT(kgsl_power_state, kgsl_pwr_set_state,
	TP_PROTO(struct kgsl_device *device, unsigned int state),
	TP_ARGS(device, state)
);
DEFINE_EVENT(kgsl_power_state, kgsl_pwr_request_state,
	TP_PROTO(struct kgsl_device *device, unsigned int state),
	TP_ARGS(device, state)
);

TRACE_EVENT(kgsl_context_create,
	TP_PROTO(struct kgsl_device *device, struct kgsl_context *context, unsigned int flags),
	TP_ARGS(device, context, flags),
	TP_STRUCT__entry(
		DEVICE_FIELD
		__field(unsigned int, id)
		__field(unsigned int, flags)
		__field(unsigned int, priority)
		__field(unsigned int, type)
	),
	TP_fast_assign(
		DEVICE_ASSIGN;
		__entry->id = context->id;
		__entry->flags = flags;
		__entry->priority = context->priority;
		__entry->type = 0;
	),
	TP_printk("d_name=%s ctx=%u flags=%s priority=%u type=ANY", __get_str(device_name),
		  __entry->id,
		  __print_flags(__entry->flags, "|", { 0x2, "NO_GMEM_ALLOC" }, { 0x10, "PREAMBLE" },
				{ 0x40, "PER_CONTEXT_TS" }),
		  __entry->priority)
);

DECLARE_EVENT_CLASS(kgsl_context_end,
	TP_PROTO(struct kgsl_device *device, struct kgsl_context *context),
	TP_ARGS(device, context),
	TP_STRUCT__entry(DEVICE_FIELD __field(unsigned int, id)),
	TP_fast_assign(DEVICE_ASSIGN; __entry->id = context->id;),
	TP_printk("d_name=%s ctx=%u", __get_str(device_name), __entry->id)
);
DEFINE_EVENT(kgsl_context_end, kgsl_context_detach,
	TP_PROTO(struct kgsl_device *device, struct kgsl_context *context),
	TP_ARGS(device, context)
);
DEFINE_EVENT(kgsl_context_end, kgsl_context_destroy,
	TP_PROTO(struct kgsl_device *device, struct kgsl_context *context),
	TP_ARGS(device, context)
);

TRACE_EVENT(kgsl_pwrlevel,
	TP_PROTO(struct kgsl_device *device, unsigned int pwrlevel, unsigned int freq,
		 unsigned int prev_pwrlevel, unsigned int prev_freq),
	TP_ARGS(device, pwrlevel, freq, prev_pwrlevel, prev_freq),
	TP_STRUCT__entry(
		DEVICE_FIELD
		__field(unsigned int, pwrlevel)
		__field(unsigned int, freq)
		__field(unsigned int, prev_pwrlevel)
		__field(unsigned int, prev_freq)
	),
	TP_fast_assign(
		DEVICE_ASSIGN;
		__entry->pwrlevel = pwrlevel;
		__entry->freq = freq;
		__entry->prev_pwrlevel = prev_pwrlevel;
		__entry->prev_freq = prev_freq;
	),
	TP_printk("d_name=%s pwrlevel=%d freq=%d prev_pwrlevel=%d prev_freq=%d",
		  __get_str(device_name), __entry->pwrlevel, __entry->freq, __entry->prev_pwrlevel,
		  __entry->prev_freq)
);

TRACE_EVENT(kgsl_gpubusy,
	TP_PROTO(struct kgsl_device *device, unsigned int busy, unsigned int elapsed),
	TP_ARGS(device, busy, elapsed),
	TP_STRUCT__entry(DEVICE_FIELD __field(unsigned int, busy) __field(unsigned int, elapsed)),
	TP_fast_assign(DEVICE_ASSIGN; __entry->busy = busy; __entry->elapsed = elapsed;),
	TP_printk("d_name=%s busy=%u elapsed=%d", __get_str(device_name), __entry->busy,
		  __entry->elapsed)
);

TRACE_EVENT(kgsl_buslevel,
	TP_PROTO(struct kgsl_device *device, unsigned int pwrlevel, unsigned int bus),
	TP_ARGS(device, pwrlevel, bus),
	TP_STRUCT__entry(DEVICE_FIELD __field(unsigned int, pwrlevel) __field(unsigned int, bus)),
	TP_fast_assign(DEVICE_ASSIGN; __entry->pwrlevel = pwrlevel; __entry->bus = bus;),
	TP_printk("d_name=%s pwrlevel=%d bus=%d", __get_str(device_name), __entry->pwrlevel,
		  __entry->bus)
);

TRACE_EVENT(kgsl_pwrstats,
	TP_PROTO(struct kgsl_device *device, s64 time, struct kgsl_power_stats *stats,
		 u32 contexts),
	TP_ARGS(device, time, stats, contexts),
	TP_STRUCT__entry(
		DEVICE_FIELD
		__field(s64, total_time)
		__field(u64, busy_time)
		__field(u64, ram_time)
		__field(u64, ram_wait)
		__field(u32, context_count)
	),
	TP_fast_assign(
		DEVICE_ASSIGN;
		__entry->total_time = time;
		__entry->busy_time = stats->busy_time;
		__entry->ram_time = stats->ram_time;
		__entry->ram_wait = stats->ram_wait;
		__entry->context_count = contexts;
	),
	TP_printk("d_name=%s total=%lld busy=%lld ram_time=%lld ram_wait=%lld context_count=%u",
		  __get_str(device_name), __entry->total_time, __entry->busy_time,
		  __entry->ram_time, __entry->ram_wait, __entry->context_count)
);

#if SIM_HARDWARE_SCHEDULER
DECLARE_EVENT_CLASS(kgsl_frequency,
	TP_PROTO(unsigned int gpu_freq, unsigned int gpu_id),
	TP_ARGS(gpu_freq, gpu_id),
	TP_STRUCT__entry(__field(unsigned int, gpu_freq) __field(unsigned int, gpu_id)),
	TP_fast_assign(__entry->gpu_freq = gpu_freq; __entry->gpu_id = gpu_id;),
	TP_printk("gpu_freq=%uKhz gpu_id=%u", __entry->gpu_freq, __entry->gpu_id)
);
/* The Quest 3 fires the first, and a gen8 the second. */
DEFINE_EVENT(kgsl_frequency, gpu_frequency,
	TP_PROTO(unsigned int gpu_freq, unsigned int gpu_id),
	TP_ARGS(gpu_freq, gpu_id)
);
DEFINE_EVENT(kgsl_frequency, kgsl_gpu_frequency,
	TP_PROTO(unsigned int gpu_freq, unsigned int gpu_id),
	TP_ARGS(gpu_freq, gpu_id)
);

TRACE_EVENT(kgsl_thermal_constraint,
	TP_PROTO(s32 max_freq),
	TP_ARGS(max_freq),
	TP_STRUCT__entry(__field(s32, max_freq)),
	TP_fast_assign(__entry->max_freq = max_freq;),
	TP_printk("Thermal max freq=%d", __entry->max_freq)
);
#else
TRACE_EVENT(kgsl_opp_notify,
	TP_PROTO(unsigned long min_freq, unsigned long max_freq),
	TP_ARGS(min_freq, max_freq),
	TP_STRUCT__entry(__field(unsigned long, min_freq) __field(unsigned long, max_freq)),
	TP_fast_assign(__entry->min_freq = min_freq; __entry->max_freq = max_freq;),
	TP_printk("min freq=%ld max freq=%ld", __entry->min_freq, __entry->max_freq)
);
#endif

#endif /* KGSL_SIM_KGSL_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE kgsl_trace
#include <trace/define_trace.h>
