// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/gate.h"
#include "analysis/frames/rhythm.h"

/* An app is minor with less than this share of the GPU time of the busiest, or of its frames. */
#define MINOR_GPU_SHARE		0.05
#define MINOR_FRAME_SHARE	0.5
/* Runs that may be equal pass, if B is surely no more than this, or half the limit, beyond it. */
#define CLOSE_ENOUGH		0.03

static bool is_major(const struct entrant *entrant)
{
	const struct app *app = entrant->app, *first = entrant->run->shown_apps[0];

	if (app_is_backstage(app) && !app_is_backstage(first))
		return false;
	if (app->batches && first->batches)
		return app->gpu_ns >= MINOR_GPU_SHARE * first->gpu_ns;
	return app->laps.count >= MINOR_FRAME_SHARE * first->laps.count;
}

/* What a compositor does follows from what the apps do, so it counts only if it stands alone. */
static bool can_fail(const struct pair *pair)
{
	return pair_is_whole(pair) && (pair->is_major || !app_is_backstage(pair_first(pair)->app));
}

size_t gate_weigh(const struct pairs *apps)
{
	size_t count = 0;

	for_each_in(pair, apps->all, apps->count) {
		for (int side = 0; side < 2; side++)
			for_each_in(entrant, pair->sides[side].all, pair->sides[side].count)
				pair->is_major |= is_major(entrant);
		count += can_fail(pair) && !isnan(pair_first(pair)->app->leading->room.hz);
	}
	return count;
}

static enum outcome judge(struct estimate growth, double limit)
{
	double allowance = limit ? fmin(CLOSE_ENOUGH, limit / 2) : CLOSE_ENOUGH;

	if (growth.low > limit)
		return OUTCOME_WORSE;
	if (growth.high <= limit || (growth.high <= limit + allowance && growth.low <= 0))
		return OUTCOME_PASS;
	return OUTCOME_CANNOT_JUDGE;
}

static bool any_run(const struct entrants *side, bool (*has)(const struct entrant *entrant))
{
	for_each_in(entrant, side->all, side->count)
		if (has(entrant))
			return true;
	return false;
}

static bool either_side(const struct pair *pair, bool (*has)(const struct entrant *entrant))
{
	return any_run(&pair->sides[0], has) || any_run(&pair->sides[1], has);
}

static bool is_guessed(const struct entrant *entrant)
{
	return app_laps_are_guessed(entrant->app);
}

/* Batches that follow each other with no break could be grouped in any way. */
static bool may_be_one_run(const struct entrant *entrant)
{
	const struct app *app = entrant->app;

	return app->kind == LAPS_RUN ||
	       (is_guessed(entrant) && app->gaps.ns < (1 - SATURATED) * app->gaps.known_ns);
}

static double batches_a_lap(const struct entrant *entrant)
{
	return laps_mean(entrant->app->laps, LAP_BATCHES);
}

static double lap_count(const struct entrant *entrant)
{
	return entrant->frames;
}

/* B's over A's */
static double ratio_of(const struct pair *pair, double (*figure)(const struct entrant *entrant))
{
	return side_mean(&pair->sides[1], figure) / side_mean(&pair->sides[0], figure);
}

/* Widens @growth, of a figure for a lap, to hold for a batch or a whole run if those may be it. */
static struct estimate by_any_reading(const struct pair *pair, struct estimate growth)
{
	struct estimate wide = growth;

	if (either_side(pair, is_guessed))
		wide = estimate_or_scaled(wide, growth, 1 / ratio_of(pair, batches_a_lap));
	if (either_side(pair, may_be_one_run))
		wide = estimate_or_scaled(wide, growth, ratio_of(pair, lap_count));
	return wide;
}

static bool lacks_cycles(const struct entrant *entrant)
{
	return 2 * entrant->of[MEASURE_CYCLES].count <= entrant->of[MEASURE_GPU_TIME].count;
}

static bool lacks_batches(const struct entrant *entrant)
{
	return !entrant->app->batches;
}

static double cap_of(const struct entrant *entrant)
{
	return laps_mean(entrant->app->laps, LAP_CAP);
}

/* B's frequency over A's, or else the same of their caps; or NAN */
static double clock_ratio(const struct pair *pair)
{
	double ratio = side_gpu_hz(&pair->sides[1]) / side_gpu_hz(&pair->sides[0]);

	return isnan(ratio) ? ratio_of(pair, cap_of) : ratio;
}

static bool is_capped(const struct entrant *entrant)
{
	return entrant->by_cause[CAUSE_THERMAL] ||
	       (isnan(entrant->gpu_hz) && !isnan(cap_of(entrant)));
}

