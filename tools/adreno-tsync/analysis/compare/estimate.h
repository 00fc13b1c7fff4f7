/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Figures of a run of frames, each with a confidence interval. Neighbouring frames are alike,
 * so a thousand of them say less than a thousand independent draws would. Each interval
 * therefore rests on the means of a few long blocks of frames (the method of batch means),
 * and if the frames prove alike, it is widened by however much neighbouring blocks still are.
 * With several runs, the interval comes from how those differ instead.
 *
 * Figures must be in order of time. @risk is the chance that the truth is outside the interval.
 */
#ifndef ANALYSIS_COMPARE_ESTIMATE_H
#define ANALYSIS_COMPARE_ESTIMATE_H

#include "util/order.h"

/* With fewer figures than this there is no interval. */
#define ESTIMATE_LEAST 20

/* What is unknown is NAN: all three with no figures, or only a bound with too few. */
struct estimate {
	double value;
	double low;
	double high;
};

struct estimate estimate_mean(const struct figures *figures, double risk);
struct estimate estimate_percentile(const struct figures *figures, unsigned int percent,
				    double risk);

/* The share of the figures that are above @limit */
struct estimate estimate_share(const struct figures *figures, s64 limit, double risk);

/* The mean of @b over the mean of @a, less 1 */
struct estimate estimate_growth(const struct figures *a, const struct figures *b, double risk);

#define ESTIMATE_MOST_RUNS 32

/* One figure in each of a side's runs */
struct run_estimates {
	struct estimate all[ESTIMATE_MOST_RUNS];
	size_t count;
};

/* Their mean. It is unknown if any of them is. */
struct estimate estimate_over_runs(const struct run_estimates *runs, double risk);

/* The mean of the second @side over that of the first, less 1. @within is for their first runs. */
struct estimate estimate_growth_over_runs(const struct run_estimates sides[2], double risk,
					  struct estimate within);

/* Widens @wide to hold what @growth would be if B's figure were @factor times as much, or NAN. */
struct estimate estimate_or_scaled(struct estimate wide, struct estimate growth, double factor);

/* @b less @a, which are from separate runs */
struct estimate estimate_difference(struct estimate a, struct estimate b);

static inline struct estimate estimate_scale(struct estimate estimate, double factor)
{
	return (struct estimate){ estimate.value * factor, estimate.low * factor,
				  estimate.high * factor };
}

#endif /* ANALYSIS_COMPARE_ESTIMATE_H */
