/* SPDX-License-Identifier: GPL-2.0 */
/* Moments at which the GPU's counter is known, from the timed batches, in the trace's own clock */
#ifndef SOURCES_REPLAY_LANDMARKS_H
#define SOURCES_REPLAY_LANDMARKS_H

#include "sources/input.h"

/* The GMU hands its log over every 5 ms. No event is believed to be later than this. */
#define MOST_LATE_NS (100 * NSEC_PER_MSEC)

struct landmark {
	u64 ns;
	u64 ticks;
};

/**
 * struct landmarks - all zeroes is none
 * @all: in order of time
 * @count: how many
 * @restarts: when the first batch of each later epoch was submitted
 * @restart_count: how many
 * @tick_ns: the length of a tick
 */
struct landmarks {
	struct landmark *all;
	size_t count;
	u64 *restarts;
	size_t restart_count;
	double tick_ns;
};

/* Takes a replay. */
void landmarks_find(struct landmarks *landmarks, struct input *input);
void landmarks_free(struct landmarks *landmarks);

/* How long after @ticks an event was stamped @ns, or 0 if that cannot be told */
u64 landmarks_lateness(const struct landmarks *landmarks, u64 ns, u64 ticks);

#endif /* SOURCES_REPLAY_LANDMARKS_H */
