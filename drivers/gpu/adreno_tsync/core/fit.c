// SPDX-License-Identifier: GPL-2.0
#include "fit.h"

/*
 * Not timecounter_init(): it reads the counter through a callback, whose type
 * differs between kernels. This timecounter only converts, and is never read.
 */
void tsync_fit_set(struct tsync_fit *fit, struct tsync_point anchor, struct tsync_slope slope)
{
	fit->anchor = anchor;
	fit->cycles.mask = ~0ULL;
	fit->cycles.mult = slope.mult;
	fit->cycles.shift = slope.shift;
	fit->time = (struct timecounter){
		.cc = &fit->cycles,
		.cycle_last = anchor.ticks,
		.nsec = anchor.ns,
	};
}

u64 tsync_fit_ns(const struct tsync_fit *fit, u64 ticks)
{
	s64 distance = ticks - fit->anchor.ticks;

	/* The timecounter multiplies in 64 bits, so it reaches 2^32 ticks: 223 s at 19.2 MHz. */
	if (tsync_abs(distance) <= U32_MAX)
		return timecounter_cyc2time(&fit->time, ticks);
	return fit->anchor.ns + tsync_ticks_to_ns(distance, tsync_fit_slope(fit));
}

/*
 * The largest shift that leaves mult an eighth of its range for correction.
 * At 19.2 MHz that is 26, where one unit of mult is 0.3 ppb.
 */
struct tsync_slope tsync_slope_of_hz(u32 hz)
{
	u32 shift = 32;
	u64 mult;

	do {
		shift--;
		mult = div64_u64(((u64)NSEC_PER_SEC << shift) + hz / 2, hz);
	} while (mult > U32_MAX / 8 * 7);

	return (struct tsync_slope){ mult, shift };
}
