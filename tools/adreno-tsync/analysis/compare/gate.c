// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/doubts.h"
#include "analysis/compare/gate.h"

/* An app is minor with less than this share of the GPU time of the busiest. */
#define MINOR_SHARE	0.05
/* With no batches it must draw for this share as long, and with too few laps do this much work. */
#define LARGE_SHARE	0.5
/* Runs that may be equal pass, if B is surely no more than this, or half the limit, beyond it. */
#define CLOSE_ENOUGH	0.03

static double drawing_ns(const struct app *app)
{
	return fmax(laps_mean(app->laps, LAP_TIME) * app->laps.count, 0);
}

static bool is_major(const struct entrant *entrant)
{
	const struct app *app = entrant->app, *first = entrant->run->shown_apps[0];
	bool has_few = entrant->of[MEASURE_FRAME_TIME].count < ESTIMATE_LEAST &&
		       entrant->of[MEASURE_GPU_TIME].count < ESTIMATE_LEAST;

	if (app_is_backstage(app) && !app_is_backstage(first))
		return false;
	if (app->batches && first->batches)
		return app->gpu_ns >= (has_few ? LARGE_SHARE : MINOR_SHARE) * first->gpu_ns;
	return app == first || (!has_few && drawing_ns(app) >= LARGE_SHARE * drawing_ns(first));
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

static bool lacks_cycles(const struct entrant *entrant)
{
	return 2 * entrant->of[MEASURE_CYCLES].count <= entrant->of[MEASURE_GPU_TIME].count;
}

static bool lacks_batches(const struct entrant *entrant)
{
	return !entrant->app->batches;
}

/* Returns @outcome, and notes @caution if that is less decided than what @was. */
static enum outcome hold_back(struct pair *pair, enum outcome was, enum outcome outcome,
			      enum caution caution)
{
	if (outcome != was)
		pair->caution = caution;
	return outcome;
}

/*
 * Contexts of unknown owner may be one app's, which has moved work between them, and are matched
 * only by their load. So what one gains in @measure may be what the others have lost, and if one
 * comes or goes, the rest may no longer be what they were.
 */
static bool may_have_moved(const struct pair *pair, const struct pairs *apps, enum measure measure)
{
	double lost = 0, gained = pair->of[measure][1].value - pair->of[measure][0].value;

	for_each_in(other, apps->all, pair_first(pair)->app->pid ? 0 : apps->count) {
		if (pair_first(other)->app->pid || app_is_backstage(pair_first(other)->app))
			continue;
		if (!pair_is_whole(other) && other->is_major)
			return true;
		lost += fmax(other->of[measure][0].value - fmax(other->of[measure][1].value, 0), 0);
	}
	return 2 * lost > gained;
}

static enum outcome judge_measure(struct pair *pair, const struct pairs *apps, enum measure measure,
				  double limit)
{
	struct estimate growth = pair->change[measure];
	enum outcome outcome = judge(growth, limit);

	growth = doubts_of_laps(pair, growth);
	outcome = hold_back(pair, outcome, judge(growth, limit), CAUTION_GUESS);
	if (measure != MEASURE_FRAME_TIME) {
		growth = doubts_of_work(pair, growth);
		outcome = hold_back(pair, outcome, judge(growth, limit), CAUTION_MIX);
	}
	growth = doubts_of_clock(pair, growth, measure, limit);
	outcome = hold_back(pair, outcome, judge(growth, limit), CAUTION_CLOCK);
	if (outcome == OUTCOME_WORSE && may_have_moved(pair, apps, measure))
		outcome = hold_back(pair, outcome, OUTCOME_CANNOT_JUDGE, CAUTION_MOVED);
	return outcome;
}

static void judge_app(struct pair *pair, const struct pairs *apps, double limit)
{
	enum outcome work = OUTCOME_PASS;
	enum outcome time = judge_measure(pair, apps, MEASURE_FRAME_TIME, limit);

	if (!pair_any(pair, lacks_batches)) {
		pair->work = pair_any(pair, lacks_cycles) ? MEASURE_GPU_TIME : MEASURE_CYCLES;
		work = judge_measure(pair, apps, pair->work, limit);
	}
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
