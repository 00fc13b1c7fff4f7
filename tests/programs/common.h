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

/* From the counter's latch to the sync tracepoint */
static inline uint32_t sync_delay(struct dice *dice, double floor, long long stall_odds)
{
	return delay(dice, floor, 1 * US, 5 * US) + (one_in(dice, stall_odds) ? 100 * US : 0);
}

/* From a batch's end to its retired event, as on an Adreno 840 */
static inline uint32_t retire_delay(struct dice *dice)
{
	return delay(dice, 42 * US, 60 * US, 243 * US);
}

#endif /* TEST_COMMON_H */
