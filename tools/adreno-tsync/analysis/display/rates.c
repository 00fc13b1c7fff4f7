// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/rates.h"
#include "analysis/frames/rhythm.h"

/* No display is outside these. */
#define SLOWEST_NS	(NSEC_PER_SEC / 20.0)
#define FASTEST_NS	(NSEC_PER_SEC / 500.0)
/*
 * Android drives none below 48 Hz, so slower ticks of its own come at every second refresh or so.
 */
#define SLOWEST_ANDROID_NS (NSEC_PER_SEC / 47.0)
/* Intervals of one run are this close to its mean. That tells 72 Hz from 80. */
#define RUN_JITTER	0.08

/**
 * struct tick_run - some ticks in a row that are evenly spaced
 * @span: from the first to the last
 * @refreshes: how many that is
 * @source: whose
 * @is_divided: they are too slow for a display, so @refreshes is the least that would do
 */
struct tick_run {
	struct span span;
	double refreshes;
	const struct ticks *source;
	bool is_divided;
};

struct tick_runs {
	struct tick_run *all;
	size_t count;
};

/**
 * struct rate_search - a pass through the runs of all sources
 * @rates: the result so far
 * @has_panel: the panel's events are there, and would show a change of rate
 * @ns: for the last stretch, the length of all its runs
 * @refreshes: and how many refreshes they have
 * @until_ns: where the last of them ends
 * @panel_until_ns: and the last of the panel's
 * @from: the best evidence among them
 * @slow_from_ns: since when every run has been at a multiple of its period, or 0
 * @slow: the latest of those runs
 * @longest_ns: the most @ns of any stretch
 */
struct rate_search {
	struct rates rates;
	bool has_panel;
	double ns;
	double refreshes;
	u64 until_ns;
	u64 panel_until_ns;
	enum frame_due from;
	u64 slow_from_ns;
	const struct tick_run *slow;
	double longest_ns;
};

static double period_of(const struct tick_run *run)
{
	return span_length(run->span) / run->refreshes;
}

static void add_run(struct tick_runs *runs, struct tick_run run)
{
	if (!run.source->of_panel && run.source->from != DUE_COMPOSITOR &&
	    period_of(&run) > SLOWEST_ANDROID_NS && period_of(&run) <= SLOWEST_NS) {
		run.refreshes *= ceil(period_of(&run) / SLOWEST_ANDROID_NS);
		run.is_divided = true;
	}
	if (!(period_of(&run) >= FASTEST_NS && period_of(&run) <= SLOWEST_NS))
		return;
	runs->all = array_grow(runs->all, runs->count, sizeof(run));
	runs->all[runs->count++] = run;
}

static void add_runs(struct tick_runs *runs, const struct ticks *source)
{
	const s64 *times = source->times.all;

	for (size_t first = 0, last; first + 1 < source->times.count; first = last) {
		for (last = first + 1; last + 1 < source->times.count; last++)
			if (!about(elapsed(times[last], times[last + 1]),
				   (double)elapsed(times[first], times[last]) / (last - first),
				   RUN_JITTER))
				break;
		if (last - first >= RHYTHM_MIN_INTERVALS)
			add_run(runs, (struct tick_run){ { times[first], times[last] },
							 last - first, source, false });
	}
}

/* Ticks that are never even for long still have a shortest interval that is common. */
static void add_rhythm(struct tick_runs *runs, const struct ticks *source)
{
	const struct figures *times = &source->times;
	struct rhythm rhythm = rhythm_of(times);
	struct span span;

	if (!rhythm.period_ns)
		return;
	span = (struct span){ times->all[0], times->all[times->count - 1] };
	add_run(runs,
		(struct tick_run){ span, span_length(span) / rhythm.period_ns, source, false });
}

static int by_start(const void *first, const void *second)
{
	const struct tick_run *a = first, *b = second;

	return ORDER(a->span.from, b->span.from) ?: ORDER(a->source, b->source);
}

