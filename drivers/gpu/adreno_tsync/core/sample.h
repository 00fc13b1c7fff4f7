/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cross-timestamp, and what is assumed of its delay. A sample is stamped after
 * the counter was read, so it is late and never early. Documentation/clock.md
 * says what happens if a figure here is wrong.
 */
#ifndef TSYNC_SAMPLE_H
#define TSYNC_SAMPLE_H

#include "fit.h"

/* The least delay from the counter's latch to the event, which no passive sample can show */
#define TSYNC_SYNC_FLOOR_NS		1500
#define TSYNC_SUBMITTED_FLOOR_NS	6000

/* A lone sample may have been held up by anything up to this. */
#define TSYNC_STALL_NS			NSEC_PER_MSEC

/* KGSL sleeps after 80 ms of idleness. A silence near that may hide a step. */
#define TSYNC_SILENCE_NS		(50 * NSEC_PER_MSEC)

/**
 * struct tsync_sample - a cross-timestamp
 * @point: the ticks, and a time no earlier than their reading
 * @before_ns: for a direct read, a time no later than it; else 0
 * @source: enum adreno_tsync_source
 * @after_break: a silence, a power event or a loss came before it
 */
struct tsync_sample {
	struct tsync_point point;
	u64 before_ns;
	u8 source;
	bool after_break;
};

/*
 * How far above the floor the best of @count samples can be, given their mean
 * @spread above the envelope. For log-normal delays whose p99 is five times the
 * median, that is exceeded about once in 10^5. Stalls come on top.
 */
static inline u64 tsync_jitter_ns(u32 spread, u32 count)
{
	if (count < 2)
		return 24ULL * spread;
	return div64_u64(12ULL * spread, count) + spread / 3;
}

/* A sample later than this above the envelope is a stall or a step. */
static inline u64 tsync_late_limit_ns(u32 spread)
{
	return 20ULL * spread + TSYNC_SUBMITTED_FLOOR_NS;
}

#endif /* TSYNC_SAMPLE_H */
