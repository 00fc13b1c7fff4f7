/* SPDX-License-Identifier: GPL-2.0 */
/* What the test programs share. Their arguments are NAME=NUMBER. */
#ifndef TEST_COMMON_H
#define TEST_COMMON_H

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "../kgsl_sim/ioctl.h"

#define US	1000LL
#define MS	(1000 * US)
#define SECOND	(1000 * MS)

#define MUST(call) ({ long must_result = (long)(call); \
	if (must_result < 0) \
		err(1, "%s:%d: %s", __FILE__, __LINE__, #call); \
	must_result; })

struct setting {
	const char *name;
	long long *value;
};

/* @settings ends with a null name. */
static inline void parse_settings(char **arguments, const struct setting *settings)
{
	for (; *arguments; arguments++) {
		size_t length = strcspn(*arguments, "=");
		const struct setting *setting = settings;

		while (setting->name && (strlen(setting->name) != length ||
					 strncmp(setting->name, *arguments, length)))
			setting++;
		if (!setting->name || !(*arguments)[length])
			errx(2, "unknown argument %s", *arguments);
		*setting->value = strtoll(*arguments + length + 1, NULL, 0);
	}
}

static inline int64_t now_in(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static inline void sleep_until(int64_t monotonic_ns)
{
	struct timespec until = { monotonic_ns / SECOND, monotonic_ns % SECOND };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL))
		;
}

/* Sets a parameter of the simulator, such as gpu_mhz or cap_mhz. */
static inline void sim_set(const char *name, long long value)
{
	char path[96];
	int fd;

	snprintf(path, sizeof(path), "/sys/module/kgsl_sim/parameters/%s", name);
	fd = MUST(open(path, O_WRONLY));
	MUST(dprintf(fd, "%lld", value));
	close(fd);
}

/* Android's apps are known by their command line, which they write over their parent's. */
static inline void rename_process(char **argv, const char *name)
{
	size_t room = 0;

	for (char **argument = argv; *argument; argument++)
		room += strlen(*argument) + 1;
	memset(argv[0], 0, room);
	snprintf(argv[0], room, "%s", name);
	prctl(PR_SET_NAME, name);
}

struct dice {
	unsigned short state[3];
};

static inline struct dice dice_from(uint64_t seed)
{
	seed = (seed + 1) * 0x9e3779b97f4a7c15ULL;
	return (struct dice){ { seed >> 16, seed >> 32, seed >> 48 } };
}

static inline double uniform(struct dice *dice, double low, double high)
{
	return low + (high - low) * erand48(dice->state);
}

static inline double log_uniform(struct dice *dice, double low, double high)
{
	return low * pow(high / low, uniform(dice, 0, 1));
}

static inline bool one_in(struct dice *dice, long long odds)
{
	return odds && uniform(dice, 0, odds) < 1;
}

/* A floor plus a log-normal part, with that median and that 99th percentile in all */
static inline double delay(struct dice *dice, double floor, double median, double p99)
{
	double radius = sqrt(-2 * log(1 - uniform(dice, 0, 1)));
	double normal = radius * cos(uniform(dice, 0, 2 * M_PI));

	return floor + (median - floor) * pow((p99 - floor) / (median - floor), normal / 2.326);
}

/**
 * struct cores - the CPU cores that a submitting thread moves between
 * @fast_ns: the least delay from the counter's latch to the sync tracepoint, on the fastest
 * @slow_ns: the same on the slowest
 * @cold_ns: the most that the first stamp after idleness is later still
 * @stall_odds: one other stamp in so many is 100 us late
 * @dice: chooses the core
 * @floor_ns: the present core's least delay
 * @until_ns: when the thread next moves
 */
struct cores {
	double fast_ns;
	double slow_ns;
	double cold_ns;
	long long stall_odds;
	struct dice dice;
	double floor_ns;
	double until_ns;
};

/* The thread stays on a core for anything from 2 ms to 5 s. Returns its floor at @ns. */
static inline double floor_at(struct cores *cores, double ns)
{
	while (fmax(ns, 0) >= cores->until_ns) {
		double choice = uniform(&cores->dice, -1, 2);

		cores->floor_ns = cores->fast_ns +
				  (cores->slow_ns - cores->fast_ns) * fmin(fmax(choice, 0), 1);
		cores->until_ns = fmax(cores->until_ns, ns - 5 * SECOND) +
				  log_uniform(&cores->dice, 2 * MS, 5 * SECOND);
	}
	return cores->floor_ns;
}

/* From the counter's latch to the sync tracepoint. A slower core also scatters more. */
static inline uint32_t sync_delay(struct dice *dice, const struct cores *cores, bool cold)
{
	double floor = cores->floor_ns, scale = fmax(1, floor / (4 * US));
	double ns = delay(dice, floor, fmax(1 * US, floor + 850 * scale),
			  fmax(5 * US, floor + 4850 * scale));

	if (cold)
		return ns + uniform(dice, 0, cores->cold_ns);
	return ns + (one_in(dice, cores->stall_odds) ? 100 * US : 0);
}

/* From there to the submitted tracepoint: 3 us at best, and 20 where sync takes 10 */
static inline uint32_t submitted_delay(struct dice *dice, const struct cores *cores)
{
	return fmax(3 * US, 2 * cores->floor_ns) + uniform(dice, 0, 1 * US);
}

/* From a batch's end to its retired event, as on an Adreno 840 */
static inline uint32_t retire_delay(struct dice *dice)
{
	return delay(dice, 42 * US, 60 * US, 243 * US);
}

/* All that KGSL and the GPU add around a batch */
static inline void set_delays(struct sim_job *job, struct dice *dice, const struct cores *cores,
			      bool cold)
{
	job->sync_delay_ns = sync_delay(dice, cores, cold);
	job->wake_delay_ns = sync_delay(dice, cores, true);
	job->submitted_delay_ns = submitted_delay(dice, cores);
	job->ring_delay_ns = uniform(dice, 47 * US, 329 * US);
	job->retire_delay_ns = retire_delay(dice);
}

#endif /* TEST_COMMON_H */
