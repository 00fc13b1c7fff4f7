// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/doubts.h"
#include "analysis/frames/rhythm.h"

/* Runs of one fixed job have as many batches, to within this share. */
#define SAME_JOB 0.01

static bool is_guessed(const struct entrant *entrant)
{
	return entrant->app->laps.are_guessed;
}

/* Batches that follow each other with no break show nothing of where a lap ends. */
static bool may_be_one_run(const struct entrant *entrant)
{
	const struct app *app = entrant->app;

	return app->laps.kind == LAPS_RUN ||
	       (is_guessed(entrant) && app->gaps.ns < (1 - SATURATED) * app->gaps.known_ns);
}

/* A loop's waits for its results are a better sign than the pattern of its batches. */
static bool is_guessed_by_pattern(const struct entrant *entrant)
{
	return is_guessed(entrant) &&
	       (entrant->app->laps.kind == LAPS_FRAMES || may_be_one_run(entrant));
}

static double batches_a_lap(const struct entrant *entrant)
{
	return laps_mean(entrant->app->laps, LAP_BATCHES);
}

static double batch_count(const struct entrant *entrant)
{
	return entrant->app->batches;
}

static double lap_count(const struct entrant *entrant)
{
	return entrant->frames;
}

/* To split or merge a frame's batches moves their size and their spacing the same way. */
static bool may_be_regrouped(const struct pair *pair)
{
	double laps = pair_ratio(pair, batches_a_lap);
	double size = (1 + pair->change[MEASURE_GPU_TIME].value) / laps - 1;
	double spacing = (1 + pair->change[MEASURE_FRAME_TIME].value) / laps - 1;

	return pair_any(pair, is_guessed_by_pattern) && size * spacing > 0 &&
	       fmin(fabs(size), fabs(spacing)) > NEGLIGIBLE &&
	       !about(pair_ratio(pair, batch_count), 1, SAME_JOB);
}

struct estimate doubts_of_laps(const struct pair *pair, struct estimate growth)
{
	struct estimate wide = growth;

	if (may_be_regrouped(pair))
		return (struct estimate){ growth.value, -1, INFINITY };
	if (pair_any(pair, is_guessed))
		wide = estimate_or_scaled(wide, growth, 1 / pair_ratio(pair, batches_a_lap));
	if (pair_any(pair, may_be_one_run))
		wide = estimate_or_scaled(wide, growth, pair_ratio(pair, lap_count));
	return wide;
}

/* The mean GPU time of the lap that is under way at a random moment, over that of any lap */
static double weight_by_time(const struct entrant *entrant)
{
	const struct laps *laps = &entrant->app->laps;
	double weighted = 0, ns = 0;

	for_each_in(lap, laps->all, laps->count) {
		if (!isnan(lap->of[LAP_GPU] + lap->of[LAP_TIME])) {
			weighted += lap->of[LAP_GPU] * lap->of[LAP_TIME];
			ns += lap->of[LAP_TIME];
		}
	}
	return weighted / ns / laps_mean(*laps, LAP_GPU);
}

/* All of its GPU time, over what its laps' mean accounts for */
static double weight_of_warm_up(const struct entrant *entrant)
{
	const struct app *app = entrant->app;

	return app->laps.kind != LAPS_ITERATIONS ? NAN :
	       app->gpu_ns / (laps_mean(app->laps, LAP_GPU) * app->laps.count);
}

struct estimate doubts_of_work(const struct pair *pair, struct estimate growth)
{
	/* A scene that goes by the clock has more heavy frames once those are no longer slow. */
	struct estimate wide = estimate_or_scaled(growth, growth,
						  fmin(pair_ratio(pair, weight_by_time), 1));

	return estimate_or_scaled(wide, growth, fmax(pair_ratio(pair, weight_of_warm_up), 1));
}

static double cap_of(const struct entrant *entrant)
{
	return laps_mean(entrant->app->laps, LAP_CAP);
}

static bool has_cap(const struct entrant *entrant)
{
	return !isnan(cap_of(entrant));
}

/* Whether a governor cannot be why its clock is low: it would have raised that. */
static bool is_held_down(const struct entrant *entrant)
{
	for_each_in(phase, entrant->app->phases.all, entrant->app->phases.count) {
		/* With no frequency, any cap may be holding it. */
		double hz = isnan(phase->room.gpu_hz) ? INFINITY : phase->room.gpu_hz;

		if (phase->standing.limit == LIMIT_GPU ||
		    phase->standing.usual[LAP_CAP] < AT_CAP * hz)
			return true;
	}
	return entrant->by_cause[CAUSE_THERMAL];
}

static double refresh_of(const struct entrant *entrant)
{
	return laps_mean(entrant->app->laps, LAP_REFRESH);
}

static double cpu_lost_ns(const struct entrant *entrant)
{
	return entrant->cpu_lost_ns / entrant->frames;
}

static bool is_cpu_bound(const struct entrant *entrant)
{
	return entrant->app->leading->standing.limit == LIMIT_CPU;
}

/* Whether A's frames, at @ratio times the clock and kept to the next refresh, would be as slow */
static bool clock_explains_time(const struct pair *pair, double ratio, double limit)
{
	const struct estimate *times = pair->of[MEASURE_FRAME_TIME];
	const struct estimate *cpu = pair->of[MEASURE_CPU_TIME];
	const struct entrants *a = &pair->sides[0], *b = &pair->sides[1];
	double refresh_ns = side_mean(b, refresh_of), ns = times[0].value / ratio;
	/* What a lap newly loses on the CPU, for which the GPU's clock is no excuse */
	double cpu_ns = side_any(b, is_cpu_bound) ? cpu[1].value - cpu[0].value :
			side_mean(b, cpu_lost_ns) - side_mean(a, cpu_lost_ns);

	return AT_CAP * ratio < 1 && side_any(b, is_held_down) &&
	       !(cpu_ns > limit * times[0].value) &&
	       times[1].value <= (1 + limit) * fmax(ns, ceil(ns / refresh_ns) * refresh_ns);
}

struct estimate doubts_of_clock(const struct pair *pair, struct estimate growth,
				enum measure measure, double limit)
{
	double ratio = pair_clock_ratio(pair);

	if (measure == MEASURE_CYCLES)
		return growth;
	ratio = isnan(ratio) ? pair_ratio(pair, cap_of) : ratio;
	if (measure == MEASURE_GPU_TIME)
		growth = estimate_or_scaled(growth, growth, ratio);
	/* A cap that B alone has, with no frequency to weigh it by, could explain any slowdown. */
	if (isnan(ratio) ? side_any(&pair->sides[1], has_cap) &&
			   side_any(&pair->sides[1], is_held_down) :
	    measure == MEASURE_FRAME_TIME && clock_explains_time(pair, ratio, limit))
		growth.low = fmin(growth.low, limit);
	return growth;
}
