// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>
#include <linux/tracepoint.h>

#include "worker.h"
#include "tap/audit.h"
#include "tap/perf_hook.h"
#include "tap/fold.h"
#include "tap/intake.h"
#include "tap/probes.h"
#include "tap/route.h"
#include "tap/tap.h"

/**
 * struct tap_cpu - the tap on one CPU
 * @hooks: by event type. Changed under both the tap's lock and the caller's.
 * @blind_since_ns: when hotplug began to put them in doubt, or 0
 * @arrived: it has since come fully online
 */
struct tap_cpu {
	struct perf_event *hooks[TSYNC_EVENT_TYPES];
	u64 blind_since_ns;
	bool arrived;
};

/**
 * struct tap - the hooks
 * @lock: guards the members from @attached on, and keeps the hooks switched to
 *	match them. No hook is created or released under it. The caller's lock
 *	guards the others.
 * @cpus: per CPU
 * @kgsl: what is tapped; all zero if nothing is
 * @pinned: KGSL's module, if it is one. Hooks pin it too, but probes do not.
 * @hookless: a bit for each event type that needs no hooks on the present route
 * @attached: the hooks are complete
 * @enabled: there is a consumer
 * @detached_ns: since when a consumer has missed a KGSL that was let go, or 0
 */
static struct tap {
	struct mutex lock;
	struct tap_cpu __percpu *cpus;
	struct tsync_kgsl kgsl;
	struct module *pinned;
	unsigned long hookless;
	bool attached;
	bool enabled;
	u64 detached_ns;
} tap = { .lock = __MUTEX_INITIALIZER(tap.lock) };

static void switch_hook(struct perf_event *hook)
{
	lockdep_assert_held(&tap.lock);
	if (!tsync_perf_hook_alive(hook))
		return;
	if (tap.attached && tap.enabled)
		perf_event_enable(hook);
	else
		perf_event_disable(hook);
}

static void switch_hooks(void)
{
	bool listen = tap.attached && tap.enabled;
	int cpu, type;

	if (listen && !tsync_route.listening) {
		tsync_audit_restart();
		tsync_fold_forget_contexts();
		WRITE_ONCE(tsync_route.listening, true);
	}
	/* Later events first, so that a batch whose start is seen has its end seen too. */
	for (type = TSYNC_EVENT_TYPES - 1; type >= 0; type--)
		for_each_possible_cpu(cpu)
			switch_hook(per_cpu_ptr(tap.cpus, cpu)->hooks[type]);
	WRITE_ONCE(tsync_route.listening, listen);
}

static void replace_hook(int cpu, int type, struct perf_event *hook)
{
	struct tap_cpu *state = per_cpu_ptr(tap.cpus, cpu);

	mutex_lock(&tap.lock);
	swap(state->hooks[type], hook);
	switch_hook(state->hooks[type]);
	mutex_unlock(&tap.lock);
	if (hook)
		perf_event_release_kernel(hook);
}

static void end_blindness(unsigned int cpu)
{
	struct tap_cpu *state = per_cpu_ptr(tap.cpus, cpu);

	lockdep_assert_held(&tap.lock);
	if (state->blind_since_ns && tap.attached && tap.enabled)
		tsync_worker_lost(ADRENO_TSYNC_LOST_BLIND, cpu, state->blind_since_ns);
	state->blind_since_ns = 0;
}

void tsync_tap_cpu(unsigned int cpu, enum tsync_cpu_change change)
{
	struct tap_cpu *state = per_cpu_ptr(tap.cpus, cpu);

	mutex_lock(&tap.lock);
	state->arrived = change == TSYNC_CPU_ARRIVED;
	if (change == TSYNC_CPU_GONE)
		end_blindness(cpu);
	else if (!state->blind_since_ns && tsync_route_state() != TSYNC_ROUTE_TYPED)
		state->blind_since_ns = ktime_get_raw_ns();
	mutex_unlock(&tap.lock);
}

/*
 * Even a disabled hook costs its event 60 instructions. Ready comes with every
 * batch and gives only ready_ns, so its hooks are left until there is a consumer.
 */
static bool wants_hooks(int type)
{
	return tap.kgsl.calls[type] && !(tap.hookless & BIT(type)) &&
	       (type != TSYNC_READY || READ_ONCE(tap.enabled));
}

static void release_hooks(int type)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (per_cpu_ptr(tap.cpus, cpu)->hooks[type])
			replace_hook(cpu, type, NULL);
}

