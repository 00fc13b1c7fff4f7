// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "binding.h"
#include "latency.h"
#include "tap.h"

#define CREATE_TRACE_POINTS
#include "self_trace.h"

#define TRIALS		32
#define TEST_TICKS	0x0123456789abcdefULL

u32 tsync_latency_ns;
u32 tsync_clock_read_ns;

/**
 * struct trial - the measurement, which runs on one CPU at a time
 * @binding: of our own event
 * @event: what the handler made of it
 * @through_tap_ns: the least time from a clock read, through the tap, to the next
 * @clock_read_ns: the least time between two bare reads
 */
struct trial {
	struct tsync_binding binding;
	struct tsync_event event;
	u64 through_tap_ns;
	u64 clock_read_ns;
};

struct trace_event_call *tsync_self_event(void)
{
	return &event_adreno_tsync_self;
}

static void on_event(struct perf_event *counter, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	u64 now_ns = ktime_get_raw_ns();
	struct trial *trial = counter->overflow_handler_context;

	tsync_binding_decode(&trial->binding, data->raw->frag.data, &trial->event);
	trial->event.ns = now_ns;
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
		trial->clock_read_ns = min(trial->clock_read_ns, second_ns - first_ns);
		if (trial->event.ns > second_ns)
			trial->through_tap_ns = min(trial->through_tap_ns,
						    trial->event.ns - second_ns);
	}
}

static int run_on(unsigned int cpu, struct trial *trial)
{
	struct perf_event *counter = tsync_counter_create(tsync_self_event(), cpu, on_event, trial);

	if (IS_ERR(counter))
		return PTR_ERR(counter) == -ENODEV ? 0 : PTR_ERR(counter);
	perf_event_enable(counter);
	smp_call_function_single(cpu, run_trials, trial, true);
	perf_event_release_kernel(counter);
	return 0;
}

int tsync_latency_measure(void)
{
	struct trial trial = { .through_tap_ns = U64_MAX, .clock_read_ns = U64_MAX };
	unsigned int cpu;
	int err;

	if (!tsync_binding_init(&trial.binding, TSYNC_SYNC, tsync_self_event())) {
		/* The fastest core sets the minimum. */
		for_each_online_cpu(cpu) {
			err = run_on(cpu, &trial);
			if (err) {
				pr_err("cannot count tracepoints with perf: error %d\n", err);
				return err;
			}
		}
	}
	if (trial.event.sample.ticks != TEST_TICKS) {
		pr_err("cannot read trace records by field name on this kernel\n");
		return -EOPNOTSUPP;
	}

	tsync_clock_read_ns = min_t(u64, trial.clock_read_ns, NSEC_PER_MSEC);
	if (trial.through_tap_ns != U64_MAX && trial.through_tap_ns > trial.clock_read_ns)
		tsync_latency_ns = min_t(u64, trial.through_tap_ns - trial.clock_read_ns,
					 NSEC_PER_MSEC);
	return 0;
}
