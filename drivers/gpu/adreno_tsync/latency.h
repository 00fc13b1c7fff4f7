/* SPDX-License-Identifier: GPL-2.0 */
/* How long the tap takes, at the least, from a tracepoint to its clock read. */
#ifndef TSYNC_LATENCY_H
#define TSYNC_LATENCY_H

#include <linux/trace_events.h>

/* Set once, before the tap is first attached */
extern u32 tsync_latency_ns;
/* What a clock read itself takes. Where in that it samples is unknown, so none is subtracted. */
extern u32 tsync_clock_read_ns;

/* Also proves that this kernel lets the tap work, or logs why not. */
int tsync_latency_measure(void);

/* The event that the measurement fires */
struct trace_event_call *tsync_self_event(void);

#endif /* TSYNC_LATENCY_H */
