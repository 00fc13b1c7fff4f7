/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Perf hooks
 *
 * A perf hook is a kernel perf event on one tracepoint and one CPU, with a period of 1.
 * Perf calls its handler with each formatted trace record, from inside the tracepoint.
 * That is how the by-name route gets KGSL's events without knowing their prototypes.
 * Perf's own word for it is a counter, which here means only the GPU's.
 *
 * Perf runs a tracepoint's BPF programs first, and one that returns 0 hides the event from
 * every hook.
 */
#ifndef TSYNC_PERF_HOOK_H
#define TSYNC_PERF_HOOK_H

#include <linux/perf_event.h>
#include <linux/trace_events.h>

/* A disabled hook, or an ERR_PTR: -ENODEV if the CPU is offline. Takes event_mutex. */
struct perf_event *tsync_perf_hook_create(struct trace_event_call *call, int cpu,
					  perf_overflow_handler_t handler, void *context);

/* Most kernels take a CPU's hooks out of use for good when it goes offline. NULL is dead. */
bool tsync_perf_hook_alive(const struct perf_event *hook);

#endif /* TSYNC_PERF_HOOK_H */
