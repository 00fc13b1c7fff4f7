// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/comparison.h"
#include "analysis/compare/gate.h"
#include "analysis/compare/marker_shifts.h"
#include "analysis/compare/pair_words.h"

/* What is coarser without batches is said once. */
static void weigh_trust(struct comparison *comparison)
{
	bool said_coarse = false;

	for (int side = 0; side < 2; side++) {
		for_each_in(run, comparison->runs[side], comparison->run_counts[side]) {
			const struct trust *trust = &run->trust;

			if (trust->frames_only && !said_coarse)
				sentences_add(&comparison->warnings,
					      "GPU time is unknown, so only frame times are judged. %s",
					      trust->sentence);
			else if (!trust->frames_only && trust->verdict != VERDICT_TRUSTED)
				sentences_add(&comparison->warnings, "%c (%s) is %s. %s",
					      'A' + side, run->title,
					      verdict_names[trust->verdict], trust->sentence);
			said_coarse |= trust->frames_only;
			if (trust->verdict == VERDICT_UNRELIABLE)
				comparison->outcome = OUTCOME_CANNOT_JUDGE;
		}
	}
}

static void compare_contexts(const struct comparison *comparison)
{
	const struct summary *run = comparison->runs[0];

	for_each_in(pair, comparison->contexts.all, comparison->contexts.count) {
		const struct entrant *first = pair_first(pair);

		pair_measure(pair, COMPARISON_RISK);
		pair->sentence = pair_sentence(pair);
		pair->outcome = OUTCOME_CANNOT_JUDGE;
		/* The apps of A's first run come first, and in their own order. */
		for (size_t i = 0; first->run == run && i < run->app_count; i++)
			if (run->shown_apps[i] == first->app)
				pair->outcome = comparison->apps.all[i].outcome;
	}
}

void comparison_make(struct comparison *comparison)
{
	const struct pairs *apps = &comparison->apps;
	size_t gated;

	for (int side = 0; side < 2; side++) {
		for_each_in(run, comparison->runs[side], comparison->run_counts[side]) {
			matching_add(&comparison->apps, entrants_of_apps(run), side);
			matching_add(&comparison->contexts, entrants_of_contexts(run), side);
			matching_add_lines(&comparison->lines, &run->series, side);
		}
	}
	/* Any of these can fail the gate in two ways, and all share the risk of a false alarm. */
	gated = 2 * gate_weigh(apps);
	for_each_in(pair, apps->all, apps->count)
		pair_measure(pair, COMPARISON_RISK / (gated ?: 1));
	comparison->outcome = gate_judge(apps, comparison->run_counts, fmax(comparison->limit, 0));
	for_each_in(pair, apps->all, apps->count) {
		pair->sentence = pair_sentence(pair);
		marker_shifts_find(pair);
		if (pair->is_major)
			pair_warn(&comparison->warnings, pair);
	}
	compare_contexts(comparison);
	weigh_trust(comparison);
}

static void free_pairs(struct pairs *pairs)
{
	for_each_in(pair, pairs->all, pairs->count) {
		for (int side = 0; side < 2; side++) {
			for_each_in(entrant, pair->sides[side].all, pair->sides[side].count)
				entrant_free(entrant);
			free(pair->sides[side].all);
		}
		free(pair->sentence);
	}
	free(pairs->all);
}

void comparison_free(struct comparison *comparison)
{
	free_pairs(&comparison->apps);
	free_pairs(&comparison->contexts);
	free(comparison->lines.all);
	sentences_free(&comparison->warnings);
}
