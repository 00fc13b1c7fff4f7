// SPDX-License-Identifier: GPL-2.0
/*
 * Fires KGSL's events without the model GPU.
 *
 *	kgsl-script replay < FILE	struct step after struct step
 *	kgsl-script replay stamp=1	the same, printing when each fired
 *	kgsl-script flood NAME=N...	prints the nanoseconds that it took
 *	kgsl-script nonsense NAME=N...
 */
#include <sched.h>
#include <sys/prctl.h>

#include "common.h"

struct step {
	struct sim_event event;		/* at_ns counts from the start */
	char thread[16];
};

static long long seed = 1, batches = 1000, per_second = 1000, contexts = 1, first_context = 100;
static long long in_flight = 1, vanish_every, burst = 1, events = 10000, stamp;

static const struct setting settings[] = {
	{ "seed", &seed }, { "batches", &batches }, { "per_second", &per_second },
	{ "contexts", &contexts }, { "first_context", &first_context },
	{ "in_flight", &in_flight }, { "vanish_every", &vanish_every }, { "burst", &burst },
	{ "events", &events }, { "stamp", &stamp }, {}
};

static void replay(int gpu)
{
	int64_t began_ns = now_in(CLOCK_MONOTONIC_RAW) + 10 * MS;
	struct step step;

	/* An event that waited for another program's turn would look like a stall in KGSL. */
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	while (fread(&step, sizeof(step), 1, stdin) == 1) {
		if (step.event.type == SIM_QUEUED)
			prctl(PR_SET_NAME, step.thread);
		step.event.at_ns += began_ns;
		MUST(ioctl(gpu, SIM_IOC_FIRE, &step.event));
		if (stamp)
			printf("%llu\n", step.event.at_ns);
	}
}

static void flood(int gpu)
{
	struct sim_flood flood = {
		.batches = batches, .per_second = per_second, .contexts = contexts,
		.first_context = first_context, .in_flight = in_flight,
		.vanish_every = vanish_every, .burst = burst,
	};
	int64_t began_ns = now_in(CLOCK_MONOTONIC_RAW);

	MUST(ioctl(gpu, SIM_IOC_FLOOD, &flood));
	printf("%lld\n", (long long)(now_in(CLOCK_MONOTONIC_RAW) - began_ns));
}

/* Small numbers collide and repeat; large ones overflow. */
static uint64_t any_number(struct dice *dice)
{
	uint64_t bits = (uint64_t)jrand48(dice->state) << 32 ^ (uint32_t)jrand48(dice->state);

	return one_in(dice, 2) ? bits % 8 : bits >> (int)uniform(dice, 0, 64);
}

static void nonsense(int gpu)
{
	struct dice dice = dice_from(seed);
	struct sim_event event = {};

	while (events--) {
		if (!one_in(&dice, 8))
			event = (struct sim_event){
				.type = uniform(&dice, 0,
						one_in(&dice, 8) ? SIM_PWRLEVEL : SIM_DONE),
				.ticks = any_number(&dice),
				.start = any_number(&dice),
				.end = any_number(&dice),
				.ring = any_number(&dice),
				.gmu = any_number(&dice),
				.active = any_number(&dice),
				.ctx = any_number(&dice),
				.timestamp = any_number(&dice),
				.flags = any_number(&dice),
				.prio = any_number(&dice),
				.rb = any_number(&dice),
				.inflight = any_number(&dice),
				.value = any_number(&dice),
			};
		event.at_ns = 0;
		MUST(ioctl(gpu, SIM_IOC_FIRE, &event));
	}
}

int main(int argc, char **argv)
{
	int gpu = MUST(open("/dev/kgsl-sim", O_RDWR));
	const char *mode = argc > 1 ? argv[1] : "";

	if (argc > 2)
		parse_settings(argv + 2, settings);
	if (!strcmp(mode, "replay"))
		replay(gpu);
	else if (!strcmp(mode, "flood"))
		flood(gpu);
	else if (!strcmp(mode, "nonsense"))
		nonsense(gpu);
	else
		errx(2, "say replay, flood or nonsense");
	usleep(40000);
	return 0;
}
