/* SPDX-License-Identifier: GPL-2.0 */
/* A random device and its history, worked out in floating point and without the core. */
#ifndef WORLD_H
#define WORLD_H

#include "core/event.h"
#include "device.h"

#define WORLD_BATCHES	4000
#define WORLD_CONTEXTS	4
#define WORLD_RINGS	2

/**
 * struct true_batch - what became of a batch
 * @submit_ns: when KGSL read the counter for it
 * @start_ns: when it began
 * @end_ns: when it ended
 * @retired_ns: when its retired event fired, or 0
 * @step_ns: how far the counter stepped forward while it ran
 * @delay_ns: how late the first stamp of that reading was; infinite if it is of no use
 * @misread: the reading was wrong, but by too little to be told from a good one
 */
struct true_batch {
	double submit_ns;
	double start_ns;
	double end_ns;
	double retired_ns;
	double step_ns;
	double delay_ns;
	bool misread;
};

/*
 * Batch n is timestamp first_timestamp + n of context 1 + n % WORLD_CONTEXTS.
 * No stamp of a reading of the counter was less late than least_delay_ns.
 */
struct world {
	u32 first_timestamp;
	double least_delay_ns;
	struct true_batch batches[WORLD_BATCHES];
	struct tsync_event events[12 * WORLD_BATCHES];
	size_t event_count;
};

void make_world(struct world *world, const struct device *device, struct dice *dice);

#endif /* WORLD_H */
