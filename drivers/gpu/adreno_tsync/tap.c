// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "catalog.h"
#include "direct.h"
#include "latency.h"
#include "pump.h"
#include "queue.h"
#include "scalar.h"
#include "tap.h"

/* BOOTTIME's slew makes that at most 2 us old. A suspend shows as a power event. */
#define BOOT_OFFSET_LIFE_NS	(4 * NSEC_PER_MSEC)

#define SAMPLE_TYPES	(BIT(TSYNC_SYNC) | BIT(TSYNC_GMU_SYNC) | BIT(TSYNC_SUBMITTED))

#define for_each_type(type) for (type = 0; type < TSYNC_EVENT_TYPES; type++)

/**
 * struct tap_cpu - the tap on one CPU
 * @counters: by event type. Changed under both the tap's lock and the caller's.
 * @blind_since_ns: when hotplug began to put them in doubt, or 0
 * @arrived: it has since come fully online
 */
struct tap_cpu {
	struct perf_event *counters[TSYNC_EVENT_TYPES];
	u64 blind_since_ns;
	bool arrived;
};

/**
 * struct tap - the counters
 * @lock: guards the members below and keeps the counters switched to match them.
 *	No counter is created or released under it.
 * @cpus: per CPU
 * @kgsl: what is tapped; all zero if nothing is
 * @attached: the counters are complete
 * @enabled: there is a consumer
 */
static struct tap {
	struct mutex lock;
	struct tap_cpu __percpu *cpus;
	struct tsync_kgsl kgsl;
	bool attached;
	bool enabled;
} tap = { .lock = __MUTEX_INITIALIZER(tap.lock) };

/* BOOTTIME less MONOTONIC_RAW. The queue's lock guards it. */
static struct {
	s64 ns;
	u64 stale_ns;
} boot_offset;

/* Read here rather than in the pump, which may not run until after a suspend. */
static s64 boot_offset_at(u64 now_ns)
{
	if (now_ns >= boot_offset.stale_ns) {
		boot_offset.ns = ktime_to_ns(ktime_get_boottime());
		boot_offset.ns -= ktime_get_raw_ns();
		boot_offset.stale_ns = now_ns + BOOT_OFFSET_LIFE_NS;
	}
	return boot_offset.ns;
}

static void on_event(struct perf_event *counter, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	u64 now_ns = ktime_get_raw_ns() - tsync_latency.counter_ns;
	const struct tsync_binding *binding = counter->overflow_handler_context;
	struct tsync_event *event = tsync_queue_begin(binding->type, now_ns);

	tsync_binding_decode(binding, data->raw->frag.data, event);
	switch (event->type) {
	case TSYNC_QUEUED:
	case TSYNC_CONTEXT_CREATE:
		event->task.pid = current->tgid;
		event->task.tid = current->pid;
		memcpy(event->task.comm, current->comm, sizeof(event->task.comm));
		break;
	case TSYNC_SUBMITTED:
		event->sample.boot_offset_ns = boot_offset_at(now_ns);
		break;
	case TSYNC_SYNC:
		tsync_scalar_compare(event);
		tsync_direct_sample(event);
		break;
	case TSYNC_GMU_SYNC:
		tsync_direct_sample(event);
		break;
	case TSYNC_READY:
		tsync_scalar_compare(event);
		break;
	case TSYNC_POWER:
		boot_offset.stale_ns = 0;
		break;
	}
	tsync_queue_push(event);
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

static void switch_counter(struct perf_event *counter)
{
	lockdep_assert_held(&tap.lock);
	if (!alive(counter))
		return;
	if (tap.attached && tap.enabled)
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
			switch_counter(per_cpu_ptr(tap.cpus, cpu)->counters[type]);
}

static void replace_counter(int cpu, int type, struct perf_event *counter)
{
	struct tap_cpu *state = per_cpu_ptr(tap.cpus, cpu);

	mutex_lock(&tap.lock);
	swap(state->counters[type], counter);
	switch_counter(state->counters[type]);
	mutex_unlock(&tap.lock);
	if (counter)
		perf_event_release_kernel(counter);
}

static void end_blindness(unsigned int cpu)
{
	struct tap_cpu *state = per_cpu_ptr(tap.cpus, cpu);

	lockdep_assert_held(&tap.lock);
	if (state->blind_since_ns && tap.attached && tap.enabled)
		tsync_pump_lost(ADRENO_TSYNC_LOST_BLIND, cpu, state->blind_since_ns);
	state->blind_since_ns = 0;
}

void tsync_tap_cpu(unsigned int cpu, enum tsync_cpu_change change)
{
	struct tap_cpu *state = per_cpu_ptr(tap.cpus, cpu);

	mutex_lock(&tap.lock);
	state->arrived = change == TSYNC_CPU_ARRIVED;
	if (change == TSYNC_CPU_GONE)
		end_blindness(cpu);
	else if (!state->blind_since_ns)
		state->blind_since_ns = ktime_get_raw_ns();
	mutex_unlock(&tap.lock);
}

/*
 * A tracepoint calls its probes in the order of their arrival, so ftrace's could
 * run before the stamp, by a time that we cannot measure. Put perf's probe, which
 * is KGSL's own function and so has the right type, ahead of it. Only when no one
 * else is counting, as they would miss any event between the two calls; the catalog
 * holds event_mutex here, so no one can start to.
 */
static void go_first(struct trace_event_call *call, void *unused)
{
	int cpu, type, ours = 0;

	for_each_type(type)
		if (call == tap.kgsl.calls[type] && BIT(type) & SAMPLE_TYPES)
			for_each_possible_cpu(cpu)
				ours += !!per_cpu_ptr(tap.cpus, cpu)->counters[type];
	if (!ours || call->perf_refcount != ours ||
	    tracepoint_probe_unregister(call->tp, call->class->perf_probe, call))
		return;
	/* Perf expects to find it again, so this must not fail. It needs a few dozen bytes. */
	while (tracepoint_probe_register_prio(call->tp, call->class->perf_probe, call,
					      TSYNC_SCALAR_PRIO - 1) == -ENOMEM)
		cond_resched();
}

/*
 * Even a disabled counter costs its event 60 instructions. Ready comes with every
 * batch and gives only ready_ns, so its counters are left until there is a consumer.
 */
static bool wants_counters(int type)
{
	return tap.kgsl.calls[type] && !(tsync_scalar_trusted() & BIT(type)) &&
	       (type != TSYNC_READY || READ_ONCE(tap.enabled));
}

static void release_counters(int type)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (per_cpu_ptr(tap.cpus, cpu)->counters[type])
			replace_counter(cpu, type, NULL);
}

