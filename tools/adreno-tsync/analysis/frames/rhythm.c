// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "analysis/frames/rhythm.h"

/* A rhythm is a quarter of the intervals, all within 20% of each other. */
#define CLUSTER_SHARE	0.25
#define CLUSTER_WIDTH	1.2
/* An interval belongs to it if it is this close. */
#define ON_BEAT		0.3
/* The period is measured over this many intervals at a time, which divides their jitter. */
#define BASELINE	8
/* Drift is measured over this many intervals. Over more, slow changes of load would pass for it. */
#define DRIFT_LAG	4
/* A timer that is set anew each time, or two crystals, drift by up to this share. */
#define CLOCK_ERROR	0.0005
/* Text gives times in microseconds, so less jitter than this is none. */
#define LEAST_JITTER_NS	(2 * NSEC_PER_USEC)
/* Panels are within this share of the rate that they are sold with. */
#define PANEL_ERROR	0.005
/* The standard deviation of a normal distribution, over its median deviation */
#define NORMAL_SCALE	1.4826

bool about(double a, double b, double share)
{
	return fabs(a - b) <= share * b;
}

s64 take_median(struct figures *figures)
{
	s64 median = figures->count ? figures_percentile(figures, 50) : 0;

	figures_clear(figures);
	return median;
}

double take_percentile(struct figures figures, unsigned int percent)
{
	double value = figures.count ? figures_percentile(&figures, percent) : NAN;

	figures_clear(&figures);
	return value;
}

s64 take_median_and_deviation(struct figures *figures, double *deviation)
{
	s64 median = figures->count ? figures_percentile(figures, 50) : 0;

	for (size_t i = 0; i < figures->count; i++)
		figures->all[i] = fabs((double)figures->all[i] - median) / 2;
	figures->sorted = false;
	*deviation = 2 * NORMAL_SCALE * take_median(figures);
	return median;
}

/* The distances between times that are @lag apart, if they are within @within_ns of @ns */
static struct figures distances(const struct figures *times, size_t lag, double ns,
				double within_ns)
{
	struct figures found = {};

	for (size_t i = lag; i < times->count; i++) {
		s64 distance = (u64)times->all[i] - times->all[i - lag];

		if (distance > 0 && fabs(distance - ns) <= within_ns)
			figures_add(&found, distance);
	}
	return found;
}

static double shortest_cluster(const struct figures *times)
{
	struct figures intervals = distances(times, 1, 0, INFINITY);
	size_t needed = fmax(ceil(CLUSTER_SHARE * times->count), RHYTHM_MIN_INTERVALS - 1);
	double ns = 0;

	figures_sort(&intervals);
	for (size_t i = 0; !ns && i + needed <= intervals.count; i++)
		if (intervals.all[i + needed - 1] <= CLUSTER_WIDTH * intervals.all[i])
			ns = intervals.all[i + needed / 2];
	figures_clear(&intervals);
	return ns;
}

struct rhythm rhythm_of(const struct figures *times)
{
	struct rhythm rhythm = {};
	struct figures found;

	if (times->count > RHYTHM_MIN_INTERVALS)
		rhythm.period_ns = shortest_cluster(times);
	if (!rhythm.period_ns)
		return rhythm;
	/* The cluster can be the short side of a wide spread, so move to the middle twice. */
	for (int round = 0; round < 2; round++) {
		found = distances(times, 1, rhythm.period_ns, ON_BEAT * rhythm.period_ns);
		rhythm.share = found.count / (times->count - 1.0);
		rhythm.period_ns = take_median_and_deviation(&found, &rhythm.jitter_ns);
	}
	found = distances(times, BASELINE, BASELINE * rhythm.period_ns,
			  fmin(BASELINE * rhythm.jitter_ns, rhythm.period_ns / 2));
	if (found.count >= RHYTHM_MIN_INTERVALS)
		rhythm.period_ns = (double)take_median(&found) / BASELINE;
	figures_clear(&found);
	return rhythm;
}

/* The standard deviation of the distances between times that are @lag apart, less any hitches */
static double scatter_at(const struct figures *times, size_t lag, double *usual_ns)
{
	struct figures found = distances(times, lag, 0, INFINITY);
	double rough_ns, squares = 0;

	*usual_ns = take_median_and_deviation(&found, &rough_ns);
	found = distances(times, lag, *usual_ns, JITTER_DEVIATIONS * rough_ns);
	for (size_t i = 0; i < found.count; i++)
		squares += pow(found.all[i] - *usual_ns, 2) / found.count;
	figures_clear(&found);
	return sqrt(squares);
}

double rhythm_drift(const struct figures *times)
{
	double usual_ns, near_ns = scatter_at(times, 1, &usual_ns);
	double far_ns = scatter_at(times, DRIFT_LAG, &usual_ns);

	if (times->count < 2 * BASELINE || near_ns < LEAST_JITTER_NS)
		return NAN;
	return (far_ns - CLOCK_ERROR * usual_ns) / near_ns;
}

bool is_display_rate(double hz)
{
	static const int rates[] = { 24, 30, 36, 40, 45, 60, 72, 80, 90, 120, 144, 165 };

	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		if (about(hz, rates[i], PANEL_ERROR))
			return true;
	return false;
}
