/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The rate
 *
 * This measures the counter's frequency against the CPU's clock, on a schedule whose
 * period doubles from 20 ms to 60 s. It keeps two results: an estimate, which is the
 * fit's slope, and a slowest and a fastest possible rate, by which the bound grows with
 * distance from a sample.
 *
 * It assumes that a crystal is within TSYNC_CRYSTAL_PPB of nominal, and that its rate
 * moves by at most TSYNC_WANDER_PPB_PER_S.
 */
#ifndef TSYNC_RATE_H
#define TSYNC_RATE_H

#include "epoch.h"
#include "sample.h"

#define TSYNC_FIRST_PERIOD_NS	(20ULL * NSEC_PER_MSEC)
#define TSYNC_LAST_PERIOD_NS	(60ULL * NSEC_PER_SEC)
/* How far a crystal may be from nominal, and how fast its rate may move */
#define TSYNC_CRYSTAL_PPB	250000
#define TSYNC_WANDER_PPB_PER_S	20
/* A slope more than 1% off is taken for another nominal frequency: see nominal.h. */
#define TSYNC_MAX_PPB		10000000
/* Buckets of history. A period fills half, so a measurement spans the last two periods. */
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
 * @steered_ppb: see struct tsync_config
 * @stamp_error_ns: likewise
 * @slope: the estimate
 * @noise_ppb: how far off it is likely to be, as of @measured_ns
 * @measured_ns: the middle of the baseline that gave @slope; 0 if none has
 * @slowest_ppb: the counter runs at least this much faster than nominal, as of @limited_ns
 * @fastest_ppb: and at most this much
 * @limited_ns: the middle of the baseline that gave those two; 0 if none has
 * @left_fit: the samples have drifted off the fit lately, so a measured slope is used even
 *	if it is close to nominal
 * @period_ns: the schedule's present interval
 * @due_ns: when it ends
 * @used: entries in @buckets
 * @buckets: this epoch's history, oldest first
 */
struct tsync_rate {
	u32 nominal_hz;
	struct tsync_slope nominal;
	u32 steered_ppb;
	u32 stamp_error_ns;
	struct tsync_slope slope;
	u32 noise_ppb;
	u64 measured_ns;
	s32 slowest_ppb;
	s32 fastest_ppb;
	u64 limited_ns;
	bool left_fit;
	u64 period_ns;
	u64 due_ns;
	u32 used;
	struct tsync_bucket buckets[TSYNC_RATE_BUCKETS];
};

/* Know only that the counter is within @error_ppb of @nominal_hz. */
void tsync_rate_init(struct tsync_rate *rate, u32 nominal_hz, u32 error_ppb);

/* Begin the schedule and the history again, keeping the estimate. */
void tsync_rate_restart(struct tsync_rate *rate, u64 now_ns);

/* The same, when the estimate has been seen to be off by @ppb. */
void tsync_rate_doubt(struct tsync_rate *rate, u64 now_ns, u32 ppb);

/* Returns true if the period is over. */
bool tsync_rate_add(struct tsync_rate *rate, const struct tsync_sample *sample);

/* Take from the history whatever is surer than what is known. @spread_ns is the stamps' noise. */
void tsync_rate_measure(struct tsync_rate *rate, u64 now_ns, u32 spread_ns);

void tsync_rate_next_period(struct tsync_rate *rate, u64 now_ns);

/* Tell @epoch how far from the estimate the counter can be running at @now_ns. */
void tsync_rate_limit(const struct tsync_rate *rate, u64 now_ns, struct tsync_epoch *epoch);

/* How much faster than nominal a counter with that slope runs */
s32 tsync_rate_ppb(const struct tsync_rate *rate, struct tsync_slope slope);

#endif /* TSYNC_RATE_H */