static int create_hooks(int type)
{
	struct trace_event_call *call = tap.kgsl.calls[type];
	struct perf_event *hook;
	int cpu;

	for_each_online_cpu(cpu) {
		if (tsync_perf_hook_alive(per_cpu_ptr(tap.cpus, cpu)->hooks[type]))
			continue;
		hook = tsync_perf_hook_create(call, cpu, tsync_intake_record,
					      &tap.kgsl.bindings[type]);
		/* The CPU has left, or perf is not ready for it. Hotplug will call again. */
		if (hook == ERR_PTR(-ENODEV))
			continue;
		if (IS_ERR(hook))
			return PTR_ERR(hook);
		replace_hook(cpu, type, hook);
	}
	return 0;
}

static bool has_live_hooks(unsigned int cpu)
{
	int type;

	for_each_event_type(type)
		if (type != TSYNC_READY && wants_hooks(type) &&
		    !tsync_perf_hook_alive(per_cpu_ptr(tap.cpus, cpu)->hooks[type]))
			return false;
	return true;
}

/* The route has changed for new events. Those that are under way still need their hooks. */
static void follow_route(void)
{
	if (tsync_route_state() == TSYNC_ROUTE_HANDOVER) {
		tracepoint_synchronize_unregister();
		tsync_route_move(TSYNC_ROUTE_HANDOVER, TSYNC_ROUTE_TYPED);
		tap.hookless = ~0UL;
	} else if (tsync_route_state() == TSYNC_ROUTE_BY_NAME && READ_ONCE(tsync_route.folded) &&
		   !tap.hookless) {
		tracepoint_synchronize_unregister();
		tap.hookless = BIT(TSYNC_SUBMITTED);
	}
}

static int update_hooks(void)
{
	int cpu, type, err;

	for_each_event_type(type) {
		err = wants_hooks(type) ? create_hooks(type) : 0;
		if (err && type != TSYNC_READY)
			return err;
		if (err)
			pr_warn_once("error %d in creating perf counters for ready_ns\n", err);
	}

	mutex_lock(&tap.lock);
	/* Quest 2's kernel revives a returning CPU's hooks itself, and enables them all. */
	switch_hooks();
	for_each_online_cpu(cpu)
		if (per_cpu_ptr(tap.cpus, cpu)->arrived && has_live_hooks(cpu))
			end_blindness(cpu);
	mutex_unlock(&tap.lock);

	/* Last, as releasing an event's last hook waits for a grace period. */
	for_each_event_type(type)
		if (!wants_hooks(type))
			release_hooks(type);
	return 0;
}

/* A detach is reported at once, as it may be final, and again with its length on reattaching. */
static void set_attached(bool attached)
{
	u64 from_ns;

	mutex_lock(&tap.lock);
	if (attached != tap.attached) {
		from_ns = attached ? tap.detached_ns : ktime_get_raw_ns();
		tap.detached_ns = attached ? 0 : from_ns;
		tap.attached = attached;
		switch_hooks();
		if (tap.enabled && from_ns)
			tsync_worker_lost(ADRENO_TSYNC_LOST_DETACHED, -1, from_ns);
	}
	mutex_unlock(&tap.lock);
}

int tsync_tap_attach(const struct tsync_kgsl *kgsl)
{
	struct module *module = tsync_event_module(kgsl->calls[TSYNC_RETIRED]);
	int err;

	if (!try_module_get(module))
		return -ENOENT;
	tap.pinned = module;
	tap.kgsl = *kgsl;
	tap.hookless = 0;
	tsync_fold_reset();
	tsync_probes_attach(&tap.kgsl);
	err = update_hooks();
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
	tsync_probes_detach();
	for_each_event_type(type)
		release_hooks(type);
	/* Perf waits for running handlers only if no one else is using the event. */
	tracepoint_synchronize_unregister();
	if (was_running)
		tsync_worker_flush();
	tsync_route_reset(TSYNC_ROUTE_BY_NAME);
	memset(&tap.kgsl, 0, sizeof(tap.kgsl));
	module_put(tap.pinned);
}

int tsync_tap_update(void)
{
	tsync_probes_update(READ_ONCE(tap.enabled));
	follow_route();
	return update_hooks();
}

void tsync_tap_report_hole(void)
{
	mutex_lock(&tap.lock);
	if (tap.enabled && tap.detached_ns)
		tsync_worker_lost(ADRENO_TSYNC_LOST_DETACHED, -1, tap.detached_ns);
	tap.detached_ns = 0;
	mutex_unlock(&tap.lock);
}

void tsync_tap_enable(bool enable)
{
	mutex_lock(&tap.lock);
	WRITE_ONCE(tap.enabled, enable);
	if (tap.detached_ns)
		tap.detached_ns = ktime_get_raw_ns();
	switch_hooks();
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
