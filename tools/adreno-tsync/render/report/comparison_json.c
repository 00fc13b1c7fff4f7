// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/limits/limit_words.h"
#include "render/report/comparison_json.h"
#include "render/report/limits_json.h"
#include "render/report/summary_json.h"

#define COMPARISON_JSON_VERSION 1

static const char *const measure_keys[MEASURES] = {
	[MEASURE_GPU_TIME] = "frame_gpu_ns",
	[MEASURE_CYCLES] = "frame_cycles",
	[MEASURE_CPU_TIME] = "frame_cpu_ns",
	[MEASURE_FRAME_TIME] = "frame_time_ns",
	[MEASURE_P50] = "frame_time_p50_ns",
	[MEASURE_P90] = "frame_time_p90_ns",
	[MEASURE_P99] = "frame_time_p99_ns",
	[MEASURE_HITCHES] = "hitches_per_1000",
};

static const char *const outcome_keys[OUTCOMES] = { "pass", "cannot_judge", "worse" };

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

/* As the first of the side's runs has it */
static void put_side(struct json *json, const char *key, const struct entrant *entrant)
{
	if (!entrant) {
		json_null(json, key);
		return;
	}
	json_open(json, key, '{');
	if (entrant->context) {
		summary_json_context_name(json, entrant->context);
	} else {
		limits_json_name(json, entrant->app);
		json_text(json, "limit", limit_names[entrant->app->leading->standing.limit].key);
		json_integer(json, "gpu_ns", entrant->app->gpu_ns, entrant->app->batches);
	}
	json_count(json, "frames", entrant->frames);
	json_integer(json, "hitches", entrant->hitches, entrant->judged);
	json_real(json, "gpu_hz", round(entrant->gpu_hz));
	json_close(json, '}');
}

static void put_findings(struct json *json, const struct pair *pair)
{
	json_text(json, "work", pair->work < MEANS ? measure_keys[pair->work] : NULL);
	json_open(json, "markers", '[');
	for_each_in(shift, pair->markers, pair->marker_count) {
		json_open(json, NULL, '{');
		json_text(json, "marker", shift->name);
		json_text(json, "on", shift->on_gpu ? "gpu" : "cpu");
		json_real(json, "a_ns", round(shift->ns[0]));
		json_real(json, "b_ns", round(shift->ns[1]));
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_pair(struct json *json, const struct pair *pair)
{
	json_open(json, NULL, '{');
	put_side(json, "a", pair->sides[0].all);
	put_side(json, "b", pair->sides[1].all);
	json_text(json, "outcome", outcome_keys[pair->outcome]);
	json_text(json, "sentence", pair->sentence);
	for (int measure = 0; measure < MEASURES; measure++) {
		json_open(json, measure_keys[measure], '{');
		put_estimate(json, "a", pair->of[measure][0]);
		put_estimate(json, "b", pair->of[measure][1]);
		put_estimate(json, measure < MEANS ? "change_percent" : "change",
			     estimate_scale(pair->change[measure], measure < MEANS ? 100 : 1));
		json_close(json, '}');
	}
	if (!pair_first(pair)->context)
		put_findings(json, pair);
	json_close(json, '}');
}

static void put_pairs(struct json *json, const char *key, const struct pairs *pairs)
{
	json_open(json, key, '[');
	for_each_in(pair, pairs->all, pairs->count)
		put_pair(json, pair);
	json_close(json, ']');
}

static void put_lines(struct json *json, const struct line_pair *pair)
{
	json_open(json, NULL, '{');
	json_text(json, "name", pair->line->name);
	json_text(json, "process", pair->line->process);
	json_text(json, "unit", pair->line->unit);
	json_real(json, "a", pair->means[0]);
	json_real(json, "b", pair->means[1]);
	json_close(json, '}');
}

static void put_run(struct json *json, const char *key, const struct summary *run)
{
	json_open(json, key, '{');
	summary_json_source(json, run);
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
		put_run(json, side ? "b" : "a", comparison->runs[side]);
		json_open(json, side ? "b_runs" : "a_runs", '[');
		for_each_in(run, comparison->runs[side], comparison->run_counts[side])
			put_run(json, NULL, run);
		json_close(json, ']');
	}
	put_pairs(json, "apps", &comparison->apps);
	put_pairs(json, "contexts", &comparison->contexts);
	json_open(json, "series", '[');
	for_each_in(pair, comparison->lines.all, comparison->lines.count)
		put_lines(json, pair);
	json_close(json, ']');
	json_close(json, '}');
}
