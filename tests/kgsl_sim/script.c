// SPDX-License-Identifier: GPL-2.0
/* Events that bypass the model GPU: a recorded trace, nonsense, or a flood. */
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "sim.h"

/* A replay wakes this early for each event. Much earlier, and a dense one would hog the CPU. */
#define SPIN_NS		(10 * NSEC_PER_USEC)
#define FLOOD_BATCH_TICKS 4

static void sleep_until(u64 ns)
{
	s64 left_us = (s64)(ns - ktime_get_raw_ns()) / NSEC_PER_USEC;

	if (left_us > 0)
		usleep_range(left_us, left_us);
}

/* Returns when it fired, which is late if the caller was woken late. */
u64 sim_script_fire(const struct sim_event *event)
{
	u64 now_ns;

	if (event->at_ns)
		sleep_until(event->at_ns - SPIN_NS);
	local_irq_disable();
	while ((now_ns = ktime_get_raw_ns()) < event->at_ns)
		cpu_relax();
	sim_fire(event);
	local_irq_enable();
	return now_ns;
}

static struct sim_event flood_event(const struct sim_flood *flood, u32 number, u32 type)
{
	return (struct sim_event){
		.type = type,
		.ctx = flood->first_context + number % flood->contexts,
		.timestamp = 1 + number / flood->contexts,
		.prio = 8,
		.rb = 2,
	};
}

static void flood_submit(const struct sim_flood *flood, u32 number)
{
	struct sim_event event = flood_event(flood, number, SIM_QUEUED);

	sim_fire(&event);
	event.type = SIM_READY;
	sim_fire(&event);
	local_irq_disable();
	event.type = SIM_SYNC;
	event.ticks = sim_counter_at(ktime_get_raw_ns());
	sim_fire(&event);
	event.type = SIM_SUBMITTED;
	sim_fire(&event);
	local_irq_enable();
}

/* The flags are a function of other fields, so that a torn record shows. */
static void flood_retire(const struct sim_flood *flood, u32 number)
{
	struct sim_event event = flood_event(flood, number, SIM_RETIRED);

	if (flood->vanish_every && number % flood->vanish_every == flood->vanish_every - 1)
		return;
	event.end = sim_counter_at(ktime_get_raw_ns());
	event.start = event.end - FLOOD_BATCH_TICKS;
	event.ring = event.start;
	event.gmu = event.end;
	event.active = FLOOD_BATCH_TICKS;
	event.flags = (event.ctx ^ event.timestamp ^ event.end) << 16;
	sim_fire(&event);
}

static void flood_contexts(const struct sim_flood *flood, enum sim_event_type type)
{
	u32 i;

	for (i = 0; i < flood->contexts; i++)
		sim_fire_simple(type, flood->first_context + i, 0);
}

int sim_script_flood(const struct sim_flood *flood)
{
	u64 began_ns = ktime_get_raw_ns();
	u32 step;

	if (!flood->contexts || !flood->in_flight || !flood->per_second || !flood->burst)
		return -EINVAL;
	if (!sim_counter_life())
		sim_counter_wake(0);

	flood_contexts(flood, SIM_CONTEXT_CREATE);
	preempt_disable();
	for (step = 0; step < flood->batches + flood->in_flight - 1; step++) {
		if (step < flood->batches)
			flood_submit(flood, step);
		if (step + 1 >= flood->in_flight)
			flood_retire(flood, step + 1 - flood->in_flight);
		if ((step + 1) % flood->burst)
			continue;
		preempt_enable();
		sleep_until(began_ns + (step + 1ULL) * NSEC_PER_SEC / flood->per_second);
		preempt_disable();
		if (fatal_signal_pending(current))
			break;
	}
	preempt_enable();
	flood_contexts(flood, SIM_CONTEXT_DESTROY);
	return 0;
}
