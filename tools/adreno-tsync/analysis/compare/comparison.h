/* SPDX-License-Identifier: GPL-2.0 */
/* Whether side B is slower than side A, and why. Each array of two is A's, then B's. */
#ifndef ANALYSIS_COMPARE_COMPARISON_H
#define ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/compare/matching.h"

/**
 * struct comparison - one or more runs a side. Set the first three, and zero the rest.
 * @runs: their summaries
 * @run_counts: how many; from 1 to ESTIMATE_MOST_RUNS
 * @limit: the share by which work or frame time may grow, or NAN for no gate
 * @apps: what the gate judges
 * @contexts: the same for each context, whose outcome is its app's
 * @lines: the series that have a mean
 * @warnings: what makes the runs less than comparable
 * @outcome: of the gate; with none, as for a limit of 0
 */
struct comparison {
	const struct summary *runs[2];
	size_t run_counts[2];
	double limit;
	struct pairs apps;
	struct pairs contexts;
	struct line_pairs lines;
	struct sentences warnings;
	enum outcome outcome;
};

void comparison_make(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

#endif /* ANALYSIS_COMPARE_COMPARISON_H */