static void extend_stretch(struct rate_search *search, const struct tick_run *run)
{
	struct rates *rates = &search->rates;

	search->ns += span_length(run->span);
	search->refreshes += run->refreshes;
	search->until_ns = max_t(u64, search->until_ns, run->span.to);
	search->slow_from_ns = 0;
	if (run->source->of_panel)
		search->panel_until_ns = run->span.to;
	if (!run->is_divided && (!search->from || run->source->of_panel))
		search->from = run->source->from;
	rates->all[rates->count - 1].period_ns = search->ns / search->refreshes;
	if (search->ns > search->longest_ns) {
		search->longest_ns = search->ns;
		rates->usual_ns = search->ns / search->refreshes;
		rates->from = search->from;
	}
}

/* The time between the evidence for two rates goes to the slower, which makes no hitches up. */
static void begin_stretch(struct rate_search *search, const struct tick_run *run, u64 from_ns)
{
	struct rates *rates = &search->rates;
	const struct rate *last = rates->count ? &rates->all[rates->count - 1] : NULL;

	if (last && period_of(run) > last->period_ns)
		from_ns = min_t(u64, from_ns, search->until_ns);
	/* A source that skips may begin a little before one that knows better. */
	if (last && elapsed(last->from_ns, from_ns) < RHYTHM_MIN_INTERVALS * last->period_ns) {
		from_ns = last->from_ns;
		if (search->longest_ns == search->ns)
			search->longest_ns = 0;
	} else {
		rates->all = array_grow(rates->all, rates->count++, sizeof(*rates->all));
	}
	rates->all[rates->count - 1].from_ns = from_ns;
	search->ns = 0;
	search->refreshes = 0;
	search->until_ns = 0;
	search->panel_until_ns = 0;
	search->from = DUE_NONE;
	extend_stretch(search, run);
}

static void take_run(struct rate_search *search, const struct tick_run *run)
{
	double ratio = search->ns ? period_of(run) * search->refreshes / search->ns : 0;

	if (about(ratio, 1, SAME_RATE)) {
		extend_stretch(search, run);
	} else if (!ratio || run->source->of_panel) {
		begin_stretch(search, run, run->span.from);
	} else if (run->is_divided || run->span.from + period_of(run) < search->panel_until_ns) {
		return;
	} else if (!about(ratio, round(ratio), SAME_RATE)) {
		/* Slow ticks that never went back to the old rate had a rate of their own. */
		if (search->slow_from_ns)
			begin_stretch(search, search->slow, search->slow_from_ns);
		begin_stretch(search, run, run->span.from);
	} else if (!search->has_panel) {
		search->slow = run;
		search->slow_from_ns = search->slow_from_ns ?:
				       max_t(u64, run->span.from, search->until_ns);
		if (elapsed(search->slow_from_ns, run->span.to) >= NEW_RATE_NS)
			begin_stretch(search, run, search->slow_from_ns);
	}
}

struct rates rates_find(const struct ticks *sources, size_t count)
{
	struct rate_search search = {};
	struct tick_runs runs = {};

	for (size_t i = 0; i < count; i++)
		add_runs(&runs, &sources[i]);
	for (size_t i = 0; i < count && !runs.count; i++)
		add_rhythm(&runs, &sources[i]);
	SORT(runs.all, runs.count, by_start);
	for (size_t i = 0; i < runs.count; i++)
		search.has_panel |= runs.all[i].source->of_panel;
	for (size_t i = 0; i < runs.count; i++)
		take_run(&search, &runs.all[i]);
	free(runs.all);
	return search.rates;
}

struct rates rates_fixed(double period_ns)
{
	struct rates rates = { xcalloc(1, sizeof(*rates.all)), 1, period_ns, DUE_NONE };

	rates.all->period_ns = period_ns;
	return rates;
}

double rates_period_at(const struct rates *rates, u64 ns)
{
	size_t after = FIRST_FROM(rates->all, rates->count, ns + 1);

	return rates->count ? rates->all[after - !!after].period_ns : 0;
}

double rates_period_over(const struct rates *rates, u64 from_ns, u64 to_ns)
{
	return fmax(rates_period_at(rates, from_ns), rates_period_at(rates, to_ns));
}
