/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Samples, and what is assumed of them
 *
 * A sample is a reading of the counter together with a stamp, which is a CPU time. The
 * stamp is taken after the reading, so it is always late. A sample cannot show how
 * late, so this file holds what the error bound assumes of that delay.
 * Documentation/clock.md says what happens if a figure here is wrong.
 *
 * A break is anything after which the counter may have stepped: a power event, a fault,
 * lost events, a silence, or ticks so few that it can have restarted since the last sample.
 */
#ifndef TSYNC_SAMPLE_H
#define TSYNC_SAMPLE_H

#include "fit.h"

/* After a break the CPU is cold, and the first so many stamps may all be this late. */
#define TSYNC_COLD_SAMPLES		4
#define TSYNC_COLD_NS			(80 * NSEC_PER_USEC)

/*
 * After those, among any TSYNC_NEIGHBOURS stamps in a row, at least one is late by no
 * more than the floor. Submitted events are stamped later than sync events, so their
 * floor is higher. These two are used only where nothing can prove a floor: see floor.h.
 */
#define TSYNC_SYNC_FLOOR_NS		(15 * NSEC_PER_USEC)
#define TSYNC_SUBMITTED_FLOOR_NS	(34 * NSEC_PER_USEC)
#define TSYNC_NEIGHBOURS		4

/* So this many samples after a break include one that is within the floor. */
#define TSYNC_WARM_SAMPLES		(TSYNC_COLD_SAMPLES + TSYNC_NEIGHBOURS)

/* A stamp may be stalled, as by an interrupt, for up to this. Any greater lateness is a step. */
#define TSYNC_STALL_NS			NSEC_PER_MSEC

/* KGSL sleeps after 80 ms of idleness, so a silence near that counts as a break. */
#define TSYNC_SILENCE_NS		(50 * NSEC_PER_MSEC)

/*
 * The CPU reads the GMU's copy of the counter and the GPU writes its own. They may
 * differ by this.
 */
#define TSYNC_SKEW_NS			(2 * NSEC_PER_USEC)

/**
 * struct tsync_sample - a cross-timestamp
 * @point: the ticks, and a time no earlier than their reading
 * @before_ns: for a direct read, a time no later than it; else 0
 * @holdup_ns: how late other evidence suggests that the stamp is; usually 0
 * @source: enum adreno_tsync_source
 * @after_break: a silence, a power event, a fault or a loss came before it,
 *	so the counter may have stepped
 */
struct tsync_sample {
	struct tsync_point point;
	u64 before_ns;
	u32 holdup_ns;
	u8 source;
	bool after_break;
};

#endif /* TSYNC_SAMPLE_H */
