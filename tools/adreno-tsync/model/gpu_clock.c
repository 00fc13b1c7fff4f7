// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "model/gpu_clock.h"

double batch_cycles(const struct batch *batch, const struct timeline *timeline)
{
	bool whole;
	double hz = points_mean(&timeline->points.of[SERIES_FREQUENCY],
				(struct span){ batch->start, batch->end }, &whole);

	return whole ? hz * batch->active / NSEC_PER_SEC : NAN;
}

struct gpu_levels gpu_levels_find(const struct timeline *timeline)
{
	const struct point_list *clocks = &timeline->points.of[SERIES_FREQUENCY];
	const struct point_list *caps = &timeline->points.of[SERIES_FREQUENCY_CAP];
	struct gpu_levels levels = { .top_level = -1 };
	size_t changes = 0;
	bool whole;

	for_each_in(cap, caps->all, caps->count)
		levels.top_hz = fmax(levels.top_hz, cap->value);
	for_each_in(clock, clocks->all, clocks->count) {
		levels.top_hz = fmax(levels.top_hz, clock->value);
		changes += clock > clocks->all && clock->value > 0 && clock[-1].value > 0 &&
			   clock->value != clock[-1].value;
	}
	levels.is_governed = changes > caps->count;
	if (caps->count && caps->all->span.from > timeline->extent.from &&
	    !(points_mean(clocks, (struct span){ 0, caps->all->span.from }, &whole) > 0) &&
	    caps->all->value == levels.top_hz)
		levels.top_hz = INFINITY;
	/* A point keeps its level as one more than it is. */
	for_each_in(clock, clocks->all, clocks->count)
		if (clock->value == levels.top_hz && point_number(clock, FREQUENCY_LEVEL))
			levels.top_level = point_number(clock, FREQUENCY_LEVEL) - 1;
	return levels;
}

double gpu_cap_at(const struct timeline *timeline, u64 ns)
{
	const struct kept_point *cap =
		points_value_at(&timeline->points.of[SERIES_FREQUENCY_CAP], ns);

	return cap && cap->value > 0 ? cap->value : NAN;
}
