// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "counter.h"

struct perf_event *tsync_counter_create(struct trace_event_call *call, int cpu,
					perf_overflow_handler_t handler, void *context)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = call->event.type,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW,
		.disabled = 1,
		.pinned = 1,
	};

	return perf_event_create_kernel_counter(&attr, cpu, NULL, handler, context);
}

bool tsync_counter_alive(const struct perf_event *counter)
{
	return counter && READ_ONCE(counter->attach_state) & PERF_ATTACH_CONTEXT;
}

void tsync_counter_promote(struct trace_event_call *call, int ours, int priority)
{
	/* KGSL's own function, so it has the type that CFI expects. */
	void *probe = call->class->perf_probe;

	if (call->perf_refcount != ours || tracepoint_probe_unregister(call->tp, probe, call))
		return;
	/* Perf expects to find it again, so this must not fail. It needs a few dozen bytes. */
	while (tracepoint_probe_register_prio(call->tp, probe, call, priority) == -ENOMEM)
		cond_resched();
}
