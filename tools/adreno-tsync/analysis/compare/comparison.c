// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/matching.h"
#include "analysis/frames/rhythm.h"
#include "util/units.h"

/* A context with less than this share of a run's GPU time cannot keep the gate from passing. */
#define MINOR_SHARE	0.05
/* Runs that may be equal pass, if B is surely no more than this beyond the limit. */
#define CLOSE_ENOUGH	0.03
#define SAME_FREQUENCY	0.02

/* Each frame's figures, in order of time */
struct run_figures {
	struct figures gpu;
	struct figures cycles;
	struct figures times;
	struct figures missed;
};

static struct run_figures collect(const struct context_summary *context)
{
	struct run_figures figures = {};

	for (size_t i = 0; context && i < context->frames; i++) {
		const struct frame *frame = &context->drawing->frames[i];

		if (frame_has_gpu_time(frame))
			figures_add(&figures.gpu, frame->gpu_ns);
		if (frame_has_gpu_time(frame) && frame->cycles)
			figures_add(&figures.cycles, frame->cycles);
		if (frame->interval_ns)
			figures_add(&figures.times, frame->interval_ns);
		if (frame->shown_ns && frame_on_judged_surface(frame))
			figures_add(&figures.missed, frame->missed);
	}
	return figures;
}

static void measure_side(struct pair *pair, int side, const struct run_figures *figures)
{
	static const unsigned int percents[] = { [MEASURE_P50] = 50, 90, 99 };

	pair->of[MEASURE_GPU_TIME][side] = estimate_mean(&figures->gpu, COMPARISON_RISK);
	pair->of[MEASURE_CYCLES][side] = estimate_mean(&figures->cycles, COMPARISON_RISK);
	for (int measure = MEASURE_P50; measure <= MEASURE_P99; measure++)
		pair->of[measure][side] = estimate_percentile(&figures->times, percents[measure],
							      COMPARISON_RISK);
	pair->of[MEASURE_HITCHES][side] =
		estimate_scale(estimate_share(&figures->missed, 0, COMPARISON_RISK), 1000);
}

static void measure_pair(struct pair *pair, double risk)
{
	struct run_figures figures[2] = { collect(pair->sides[0]), collect(pair->sides[1]) };

	measure_side(pair, 0, &figures[0]);
	measure_side(pair, 1, &figures[1]);
	for (int measure = MEASURE_P50; measure < MEASURES; measure++)
		pair->change[measure] = estimate_difference(pair->of[measure][0],
							    pair->of[measure][1]);
	pair->change[MEASURE_GPU_TIME] = estimate_growth(&figures[0].gpu, &figures[1].gpu, risk);
	pair->change[MEASURE_CYCLES] = estimate_growth(&figures[0].cycles, &figures[1].cycles,
						       risk);
	for (int side = 0; side < 2; side++) {
		figures_clear(&figures[side].gpu);
		figures_clear(&figures[side].cycles);
		figures_clear(&figures[side].times);
		figures_clear(&figures[side].missed);
	}
}

static enum outcome judge(const struct pair *pair, double limit)
{
	struct estimate growth = pair->change[MEASURE_GPU_TIME];

	if (growth.low > limit)
		return OUTCOME_WORSE;
	if (growth.high <= limit || (growth.high <= limit + CLOSE_ENOUGH && growth.low <= 0))
		return OUTCOME_PASS;
	return OUTCOME_CANNOT_JUDGE;
}

static bool frequencies_differ(const struct pair *pair)
{
	double a_hz = pair->sides[0]->gpu_hz, b_hz = pair->sides[1]->gpu_hz;

	return a_hz && b_hz && !about(b_hz, a_hz, SAME_FREQUENCY);
}

static bool is_sure(struct estimate change)
{
	return change.low > 0 || change.high < 0;
}

static void explain_gpu_time(struct pair *pair)
{
	struct estimate growth = pair->change[MEASURE_GPU_TIME],
			cycles = pair->change[MEASURE_CYCLES];

	if (!is_sure(growth)) {
		sentence_extend(&pair->sentence, "no sure change in GPU time a frame (%+.1f%% to %+.1f%%).",
				100 * growth.low, 100 * growth.high);
		return;
	}
	sentence_extend(&pair->sentence, "B takes %.1f%% %s GPU time a frame (%+.1f%% to %+.1f%%)",
			100 * fabs(growth.value), growth.value > 0 ? "more" : "less",
			100 * growth.low, 100 * growth.high);
	if (isnan(cycles.value))
		sentence_extend(&pair->sentence, "; with no frequency, work and clock cannot be told apart.");
	else if (!frequencies_differ(pair))
		sentence_extend(&pair->sentence, ", at the same frequency: the work changed.");
	else if (!is_sure(cycles) || fabs(cycles.value) < fabs(growth.value) / 4)
		sentence_extend(&pair->sentence, ", for much the same cycles: the clock changed.");
	else
		sentence_extend(&pair->sentence, ". The clock changed, and so did the work: %+.1f%% cycles.",
				100 * cycles.value);
}

/* Without batches there is no GPU time, and frame times are what there is to compare. */
static void explain_frame_time(struct pair *pair)
{
	struct estimate change = pair->change[MEASURE_P50];

	if (isnan(change.low))
		sentence_extend(&pair->sentence, "too few frames to compare their times.");
	else if (is_sure(change))
		sentence_extend(&pair->sentence, "B's median frame is %.2f ms %s.",
				to_ms(fabs(change.value)), change.value > 0 ? "longer" : "shorter");
	else
		sentence_extend(&pair->sentence, "no sure change in the median frame time.");
}

