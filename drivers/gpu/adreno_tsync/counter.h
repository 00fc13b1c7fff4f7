/* SPDX-License-Identifier: GPL-2.0 */
/* A perf counter with a period of 1 hands each record of a trace event to its handler. */
#ifndef TSYNC_COUNTER_H
#define TSYNC_COUNTER_H

#include <linux/perf_event.h>
#include <linux/trace_events.h>

/* A disabled counter, or an ERR_PTR: -ENODEV if the CPU is offline. Takes event_mutex. */
struct perf_event *tsync_counter_create(struct trace_event_call *call, int cpu,
					perf_overflow_handler_t handler, void *context);

/* Most kernels take a CPU's counters out of use for good when it goes offline. NULL is dead. */
bool tsync_counter_alive(const struct perf_event *counter);

/*
 * A tracepoint calls its probes in the order of their arrival, so ftrace's could
 * run before perf's, by a time that we cannot measure. Give perf's @priority, but
 * only if the event's counters are just the @ours: others would miss any event
 * during the move. The caller holds event_mutex, so that none can be added.
 */
void tsync_counter_promote(struct trace_event_call *call, int ours, int priority);

#endif /* TSYNC_COUNTER_H */
