// SPDX-License-Identifier: GPL-2.0
#include "rate.h"

/* A measurement over this long is sharp enough to see any drift that would tilt the fit. */
#define SURE_PERIOD_NS		(5ULL * NSEC_PER_SEC)
/*
 * Samples that climb by over this many times their scatter about a line are drifting.
 * One jump in their delay, as on a move to a slower core, climbs by at most four times
 * the scatter.
 */
#define STRAIGHTNESS		5

void tsync_rate_init(struct tsync_rate *rate, u32 nominal_hz, u32 error_ppb)
{
	rate->nominal_hz = nominal_hz;
	rate->nominal = tsync_slope_of_hz(nominal_hz);
	rate->slope = rate->nominal;
	rate->noise_ppb = max_t(u32, error_ppb, rate->steered_ppb);
	rate->measured_ns = 0;
	rate->fastest_ppb = rate->noise_ppb;
	rate->slowest_ppb = -rate->fastest_ppb;
	rate->limited_ns = 0;
	tsync_rate_restart(rate, 0);
}

void tsync_rate_restart(struct tsync_rate *rate, u64 now_ns)
{
	rate->used = 0;
	rate->period_ns = TSYNC_FIRST_PERIOD_NS;
	rate->due_ns = now_ns + rate->period_ns;
}

/* How far a crystal's rate can have moved since @then_ns, which may be 0 for never */
static u32 wander_ppb(u64 then_ns, u64 now_ns)
{
	if (!then_ns)
		return 0;
	return min_t(u64, div64_u64(tsync_abs(now_ns - then_ns),
				    NSEC_PER_SEC / TSYNC_WANDER_PPB_PER_S), TSYNC_CRYSTAL_PPB);
}

void tsync_rate_doubt(struct tsync_rate *rate, u64 now_ns, u32 ppb)
{
	rate->noise_ppb = clamp_t(u64, 4ULL * ppb, rate->noise_ppb, TSYNC_MAX_PPB);
	rate->measured_ns = now_ns;
	rate->left_fit = true;
	tsync_rate_restart(rate, now_ns);
}

s32 tsync_rate_ppb(const struct tsync_rate *rate, struct tsync_slope slope)
{
	return div64_s64(((s64)rate->nominal.mult - slope.mult) * NSEC_PER_SEC, slope.mult);
}

void tsync_rate_limit(const struct tsync_rate *rate, u64 now_ns, struct tsync_epoch *epoch)
{
	s32 ppb = tsync_rate_ppb(rate, rate->slope), wander = wander_ppb(rate->limited_ns, now_ns);

	epoch->faster_ppb = max_t(s32, rate->fastest_ppb + wander - ppb, 0);
	epoch->slower_ppb = max_t(s32, ppb - rate->slowest_ppb + wander, 0);
	epoch->left_fit = rate->left_fit;
	epoch->noise_ppb = rate->noise_ppb;
	/* A slew can reverse at any moment, and the fit is then off by its own share as well. */
	if (rate->steered_ppb)
		epoch->noise_ppb = max_t(u32, rate->noise_ppb, rate->steered_ppb + tsync_abs(ppb));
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

	while (count--)
		absorb(&all, buckets++, slope);
	return all;
}

/* Tilt @slope to pass through both points, unless they are absurd. */
static bool join(const struct tsync_rate *rate, struct tsync_point from, struct tsync_point to,
		 struct tsync_slope *slope)
{
	s64 rise = tsync_lateness(to, from, rate->nominal);
	s64 ticks = to.ticks - from.ticks;

	if (ticks <= 0 || to.ns <= from.ns || tsync_abs(rise) > NSEC_PER_SEC ||
	    tsync_abs(rise) > tsync_drift_ns(to.ns - from.ns, TSYNC_MAX_PPB))
		return false;
	slope->mult = rate->nominal.mult + div64_s64(rise * (1LL << slope->shift), ticks);
	return true;
}

/* The buckets' mean distance from the line: the measurement's own noise */
static u64 scatter_ns(const struct tsync_rate *rate, struct tsync_point base,
		      struct tsync_slope slope)
{
	u64 sum = 0;
	u32 i;

