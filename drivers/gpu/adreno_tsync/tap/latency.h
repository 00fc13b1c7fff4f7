/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The tap's own latency
 *
 * Some time passes between a tracepoint's firing and our stamp. The module measures the
 * least of it at load, for each route, by firing an event of its own on every CPU. It
 * then subtracts that from every stamp. The same test proves that perf hooks and
 * bindings work on this kernel.
 */
#ifndef TSYNC_LATENCY_H
#define TSYNC_LATENCY_H

#include <linux/trace_events.h>

/**
 * struct tsync_latency - measured once, before the tap is first attached
 * @perf_hook_ns: through a perf hook
 * @probe_ns: through a typed probe
 * @clock_read_ns: the cost of one read of the clock. The other two run only up to the moment
 *	at which that read samples the clocksource.
 */
struct tsync_latency {
	u32 perf_hook_ns;
	u32 probe_ns;
	u32 clock_read_ns;
};

extern struct tsync_latency tsync_latency;

/* Also proves that this kernel lets the tap work, or logs why not. */
int tsync_latency_measure(void);

/* The event that the measurement fires */
struct trace_event_call *tsync_self_event(void);

#endif /* TSYNC_LATENCY_H */
