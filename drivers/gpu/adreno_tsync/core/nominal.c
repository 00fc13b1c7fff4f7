// SPDX-License-Identifier: GPL-2.0
#include "core.h"
#include "nominal.h"

/* The least time between points. At 120 Hz each frame gives one, and together they span 20 ms. */
#define SPACING_NS	((s64)TSYNC_FIRST_PERIOD_NS / (TSYNC_NOMINAL_POINTS - 1))

/* Round to three significant digits, as oscillators' frequencies are. */
static u32 round_hz(u32 hz)
{
	u32 unit = 1;

	while (hz / unit >= 1000)
		unit *= 10;
	return (hz + unit / 2) / unit * unit;
}

static u32 common_hz(const struct tsync_point *points)
{
	u64 ticks = points[TSYNC_NOMINAL_POINTS - 1].ticks - points[0].ticks;
	u64 ns = points[TSYNC_NOMINAL_POINTS - 1].ns - points[0].ns;
	u64 hz;
	int i;

	if (ticks > U32_MAX)
		return 0;
	hz = div64_u64(ticks * NSEC_PER_SEC, ns);
	if (hz < TSYNC_MIN_HZ || hz > TSYNC_MAX_HZ)
		return 0;
	for (i = 1; i < TSYNC_NOMINAL_POINTS - 1; i++)
		if (tsync_abs(tsync_lateness(points[i], points[0], tsync_slope_of_hz(hz))) >
		    TSYNC_SUBMITTED_FLOOR_NS)
			return 0;
	return round_hz(hz);
}

u32 tsync_nominal_add(struct tsync_nominal *search, const struct tsync_sample *sample,
		      u32 expected_hz)
{
	struct tsync_point *points = search->points;
	u32 hz;

	/* A counter that pauses in regular sleeps would pass for a slow one. */
	if (sample->after_break)
		search->used = 0;
	if (search->used && (s64)(sample->point.ns - points[search->used - 1].ns) < SPACING_NS)
		return 0;
	if (search->used == TSYNC_NOMINAL_POINTS)
		memmove(points, points + 1, --search->used * sizeof(*points));
	points[search->used++] = sample->point;
	if (search->used < TSYNC_NOMINAL_POINTS)
		return 0;

	hz = common_hz(points);
	if (tsync_abs((s64)hz - expected_hz) <= expected_hz / (NSEC_PER_SEC / TSYNC_MAX_PPB))
		return 0;
	return hz;
}