static bool awaits_gpu(const struct entrant *entrant)
{
	for_each_in(phase, entrant->app->phases.all, entrant->app->phases.count)
		if (phase->standing.limit == LIMIT_GPU)
			return true;
	return entrant->by_cause[CAUSE_THERMAL];
}

static double refresh_of(const struct entrant *entrant)
{
	return laps_mean(entrant->app->laps, LAP_REFRESH);
}

/* Whether A's frames, at B's lower clock and kept to the next refresh, would be as slow */
static bool clock_explains_time(const struct pair *pair, double limit)
{
	const struct estimate *times = pair->of[MEASURE_FRAME_TIME];
	double ratio = clock_ratio(pair), refresh_ns = side_mean(&pair->sides[1], refresh_of);
	double ns = times[0].value / ratio;

	return AT_CAP * ratio < 1 && any_run(&pair->sides[1], awaits_gpu) &&
	       times[1].value <= (1 + limit) * fmax(ns, ceil(ns / refresh_ns) * refresh_ns);
}

/* Returns @outcome, and notes @caution if that is less decided than what @was. */
static enum outcome hold_back(struct pair *pair, enum outcome was, enum outcome outcome,
			      enum caution caution)
{
	if (outcome != was)
		pair->caution = caution;
	return outcome;
}

static enum outcome judge_measure(struct pair *pair, enum measure measure, double limit)
{
	struct estimate growth = by_any_reading(pair, pair->change[measure]);
	enum outcome outcome = hold_back(pair, judge(pair->change[measure], limit),
					 judge(growth, limit), CAUTION_GUESS);

	if (measure == MEASURE_GPU_TIME) {
		growth = estimate_or_scaled(growth, growth, clock_ratio(pair));
		outcome = hold_back(pair, outcome, judge(growth, limit), CAUTION_CLOCK);
	}
	/* A cap that B alone has, with no frequency to weigh it by, could explain any slowdown. */
	if (outcome == OUTCOME_WORSE && measure != MEASURE_CYCLES &&
	    (isnan(clock_ratio(pair)) ? any_run(&pair->sides[1], is_capped) :
	     measure == MEASURE_FRAME_TIME && clock_explains_time(pair, limit)))
		outcome = hold_back(pair, outcome, OUTCOME_CANNOT_JUDGE, CAUTION_CLOCK);
	return outcome;
}

/* Contexts of unknown owner may be one app's, which has moved its work from one to another. */
static bool may_have_moved(const struct pair *pair, const struct pairs *apps)
{
	double lost = 0, gained = pair->of[pair->work][1].value - pair->of[pair->work][0].value;

	for_each_in(other, apps->all, pair_first(pair)->app->pid ? 0 : apps->count)
		if (!pair_first(other)->app->pid && !app_is_backstage(pair_first(other)->app))
			lost += fmax(other->of[pair->work][0].value -
				     fmax(other->of[pair->work][1].value, 0), 0);
	return 2 * lost > gained;
}

static void judge_app(struct pair *pair, const struct pairs *apps, double limit)
{
	enum outcome work = OUTCOME_PASS, time = judge_measure(pair, MEASURE_FRAME_TIME, limit);

	if (!either_side(pair, lacks_batches)) {
		pair->work = either_side(pair, lacks_cycles) ? MEASURE_GPU_TIME : MEASURE_CYCLES;
		work = judge_measure(pair, pair->work, limit);
	}
	if (work == OUTCOME_WORSE && may_have_moved(pair, apps))
		work = hold_back(pair, work, OUTCOME_CANNOT_JUDGE, CAUTION_MOVED);
	pair->worse_work = work == OUTCOME_WORSE;
	pair->worse_time = time == OUTCOME_WORSE;
	pair->outcome = max_t(int, work, time);
	if (pair->outcome != OUTCOME_CANNOT_JUDGE)
		pair->caution = CAUTION_NONE;
}

enum outcome gate_judge(const struct pairs *apps, const size_t run_counts[2], double limit)
{
	enum outcome outcome = apps->count ? OUTCOME_PASS : OUTCOME_CANNOT_JUDGE;

	for_each_in(pair, apps->all, apps->count) {
		pair->work = MEASURES;
		pair->outcome = OUTCOME_CANNOT_JUDGE;
		if (pair_is_whole(pair))
			judge_app(pair, apps, limit);
		if (pair->outcome == OUTCOME_PASS && pair->sides[1].count < run_counts[1])
			pair->outcome = hold_back(pair, pair->outcome, OUTCOME_CANNOT_JUDGE,
						  CAUTION_ABSENT);
		/* An app that B no longer has is no reason to doubt it, but for the busiest. */
		if ((pair->is_major && (pair->sides[1].count || pair == apps->all)) ||
		    (can_fail(pair) && pair->worse_work))
			outcome = max_t(int, outcome, pair->outcome);
	}
	return outcome;
}
