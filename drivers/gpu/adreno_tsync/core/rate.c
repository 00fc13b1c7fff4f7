// SPDX-License-Identifier: GPL-2.0
#include "rate.h"

/* Samples this close in time share their luck, so a bucket counts for no more. */
#define BUCKET_WORTH		8
/* The floor of the delay itself moves with the CPU's frequency and caches. */
#define FLOOR_CHANGE_NS		500
/* Steps too small to notice go either way, so many add up to no more than a few. */
#define MAX_HIDDEN_STEPS	4
/* Beyond 1% a slope is no correction but a mistake. It also keeps mult in range. */
#define MAX_PPB			10000000
/* From this period on, a measurement can tell a drift that would leave the fit from none. */
#define SURE_PERIOD_NS		(5ULL * NSEC_PER_SEC)

void tsync_rate_init(struct tsync_rate *rate, u32 nominal_hz, u32 error_ppb)
{
	rate->nominal_hz = nominal_hz;
	rate->nominal = tsync_slope_of_hz(nominal_hz);
	rate->slope = rate->nominal;
	rate->error_ppb = error_ppb;
	rate->measured_ns = 0;
	tsync_rate_restart(rate, 0);
}

void tsync_rate_restart(struct tsync_rate *rate, u64 now_ns)
{
	rate->used = 0;
	rate->period_ns = TSYNC_FIRST_PERIOD_NS;
	rate->due_ns = now_ns + rate->period_ns;
}

void tsync_rate_doubt(struct tsync_rate *rate, u64 now_ns, u32 ppb)
{
	rate->error_ppb = clamp_t(u64, 4ULL * ppb, tsync_rate_error_ppb(rate, now_ns), MAX_PPB);
	rate->measured_ns = now_ns;
	rate->left_fit = true;
	tsync_rate_restart(rate, now_ns);
}

static u64 wander_ppb(u64 from_ns, u64 to_ns)
{
	return div64_u64(tsync_abs(to_ns - from_ns), NSEC_PER_SEC / TSYNC_WANDER_PPB_PER_S);
}

u32 tsync_rate_error_ppb(const struct tsync_rate *rate, u64 now_ns)
{
	if (!rate->measured_ns)
		return rate->error_ppb;
	return min_t(u64, rate->error_ppb + wander_ppb(rate->measured_ns, now_ns),
		     max_t(u32, rate->error_ppb, 2 * TSYNC_CRYSTAL_PPB));
}

static s64 faster_ppb(u32 mult, u32 than)
{
	return div64_s64(((s64)than - mult) * NSEC_PER_SEC, mult);
}

s32 tsync_rate_ppb(const struct tsync_rate *rate, struct tsync_slope slope)
{
	return faster_ppb(slope.mult, rate->nominal.mult);
}

static inline void absorb(struct tsync_bucket *bucket, const struct tsync_bucket *newer,
			  struct tsync_slope slope)
{
	if (tsync_lateness(newer->best, bucket->best, slope) < 0)
		bucket->best = newer->best;
	bucket->count += newer->count;
	bucket->breaks += newer->breaks;
}

static u64 bucket_ns(const struct tsync_rate *rate)
{
	return rate->period_ns / (TSYNC_RATE_BUCKETS / 2);
}

bool tsync_rate_add(struct tsync_rate *rate, const struct tsync_sample *sample)
{
	const struct tsync_point point = sample->point;
	const struct tsync_bucket lone = { point, point.ns, 1, sample->after_break && rate->used };
	struct tsync_bucket *buckets = rate->buckets;

	if (rate->used && point.ns < buckets[rate->used - 1].first_ns + bucket_ns(rate)) {
		absorb(&buckets[rate->used - 1], &lone, rate->slope);
	} else {
		if (rate->used == TSYNC_RATE_BUCKETS)
			memmove(buckets, buckets + 1, --rate->used * sizeof(*buckets));
		buckets[rate->used++] = lone;
	}
	return point.ns >= rate->due_ns;
}

void tsync_rate_next_period(struct tsync_rate *rate, u64 now_ns)
{
	struct tsync_bucket *buckets = rate->buckets;
	u32 i;

	if (rate->period_ns < TSYNC_LAST_PERIOD_NS && rate->used > TSYNC_RATE_BUCKETS / 2) {
		for (i = 0; i < rate->used; i++) {
			if (i % 2)
				absorb(&buckets[i / 2], &buckets[i], rate->slope);
			else
				buckets[i / 2] = buckets[i];
		}
		rate->used = (rate->used + 1) / 2;
	}
	if (rate->period_ns >= SURE_PERIOD_NS)
		rate->left_fit = false;
	rate->period_ns = min_t(u64, 2 * rate->period_ns, TSYNC_LAST_PERIOD_NS);
	rate->due_ns = now_ns + rate->period_ns;
}

