// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/pair_words.h"
#include "analysis/frames/rhythm.h"
#include "analysis/limits/limit_words.h"
#include "util/units.h"

#define SAME_FREQUENCY	0.02
/* Work that waits for memory takes a few more cycles at a higher clock. */
#define SAME_CYCLES	0.03

static const char *const cautions[CAUTIONS] = {
	[CAUTION_GUESS] = "Where its frames or iterations end is a guess, and the answer would turn on it: record the app's markers, or give --frame-gap.",
	[CAUTION_MIX] = "That turns on how the parts of the run are weighed, such as a warm-up or a heavy scene: compare them as ranges.",
	[CAUTION_CLOCK] = "A cap or a change of the GPU's clock could explain that: run both at the same frequency.",
	[CAUTION_MOVED] = "Another context of unknown owner came, went or changed the other way, and may be this one or the same app's: record adreno_cmdbatch_queued.",
	[CAUTION_ABSENT] = "Some of B's runs do not have it.",
};

static const struct lap_name *laps_of(const struct pair *pair)
{
	const struct entrant *first = pair_first(pair);

	return &lap_names[first->context ? LAPS_FRAMES : first->app->laps.kind];
}

static bool frequencies_differ(const struct pair *pair)
{
	return fabs(pair_clock_ratio(pair) - 1) > SAME_FREQUENCY;
}

static bool is_sure(struct estimate change)
{
	return change.low > 0 || change.high < 0;
}

static void explain_gpu_time(char **text, const struct pair *pair)
{
	struct estimate growth = pair->change[MEASURE_GPU_TIME],
			cycles = pair->change[MEASURE_CYCLES];

	if (is_sure(growth))
		sentence_extend(text, " B takes %.1f%% %s", 100 * fabs(growth.value),
				growth.value > 0 ? "more" : "less");
	else
		sentence_extend(text, " no sure change in");
	sentence_extend(text, " GPU time %s (%+.1f%% to %+.1f%%)", laps_of(pair)->one,
			100 * growth.low, 100 * growth.high);
	if (frequencies_differ(pair) && is_sure(cycles) && fabs(cycles.value) > SAME_CYCLES)
		sentence_extend(text, ". The clock changed, and so did the work: %+.1f%% cycles.",
				100 * cycles.value);
	else if (!is_sure(growth))
		sentence_extend(text, ".");
	else if (isnan(cycles.value))
		sentence_extend(text, "; with no frequency, work and clock cannot be told apart.");
	else if (frequencies_differ(pair))
		sentence_extend(text, ", for much the same cycles: the clock changed.");
	else
		sentence_extend(text, ", at the same frequency: the work changed.");
}

static double gpu_seconds(const struct entrant *entrant)
{
	return to_seconds(entrant->app->gpu_ns);
}

static void explain_frame_time(char **text, const struct pair *pair)
{
	const struct estimate *times = pair->of[MEASURE_FRAME_TIME];
	struct estimate growth = pair->change[MEASURE_FRAME_TIME];

	if (is_sure(growth))
		sentence_extend(text, " B takes %.1f%% %s time %s (%+.1f%% to %+.1f%%): %.1f %s, for %.1f.",
				100 * fabs(growth.value), growth.value > 0 ? "more" : "less",
				laps_of(pair)->one, 100 * growth.low, 100 * growth.high,
				NSEC_PER_SEC / times[1].value, laps_of(pair)->rate,
				NSEC_PER_SEC / times[0].value);
	else if (!isnan(growth.low))
		sentence_extend(text, " No sure change in its rate: %.1f %s, for %.1f.",
				NSEC_PER_SEC / times[1].value, laps_of(pair)->rate,
				NSEC_PER_SEC / times[0].value);
}

static double cause_share(const struct entrants *side, enum cause cause)
{
	double hitches = 0, frames = 0;

	for_each_in(entrant, side->all, side->count) {
		hitches += entrant->by_cause[cause];
		frames += entrant->frames;
	}
	return hitches / frames;
}

