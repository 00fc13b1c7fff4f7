/* SPDX-License-Identifier: GPL-2.0 */
/* Whether run B is slower than run A, and why. Each array of two is A's, then B's. */
#ifndef ANALYSIS_COMPARE_COMPARISON_H
#define ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/compare/estimate.h"
#include "analysis/summary.h"

/* The chance that any one of the intervals that are shown misses the truth */
#define COMPARISON_RISK 0.01

enum measure {
	MEASURE_GPU_TIME,	/* nanoseconds a frame */
	MEASURE_CYCLES,		/* GPU cycles a frame */
	MEASURE_P50,		/* these three are frame times */
	MEASURE_P90,
	MEASURE_P99,
	MEASURE_HITCHES,	/* in 1,000 frames */
	MEASURES
};

/* In order of precedence: the worst of the contexts' is the whole comparison's. */
enum outcome { OUTCOME_PASS, OUTCOME_CANNOT_JUDGE, OUTCOME_WORSE, OUTCOMES };

/**
 * struct pair - a context in A, and the same one in B
 * @sides: one is NULL if only the other run has it
 * @of: each measure in each run
 * @change: B less A. For GPU time and cycles it is a share of A.
 * @outcome: of the gate, for this pair
 * @sentence: what changed, and why
 */
struct pair {
	const struct context_summary *sides[2];
	struct estimate of[MEASURES][2];
	struct estimate change[MEASURES];
	enum outcome outcome;
	char *sentence;
};

/* A series' line in each run; one may be NULL. */
struct line_pair {
	const struct series_line *sides[2];
};

/**
 * struct comparison - two runs
 * @runs: their summaries
 * @limit: the share by which GPU time a frame may grow, or NAN for no gate
 * @pairs: A's contexts in its order, then those that only B has
 * @pair_count: how many
 * @lines: the series that have a mean
 * @line_count: how many
 * @warnings: what makes the runs less than comparable
 * @outcome: of the gate; with none, as for a limit of 0
 */
struct comparison {
	const struct summary *runs[2];
	double limit;
	struct pair *pairs;
	size_t pair_count;
	struct line_pair *lines;
	size_t line_count;
	struct sentences warnings;
	enum outcome outcome;
};

void comparison_make(struct comparison *comparison, const struct summary *a,
		     const struct summary *b, double limit);
void comparison_free(struct comparison *comparison);

#endif /* ANALYSIS_COMPARE_COMPARISON_H */
