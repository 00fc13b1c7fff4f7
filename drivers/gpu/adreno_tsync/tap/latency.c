// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>
#include <linux/timex.h>

#include "tap/binding.h"
#include "tap/perf_hook.h"
#include "tap/latency.h"

#define CREATE_TRACE_POINTS
#include "tap/self_trace.h"

/*
 * The CPU's clocksource ticks every 16 to 52 ns, which is much of what is measured
 * here. The least of many trials would be rounded down to a tick, by an amount that
 * changes with each build of the kernel. So take the mean of a round of trials, and the
 * least of those means.
 */
#define TRIALS		64
#define ROUNDS		4
#define TEST_TICKS	0x0123456789abcdefULL

struct tsync_latency tsync_latency;

/**
 * struct trial - the measurement of one route, which runs on one CPU at a time
 * @binding: of our own event
 * @event: what the route made of it
 * @through_ns: the time from a clock read, by that route, to the next
 * @clock_read_ns: the time between two bare reads
 * @lead_ns: the time from calling ktime_get_raw_ns() to its sampling of the clocksource
 */
struct trial {
	struct tsync_binding binding;
	struct tsync_event event;
	u32 through_ns;
	u32 clock_read_ns;
	u32 lead_ns;
};

#define NEW_TRIAL { .through_ns = U32_MAX, .clock_read_ns = NSEC_PER_MSEC, .lead_ns = U32_MAX }

struct trace_event_call *tsync_self_event(void)
{
	return &event_adreno_tsync_self;
}

static void on_hook(struct perf_event *hook, struct perf_sample_data *data,
		    struct pt_regs *regs)
{
	u64 now_ns = ktime_get_raw_ns();
	struct trial *trial = hook->overflow_handler_context;

	tsync_binding_decode(&trial->binding, data->raw->frag.data, &trial->event);
	trial->event.ns = now_ns;
}

static void on_probe(void *trial, unsigned int id, int prio, unsigned int timestamp, u64 ticks)
{
	((struct trial *)trial)->event.ns = ktime_get_raw_ns();
}

/*
 * How long ktime_get_raw_ns() runs before it samples the clocksource. To see that, read
 * the raw cycle count just before the call, and convert it to time by two snapshots.
 * Returns 0 if get_cycles() does not read the clocksource in use.
 */
static u64 time_lead(void)
{
	struct system_time_snapshot before, after;
	u64 cycles, read_ns;

	ktime_get_snapshot(&before);
	cycles = get_cycles();
	read_ns = ktime_get_raw_ns();
	ktime_get_snapshot(&after);
	if (cycles < before.cycles || cycles >= after.cycles)
		return 0;
	return read_ns - before.raw - div64_u64((cycles - before.cycles) * (after.raw - before.raw),
						after.cycles - before.cycles);
}

/* Start each trial at another point within a tick. */
static void dither(int steps)
{
	while (steps--)
		cpu_relax();
}

static void run_round(void *data)
{
	u64 first_ns, second_ns, clock_read_ns = 0, through_ns = 0, lead_ns = 0;
	struct trial *trial = data;
	int i;

	for (i = 0; i < TRIALS; i++) {
		dither(i);
		first_ns = ktime_get_raw_ns();
		second_ns = ktime_get_raw_ns();
		trace_adreno_tsync_self(0, 0, 0, TEST_TICKS);
		clock_read_ns += second_ns - first_ns;
		through_ns += trial->event.ns - second_ns;
		lead_ns += time_lead();
	}
	trial->clock_read_ns = min_t(u64, trial->clock_read_ns, clock_read_ns / TRIALS);
	trial->through_ns = min_t(u64, trial->through_ns, through_ns / TRIALS);
	trial->lead_ns = min_t(u64, trial->lead_ns, lead_ns / TRIALS);
}

/* One call a round, so that interrupts are not off for long */
static void run_trials(int cpu, struct trial *trial)
{
	int i;

	for (i = 0; i < ROUNDS; i++)
		smp_call_function_single(cpu, run_round, trial, true);
}

/* A clock too coarse to show it, or a wild result, counts as none. */
static u32 latency_of(const struct trial *trial)
{
	u32 lead_ns = min(trial->lead_ns, trial->clock_read_ns);
	u32 ns = trial->through_ns - trial->clock_read_ns + lead_ns;

	return ns < NSEC_PER_MSEC ? ns : 0;
}

static int time_hooks(struct trial *trial)
{
	struct perf_event *hook, *previous = NULL;
	int cpu, err = 0;

	for_each_online_cpu(cpu) {
		hook = tsync_perf_hook_create(tsync_self_event(), cpu, on_hook, trial);
		if (hook == ERR_PTR(-ENODEV))
			continue;
		err = PTR_ERR_OR_ZERO(hook);
		if (err)
			break;
		/* Release each hook only once the next exists: the last release is slow. */
		if (previous)
			perf_event_release_kernel(previous);
		previous = hook;
		perf_event_enable(hook);
		run_trials(cpu, trial);
	}
	if (previous)
		perf_event_release_kernel(previous);
	return err;
}

static int measure_probe(void)
{
	struct trial trial = NEW_TRIAL;
	int cpu, err = register_trace_adreno_tsync_self(on_probe, &trial);

	if (err)
		return err;
	for_each_online_cpu(cpu)
		run_trials(cpu, &trial);
	/* Only run_trials() fires this event, so no probe can still be running. */
	unregister_trace_adreno_tsync_self(on_probe, &trial);
	tsync_latency.probe_ns = latency_of(&trial);
	return 0;
}

/* The fastest core sets each minimum. */
int tsync_latency_measure(void)
{
	struct trial trial = NEW_TRIAL;
	int err;

	/* If the binding fails, the check of the ticks below reports it. */
	tsync_binding_init(&trial.binding, TSYNC_SYNC, tsync_self_event());
	err = time_hooks(&trial);
	if (err) {
		pr_err("cannot count tracepoints with perf: error %d\n", err);
		return err;
	}
	if (trial.event.sample.ticks != TEST_TICKS) {
		pr_err("cannot read trace records by field name on this kernel\n");
		return -EOPNOTSUPP;
	}
	tsync_latency.perf_hook_ns = latency_of(&trial);
	tsync_latency.clock_read_ns = trial.clock_read_ns;
	return measure_probe();
}
