// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/estimate.h"
#include "util/memory.h"

#define BLOCKS ESTIMATE_LEAST
/* Blocks that follow one steady trend still count as this many independent ones. */
#define LEAST_INDEPENDENT 3
/* By chance, blocks of independent figures vary this many times more than is due once in 150. */
#define CHANCE_VARIANCE 2
/* By chance, freezes can fall in this many of one run's blocks and in none of the other's. */
#define UNLUCKY_BLOCKS 3
/* Durations are whole ticks at a fitted rate, so a smaller change than this is not real. */
#define RESOLUTION 0.0005

static const struct estimate unknown = { NAN, NAN, NAN };

/* The chance that Student's t is within tan(@angle) * sqrt(@freedom) of 0 */
static double t_within(double angle, int freedom)
{
	double cosine = cos(angle), sum = 0, term = freedom % 2 ? cosine : 1;

	for (int n = freedom % 2 + 2; n <= freedom; n += 2) {
		sum += term;
		term *= cosine * cosine * (n - 1) / n;
	}
	return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

static double t_quantile(double risk, int freedom)
{
	double low = 0, high = M_PI_2;

	for (int step = 0; step < 40; step++) {
		double middle = (low + high) / 2;

		if (t_within(middle, freedom) < 1 - risk)
			low = middle;
		else
			high = middle;
	}
	return tan(high) * sqrt(freedom);
}

/* With @limit, each figure counts as 1 if it is above *@limit, and else as 0. */
static double mean_between(const struct figures *figures, size_t from, size_t to, const s64 *limit)
{
	double sum = 0;

	for (size_t i = from; i < to; i++)
		sum += limit ? figures->all[i] > *limit : figures->all[i];
	return sum / (to - from);
}

static void block_means(double means[BLOCKS], const struct figures *figures, const s64 *limit)
{
	for (size_t i = 0; i < BLOCKS; i++)
		means[i] = mean_between(figures, i * figures->count / BLOCKS,
					(i + 1) * figures->count / BLOCKS, limit);
}

/* What a block's mean would vary by if its figures were independent. A trend does not add to it. */
static double due_variance(const struct figures *figures)
{
	double squares = 0;

	for (size_t i = 1; i < figures->count; i++)
		squares += pow((double)figures->all[i] - figures->all[i - 1], 2) / 2;
	return squares / (figures->count - 1) * BLOCKS / figures->count;
}

/* Half the width of the interval for the mean of @means, which are @due to vary so much */
static double margin_of(const double means[BLOCKS], double due, double risk)
{
	double mean = 0, squares = 0, products = 0, variance, likeness, independent;

	for (int i = 0; i < BLOCKS; i++)
		mean += means[i] / BLOCKS;
	for (int i = 0; i < BLOCKS; i++) {
		squares += (means[i] - mean) * (means[i] - mean);
		products += i ? (means[i] - mean) * (means[i - 1] - mean) : 0;
	}
	if (!squares)
		return 0;

	/* The figures seem independent. Blocks can agree by luck, so take at least what is due. */
	variance = squares / (BLOCKS - 1);
	if (variance < CHANCE_VARIANCE * due)
		return t_quantile(risk, 2 * BLOCKS) *
		       sqrt(clamp_t(double, due, variance, CHANCE_VARIANCE * variance) / BLOCKS);

	/* The correlation of neighbours, which so short a series understates by about this much */
	likeness = products / squares;
	likeness = clamp_t(double, likeness + (1 + 4 * likeness) / BLOCKS, 0, 1);
	independent = fmax(BLOCKS * (1 - likeness) / (1 + likeness), LEAST_INDEPENDENT);
	return t_quantile(risk, independent - 1) * sqrt(squares / BLOCKS / (independent - 1));
}

static struct estimate around(double value, double margin)
{
	return (struct estimate){ value, value - margin, value + margin };
}

struct estimate estimate_mean(const struct figures *figures, double risk)
{
	double means[BLOCKS], margin = NAN;
	struct estimate mean;

	if (!figures->count)
		return unknown;
	if (figures->count >= ESTIMATE_LEAST) {
		block_means(means, figures, NULL);
		margin = margin_of(means, due_variance(figures), risk);
	}
	mean = around(mean_between(figures, 0, figures->count, NULL), margin);
	/* The figures are times and counts. */
	if (mean.low < 0)
		mean.low = 0;
	return mean;
}

/*
 * Wilson's interval for a @share, which holds even where nothing was seen, with the count of
 * figures reduced to the number of independent ones that would scatter as these do.
 */
static struct estimate bound_share(const struct figures *figures, s64 limit, double share,
				   double risk)
{
	double seen = mean_between(figures, 0, figures->count, &limit);
	double t = t_quantile(risk, BLOCKS - 1), weight = t * t / figures->count;
	double means[BLOCKS], centre, margin;

	if (figures->count < ESTIMATE_LEAST)
		return around(share, NAN);
	block_means(means, figures, &limit);
	margin = margin_of(means, 0, risk);
	if (seen > 0 && seen < 1)
		weight = fmax(weight, margin * margin / (seen * (1 - seen)));
	centre = (share + weight / 2) / (1 + weight);
	margin = sqrt(weight * share * (1 - share) + weight * weight / 4) / (1 + weight);
	return (struct estimate){ share, share ? centre - margin : 0, centre + margin };
}

struct estimate estimate_share(const struct figures *figures, s64 limit, double risk)
{
	if (!figures->count)
		return unknown;
	return bound_share(figures, limit, mean_between(figures, 0, figures->count, &limit), risk);
}

/* NAN for a rank beyond the figures: too few were seen to say how far the tail goes. */
static double at_rank(const struct figures *sorted, double rank)
{
	return rank >= 1 && rank <= sorted->count ? sorted->all[(size_t)rank - 1] : NAN;
}

/* Woodruff's method: bound the share of figures above the percentile, and read those ranks off. */
struct estimate estimate_percentile(const struct figures *figures, unsigned int percent,
				    double risk)
{
	size_t count = figures->count;
	struct figures sorted = { .count = count };
	struct estimate above, estimate;
	s64 value;

	if (!count)
		return unknown;
	sorted.all = memcpy(xcalloc(count, sizeof(s64)), figures->all, count * sizeof(s64));
	value = figures_percentile(&sorted, percent);
	above = bound_share(figures, value, 1 - percent / 100.0, risk);
	estimate = (struct estimate){
		value, at_rank(&sorted, floor(count * (1 - above.high))),
		at_rank(&sorted, ceil(count * (1 - above.low)) + 1)
	};
	figures_clear(&sorted);
	return estimate;
}

static int by_value(const void *a, const void *b)
{
	return ORDER(*(const double *)a, *(const double *)b);
}

/* The mean of all but the highest few of @means, which it sorts */
static double lucky_mean(double means[BLOCKS])
{
	double sum = 0;

	SORT(means, BLOCKS, by_value);
	for (int i = 0; i < BLOCKS - UNLUCKY_BLOCKS; i++)
		sum += means[i];
	return sum / (BLOCKS - UNLUCKY_BLOCKS);
}

/*
 * The blocks of the two runs are paired by their place. That is sound for unrelated runs, and
 * where both replay one script, its heavy and light scenes cancel out.
 */
struct estimate estimate_growth(const struct figures *a, const struct figures *b, double risk)
{
	double a_means[BLOCKS], b_means[BLOCKS], rests[BLOCKS], a_mean, ratio, due, least;
	struct estimate growth;

	a_mean = a->count ? mean_between(a, 0, a->count, NULL) : 0;
	if (!a_mean || !b->count)
		return unknown;
	ratio = mean_between(b, 0, b->count, NULL) / a_mean;
	if (a->count < ESTIMATE_LEAST || b->count < ESTIMATE_LEAST)
		return around(ratio - 1, NAN);
	block_means(a_means, a, NULL);
	block_means(b_means, b, NULL);
	for (int i = 0; i < BLOCKS; i++)
		rests[i] = b_means[i] - ratio * a_means[i];
	due = due_variance(b) + ratio * ratio * due_variance(a);
	growth = around(ratio - 1, margin_of(rests, due, risk) / a_mean + RESOLUTION);
	/* Where B is slower for only a part of the run, that is no noise: A shows how much is. */
	least = lucky_mean(b_means) - M_SQRT2 * margin_of(a_means, due_variance(a), risk);
	growth.low = fmax(fmax(growth.low, least / a_mean - 1 - RESOLUTION), -1);
	return growth;
}

/* Returns the mean of @runs, and adds the squares of their distances from it to *@squares. */
static double scatter(const struct run_estimates *runs, double *squares)
{
	double mean = 0;

	for (size_t i = 0; i < runs->count; i++)
		mean += runs->all[i].value / runs->count;
	for (size_t i = 0; i < runs->count; i++)
		*squares += pow(runs->all[i].value - mean, 2);
	return mean;
}

struct estimate estimate_over_runs(const struct run_estimates *runs, double risk)
{
	double squares = 0, value = scatter(runs, &squares), count = runs->count;
	struct estimate mean;

	if (count < 2)
		return count ? runs->all[0] : unknown;
	/* Runs that happen to agree are still no surer than their own frames allow. */
	mean = around(value, fmax(t_quantile(risk, count - 1) * sqrt(squares / (count - 1) / count),
				  (runs->all->high - runs->all->value) / sqrt(count)));
	if (mean.low < 0)
		mean.low = 0;
	return mean;
}

/* Student's interval. Noise is the same share on both sides, so one may have one run. */
struct estimate estimate_growth_over_runs(const struct run_estimates sides[2], double risk,
					  struct estimate within)
{
	double a_squares = 0, a = scatter(&sides[0], &a_squares), a_count = sides[0].count;
	double b_squares = 0, b = scatter(&sides[1], &b_squares), b_count = sides[1].count;
	double freedom = a_count + b_count - 2, variance, margin;

	if (!freedom)
		return within;
	if (!(a > 0 && b > 0))
		return unknown;
	variance = (a_squares / (a * a) + b_squares / (b * b)) / freedom;
	margin = (within.high - within.value) / (1 + within.value) / sqrt(fmin(a_count, b_count));
	margin = fmax(margin,
		      t_quantile(risk, freedom) * sqrt(variance / a_count + variance / b_count));
	margin = exp(fmax(margin, RESOLUTION));
	return (struct estimate){ b / a - 1, b / a / margin - 1, b / a * margin - 1 };
}

struct estimate estimate_or_scaled(struct estimate wide, struct estimate growth, double factor)
{
	return (struct estimate){ wide.value, fmin(wide.low, (1 + growth.low) * factor - 1),
				  fmax(wide.high, (1 + growth.high) * factor - 1) };
}

/* Each bound takes the sides of the two intervals that push towards it, as Newcombe's does. */
struct estimate estimate_difference(struct estimate a, struct estimate b)
{
	double value = b.value - a.value;

	return (struct estimate){ value, value - hypot(b.value - b.low, a.high - a.value),
				  value + hypot(b.high - b.value, a.value - a.low) };
}