static void explain_hitches(char **text, const struct pair *pair)
{
	double sign = pair->change[MEASURE_HITCHES].value, most = 0;
	int chief = CAUSE_UNKNOWN;

	if (!is_sure(pair->change[MEASURE_HITCHES]))
		return;
	for (int cause = 0; cause < CAUSES; cause++) {
		double more = sign * (cause_share(&pair->sides[1], cause) -
				      cause_share(&pair->sides[0], cause));

		if (more > most) {
			most = more;
			chief = cause;
		}
	}
	sentence_extend(text, " B hitches %s often, chiefly from %s.", sign > 0 ? "more" : "less",
			cause_table[chief].name);
}

/* The one that all of the side's runs have, or else unknown */
static enum limit limit_of(const struct entrants *side)
{
	enum limit limit = side->all->app->leading->standing.limit;

	for_each_in(entrant, side->all, side->count)
		if (entrant->app->leading->standing.limit != limit)
			return LIMIT_UNKNOWN;
	return limit;
}

static void explain_app(char **text, const struct pair *pair)
{
	enum limit a = limit_of(&pair->sides[0]), b = limit_of(&pair->sides[1]);

	if (pair_first(pair)->app->laps.kind != LAPS_FRAMES)
		sentence_extend(text, " A whole run takes %.3f s of GPU time in A, and %.3f in B.",
				side_mean(&pair->sides[0], gpu_seconds),
				side_mean(&pair->sides[1], gpu_seconds));
	if (a && b && a != b)
		sentence_extend(text, " It is %s in A, and %s in B.", limit_names[a].phrase,
				limit_names[b].phrase);
	if (pair->caution)
		sentence_extend(text, " %s", cautions[pair->caution]);
}

static size_t fewest(const struct entrants *side, enum measure measure)
{
	size_t count = SIZE_MAX;

	for_each_in(entrant, side->all, side->count)
		count = min_t(size_t, count, entrant->of[measure].count);
	return count;
}

char *pair_sentence(const struct pair *pair)
{
	const struct entrant *a = pair->sides[0].all, *b = pair->sides[1].all;
	char *text = xasprintf("%s:", pair_first(pair)->name);
	enum measure measure;

	if (!pair_is_whole(pair)) {
		sentence_extend(&text, " only in %s.", a ? "A" : "B");
		return text;
	}
	measure = a->app->batches && b->app->batches ? MEASURE_GPU_TIME : MEASURE_FRAME_TIME;
	if (isnan(pair->change[measure].low))
		sentence_extend(&text, " cannot judge. A has %zu whole %s and B %zu, where each needs %d.",
				fewest(&pair->sides[0], measure), laps_of(pair)->many,
				fewest(&pair->sides[1], measure), ESTIMATE_LEAST);
	else if (measure == MEASURE_GPU_TIME)
		explain_gpu_time(&text, pair);
	explain_frame_time(&text, pair);
	explain_hitches(&text, pair);
	if (!a->context)
		explain_app(&text, pair);
	return text;
}

static double refresh_hz_of(const struct entrant *entrant)
{
	return NSEC_PER_SEC / entrant->app->leading->standing.usual[LAP_REFRESH];
}

void pair_warn(struct sentences *warnings, const struct pair *pair)
{
	const char *name = pair_first(pair)->name;
	double a_hz = side_mean(&pair->sides[0], refresh_hz_of);
	double b_hz = side_mean(&pair->sides[1], refresh_hz_of);

	if (frequencies_differ(pair))
		sentences_add(warnings, "The GPU's frequency differs for %s: %.0f MHz in A, %.0f in B.",
			      name, side_gpu_hz(&pair->sides[0]) / MHZ,
			      side_gpu_hz(&pair->sides[1]) / MHZ);
	if (fabs(b_hz / a_hz - 1) > SAME_RATE)
		sentences_add(warnings, "The display of %s runs at %.1f Hz in A, and at %.1f in B.",
			      name, a_hz, b_hz);
}
