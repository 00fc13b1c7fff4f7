// SPDX-License-Identifier: GPL-2.0
/*
 * Not every supported kernel exports a way to look an event up by name. But our own
 * events are on the tracer's list of all events, and perf calls an event's perf_perm
 * callback under event_mutex, which guards that list. So we ask perf to open an event
 * of ours, walk the list from that callback, and then refuse the request.
 */
#include <linux/sched.h>

#include "tap/catalog.h"
#include "tap/perf_hook.h"
#include "tap/latency.h"

static const char kgsl_system[] = "kgsl";

/* The scan under way, which belongs to @task */
static struct {
	struct task_struct *task;
	tsync_catalog_fn visit;
	void *data;
} scan;

/* The walk also meets the list's head, which is not an event. So read without faulting. */
static bool belongs_to_kgsl(struct trace_event_call *call)
{
	char name[sizeof(kgsl_system)];
	struct trace_event_class *class;
	const char *system;

	return !copy_from_kernel_nofault(&class, &call->class, sizeof(class)) &&
	       !copy_from_kernel_nofault(&system, &class->system, sizeof(system)) &&
	       !copy_from_kernel_nofault(name, system, sizeof(name)) &&
	       !memcmp(name, kgsl_system, sizeof(name)) &&
	       call->flags & TRACE_EVENT_FL_TRACEPOINT;
}

/* A leaving module's events stay listed for a while after our notifier has run. */
static bool is_leaving(const struct trace_event_call *call)
{
	struct module *module = tsync_event_module(call);

	return module && !module_is_live(module);
}

static int walk_events(struct trace_event_call *own, struct perf_event *hook)
{
	struct trace_event_call *call;

	if (READ_ONCE(scan.task) != current)
		return 0;
	list_for_each_entry(call, &own->list, list)
		if (belongs_to_kgsl(call) && !is_leaving(call))
			scan.visit(call, scan.data);
	WRITE_ONCE(scan.task, NULL);
	return -ECANCELED;
}

int tsync_catalog_scan(tsync_catalog_fn visit, void *data)
{
	struct perf_event *hook;

	scan.visit = visit;
	scan.data = data;
	WRITE_ONCE(scan.task, current);
	WRITE_ONCE(tsync_self_event()->perf_perm, walk_events);
	hook = tsync_perf_hook_create(tsync_self_event(), raw_smp_processor_id(), NULL, NULL);
	if (!scan.task)
		return 0;

	WRITE_ONCE(scan.task, NULL);
	if (IS_ERR(hook))
		return PTR_ERR(hook);
	perf_event_release_kernel(hook);
	return -EOPNOTSUPP;
}

bool tsync_catalog_is_kgsl(const struct module *module)
{
	unsigned int i;

	for (i = 0; i < module->num_trace_events; i++)
		if (belongs_to_kgsl(module->trace_events[i]))
			return true;
	return false;
}