static struct tsync_bucket best_of(const struct tsync_bucket *buckets, u32 count,
				   struct tsync_slope slope)
{
	struct tsync_bucket all = { .best = buckets->best };

	for (; count; count--, buckets++) {
		struct tsync_bucket bucket = *buckets;

		bucket.count = min_t(u32, bucket.count, BUCKET_WORTH);
		absorb(&all, &bucket, slope);
	}
	return all;
}

/* At each break the counter may have stepped by too little to begin an epoch. */
static u64 hidden_steps_ns(const struct tsync_rate *rate, u32 spread_ns)
{
	u32 i, breaks = 0;

	for (i = 0; i < rate->used && breaks < MAX_HIDDEN_STEPS; i++)
		breaks += rate->buckets[i].breaks;
	return min_t(u32, breaks, MAX_HIDDEN_STEPS) * tsync_late_limit_ns(spread_ns);
}

/* Tilt @slope to pass through both points, unless they are absurd. */
static bool join(const struct tsync_rate *rate, struct tsync_point from, struct tsync_point to,
		 struct tsync_slope *slope)
{
	s64 rise = tsync_lateness(to, from, rate->nominal);
	s64 ticks = to.ticks - from.ticks;

	if (ticks <= 0 || to.ns <= from.ns || tsync_abs(rise) > NSEC_PER_SEC ||
	    tsync_abs(rise) > tsync_drift_ns(to.ns - from.ns, MAX_PPB))
		return false;
	slope->mult = rate->nominal.mult + div64_s64(rise * (1LL << slope->shift), ticks);
	return true;
}

/* The buckets' mean height above the line: the measurement's own noise. */
static u64 scatter_ns(const struct tsync_rate *rate, struct tsync_point base,
		      struct tsync_slope slope, u32 spread_ns)
{
	u64 sum = 0;
	u32 i;

	for (i = 0; i < rate->used; i++)
		sum += min_t(u64, tsync_abs(tsync_lateness(rate->buckets[i].best, base, slope)),
			     4ULL * spread_ns);
	return div64_u64(sum, rate->used);
}

/*
 * The line through the least late sample of the history's first third and that
 * of its last. Which those are depends on the slope, so it is found twice.
 */
void tsync_rate_measure(struct tsync_rate *rate, u64 now_ns, u32 spread_ns, u32 stamp_early_ns)
{
	u32 third = rate->used / 3, known_ppb = tsync_rate_error_ppb(rate, now_ns);
	struct tsync_slope slope = rate->slope;
	u64 baseline_ns, middle_ns, slack_ns, error_ppb, change_ppb;
	struct tsync_bucket old, new;
	int pass;

	if (!third)
		return;
	for (pass = 0; pass < 2; pass++) {
		old = best_of(rate->buckets, third, slope);
		new = best_of(rate->buckets + rate->used - third, third, slope);
		if (old.count < 2 || new.count < 2 || !join(rate, old.best, new.best, &slope))
			return;
	}

	baseline_ns = new.best.ns - old.best.ns;
	middle_ns = old.best.ns + baseline_ns / 2;
	slack_ns = tsync_jitter_ns(spread_ns, min_t(u32, old.count, new.count)) +
		   hidden_steps_ns(rate, spread_ns) + FLOOR_CHANGE_NS + stamp_early_ns;
	error_ppb = div64_u64(slack_ns * NSEC_PER_SEC, baseline_ns) + 1;

	/* CPU and GPU usually share a crystal. Then any correction is only noise. */
	if (!rate->left_fit && tsync_abs(tsync_lateness(new.best, old.best, rate->nominal)) <=
			       3 * scatter_ns(rate, old.best, slope, spread_ns)) {
		error_ppb += tsync_abs(tsync_rate_ppb(rate, slope));
		slope = rate->nominal;
	}

	if (error_ppb > MAX_PPB)
		return;
	change_ppb = tsync_abs(faster_ppb(slope.mult, rate->slope.mult));
	if (error_ppb + wander_ppb(middle_ns, now_ns) <= known_ppb) {
		rate->slope = slope;
		rate->error_ppb = error_ppb;
		rate->measured_ns = middle_ns;
	} else if (change_ppb > error_ppb + known_ppb) {
		/* One of the two is wrong. Allow for either, until a longer baseline tells. */
		rate->error_ppb = min_t(u64, change_ppb + error_ppb, MAX_PPB);
		rate->measured_ns = now_ns;
	}
}
