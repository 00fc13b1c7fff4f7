/* SPDX-License-Identifier: GPL-2.0 */
/* How long the tap takes, at the least, from a tracepoint to its clock read. */
#ifndef TSYNC_LATENCY_H
#define TSYNC_LATENCY_H

#include <linux/trace_events.h>

/**
 * struct tsync_latency - measured once, before the tap is first attached
 * @counter_ns: through a perf counter
 * @probe_ns: through a scalar probe
 * @clock_read_ns: a whole clock read. The other two end where it samples the counter.
 */
struct tsync_latency {
	u32 counter_ns;
	u32 probe_ns;
	u32 clock_read_ns;
};

extern struct tsync_latency tsync_latency;

/* Also proves that this kernel lets the tap work, or logs why not. */
int tsync_latency_measure(void);

/* The event that the measurement fires */
struct trace_event_call *tsync_self_event(void);

#endif /* TSYNC_LATENCY_H */
