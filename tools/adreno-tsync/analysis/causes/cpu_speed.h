/* SPDX-License-Identifier: GPL-2.0 */
/* How fast the CPUs were that a thread ran on: each core's kind, and its frequency at the time */
#ifndef ANALYSIS_CAUSES_CPU_SPEED_H
#define ANALYSIS_CAUSES_CPU_SPEED_H

#include "model/stints.h"

/* One CPU's frequencies, and whether it is of the slowest of several kinds */
struct core_speed {
	struct point_list frequencies;
	bool is_little;
};

struct core_speeds {
	struct core_speed *all;
	size_t count;
};

/**
 * struct running - a thread's time on CPUs; all zeroes is none
 * @ns: how long
 * @little_ns: how much of that was on little cores
 * @clocked_ns: how much was at a known frequency
 * @cycles: in that time
 * @longest_ns: its longest stint
 * @cpu: where that was
 */
struct running {
	double ns;
	double little_ns;
	double clocked_ns;
	double cycles;
	double longest_ns;
	u16 cpu;
};

struct core_speeds core_speeds_find(const struct timeline *timeline);
void core_speeds_free(struct core_speeds *cores);

void running_add(struct running *running, const struct core_speeds *cores,
		 const struct stint *stint);

/* At most how many times as long the same work takes in @now as in @usual */
double running_slowdown(const struct running *now, const struct running *usual);

/* Such as "on little CPU 0 at 1805 MHz, usually on a bigger one at 1056". Free it. */
char *running_describe(const struct running *now, const struct running *usual);

#endif /* ANALYSIS_CAUSES_CPU_SPEED_H */
