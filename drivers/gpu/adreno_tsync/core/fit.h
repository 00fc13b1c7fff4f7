/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The fit
 *
 * The fit is a straight line from ticks to nanoseconds, kept in the kernel's
 * timecounter. Picture ticks running to the right and time upward: a point "above" a
 * line has a later time than the line gives for its ticks. The arithmetic here is safe
 * for any input, since ticks can be nonsense.
 */
#ifndef TSYNC_FIT_H
#define TSYNC_FIT_H

#include "platform.h"

/*
 * Distances in ticks are capped at this. Even at 1 MHz it is under 2^58 ns, so sums
 * cannot overflow.
 */
#define TSYNC_FAR_TICKS		(1ULL << 48)

/* A reading of the counter, and a time for it */
struct tsync_point {
	u64 ticks;
	u64 ns;
};

/* A tick lasts mult >> shift nanoseconds. The shift is at most 32. */
struct tsync_slope {
	u32 mult;
	u32 shift;
};

/**
 * struct tsync_fit - the line. It points into itself, so it cannot be copied.
 * @anchor: a point on it
 * @cycles: its slope
 * @time: the conversion
 */
struct tsync_fit {
	struct tsync_point anchor;
	struct cyclecounter cycles;
	struct timecounter time;
};

void tsync_fit_set(struct tsync_fit *fit, struct tsync_point anchor, struct tsync_slope slope);

/* The time of @ticks, at any distance on either side of the anchor. It leaves the fit unchanged. */
u64 tsync_fit_ns(const struct tsync_fit *fit, u64 ticks);

struct tsync_slope tsync_slope_of_hz(u32 hz);

static inline struct tsync_slope tsync_fit_slope(const struct tsync_fit *fit)
{
	return (struct tsync_slope){ fit->cycles.mult, fit->cycles.shift };
}

static inline u64 tsync_abs(s64 value)
{
	return value < 0 ? -(u64)value : (u64)value;
}

static inline s64 tsync_ticks_to_ns(s64 ticks, struct tsync_slope slope)
{
	u64 distance = tsync_abs(ticks);
	s64 ns;

	/*
	 * Nearly always 64 bits hold the product. The rest is done in halves, since for a
	 * shift of 128 bits gcc may call a helper that Android's kernels do not export.
	 */
	if (likely(distance <= U32_MAX)) {
		ns = distance * slope.mult >> slope.shift;
	} else {
		distance = min_t(u64, distance, TSYNC_FAR_TICKS);
		ns = ((distance >> 32) * slope.mult << (32 - slope.shift)) +
		     ((distance & U32_MAX) * slope.mult >> slope.shift);
	}
	return ticks < 0 ? -ns : ns;
}

/* How much later @point's time is than the line of @slope through @base gives for its ticks */
static inline s64 tsync_lateness(struct tsync_point point, struct tsync_point base,
				 struct tsync_slope slope)
{
	return point.ns - base.ns - tsync_ticks_to_ns(point.ticks - base.ticks, slope);
}

/*
 * @ppb billionths of @ns, for @ppb below 2^29. To avoid a division it multiplies by 35
 * / 2^35, which overestimates by 2%.
 */
static inline u64 tsync_drift_ns(u64 ns, u32 ppb)
{
	return mul_u64_u32_shr(ns, ppb * 7, 35) * 5;
}

#endif /* TSYNC_FIT_H */
