// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/pair.h"

static struct estimate measure_run(const struct entrant *entrant, enum measure measure)
{
	static const unsigned int percents[] = { [MEASURE_P50] = 50, 90, 99 };

	if (measure < MEANS)
		return estimate_mean(&entrant->of[measure], COMPARISON_RISK);
	if (measure < MEASURE_HITCHES)
		return estimate_percentile(&entrant->of[MEASURE_FRAME_TIME], percents[measure],
					   COMPARISON_RISK);
	return estimate_scale(estimate_share(&entrant->missed, 0, COMPARISON_RISK), 1000);
}

void pair_measure(struct pair *pair, double risk)
{
	for (int measure = 0; measure < MEASURES; measure++) {
		struct run_estimates runs[2] = {};

		for (int side = 0; side < 2; side++) {
			for_each_in(entrant, pair->sides[side].all, pair->sides[side].count)
				runs[side].all[runs[side].count++] = measure_run(entrant, measure);
			pair->of[measure][side] = estimate_over_runs(&runs[side], COMPARISON_RISK);
		}
		pair->change[measure] = estimate_difference(pair->of[measure][0],
							    pair->of[measure][1]);
		if (measure < MEANS && pair_is_whole(pair))
			pair->change[measure] = estimate_growth_over_runs(runs, risk,
				estimate_growth(&pair->sides[0].all->of[measure],
						&pair->sides[1].all->of[measure], risk));
	}
}

double side_mean(const struct entrants *side, double (*figure)(const struct entrant *entrant))
{
	double sum = 0, count = 0;

	for_each_in(entrant, side->all, side->count) {
		double value = figure(entrant);

		sum += isnan(value) ? 0 : value;
		count += !isnan(value);
	}
	return sum / count;
}

static double gpu_hz_of(const struct entrant *entrant)
{
	return entrant->gpu_hz;
}

double side_gpu_hz(const struct entrants *side)
{
	return side_mean(side, gpu_hz_of);
}

bool side_any(const struct entrants *side, bool (*has)(const struct entrant *entrant))
{
	for_each_in(entrant, side->all, side->count)
		if (has(entrant))
			return true;
	return false;
}

bool pair_any(const struct pair *pair, bool (*has)(const struct entrant *entrant))
{
	return side_any(&pair->sides[0], has) || side_any(&pair->sides[1], has);
}

double pair_ratio(const struct pair *pair, double (*figure)(const struct entrant *entrant))
{
	return side_mean(&pair->sides[1], figure) / side_mean(&pair->sides[0], figure);
}

double pair_clock_ratio(const struct pair *pair)
{
	return pair_ratio(pair, gpu_hz_of);
}
