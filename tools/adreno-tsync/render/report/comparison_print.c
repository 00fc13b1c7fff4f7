// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "render/report/amounts.h"
#include "render/report/comparison_print.h"
#include "render/report/plain.h"
#include "render/report/summary_json.h"

#define COMPARISON_JSON_VERSION 1

/* @shown_unit is what the text divides by. A @relative change is a share of A. */
static const struct {
	const char *key;
	const char *title;
	double shown_unit;
	bool relative;
} measures[MEASURES] = {
	[MEASURE_GPU_TIME] = { "frame_gpu_ns", "GPU ms a frame", NSEC_PER_MSEC, true },
	[MEASURE_CYCLES] = { "frame_cycles", "Mcycles a frame", 1e6, true },
	[MEASURE_P50] = { "frame_time_p50_ns", "frame time p50, ms", NSEC_PER_MSEC, false },
	[MEASURE_P90] = { "frame_time_p90_ns", "frame time p90, ms", NSEC_PER_MSEC, false },
	[MEASURE_P99] = { "frame_time_p99_ns", "frame time p99, ms", NSEC_PER_MSEC, false },
	[MEASURE_HITCHES] = { "hitches_per_1000", "hitches in 1,000", 1, false },
};

static const char *const outcome_keys[OUTCOMES] = { "pass", "cannot_judge", "worse" };

static struct estimate shown_change(const struct pair *pair, enum measure measure, double unit)
{
	return estimate_scale(pair->change[measure], measures[measure].relative ? 100 : 1 / unit);
}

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

static void say_pair(const struct page *page, const struct pair *pair)
{
	static const char *const titles[] = { "", "A", "B", "change", NULL };
	const struct context_summary *a = pair->sides[0], *b = pair->sides[1];
	struct table table = {};

	if (!strcmp(a->name, b->name))
		page_say(page, STYLE_HEADING, "%s", a->name);
	else
		page_say(page, STYLE_HEADING, "%s, which in B is %s", a->name, b->name);
	table_header(&table, titles);
	for (int measure = 0; measure < MEASURES; measure++) {
		double unit = measures[measure].shown_unit;

		if (isnan(pair->of[measure][0].value) && isnan(pair->of[measure][1].value))
			continue;
		table_row(&table, ROW_PLAIN);
		table_cell(&table, "%s", measures[measure].title);
		for (int side = 0; side < 2; side++)
			add_estimate(&table, estimate_scale(pair->of[measure][side], 1 / unit), "",
				     "");
		add_estimate(&table, shown_change(pair, measure, unit), "+",
			     measures[measure].relative ? "%" : "");
	}
	table_row(&table, ROW_PLAIN);
	table_cell(&table, "frames, hitches");
	for (const struct context_summary *const *side = pair->sides; side < pair->sides + 2;
	     side++)
		if ((*side)->judged)
			table_cell(&table, "%llu, %zu", (*side)->frames,
				   (*side)->drawing->hitch_count);
		else
			table_cell(&table, "%llu, -", (*side)->frames);
	table_cell(&table, "-");
	page_table(page, &table);
}

static void say_lines(const struct page *page, const struct comparison *comparison)
{
	static const char *const titles[] = { "", "A", "B", NULL };
	const struct series *last = NULL;
	struct table table = {};
	size_t in_series = 0;

	if (!comparison->line_count)
		return;
	table_header(&table, titles);
	for (size_t i = 0; i < comparison->line_count; i++) {
		const struct series_line *const *sides = comparison->lines[i].sides;
		const struct series_line *line = sides[0] ?: sides[1];

		in_series = line->series == last ? in_series + 1 : 1;
		last = line->series;
		if (in_series > SHOWN_SERIES_LINES)
			continue;
		table_row(&table, ROW_PLAIN);
		amount_title_cell(&table, line);
		for (int side = 0; side < 2; side++)
			amount_cell(&table, line, sides[side] ? sides[side]->mean : NAN);
	}
	page_say(page, STYLE_HEADING, "Means of the system");
	if (table.count <= comparison->line_count)
		page_say(page, STYLE_NOTE, "--json has %zu more.", comparison->line_count + 1 - table.count);
	page_table(page, &table);
}

static void say_gate(const struct page *page, const struct comparison *comparison)
{
	static const char *const phrases[OUTCOMES] = {
		[OUTCOME_PASS] = "Passed: B is not shown to be",
		[OUTCOME_CANNOT_JUDGE] = "Cannot judge whether B is",
		[OUTCOME_WORSE] = "Failed: B is",
	};

	if (!isnan(comparison->limit))
		page_say(page, STYLE_HEADING, "%s worse by more than %g%% in GPU time a frame.",
			 phrases[comparison->outcome], 100 * comparison->limit);
}

