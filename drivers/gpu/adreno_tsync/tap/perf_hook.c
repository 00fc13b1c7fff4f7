// SPDX-License-Identifier: GPL-2.0
#include "tap/perf_hook.h"

struct perf_event *tsync_perf_hook_create(struct trace_event_call *call, int cpu,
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

bool tsync_perf_hook_alive(const struct perf_event *hook)
{
	return hook && READ_ONCE(hook->attach_state) & PERF_ATTACH_CONTEXT;
}
