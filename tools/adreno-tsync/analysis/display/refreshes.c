// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/refreshes.h"
#include "analysis/frames/rhythm.h"

#define SLOWEST_NS	(NSEC_PER_SEC / 20.0)
#define FASTEST_NS	(NSEC_PER_SEC / 500.0)
/* An event that is further than this share of a period off the beat was delayed. */
#define ON_BEAT		0.2
/* A new interval that is kept for this long is a new refresh rate. */
#define NEW_RATE_NS	(NSEC_PER_SEC / 2)
/* Over this long, a period that is right to 1 in 5,000 drifts by 0.2 ms. */
#define KNOWN_FOR_NS	NSEC_PER_SEC
#define MAX_DISPLAYS	8

static double interval(const struct figures *times, size_t i)
{
	return elapsed(times->all[i - 1], times->all[i]);
}

/* How many intervals from @i on are like that one, up to NEW_RATE_NS of them */
static size_t run_length(const struct figures *times, size_t i)
{
	size_t end = i + 1;

	while (end < times->count && (end - i) * interval(times, i) < NEW_RATE_NS &&
	       about(interval(times, end), interval(times, i), ON_BEAT / 2))
		end++;
	return end - i;
}

static double period_at(const struct refreshes *refreshes, u64 ns)
{
	s64 number = refreshes_first_from(refreshes, ns);

	return fmax(elapsed(refreshes_time(refreshes, number - 1),
			    refreshes_time(refreshes, number)),
		    FASTEST_NS);
}

/* The new period, if the display took one up at interval @i, or else @period_ns */
static double follow_rate(const struct figures *times, size_t i, enum frame_due from,
			  double period_ns)
{
	double ns = interval(times, i);
	/* Other events than vsync come only with a new frame, so a slow app makes them skip. */
	double refreshes = from == DUE_VSYNC ? 1 : fmax(round(ns / period_ns), 1);
	size_t run;

	if (fabs(ns - refreshes * period_ns) <= ON_BEAT / 2 * period_ns || ns < FASTEST_NS ||
	    ns > SLOWEST_NS)
		return period_ns;
	run = run_length(times, i);
	if (run * ns < NEW_RATE_NS)
		return period_ns;
	return (double)elapsed(times->all[i - 1], times->all[i - 1 + run]) / run;
}

static void number_events(struct refreshes *refreshes, const struct figures *times,
			  const struct refreshes *vsync)
{
	double period_ns = refreshes->period_ns;

	if (!times->count)
		return;
	refreshes->seen = xcalloc(times->count, sizeof(*refreshes->seen));
	refreshes->seen[refreshes->count++].ns = times->all[0];
	for (size_t i = 1; i < times->count; i++) {
		const struct refresh *last = &refreshes->seen[refreshes->count - 1];
		double periods;
		bool new_beat;

		if (vsync && vsync->count && refreshes_known_at(vsync, times->all[i]))
			period_ns = period_at(vsync, times->all[i]);
		else
			period_ns = follow_rate(times, i, refreshes->from, period_ns);
		periods = elapsed(last->ns, times->all[i]) / period_ns;
		new_beat = i + 2 < times->count &&
			   about(interval(times, i + 1), period_ns, ON_BEAT) &&
			   about(interval(times, i + 2), period_ns, ON_BEAT);
		if (round(periods) >= 1 && (fabs(periods - round(periods)) <= ON_BEAT || new_beat))
			refreshes->seen[refreshes->count++] =
				(struct refresh){ times->all[i], last->number + round(periods) };
	}
}

/* Clears @times. */
static struct refreshes from_events(struct figures *times, enum frame_due from, double period_ns)
{
	struct rhythm rhythm = rhythm_of(times);
	struct refreshes refreshes = {};

	if (rhythm.period_ns >= FASTEST_NS && rhythm.period_ns <= SLOWEST_NS &&
	    (!period_ns || about(rhythm.period_ns, period_ns, 0.05))) {
		refreshes = (struct refreshes){ .period_ns = rhythm.period_ns, .from = from };
		number_events(&refreshes, times, NULL);
	}
	figures_clear(times);
	return refreshes;
}

static struct refreshes from_marks(const struct point_list *marks, const char *name,
				   double period_ns)
{
	struct figures times = {};

	for (size_t i = 0; i < marks->count; i++)
		if (!strcmp(marks->all[i].text, name))
			figures_add(&times, marks->all[i].span.from);
	return from_events(&times, DUE_VSYNC, period_ns);
}

