// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "direct.h"
#include "latency.h"
#include "pump.h"
#include "queue.h"
#include "scalar.h"
#include "tap.h"

#define for_each_type(type) for (type = 0; type < TSYNC_EVENT_TYPES; type++)

/**
 * struct tap_cpu - the tap on one CPU
 * @counters: by event type. Changed under both the tap's lock and the caller's.
 * @blind_since_ns: when hotplug began to put them in doubt, or 0
 */
struct tap_cpu {
	struct perf_event *counters[TSYNC_EVENT_TYPES];
	u64 blind_since_ns;
};

/**
 * struct tap - the counters
 * @lock: guards the members below and keeps the counters switched to match them.
 *	No counter is created or released under it.
 * @cpus: per CPU
 * @kgsl: what is tapped; all zero if nothing is
 * @attached: the counters are complete
 * @enabled: there is a consumer
 * @bypassed: a bit for each event type that a scalar probe delivers instead
 */
static struct tap {
	struct mutex lock;
	struct tap_cpu __percpu *cpus;
	struct tsync_kgsl kgsl;
	bool attached;
	bool enabled;
	unsigned long bypassed;
} tap = { .lock = __MUTEX_INITIALIZER(tap.lock) };

static void on_event(struct perf_event *counter, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	u64 now_ns = ktime_get_raw_ns();
	struct tsync_event event;

	tsync_binding_decode(counter->overflow_handler_context, data->raw->frag.data, &event);
	event.ns = now_ns - tsync_latency_ns;

	switch (event.type) {
	case TSYNC_QUEUED:
	case TSYNC_CONTEXT_CREATE:
		event.task.pid = current->tgid;
		event.task.tid = current->pid;
		memcpy(event.task.comm, current->comm, sizeof(event.task.comm));
		break;
	case TSYNC_SUBMITTED:
		/* Here rather than in the pump, which may not run until after a suspend. */
		event.sample.boot_offset_ns = ktime_to_ns(ktime_get_boottime());
		event.sample.boot_offset_ns -= ktime_get_raw_ns();
		break;
	case TSYNC_SYNC:
		tsync_scalar_compare(&event);
		tsync_direct_sample(&event);
		break;
	case TSYNC_GMU_SYNC:
		tsync_direct_sample(&event);
		break;
	case TSYNC_READY:
		tsync_scalar_compare(&event);
		break;
	}
	tsync_queue_push(&event);
}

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

/* Most kernels take a CPU's counters out of their context for good when it goes offline. */
static bool alive(const struct perf_event *counter)
{
	return counter && READ_ONCE(counter->attach_state) & PERF_ATTACH_CONTEXT;
}

static void switch_counter(struct perf_event *counter, int type)
{
	lockdep_assert_held(&tap.lock);
	if (!alive(counter))
		return;
	if (tap.attached && tap.enabled && !(tap.bypassed & BIT(type)))
		perf_event_enable(counter);
	else
		perf_event_disable(counter);
}

static void switch_counters(void)
{
	int cpu, type;

	/* Back to front, so that a batch whose start is seen has its end seen too. */
	for (type = TSYNC_EVENT_TYPES - 1; type >= 0; type--)
		for_each_possible_cpu(cpu)
			switch_counter(per_cpu_ptr(tap.cpus, cpu)->counters[type], type);
}

static void replace_counter(int cpu, int type, struct perf_event *counter)
{
	mutex_lock(&tap.lock);
	swap(per_cpu_ptr(tap.cpus, cpu)->counters[type], counter);
	switch_counter(per_cpu_ptr(tap.cpus, cpu)->counters[type], type);
	mutex_unlock(&tap.lock);
	if (counter)
		perf_event_release_kernel(counter);
}

/* Report the time since @cpu's counters came into doubt, if they did fail it. */
static void end_blindness(unsigned int cpu, bool was_blind)
{
	struct tap_cpu *state = per_cpu_ptr(tap.cpus, cpu);

	lockdep_assert_held(&tap.lock);
	if (was_blind && state->blind_since_ns && tap.attached && tap.enabled)
		tsync_pump_lost(ADRENO_TSYNC_LOST_BLIND, cpu, state->blind_since_ns);
	state->blind_since_ns = 0;
}

void tsync_tap_cpu_changing(unsigned int cpu)
{
	struct tap_cpu *state = per_cpu_ptr(tap.cpus, cpu);

	mutex_lock(&tap.lock);
	state->blind_since_ns = state->blind_since_ns ?: ktime_get_raw_ns();
	mutex_unlock(&tap.lock);
}

