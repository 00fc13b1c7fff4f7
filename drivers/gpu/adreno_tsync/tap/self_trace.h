/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A twin of KGSL's sync event, for the module's own use. It has a system of its
 * own so that enabling all of adreno_tsync leaves it out.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM adreno_tsync_self

#if !defined(TSYNC_SELF_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define TSYNC_SELF_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(adreno_tsync_self,
	TP_PROTO(unsigned int id, int prio, unsigned int timestamp, u64 ticks),
	TP_ARGS(id, prio, timestamp, ticks),
	TP_STRUCT__entry(
		__field(unsigned int, id)
		__field(unsigned int, timestamp)
		__field(u64, ticks)
		__field(int, prio)
	),
	TP_fast_assign(
		__entry->id = id;
		__entry->timestamp = timestamp;
		__entry->ticks = ticks;
		__entry->prio = prio;
	),
	TP_printk("id=%u prio=%d timestamp=%u ticks=%llu",
		  __entry->id, __entry->prio, __entry->timestamp, __entry->ticks)
);

#endif /* TSYNC_SELF_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH tap
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE self_trace
#include <trace/define_trace.h>
