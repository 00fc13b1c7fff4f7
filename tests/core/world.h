/* SPDX-License-Identifier: GPL-2.0 */
/* A random device and its history, worked out in floating point and without the core. */
#ifndef WORLD_H
#define WORLD_H

#include "../programs/common.h"
#include "core/event.h"

#define WORLD_BATCHES	10000
#define WORLD_CONTEXTS	4
#define WORLD_RINGS	2

enum source { FROM_SYNC, FROM_SUBMITTED, FROM_DIRECT, SOURCES };
enum on_sleep { RESTARTS, LANDS_AHEAD, PAUSES, RUNS_ON, IS_RESEEDED, SLEEP_KINDS };

struct device {
	double hz;
	double drift;
	double ramp_per_s;
	double first_ticks;
	double floor_ns;
	double frame_ns;
	double awake_ns;	/* the mean stretch between sleeps */
	enum source source;
	enum on_sleep on_sleep;
	bool narrow;
	bool power_events;
	bool hides_submits;	/* some never reach the tap, so no tally can count them */
	long long mishap_odds;	/* 0 on a healthy device */
};

struct true_batch {
	double start_ns;
	double end_ns;
	bool retires;
	bool spans_step;
	bool bad_ticks;
};

/* Batch n is timestamp first_timestamp + n of context 1 + n % WORLD_CONTEXTS. */
struct world {
	u32 first_timestamp;
	struct true_batch batches[WORLD_BATCHES];
	struct tsync_event events[8 * WORLD_BATCHES];
	size_t event_count;
};

struct device random_device(struct dice *dice, bool healthy);
void make_world(struct world *world, const struct device *device, struct dice *dice);

#endif /* WORLD_H */
