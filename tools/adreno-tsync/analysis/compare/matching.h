/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which app, context or line of a series in one run is the same as which in the others.
 *
 * Apps are matched by their process's and thread's names, and then by either. Among those with the
 * same names or none, the busiest is matched with the busiest.
 */
#ifndef ANALYSIS_COMPARE_MATCHING_H
#define ANALYSIS_COMPARE_MATCHING_H

#include "analysis/compare/pair.h"

/**
 * struct line_pair - a series' line on both sides
 * @line: as the first run to have it does
 * @means: over each side's runs that have it, or NAN
 * @counts: how many those are
 */
struct line_pair {
	const struct series_line *line;
	double means[2];
	size_t counts[2];
};

struct line_pairs {
	struct line_pair *all;
	size_t count;
};

/* Moves each of one run's @entrants to @side of its pair, which may be new. Add A's first. */
void matching_add(struct pairs *pairs, struct entrants entrants, int side);

/* Likewise adds those of a run's @lines that have a mean. */
void matching_add_lines(struct line_pairs *pairs, const struct series_lines *lines, int side);

#endif /* ANALYSIS_COMPARE_MATCHING_H */