static int create_counters(int type)
{
	struct trace_event_call *call = tap.kgsl.calls[type];
	struct perf_event *counter;
	int cpu;

	for_each_online_cpu(cpu) {
		if (alive(per_cpu_ptr(tap.cpus, cpu)->counters[type]))
			continue;
		counter = tsync_counter_create(call, cpu, on_event, &tap.kgsl.bindings[type]);
		/* The CPU has left again, or perf has yet to greet it: we will be called again. */
		if (counter == ERR_PTR(-ENODEV))
			continue;
		if (IS_ERR(counter))
			return PTR_ERR(counter);
		replace_counter(cpu, type, counter);
	}
	return 0;
}

static bool watched(unsigned int cpu)
{
	int type;

	for_each_type(type)
		if (type != TSYNC_READY && wants_counters(type) &&
		    !alive(per_cpu_ptr(tap.cpus, cpu)->counters[type]))
			return false;
	return true;
}

static int update_counters(void)
{
	int cpu, type, err;

	for_each_type(type) {
		err = wants_counters(type) ? create_counters(type) : 0;
		if (err && type != TSYNC_READY)
			return err;
		if (err)
			pr_warn_once("error %d in creating perf counters for ready_ns\n", err);
	}

	mutex_lock(&tap.lock);
	/* Quest 2's kernel revives a returning CPU's counters itself, and enables them all. */
	switch_counters();
	for_each_online_cpu(cpu)
		if (per_cpu_ptr(tap.cpus, cpu)->arrived && watched(cpu))
			end_blindness(cpu);
	mutex_unlock(&tap.lock);

	/* Last, as releasing an event's last counter waits for a grace period. */
	for_each_type(type)
		if (!wants_counters(type))
			release_counters(type);
	return 0;
}

static void set_attached(bool attached)
{
	mutex_lock(&tap.lock);
	tap.attached = attached;
	switch_counters();
	mutex_unlock(&tap.lock);
}

int tsync_tap_attach(const struct tsync_kgsl *kgsl)
{
	int err;

	tap.kgsl = *kgsl;
	err = update_counters() ?: tsync_catalog_scan(go_first, NULL);
	if (err)
		tsync_tap_detach();
	else
		set_attached(true);
	return err;
}

void tsync_tap_detach(void)
{
	bool was_running = tap.attached && READ_ONCE(tap.enabled);
	u64 from_ns = ktime_get_raw_ns();
	int type;

	tsync_scalar_detach();
	set_attached(false);
	if (was_running) {
		tsync_pump_lost(ADRENO_TSYNC_LOST_DETACHED, -1, from_ns);
		tsync_pump_flush();
	}
	for_each_type(type)
		release_counters(type);
	memset(&tap.kgsl, 0, sizeof(tap.kgsl));
}

int tsync_tap_tend(void)
{
	if (READ_ONCE(tap.enabled))
		tsync_scalar_attach(&tap.kgsl);
	return update_counters();
}

void tsync_tap_enable(bool enable)
{
	mutex_lock(&tap.lock);
	WRITE_ONCE(tap.enabled, enable);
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
