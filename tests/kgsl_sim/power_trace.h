/* SPDX-License-Identifier: GPL-2.0 */
/* The Quest 2's frequency event, which is in the power system. The Quest 3's is in kgsl_trace.h. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM power

#if !defined(KGSL_SIM_POWER_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KGSL_SIM_POWER_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(gpu_frequency,
	TP_PROTO(u32 state, u32 gpu_id),
	TP_ARGS(state, gpu_id),
	TP_STRUCT__entry(__field(unsigned int, state) __field(unsigned int, gpu_id)),
	TP_fast_assign(__entry->state = state; __entry->gpu_id = gpu_id;),
	TP_printk("state=%u gpu_id=%u", __entry->state, __entry->gpu_id)
);

#endif /* KGSL_SIM_POWER_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE power_trace
#include <trace/define_trace.h>