static void explain_hitches(struct pair *pair)
{
	const struct context_summary *a = pair->sides[0], *b = pair->sides[1];
	double sign = pair->change[MEASURE_HITCHES].value, most = 0;
	int chief = CAUSE_UNKNOWN;

	if (!is_sure(pair->change[MEASURE_HITCHES]))
		return;
	for (int cause = 0; cause < CAUSES; cause++) {
		double more = sign * ((double)b->hitches_by_cause[cause] / b->frames -
				      (double)a->hitches_by_cause[cause] / a->frames);

		if (more > most) {
			most = more;
			chief = cause;
		}
	}
	sentence_extend(&pair->sentence, " B hitches %s often, chiefly from %s.",
			sign > 0 ? "more" : "less", cause_table[chief].name);
}

static void explain(struct pair *pair)
{
	const struct context_summary *a = pair->sides[0], *b = pair->sides[1];

	pair->sentence = xasprintf("%s: ", (a ?: b)->name);
	if (!a || !b) {
		sentence_extend(&pair->sentence, "only in %s.", a ? "A" : "B");
	} else if (!a->context->count || !b->context->count) {
		explain_frame_time(pair);
		explain_hitches(pair);
	} else if (isnan(pair->change[MEASURE_GPU_TIME].low)) {
		sentence_extend(
			&pair->sentence,
			"cannot judge. A has %llu whole frames and B %llu, where each needs %d.",
			a->frames ? a->frame_gpu.count : 0, b->frames ? b->frame_gpu.count : 0,
			ESTIMATE_LEAST);
	} else {
		explain_gpu_time(pair);
		explain_hitches(pair);
	}
}

static void warn_of_pair(struct comparison *comparison, const struct pair *pair)
{
	const struct context_summary *a = pair->sides[0], *b = pair->sides[1];
	double a_hz = drawing_main(a->drawing)->hz, b_hz = drawing_main(b->drawing)->hz;

	if (frequencies_differ(pair))
		sentences_add(&comparison->warnings,
			      "The GPU's frequency differs for %s: %.0f MHz in A, %.0f in B. Compare cycles, or fix the frequency.",
			      a->name, a->gpu_hz / 1e6, b->gpu_hz / 1e6);
	if (a_hz && b_hz && !about(b_hz, a_hz, 2 * SAME_RATE))
		sentences_add(&comparison->warnings, "%s draws at %.1f Hz in A, and at %.1f in B.",
			      a->name, a_hz, b_hz);
}

static void weigh_trust(struct comparison *comparison, int side)
{
	const struct trust *trust = &comparison->runs[side]->trust;

	/* What is coarser without batches is said once. */
	if (trust->frames_only && side && comparison->runs[0]->trust.frames_only)
		return;
	if (trust->frames_only && !side && comparison->runs[1]->trust.frames_only)
		sentences_add(&comparison->warnings, "In both, GPU time is unknown. %s", trust->sentence);
	else if (trust->verdict != VERDICT_TRUSTED)
		sentences_add(&comparison->warnings, "%c is %s. %s", 'A' + side,
			      verdict_names[trust->verdict], trust->sentence);
	if (trust->verdict == VERDICT_UNRELIABLE)
		comparison->outcome = OUTCOME_CANNOT_JUDGE;
}

static bool is_major(const struct pair *pair, const double totals_ns[2])
{
	for (int side = 0; side < 2; side++)
		if (pair->sides[side] &&
		    pair->sides[side]->use.gpu_ns >= MINOR_SHARE * totals_ns[side])
			return true;
	return false;
}

void comparison_make(struct comparison *comparison, const struct summary *a,
		     const struct summary *b, double limit)
{
	double totals_ns[2] = {};
	size_t gated = 0, passed = 0;

	*comparison = (struct comparison){ .runs = { a, b }, .limit = limit };
	matching_find(comparison);
	for (size_t i = 0; i < comparison->pair_count; i++) {
		const struct context_summary *const *sides = comparison->pairs[i].sides;

		gated += sides[0] && sides[1] && sides[0]->frames >= ESTIMATE_LEAST;
		for (int side = 0; side < 2; side++)
			totals_ns[side] += sides[side] ? sides[side]->use.gpu_ns : 0;
	}
	for (size_t i = 0; i < comparison->pair_count; i++) {
		struct pair *pair = &comparison->pairs[i];
		bool major = is_major(pair, totals_ns);

		/* Any context can fail the gate, so they share the risk of a false alarm. */
		measure_pair(pair, COMPARISON_RISK / (gated ?: 1));
		explain(pair);
		pair->outcome = judge(pair, isnan(limit) ? 0 : limit);
		passed += pair->outcome == OUTCOME_PASS;
		if (major && pair->sides[0] && pair->sides[1])
			warn_of_pair(comparison, pair);
		/* Work that B no longer does is no reason to doubt it. */
		if ((major && pair->sides[1]) || pair->outcome == OUTCOME_WORSE)
			comparison->outcome = max_t(int, comparison->outcome, pair->outcome);
	}
	if (!passed || !comparison->pairs[0].sides[1])
		comparison->outcome = max_t(int, comparison->outcome, OUTCOME_CANNOT_JUDGE);
	weigh_trust(comparison, 0);
	weigh_trust(comparison, 1);
}

void comparison_free(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->pair_count; i++)
		free(comparison->pairs[i].sentence);
	free(comparison->pairs);
	free(comparison->lines);
	sentences_free(&comparison->warnings);
}
