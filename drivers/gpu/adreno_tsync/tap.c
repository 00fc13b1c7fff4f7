// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>

#include "catalog.h"
#include "counter.h"
#include "intake.h"
#include "pump.h"
#include "scalar.h"
#include "tap.h"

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
 * @detached_ns: since when a consumer has missed a KGSL that was let go, or 0
 */
static struct tap {
	struct mutex lock;
	struct tap_cpu __percpu *cpus;
	struct tsync_kgsl kgsl;
	bool attached;
	bool enabled;
	u64 detached_ns;
} tap = { .lock = __MUTEX_INITIALIZER(tap.lock) };

static void switch_counter(struct perf_event *counter)
{
	lockdep_assert_held(&tap.lock);
	if (!tsync_counter_alive(counter))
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

/* From the catalog, so under event_mutex */
static void stamp_first(struct trace_event_call *call, void *unused)
{
	int cpu, type, ours = 0;

	for_each_type(type)
		if (call == tap.kgsl.calls[type] && BIT(type) & SAMPLE_TYPES)
			for_each_possible_cpu(cpu)
				ours += !!per_cpu_ptr(tap.cpus, cpu)->counters[type];
	if (ours)
		tsync_counter_promote(call, ours, TSYNC_SCALAR_PRIO - 1);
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
		if (tsync_counter_alive(per_cpu_ptr(tap.cpus, cpu)->counters[type]))
			continue;
		counter = tsync_counter_create(call, cpu, tsync_intake, &tap.kgsl.bindings[type]);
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
		    !tsync_counter_alive(per_cpu_ptr(tap.cpus, cpu)->counters[type]))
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

/* A hole is reported as it opens, since it may never close, and in full when it does. */
static void set_attached(bool attached)
{
	u64 from_ns;

	mutex_lock(&tap.lock);
	if (attached != tap.attached) {
		from_ns = attached ? tap.detached_ns : ktime_get_raw_ns();
		tap.detached_ns = attached ? 0 : from_ns;
		tap.attached = attached;
		switch_counters();
		if (tap.enabled && from_ns)
			tsync_pump_lost(ADRENO_TSYNC_LOST_DETACHED, -1, from_ns);
	}
	mutex_unlock(&tap.lock);
}

int tsync_tap_attach(const struct tsync_kgsl *kgsl)
{
	int err;

	tap.kgsl = *kgsl;
	err = update_counters() ?: tsync_catalog_scan(stamp_first, NULL);
	if (err)
		tsync_tap_detach();
	else
		set_attached(true);
	return err;
}

void tsync_tap_detach(void)
{
	bool was_running = tap.attached && READ_ONCE(tap.enabled);
	int type;

	set_attached(false);
	tsync_scalar_detach();
	if (was_running)
		tsync_pump_flush();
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
	if (tap.detached_ns)
		tap.detached_ns = ktime_get_raw_ns();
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