void comparison_write_text(FILE *file, const struct comparison *comparison)
{
	const struct page page = plain_page(file);

	for (int side = 0; side < 2; side++) {
		const struct summary *run = comparison->runs[side];
		const char *range = run->options.times.range;

		page_say(&page, STYLE_TITLE, "%c: %s%s%s, %.3f s", 'A' + side, run->title,
			 range ? ", " : "", range ?: "", to_seconds(run->duration_ns));
	}
	page_say(&page, STYLE_HEADING, "Is B slower?");
	if (!comparison->pair_count)
		page_say(&page, STYLE_ITEM, "Cannot judge: neither has any batches or frames.");
	for (size_t i = 0; i < comparison->pair_count; i++)
		page_say(&page, STYLE_ITEM, "%s", comparison->pairs[i].sentence);
	for (size_t i = 0; i < comparison->warnings.count; i++)
		page_say(&page, STYLE_PLAIN, "Warning: %s", comparison->warnings.all[i]);
	page_say(&page, STYLE_NOTE, "Intervals in brackets have %g%% confidence.",
		 100 * (1 - COMPARISON_RISK));
	for_each_in(pair, comparison->pairs, comparison->pair_count)
		if (pair->sides[0] && pair->sides[1] &&
		    (pair->sides[0]->frames || pair->sides[1]->frames))
			say_pair(&page, pair);
	say_lines(&page, comparison);
	say_gate(&page, comparison);
}

static void put_estimate(struct json *json, const char *key, struct estimate estimate)
{
	if (isnan(estimate.value)) {
		json_null(json, key);
		return;
	}
	json_open(json, key, '{');
	json_real(json, "value", estimate.value);
	json_real(json, "low", estimate.low);
	json_real(json, "high", estimate.high);
	json_close(json, '}');
}

static void put_side(struct json *json, const char *key, const struct context_summary *context)
{
	if (!context) {
		json_null(json, key);
		return;
	}
	json_open(json, key, '{');
	summary_json_context_name(json, context);
	json_count(json, "frames", context->frames);
	json_integer(json, "hitches", context->drawing->hitch_count, context->judged);
	json_real(json, "gpu_hz", round(context->gpu_hz) ?: NAN);
	json_close(json, '}');
}

static void put_pair(struct json *json, const struct pair *pair)
{
	json_open(json, NULL, '{');
	put_side(json, "a", pair->sides[0]);
	put_side(json, "b", pair->sides[1]);
	json_text(json, "outcome", outcome_keys[pair->outcome]);
	json_text(json, "sentence", pair->sentence);
	for (int measure = 0; measure < MEASURES; measure++) {
		json_open(json, measures[measure].key, '{');
		put_estimate(json, "a", pair->of[measure][0]);
		put_estimate(json, "b", pair->of[measure][1]);
		put_estimate(json, measures[measure].relative ? "change_percent" : "change",
			     shown_change(pair, measure, 1));
		json_close(json, '}');
	}
	json_close(json, '}');
}

static void put_lines(struct json *json, const struct line_pair *pair)
{
	const struct series_line *line = pair->sides[0] ?: pair->sides[1];

	json_open(json, NULL, '{');
	json_text(json, "name", line->name);
	json_text(json, "process", line->process);
	json_text(json, "unit", line->unit);
	json_real(json, "a", pair->sides[0] ? pair->sides[0]->mean : NAN);
	json_real(json, "b", pair->sides[1] ? pair->sides[1]->mean : NAN);
	json_close(json, '}');
}

void comparison_write_json(FILE *file, const struct comparison *comparison)
{
	struct json document = { .file = file }, *json = &document;

	json_open(json, NULL, '{');
	json_count(json, "version", COMPARISON_JSON_VERSION);
	json_text(json, "outcome", outcome_keys[comparison->outcome]);
	json_real(json, "fail_over_percent", 100 * comparison->limit);
	json_real(json, "confidence", 1 - COMPARISON_RISK);
	json_texts(json, "warnings", comparison->warnings.all, comparison->warnings.count);
	for (int side = 0; side < 2; side++) {
		json_open(json, side ? "b" : "a", '{');
		summary_json_source(json, comparison->runs[side]);
		json_close(json, '}');
	}
	json_open(json, "contexts", '[');
	for (size_t i = 0; i < comparison->pair_count; i++)
		put_pair(json, &comparison->pairs[i]);
	json_close(json, ']');
	json_open(json, "series", '[');
	for (size_t i = 0; i < comparison->line_count; i++)
		put_lines(json, &comparison->lines[i]);
	json_close(json, ']');
	json_close(json, '}');
}