void tsync_tap_cpu_gone(unsigned int cpu)
{
	mutex_lock(&tap.lock);
	end_blindness(cpu, !alive(per_cpu_ptr(tap.cpus, cpu)->counters[TSYNC_RETIRED]));
	mutex_unlock(&tap.lock);
}

static int revive_cpu(int cpu)
{
	struct perf_event *counter, **counters = per_cpu_ptr(tap.cpus, cpu)->counters;
	bool revived = false;
	int type;

	for_each_type(type) {
		if (!tap.kgsl.calls[type] || alive(counters[type]))
			continue;
		counter = tsync_counter_create(tap.kgsl.calls[type], cpu, on_event,
					       &tap.kgsl.bindings[type]);
		/* The CPU has left again, or perf has yet to greet it: we will be called again. */
		if (IS_ERR(counter))
			return PTR_ERR(counter) == -ENODEV ? 0 : PTR_ERR(counter);
		replace_counter(cpu, type, counter);
		revived = true;
	}

	mutex_lock(&tap.lock);
	if (revived)
		end_blindness(cpu, true);
	mutex_unlock(&tap.lock);
	return 0;
}

static int revive_cpus(void)
{
	int cpu, err;

	for_each_online_cpu(cpu) {
		err = revive_cpu(cpu);
		if (err)
			return err;
	}
	return 0;
}

/*
 * A tracepoint calls its probes in the order of their arrival, so ftrace's could
 * run before the stamp, by a time that we cannot measure. Put perf's probe, which
 * is KGSL's own function and so has the right type, ahead of it. Only when no one
 * else is counting, as they would miss any event between the two calls.
 */
static void go_first(int type)
{
	struct trace_event_call *call = tap.kgsl.calls[type];
	int cpu, ours = 0;

	for_each_possible_cpu(cpu)
		ours += !!per_cpu_ptr(tap.cpus, cpu)->counters[type];
	if (!ours || READ_ONCE(call->perf_refcount) != ours ||
	    tracepoint_probe_unregister(call->tp, call->class->perf_probe, call))
		return;
	/* Perf expects to find it again, so this must not fail. It needs a few dozen bytes. */
	while (tracepoint_probe_register_prio(call->tp, call->class->perf_probe, call,
					      TSYNC_SCALAR_PRIO - 1) == -ENOMEM)
		cond_resched();
}

static void set_attached(bool attached)
{
	mutex_lock(&tap.lock);
	tap.attached = attached;
	tap.bypassed = 0;
	switch_counters();
	mutex_unlock(&tap.lock);
}

int tsync_tap_attach(const struct tsync_kgsl *kgsl)
{
	int err;

	tap.kgsl = *kgsl;
	err = revive_cpus();
	if (err) {
		tsync_tap_detach();
		return err;
	}
	go_first(TSYNC_SYNC);
	go_first(TSYNC_GMU_SYNC);
	go_first(TSYNC_SUBMITTED);
	set_attached(true);
	return 0;
}

void tsync_tap_detach(void)
{
	bool was_running = tap.attached && READ_ONCE(tap.enabled);
	u64 from_ns = ktime_get_raw_ns();
	int cpu, type;

	tsync_scalar_detach();
	set_attached(false);
	if (was_running) {
		tsync_pump_lost(ADRENO_TSYNC_LOST_DETACHED, -1, from_ns);
		tsync_pump_flush();
	}
	for_each_type(type)
		for_each_possible_cpu(cpu)
			replace_counter(cpu, type, NULL);
	memset(&tap.kgsl, 0, sizeof(tap.kgsl));
}

int tsync_tap_tend(void)
{
	int err = revive_cpus();

	if (err)
		return err;
	if (READ_ONCE(tap.enabled))
		tsync_scalar_attach(&tap.kgsl);
	else
		tsync_scalar_detach();

	mutex_lock(&tap.lock);
	if (tap.enabled && tap.bypassed != tsync_scalar_trusted()) {
		tap.bypassed = tsync_scalar_trusted();
		switch_counters();
	}
	mutex_unlock(&tap.lock);
	return 0;
}

void tsync_tap_enable(bool enable)
{
	mutex_lock(&tap.lock);
	WRITE_ONCE(tap.enabled, enable);
	tap.bypassed = 0;
	tsync_scalar_enable(enable);
	switch_counters();
	mutex_unlock(&tap.lock);
}

int tsync_tap_init(void)
{
	tap.cpus = alloc_percpu(struct tap_cpu);
	return tap.cpus ? 0 : -ENOMEM;
}

void tsync_tap_exit(void)
{
	free_percpu(tap.cpus);
}
