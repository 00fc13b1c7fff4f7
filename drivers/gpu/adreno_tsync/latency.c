// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>
#include <linux/timex.h>

#include "binding.h"
#include "counter.h"
#include "latency.h"

#define CREATE_TRACE_POINTS
#include "self_trace.h"

#define TRIALS		32
#define TEST_TICKS	0x0123456789abcdefULL

struct tsync_latency tsync_latency;

/**
 * struct trial - the measurement of one route, which runs on one CPU at a time
 * @binding: of our own event
 * @event: what the route made of it
 * @through_ns: the least time from a clock read, by that route, to the next
 * @clock_read_ns: the least time between two bare reads
 * @lead_ns: the least time from calling for a read to its sampling of the counter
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

static void on_counter(struct perf_event *counter, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	u64 now_ns = ktime_get_raw_ns();
	struct trial *trial = counter->overflow_handler_context;

	tsync_binding_decode(&trial->binding, data->raw->frag.data, &trial->event);
	trial->event.ns = now_ns;
}

static void on_probe(void *trial, unsigned int id, int prio, unsigned int timestamp, u64 ticks)
{
	((struct trial *)trial)->event.ns = ktime_get_raw_ns();
}

/* The clock cannot time its own start, but the bare counter can, if it is the clock's. */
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

static void run_trials(void *data)
{
	struct trial *trial = data;
	u64 first_ns, second_ns;
	int i;

	for (i = 0; i < TRIALS; i++) {
		first_ns = ktime_get_raw_ns();
		second_ns = ktime_get_raw_ns();
		trace_adreno_tsync_self(0, 0, 0, TEST_TICKS);
		trial->clock_read_ns = min_t(u64, trial->clock_read_ns, second_ns - first_ns);
		trial->through_ns = min_t(u64, trial->through_ns, trial->event.ns - second_ns);
		trial->lead_ns = min_t(u64, trial->lead_ns, time_lead());
	}
}

/* A clock too coarse to show it, or a wild result, counts as none. */
static u32 latency_of(const struct trial *trial)
{
	u32 lead_ns = min(trial->lead_ns, trial->clock_read_ns);
	u32 ns = trial->through_ns - trial->clock_read_ns + lead_ns;

	return ns < NSEC_PER_MSEC ? ns : 0;
}

static int time_counters(struct trial *trial)
{
	struct perf_event *counter, *previous = NULL;
	int cpu, err = 0;

	for_each_online_cpu(cpu) {
		counter = tsync_counter_create(tsync_self_event(), cpu, on_counter, trial);
		if (counter == ERR_PTR(-ENODEV))
			continue;
		err = PTR_ERR_OR_ZERO(counter);
		if (err)
			break;
		/* Hand over hand: releasing an event's last counter waits for a grace period. */
		if (previous)
			perf_event_release_kernel(previous);
		previous = counter;
		perf_event_enable(counter);
		smp_call_function_single(cpu, run_trials, trial, true);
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
		smp_call_function_single(cpu, run_trials, &trial, true);
	/* Only those calls fire it, so there is no one to wait for. */
	unregister_trace_adreno_tsync_self(on_probe, &trial);
	tsync_latency.probe_ns = latency_of(&trial);
	return 0;
}

/* The fastest core sets each minimum. */
int tsync_latency_measure(void)
{
	struct trial trial = NEW_TRIAL;
	int err;

	/* A field that cannot be found shows below, as ticks that never arrive. */
	tsync_binding_init(&trial.binding, TSYNC_SYNC, tsync_self_event());
	err = time_counters(&trial);
	if (err) {
		pr_err("cannot count tracepoints with perf: error %d\n", err);
		return err;
	}
	if (trial.event.sample.ticks != TEST_TICKS) {
		pr_err("cannot read trace records by field name on this kernel\n");
		return -EOPNOTSUPP;
	}
	tsync_latency.counter_ns = latency_of(&trial);
	tsync_latency.clock_read_ns = trial.clock_read_ns;
	return measure_probe();
}