/* Of several displays, the one with the most events */
static struct refreshes from_display(const struct timeline *timeline, double period_ns)
{
	const struct point_list *vsyncs = &timeline->points.of[SERIES_VSYNC];
	size_t counts[MAX_DISPLAYS] = {}, most = 0;
	struct figures times = {};

	for (size_t i = 0; i < vsyncs->count; i++)
		if (++counts[vsyncs->all[i].key % MAX_DISPLAYS] > counts[most])
			most = vsyncs->all[i].key % MAX_DISPLAYS;
	for (size_t i = 0; i < vsyncs->count; i++)
		if (vsyncs->all[i].key % MAX_DISPLAYS == most)
			figures_add(&times, vsyncs->all[i].span.from);
	return from_events(&times, DUE_VSYNC, period_ns);
}

struct refreshes refreshes_of_vsync(const struct timeline *timeline, double period_ns)
{
	const struct point_list *signals = &timeline->points.of[SERIES_VSYNC_SIGNAL];
	const struct point_list *panel = &timeline->points.of[SERIES_VSYNC_PANEL];
	/* VSYNC-sf is when SurfaceFlinger takes frames up. The others are only in step with it. */
	struct refreshes found = from_marks(signals, "VSYNC-sf", period_ns);

	if (!found.count)
		found = from_display(timeline, period_ns);
	if (!found.count && panel->count)
		found = from_marks(panel, panel->all[0].text, period_ns);
	return found.count ? found : from_marks(signals, "VSYNC-app", period_ns);
}

struct refreshes refreshes_of_frame_timeline(const struct timeline *timeline, double period_ns)
{
	const struct point_list *frames = &timeline->points.of[SERIES_FRAME_ACTUAL];
	struct figures times = {};

	for (size_t i = 0; i < frames->count; i++)
		if (!*frames->all[i].text && frames->all[i].span.to != TSYNC_NEVER)
			figures_add(&times, frames->all[i].span.to);
	return from_events(&times, DUE_FRAME_TIMELINE, period_ns);
}

struct refreshes refreshes_of_releases(struct presents dequeues, double period_ns)
{
	struct refreshes refreshes = { .period_ns = period_ns, .from = DUE_RELEASES };
	struct figures times = {};

	for (size_t i = 0; i < dequeues.count; i++)
		if (present_blocked(&dequeues.all[i]))
			figures_add(&times, dequeues.all[i].span.to);
	number_events(&refreshes, &times, NULL);
	figures_clear(&times);
	return refreshes;
}

struct refreshes refreshes_of_compositor(const struct drawing *compositor,
					 const struct refreshes *vsync)
{
	struct refreshes refreshes = { .period_ns = NSEC_PER_SEC / compositor->hz,
				       .from = DUE_COMPOSITOR };
	struct figures times = {};

	for (size_t i = 0; i < compositor->frame_count; i++)
		if (compositor->frames[i].first->submit)
			figures_add(&times, compositor->frames[i].span.from);
	number_events(&refreshes, &times, vsync);
	figures_clear(&times);
	return refreshes;
}

/* The period from seen refresh @i to the next, or beyond the ends */
static double period_after(const struct refreshes *refreshes, size_t i)
{
	const struct refresh *seen = &refreshes->seen[i];

	if (i + 1 >= refreshes->count)
		return refreshes->period_ns;
	return (double)(seen[1].ns - seen->ns) / (seen[1].number - seen->number);
}

s64 refreshes_first_from(const struct refreshes *refreshes, u64 ns)
{
	size_t next = FIRST_FROM(refreshes->seen, refreshes->count, ns);
	const struct refresh *last;

	if (!next)
		return -(s64)((refreshes->seen[0].ns - ns) / refreshes->period_ns);
	last = &refreshes->seen[next - 1];
	return last->number + ceil((ns - last->ns) / period_after(refreshes, next - 1));
}

u64 refreshes_time(const struct refreshes *refreshes, s64 number)
{
	size_t low = 0, high = refreshes->count;

	if (number < 0)
		return elapsed(-number * refreshes->period_ns, refreshes->seen[0].ns);
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (refreshes->seen[middle].number <= (u64)number)
			low = middle;
		else
			high = middle;
	}
	return refreshes->seen[low].ns +
	       (u64)((number - refreshes->seen[low].number) * period_after(refreshes, low));
}

bool refreshes_known_at(const struct refreshes *refreshes, u64 ns)
{
	size_t next = FIRST_FROM(refreshes->seen, refreshes->count, elapsed(KNOWN_FOR_NS, ns));

	return next < refreshes->count && elapsed(ns, refreshes->seen[next].ns) <= KNOWN_FOR_NS;
}
