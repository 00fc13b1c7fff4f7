/* SPDX-License-Identifier: GPL-2.0 */
/* The counter's frequency, renewed on a schedule that doubles from 20 ms to 60 s. */
#ifndef TSYNC_RATE_H
#define TSYNC_RATE_H

#include "sample.h"

#define TSYNC_FIRST_PERIOD_NS	(20ULL * NSEC_PER_MSEC)
#define TSYNC_LAST_PERIOD_NS	(60ULL * NSEC_PER_SEC)
/* Assumed of any crystal: how far it is from nominal, and how fast its rate moves */
#define TSYNC_CRYSTAL_PPB	250000
#define TSYNC_WANDER_PPB_PER_S	20
/* A period fills half of the buckets, so the baseline is the last two periods. */
#define TSYNC_RATE_BUCKETS	32

/* The least late of the @count samples since @first_ns, of which @breaks followed a break */
struct tsync_bucket {
	struct tsync_point best;
	u64 first_ns;
	u32 count;
	u32 breaks;
};

/**
 * struct tsync_rate - what is known of the frequency. It outlives epochs.
 * @nominal_hz: the frequency that the counter is meant to have
 * @nominal: its slope
 * @slope: the estimate
 * @error_ppb: the bound on @slope as it stood at @measured_ns
 * @measured_ns: the middle of the baseline that gave @slope; 0 if none has
 * @left_fit: the samples left the fit lately, so nominal gets no benefit of the doubt
 * @period_ns: the schedule's present interval
 * @due_ns: when it ends
 * @used: entries in @buckets
 * @buckets: this epoch's history, oldest first
 */
struct tsync_rate {
	u32 nominal_hz;
	struct tsync_slope nominal;
	struct tsync_slope slope;
	u32 error_ppb;
	u64 measured_ns;
	bool left_fit;
	u64 period_ns;
	u64 due_ns;
	u32 used;
	struct tsync_bucket buckets[TSYNC_RATE_BUCKETS];
};

void tsync_rate_init(struct tsync_rate *rate, u32 nominal_hz, u32 error_ppb);

/* Begin the schedule and the history again, keeping the estimate. */
void tsync_rate_restart(struct tsync_rate *rate, u64 now_ns);

/* The same, when the estimate has been seen to be off by @ppb. */
void tsync_rate_doubt(struct tsync_rate *rate, u64 now_ns, u32 ppb);

/* Returns true if the period is over. */
bool tsync_rate_add(struct tsync_rate *rate, const struct tsync_sample *sample);

/* Take the history's slope if it is surer than the estimate. */
void tsync_rate_measure(struct tsync_rate *rate, u64 now_ns, u32 spread_ns, u32 stamp_early_ns);

void tsync_rate_next_period(struct tsync_rate *rate, u64 now_ns);
u32 tsync_rate_error_ppb(const struct tsync_rate *rate, u64 now_ns);

/* How much faster than nominal a counter with that slope runs */
s32 tsync_rate_ppb(const struct tsync_rate *rate, struct tsync_slope slope);

#endif /* TSYNC_RATE_H */
