// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/refreshes.h"
#include "analysis/frames/rhythm.h"

/* An event that is further than this share of a period off the beat was delayed. */
#define ON_BEAT		0.2
/* Over this long, a period that is right to 1 in 5,000 drifts by 0.2 ms. */
#define KNOWN_FOR_NS	NSEC_PER_SEC

/* Whether the two intervals after tick @i are each one period, as when the phase has moved */
static bool begins_beat(const struct figures *times, size_t i, double period_ns)
{
	return i + 2 < times->count &&
	       about(elapsed(times->all[i], times->all[i + 1]), period_ns, ON_BEAT) &&
	       about(elapsed(times->all[i + 1], times->all[i + 2]), period_ns, ON_BEAT);
}

struct refreshes refreshes_of(const struct ticks *ticks, const struct rates *rates)
{
	struct refreshes refreshes = { .rates = rates, .from = ticks->from };
	const struct figures *times = &ticks->times;

	if (!rates->count || times->count <= RHYTHM_MIN_INTERVALS)
		return (struct refreshes){};
	refreshes.seen = xcalloc(times->count, sizeof(*refreshes.seen));
	refreshes.seen[refreshes.count++].ns = times->all[0];
	for (size_t i = 1; i < times->count; i++) {
		const struct refresh *last = &refreshes.seen[refreshes.count - 1];
		double period_ns = rates_period_over(rates, last->ns, times->all[i]);
		double periods = elapsed(last->ns, times->all[i]) / period_ns;

		if (round(periods) >= 1 &&
		    (fabs(periods - round(periods)) <= ON_BEAT ||
		     periods * period_ns > KNOWN_FOR_NS ||
		     begins_beat(times, i, rates_period_at(rates, times->all[i]))))
			refreshes.seen[refreshes.count++] =
				(struct refresh){ times->all[i], last->number + round(periods) };
	}
	if (refreshes.count > MAJORITY * times->count)
		return refreshes;
	free(refreshes.seen);
	return (struct refreshes){};
}

/* The period from seen refresh @i to the next, or beyond the ends */
static double period_after(const struct refreshes *refreshes, size_t i)
{
	const struct refresh *seen = &refreshes->seen[i];

	if (i + 1 >= refreshes->count)
		return rates_period_at(refreshes->rates, seen->ns);
	return (double)(seen[1].ns - seen->ns) / (seen[1].number - seen->number);
}

s64 refreshes_first_from(const struct refreshes *refreshes, u64 ns)
{
	size_t next = FIRST_FROM(refreshes->seen, refreshes->count, ns);
	const struct refresh *last;

	if (!next)
		return -(s64)((refreshes->seen[0].ns - ns) / rates_period_at(refreshes->rates, ns));
	last = &refreshes->seen[next - 1];
	return last->number + ceil((ns - last->ns) / period_after(refreshes, next - 1));
}

static int by_number(const void *a, const void *b)
{
	return ORDER(((const struct refresh *)a)->number, ((const struct refresh *)b)->number);
}

u64 refreshes_time(const struct refreshes *refreshes, s64 number)
{
	struct refresh key = { .number = number };
	const struct refresh *seen = refreshes->seen;
	size_t i;

	if (number < 0)
		return elapsed(-number * rates_period_at(refreshes->rates, seen->ns), seen->ns);
	i = SORTED_AFTER(seen, refreshes->count, &key, by_number) - 1;
	return seen[i].ns + (u64)((number - seen[i].number) * period_after(refreshes, i));
}

bool refreshes_known_at(const struct refreshes *refreshes, u64 ns)
{
	size_t next = FIRST_FROM(refreshes->seen, refreshes->count, elapsed(KNOWN_FOR_NS, ns));

	return next < refreshes->count && elapsed(ns, refreshes->seen[next].ns) <= KNOWN_FOR_NS;
}
