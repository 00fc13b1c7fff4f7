// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/rhythm.h"
#include "analysis/limits/laps.h"
#include "analysis/limits/room.h"

static double headroom_ns(struct laps laps, const struct standing *standing, unsigned int percent)
{
	const double *usual = standing->usual;

	/* A side that is unknown may be the slower, unless the other fills the whole lap. */
	if (isnan(usual[LAP_GPU] + usual[LAP_CPU]) &&
	    !(fmax(usual[LAP_GPU], usual[LAP_CPU]) > SATURATED * usual[LAP_TIME]))
		return NAN;
	return standing->budget_ns - laps_slower_side_ns(laps, percent);
}

/* A higher clock shows in the cap, the trace's highest frequency, or KGSL's power level. */
static void weigh_clock(struct room *room, const double *usual, const struct gpu_levels *levels)
{
	double cap_hz = usual[LAP_CAP], allowed_hz = isnan(cap_hz) ? levels->top_hz : cap_hz;

	room->gpu_hz = NSEC_PER_SEC * usual[LAP_CYCLES] / usual[LAP_GPU];
	room->cap_hz = AT_CAP * cap_hz < levels->top_hz && !(room->gpu_hz > AT_CAP * cap_hz) ?
		       cap_hz : NAN;
	room->higher_hz = AT_CAP * room->gpu_hz < allowed_hz && isfinite(allowed_hz) ?
			  allowed_hz : NAN;
	if (isnan(room->gpu_hz))
		room->higher = HIGHER_UNKNOWN;
	else if (!isnan(room->higher_hz))
		room->higher = HIGHER_YES;
	else if (!isnan(cap_hz) || !levels->top_level)
		room->higher = HIGHER_NO;
	else if (levels->top_level > 0)
		room->higher = HIGHER_YES;
}

struct room room_of(struct laps laps, const struct standing *standing,
		    const struct gpu_levels *levels)
{
	struct figures tids = {};
	struct room room = {
		.hz = NSEC_PER_SEC / standing->mean_ns,
		.median_ns = headroom_ns(laps, standing, 50),
		.p99_ns = headroom_ns(laps, standing, 99),
	};
	size_t times;

	for_each_in(lap, laps.all, laps.count)
		if (lap->tid)
			figures_add(&tids, lap->tid);
	room.tid = figures_commonest(&tids, &times);
	figures_clear(&tids);
	weigh_clock(&room, standing->usual, levels);
	return room;
}
