/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whole batches can be missing, with all their events. The sign is then in their context's
 * timestamps, which jump. A driver may choose timestamps that jump, though, so a jump counts
 * as loss only with a pause about as long as those batches would have taken.
 */
#ifndef SOURCES_REPLAY_COUNTING_H
#define SOURCES_REPLAY_COUNTING_H

#include "util/spans.h"

/* From one timestamp to the next that was seen */
struct counting_step {
	struct span pause;
	u32 size;
};

/**
 * struct counting - one context's timestamps so far. All zeroes is none.
 * @highest: the highest
 * @ns: when that was seen
 * @from_ns: when the sums below began
 * @risen: by how much the timestamp has risen
 * @steps: in how many steps
 * @longest_ns: the longest pause in a step of one
 * @early: a jump that came before there was anything to judge it by
 * @skips: it has jumped with no loss, so a small jump means nothing
 * @own_jumps: its jumps, less twice those in which another context's timestamp fell
 * @by_size_ns: by how much the pauses differ, in all, from a steady time for each timestamp
 * @by_step_ns: and from a steady time for each step
 * @marker: the timestamp of the latest marker to be queued
 * @markers: how many have been, since @highest last passed that
 */
struct counting {
	u32 highest;
	u64 ns;
	u64 from_ns;
	u64 risen;
	u64 steps;
	u64 longest_ns;
	struct counting_step early;
	bool skips;
	s64 own_jumps;
	double by_size_ns;
	double by_step_ns;
	u32 marker;
	u32 markers;
};

/**
 * struct counted - a timestamp that was submitted or retired
 * @ns: when
 * @timestamp: which
 * @previous: the one that was seen before it, in any context
 * @excused: a jump to it has an explanation
 * @sees_markers: the trace has KGSL's queued events
 */
struct counted {
	u64 ns;
	u32 timestamp;
	u32 previous;
	bool excused;
	bool sees_markers;
};

/* A marker takes a timestamp. If the GMU schedules, one that is skipped leaves no other event. */
void counting_take_marker(struct counting *counting, u32 timestamp);

/* Returns the time from which batches are missing, or all zeroes. It may be long past. */
struct span counting_take(struct counting *counting, const struct counted *seen);

#endif /* SOURCES_REPLAY_COUNTING_H */
