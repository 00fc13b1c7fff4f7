// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/limits/limit_words.h"
#include "render/report/amounts.h"
#include "render/report/comparison_print.h"
#include "render/report/markdown.h"
#include "render/report/plain.h"

/* A mean's title is followed by what it is for, such as "a frame". @unit is what to divide by. */
static const struct {
	const char *title;
	double unit;
} measures[MEASURES] = {
	[MEASURE_GPU_TIME] = { "GPU ms", NSEC_PER_MSEC },
	[MEASURE_CYCLES] = { "Mcycles", 1e6 },
	[MEASURE_CPU_TIME] = { "CPU ms", NSEC_PER_MSEC },
	[MEASURE_FRAME_TIME] = { "ms", NSEC_PER_MSEC },
	[MEASURE_P50] = { "  at p50", NSEC_PER_MSEC },
	[MEASURE_P90] = { "  at p90", NSEC_PER_MSEC },
	[MEASURE_P99] = { "  at p99", NSEC_PER_MSEC },
	[MEASURE_HITCHES] = { "hitches in 1,000", 1 },
};

static void add_estimate(struct table *table, struct estimate estimate, const char *sign,
			 const char *unit)
{
	char bounds[2][32] = { "?", "?" };

	if (isfinite(estimate.low))
		snprintf(bounds[0], sizeof(bounds[0]), "%.2f", estimate.low);
	if (isfinite(estimate.high))
		snprintf(bounds[1], sizeof(bounds[1]), "%.2f", estimate.high);
	if (isnan(estimate.value))
		table_cell(table, "-");
	else
		table_cell(table, "%s%.2f%s (%s to %s)", estimate.value >= 0 ? sign : "", estimate.value,
			   unit, bounds[0], bounds[1]);
}

static void add_counts(struct table *table, const struct entrants *side)
{
	u64 frames = 0, judged = 0, hitches = 0;

	for_each_in(entrant, side->all, side->count) {
		frames += entrant->frames;
		judged += entrant->judged;
		hitches += entrant->hitches;
	}
	if (judged)
		table_cell(table, "%llu, %llu", frames, hitches);
	else
		table_cell(table, "%llu, -", frames);
}

static void say_markers(const struct page *page, const struct pair *pair)
{
	enum lap_kind kind = pair_first(pair)->app->laps.kind;

	if (pair->marker_count)
		page_say(page, STYLE_PLAIN, "The markers that changed most, in ms %s:",
			 kind == LAPS_RUN ? "in all" : lap_names[kind].one);
	for_each_in(shift, pair->markers, pair->marker_count)
		page_say(page, STYLE_ITEM, "%s: %+.2f on the %s, from %.2f to %.2f.", shift->name,
			 to_ms(shift->ns[1] - shift->ns[0]), shift->on_gpu ? "GPU" : "CPU",
			 to_ms(shift->ns[0]), to_ms(shift->ns[1]));
}

static void say_pair(const struct page *page, const struct pair *pair)
{
	static const char *const titles[] = { "", "A", "B", "change", NULL };
	const struct entrant *a = pair->sides[0].all, *b = pair->sides[1].all;
	const struct lap_name *laps = &lap_names[a->app->laps.kind];
	struct table table = {};

	if (!strcmp(a->name, b->name))
		page_say(page, STYLE_SUBHEADING, "%s", a->name);
	else
		page_say(page, STYLE_SUBHEADING, "%s, which in B is %s", a->name, b->name);
	table_header(&table, titles);
	for (int measure = 0; measure < MEASURES; measure++) {
		double scale = 1 / measures[measure].unit;
		bool is_mean = measure < MEANS;

		if (isnan(pair->of[measure][0].value) && isnan(pair->of[measure][1].value))
			continue;
		table_row(&table, ROW_PLAIN);
		table_cell(&table, "%s%s%s", measures[measure].title, is_mean ? " " : "",
			   is_mean ? laps->one : "");
		for (int side = 0; side < 2; side++)
			add_estimate(&table, estimate_scale(pair->of[measure][side], scale), "",
				     "");
		add_estimate(&table, estimate_scale(pair->change[measure], is_mean ? 100 : scale),
			     "+", is_mean ? "%" : "");
	}
	table_row(&table, ROW_PLAIN);
	table_cell(&table, "%s, hitches", laps->many);
	add_counts(&table, &pair->sides[0]);
	add_counts(&table, &pair->sides[1]);
	table_cell(&table, "-");
	page_table(page, &table);
	say_markers(page, pair);
}

