// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/limits/limit_words.h"
#include "render/report/limits_json.h"

/* 'convert --table markers' has the rest. */
#define LISTED_MARKERS 20

static void put_whole(struct json *json, const char *key, double value)
{
	json_real(json, key, round(value));
}

static void put_laps(struct json *json, const char *key, struct laps laps, enum lap_figure figure)
{
	struct figures figures = laps_figures(laps, figure);
	struct spread spread = figures_spread(&figures);

	json_spread(json, key, &spread);
}

static void put_limit(struct json *json, const struct phase *phase)
{
	json_text(json, "limit", limit_names[phase->standing.limit].key);
	put_whole(json, "budget_ns", phase->standing.budget_ns);
	put_whole(json, "headroom_ns", phase->room.median_ns);
	put_whole(json, "headroom_p99_ns", phase->room.p99_ns);
}

void limits_json_of_context(struct json *json, const struct app *app)
{
	put_limit(json, app->leading);
	put_laps(json, "frame_cpu_ns", app->laps, LAP_CPU);
}

/* The spreads are of @laps, and the rest is of @phase. */
static void put_standing(struct json *json, const struct phase *phase, struct laps laps,
			 const struct timeline *timeline)
{
	const struct room *room = &phase->room;

	put_limit(json, phase);
	json_real(json, "hz", room->hz);
	json_real(json, "refresh_hz", NSEC_PER_SEC / phase->standing.usual[LAP_REFRESH]);
	json_bool(json, "judder", phase->standing.judders);
	json_integer(json, "tid", room->tid, room->tid);
	json_text(json, "thread", room->tid ? timeline_thread_name(timeline, room->tid) : NULL);
	put_whole(json, "gpu_hz", room->gpu_hz);
	put_whole(json, "gpu_cap_hz", room->cap_hz);
	if (room->higher)
		json_bool(json, "higher_clock", room->higher == HIGHER_YES);
	else
		json_null(json, "higher_clock");
	put_whole(json, "higher_hz", room->higher_hz);
	put_laps(json, "frame_time_ns", laps, LAP_TIME);
	put_laps(json, "frame_cpu_ns", laps, LAP_CPU);
	put_laps(json, "frame_gpu_ns", laps, LAP_GPU);
}

static void put_phases(struct json *json, const struct app *app, const struct timeline *timeline)
{
	json_open(json, "phases", '[');
	for_each_in(phase, app->phases.all, app->laps.count ? app->phases.count : 0) {
		char *range = phase_range(phase);

		json_open(json, NULL, '{');
		json_count(json, "start_ns", phase->span.from);
		json_count(json, "end_ns", phase->span.to);
		json_text(json, "range", range);
		json_text(json, "sentence", phase->sentence);
		put_standing(json, phase, phase->laps, timeline);
		json_close(json, '}');
		free(range);
	}
	json_close(json, ']');
}

static void put_gaps(struct json *json, const struct gaps *gaps)
{
	json_real(json, "gpu_idle_percent", 100.0 * gaps->ns / gaps->known_ns);
	json_open(json, "gaps", '[');
	for_each_in(gap, gaps->all, gaps->count) {
		json_open(json, NULL, '{');
		json_text(json, "doing", doing_names[gap->doing].key);
		json_integer(json, "tid", gap->tid, gap->tid);
		json_text(json, "marker", gap->marker);
		json_count(json, "ns", gap->ns);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_markers(struct json *json, struct marker_costs costs)
{
	json_open(json, "markers", '[');
	for_each_in(cost, costs.all, min_t(size_t, costs.count, LISTED_MARKERS)) {
		json_open(json, NULL, '{');
		json_text(json, "marker", cost->name);
		json_count(json, "count", cost->count);
		put_whole(json, "wall_ns", cost->wall_ns);
		put_whole(json, "cpu_ns", cost->cpu_ns);
		put_whole(json, "gpu_ns", cost->gpu_ns);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void limits_json_name(struct json *json, const struct app *app)
{
	json_integer(json, "pid", app->pid, app->pid);
	json_text(json, "process", app->context->process_name);
	json_open(json, "contexts", '[');
	for (size_t i = 0; i < app->drawing_count; i++)
		if (app->drawings[i]->context->count)
			json_count(json, NULL, app->drawings[i]->context->key.id);
	json_close(json, ']');
	json_text(json, "kind", lap_names[app->laps.kind].key);
}

void limits_json_apps(struct json *json, const struct summary *summary)
{
	json_open(json, "apps", '[');
	for (size_t i = 0; i < summary->app_count; i++) {
		const struct app *app = summary->shown_apps[i];

		json_open(json, NULL, '{');
		limits_json_name(json, app);
		json_text(json, "sentence", app->sentence);
		put_standing(json, app->leading, app->laps, summary->timeline);
		put_gaps(json, &app->gaps);
		put_phases(json, app, summary->timeline);
		put_markers(json, marker_costs_of(summary->markers, app->pid));
		json_close(json, '}');
	}
	json_close(json, ']');
}