	for (i = 0; i < rate->used; i++)
		sum += min_t(u64, tsync_abs(tsync_lateness(rate->buckets[i].best, base, slope)),
			     TSYNC_SYNC_FLOOR_NS);
	return div64_u64(sum, rate->used);
}

/* @ns as a share of @baseline_ns, rounded up */
static s32 share_ppb(u64 ns, u64 baseline_ns)
{
	ns = min_t(u64, ns, NSEC_PER_SEC);
	return min_t(u64, div64_u64(ns * NSEC_PER_SEC, baseline_ns) + 1, TSYNC_MAX_PPB);
}

/* At @middle_ns the counter ran within @error_ppb of @ppb. */
static void narrow_limits(struct tsync_rate *rate, u64 middle_ns, s32 ppb, s32 error_ppb)
{
	s32 wander = wander_ppb(rate->limited_ns, middle_ns);
	s32 slowest = max_t(s32, rate->slowest_ppb - wander, ppb - error_ppb);
	s32 fastest = min_t(s32, rate->fastest_ppb + wander, ppb + error_ppb);

	/* If they do not overlap, an assumption is false of this device. Believe the samples. */
	rate->slowest_ppb = slowest <= fastest ? slowest : ppb - error_ppb;
	rate->fastest_ppb = slowest <= fastest ? fastest : ppb + error_ppb;
	rate->limited_ns = middle_ns;
}

/*
 * The line through the least late sample of the history's first third and that
 * of its last. Which those are depends on the slope, so it is found twice.
 */
void tsync_rate_measure(struct tsync_rate *rate, u64 now_ns, u32 spread_ns)
{
	u32 third = rate->used / 3, breaks, noise_ppb, error_ppb, known_ppb;
	struct tsync_slope slope = rate->slope;
	u64 baseline_ns, middle_ns;
	struct tsync_bucket old, new;
	int pass;
	s32 ppb;

	if (!third)
		return;
	for (pass = 0; pass < 2; pass++) {
		old = best_of(rate->buckets, third, slope);
		new = best_of(rate->buckets + rate->used - third, third, slope);
		if (old.count < 2 || new.count < 2 || !join(rate, old.best, new.best, &slope))
			return;
	}
	ppb = tsync_rate_ppb(rate, slope);
	baseline_ns = new.best.ns - old.best.ns;
	if (baseline_ns < TSYNC_FIRST_PERIOD_NS)
		return;
	middle_ns = old.best.ns + baseline_ns / 2;
	breaks = best_of(rate->buckets, rate->used, slope).breaks;

	/* The worst case: one stamp was cold, and a step just too small to notice lies between. */
	error_ppb = share_ppb(2 * (TSYNC_COLD_NS + rate->stamp_error_ns), baseline_ns);
	/*
	 * Each break may hide a further step, so then the limits are left alone. A slewed clock
	 * may at any time run faster or slower than it did on average.
	 */
	if (!breaks)
		narrow_limits(rate, middle_ns, ppb, error_ppb + 2 * rate->steered_ppb);

	noise_ppb = share_ppb(spread_ns + rate->stamp_error_ns + (breaks ? TSYNC_COLD_NS : 0),
			      baseline_ns);
	known_ppb = rate->noise_ppb + wander_ppb(rate->measured_ns, now_ns);
	if (noise_ppb + wander_ppb(middle_ns, now_ns) > known_ppb &&
	    tsync_abs(ppb - tsync_rate_ppb(rate, rate->slope)) <= error_ppb + known_ppb)
		return;

	/*
	 * CPU and GPU usually share a crystal, so nominal stands unless the samples climb
	 * in a straight line. A move to another core lifts them too, but all at once.
	 */
	if (!rate->left_fit && tsync_abs(tsync_lateness(new.best, old.best, rate->nominal)) <=
			       STRAIGHTNESS * scatter_ns(rate, old.best, slope)) {
		noise_ppb += tsync_abs(ppb);
		slope = rate->nominal;
	}
	rate->slope = slope;
	rate->noise_ppb = noise_ppb;
	rate->measured_ns = middle_ns;
}