static void say_lines(const struct page *page, const struct line_pairs *lines)
{
	static const char *const titles[] = { "", "A", "B", NULL };
	const struct series *last = NULL;
	struct table table = {};
	size_t in_series = 0;

	if (!lines->count)
		return;
	table_header(&table, titles);
	for_each_in(pair, lines->all, lines->count) {
		in_series = pair->line->series == last ? in_series + 1 : 1;
		last = pair->line->series;
		if (in_series > SHOWN_SERIES_LINES)
			continue;
		table_row(&table, ROW_PLAIN);
		amount_title_cell(&table, pair->line);
		for (int side = 0; side < 2; side++)
			amount_cell(&table, pair->line, pair->means[side]);
	}
	page_say(page, STYLE_HEADING, "Means of the system");
	if (table.count <= lines->count)
		page_say(page, STYLE_NOTE, "--json has %zu more.", lines->count + 1 - table.count);
	page_table(page, &table);
}

static void say_gate(const struct page *page, const struct comparison *comparison)
{
	static const char *const phrases[OUTCOMES] = {
		[OUTCOME_PASS] = "Passed: B is not shown to be",
		[OUTCOME_CANNOT_JUDGE] = "Cannot judge whether B is",
		[OUTCOME_WORSE] = "Failed: B is",
	};
	bool failed = comparison->outcome == OUTCOME_WORSE, work = false, time = !failed;
	const char *both = failed ? "GPU work and frame time" : "GPU work or frame time";

	for_each_in(pair, comparison->apps.all, comparison->apps.count) {
		work |= failed ? pair->worse_work : pair->work < MEANS;
		time |= pair->worse_time && pair->is_major;
	}
	if (!isnan(comparison->limit))
		page_say(page, STYLE_HEADING, "%s worse by more than %g%% in %s.",
			 phrases[comparison->outcome], 100 * comparison->limit,
			 !work ? "frame time" : time ? both : "GPU work");
}

static void say_runs(const struct page *page, const struct comparison *comparison, enum style style)
{
	for (int side = 0; side < 2; side++) {
		for_each_in(run, comparison->runs[side], comparison->run_counts[side]) {
			const char *range = run->options.times.range;

			page_say(page, style, "%c: %s%s%s, %.3f s", 'A' + side, run->title,
				 range ? ", " : "", range ?: "", to_seconds(run->duration_ns));
		}
	}
}

/* With @briefly, only of the apps that decide the gate */
static void say_apps(const struct page *page, const struct comparison *comparison, bool briefly)
{
	const struct pairs *apps = &comparison->apps;

	if (!apps->count)
		page_say(page, STYLE_ITEM, "Cannot judge: neither has any batches or frames.");
	for_each_in(pair, apps->all, apps->count)
		if (!briefly || pair->is_major || pair->worse_work)
			page_say(page, STYLE_ITEM, "%s", pair->sentence);
	for (size_t i = 0; i < comparison->warnings.count; i++)
		page_say(page, STYLE_PLAIN, "Warning: %s", comparison->warnings.all[i]);
	page_say(page, STYLE_NOTE, "Intervals in brackets have %g%% confidence, from the %s.",
		 100 * (1 - COMPARISON_RISK),
		 comparison->run_counts[0] + comparison->run_counts[1] > 2 ? "spread between runs" :
									     "noise within each run");
	for_each_in(pair, apps->all, apps->count)
		if (pair_is_whole(pair) &&
		    (pair->is_major || pair->worse_work ||
		     (!briefly && pair_first(pair)->frames >= ESTIMATE_LEAST)))
			say_pair(page, pair);
}

void comparison_write_text(FILE *file, const struct comparison *comparison)
{
	const struct page page = plain_page(file);

	say_runs(&page, comparison, STYLE_TITLE);
	page_say(&page, STYLE_HEADING, "Is B slower?");
	say_apps(&page, comparison, false);
	say_lines(&page, &comparison->lines);
	say_gate(&page, comparison);
}

void comparison_write_markdown(FILE *file, const struct comparison *comparison)
{
	const struct page page = markdown_page(file);

	if (isnan(comparison->limit))
		page_say(&page, STYLE_HEADING, "Is B slower?");
	say_gate(&page, comparison);
	say_apps(&page, comparison, true);
	page_say(&page, STYLE_SUBHEADING, "Runs");
	say_runs(&page, comparison, STYLE_ITEM);
}
