/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A frame's latency is the time from its first batch's arrival to its last one's end. It says
 * nothing of stutter: an app with two frames in flight has a long one, and meets every refresh.
 */
#ifndef ANALYSIS_USAGE_LATENCY_H
#define ANALYSIS_USAGE_LATENCY_H

#include "analysis/drawing.h"
#include "analysis/frames/split.h"
#include "model/holders.h"
#include "util/order.h"

/* As in JSON */
extern const char *const leg_keys[LEGS];

/* A frame's time, each moment of it charged to the oldest of its batches that was unfinished */
struct frame_split {
	u64 ns[LEGS];
	bool known[LEGS];
	struct holders holders[LEGS];
};

/* A frame whose latency is explained */
struct slow_frame {
	const struct frame *frame;
	struct frame_split split;
	const char *caveat;
};

/**
 * struct latency - how long a context's frames took from the first arrival to the last end
 * @spread: over the frames that are timed and whole
 * @period_ns: one refresh, or 0 if that is unknown
 * @over_period: how many of them surely took longer than that
 * @split: where the time of all of them went, without holders
 * @slow_count: how many are slow enough to explain
 * @slowest: those to explain, the slowest first
 * @slowest_count: how many
 */
struct latency {
	struct spread spread;
	u64 period_ns;
	u64 over_period;
	struct frame_split split;
	size_t slow_count;
	struct slow_frame *slowest;
	size_t slowest_count;
};

/**
 * struct latency_options - which frames to explain, of those that took over one refresh
 * @listed: how many at most
 * @only_unusual: leave out a frame whose latency is long but usual for its context
 */
struct latency_options {
	size_t listed;
	bool only_unusual;
};

void latency_measure(struct latency *latency, const struct timeline *timeline,
		     const struct drawing *drawing, double refresh_ns,
		     const struct latency_options *options);
void latency_free(struct latency *latency);

#endif /* ANALYSIS_USAGE_LATENCY_H */
