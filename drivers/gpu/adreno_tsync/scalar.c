// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/timekeeping.h>
#include <linux/tracepoint.h>

#include "attach.h"
#include "direct.h"
#include "latency.h"
#include "params.h"
#include "queue.h"
#include "scalar.h"

/* With timestamps that differ each time, a wrong prototype cannot match so often by luck. */
#define MATCHES_TO_TRUST	8

struct arguments {
	u32 ctx;
	u32 timestamp;
	u64 ticks;
};

/**
 * struct route - one event's probe
 * @type: the event
 * @probe: the function
 * @tracepoint: where it is registered, or NULL
 * @matches: records in a row that agreed with its arguments
 * @trusted: it delivers the event. Until the counters stop, the core ignores the twins.
 * @seen: the arguments of its last call, which perf's handler follows on the same CPU
 */
struct route {
	enum tsync_event_type type;
	void *probe;
	struct tracepoint *tracepoint;
	atomic_t matches;
	bool trusted;
	struct arguments __percpu *seen;
};

static bool enabled;

static void on_sync(void *data, unsigned int ctx, unsigned int prio, unsigned int timestamp,
		    u64 ticks)
{
	struct route *route = data;
	struct tsync_event *event;

	if (!READ_ONCE(route->trusted)) {
		*this_cpu_ptr(route->seen) = (struct arguments){ ctx, timestamp, ticks };
	} else if (READ_ONCE(enabled)) {
		event = tsync_queue_begin(TSYNC_SYNC, ktime_get_raw_ns() - tsync_latency.probe_ns);
		event->sample.ticks = ticks;
		tsync_direct_sample(event);
		tsync_queue_push(event);
	}
}

static void on_ready(void *data, unsigned int ctx, unsigned int prio, unsigned int timestamp,
		     unsigned int requeues)
{
	struct route *route = data;
	struct tsync_event *event;

	if (!READ_ONCE(route->trusted)) {
		*this_cpu_ptr(route->seen) = (struct arguments){ ctx, timestamp };
	} else if (READ_ONCE(enabled)) {
		event = tsync_queue_begin(TSYNC_READY, ktime_get_raw_ns() - tsync_latency.probe_ns);
		event->ctx = ctx;
		event->timestamp = timestamp;
		tsync_queue_push(event);
	}
}

static DEFINE_PER_CPU(struct arguments, sync_seen);
static DEFINE_PER_CPU(struct arguments, ready_seen);

static struct route routes[] = {
	{ .type = TSYNC_SYNC, .probe = on_sync, .seen = &sync_seen },
	{ .type = TSYNC_READY, .probe = on_ready, .seen = &ready_seen },
};

#define for_each_route(route) for (route = routes; route < routes + ARRAY_SIZE(routes); route++)

static void announce_trust(struct irq_work *work)
{
	tsync_attach_tend();
}

static struct irq_work trust_work = { .func = announce_trust };

void tsync_scalar_compare(const struct tsync_event *event)
{
	struct route *route = &routes[event->type == TSYNC_READY];
	const struct arguments *seen = this_cpu_ptr(route->seen);

	if (!READ_ONCE(route->tracepoint) || READ_ONCE(route->trusted))
		return;
	if (seen->ctx != event->ctx || seen->timestamp != event->timestamp ||
	    seen->ticks != event->sample.ticks) {
		atomic_set(&route->matches, 0);
		return;
	}
	/* Equal numbers would match in either order, and a priority is below 16. */
	if (event->timestamp >= 16 && event->ctx != event->timestamp &&
	    atomic_inc_return(&route->matches) == MATCHES_TO_TRUST) {
		WRITE_ONCE(route->trusted, true);
		irq_work_queue(&trust_work);
	}
}

void tsync_scalar_attach(const struct tsync_kgsl *kgsl)
{
	struct route *route;

	/* A KGSL from before ready may still pass sync a pointer, and has less to pay for. */
	if (!tsync_params.scalar_probes || !kgsl->calls[TSYNC_READY])
		return;
	for_each_route(route) {
		struct trace_event_call *call = kgsl->calls[route->type];

		/* Failing to register loses nothing but time. */
		if (call && !route->tracepoint &&
		    tsync_callable_as(route->probe, call->class->perf_probe) &&
		    !tracepoint_probe_register_prio(call->tp, route->probe, route,
						    TSYNC_SCALAR_PRIO))
			WRITE_ONCE(route->tracepoint, call->tp);
	}
}

void tsync_scalar_detach(void)
{
	struct route *route;
	bool any = false;

	for_each_route(route) {
		if (!route->tracepoint)
			continue;
		tracepoint_probe_unregister(route->tracepoint, route->probe, route);
		WRITE_ONCE(route->tracepoint, NULL);
		any = true;
	}
	if (!any)
		return;

	tracepoint_synchronize_unregister();
	irq_work_sync(&trust_work);
	for_each_route(route) {
		WRITE_ONCE(route->trusted, false);
		atomic_set(&route->matches, 0);
	}
}

void tsync_scalar_enable(bool enable)
{
	WRITE_ONCE(enabled, enable);
}

unsigned long tsync_scalar_trusted(void)
{
	unsigned long types = 0;
	struct route *route;

	for_each_route(route)
		if (READ_ONCE(route->trusted))
			types |= BIT(route->type);
	return types;
}
