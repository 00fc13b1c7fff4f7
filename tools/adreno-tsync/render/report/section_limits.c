// SPDX-License-Identifier: GPL-2.0
/* What limits each app, its phases, and where its time goes */
#include <math.h>

#include "analysis/limits/limit_words.h"
#include "model/stints.h"
#include "render/report/sections.h"

/* The JSON has the rest. */
#define SAID_APPS	5
#define SAID_PHASES	16
#define SAID_GAPS	4
#define SAID_MARKERS	5
#define LEAST_GAP_SHARE	0.005

static void say_gaps(const struct page *page, const struct app *app,
		     const struct timeline *timeline)
{
	const struct gaps *gaps = &app->gaps;
	size_t count = 0;

	if (!gaps->known_ns)
		return;
	while (count < min_t(size_t, gaps->count, SAID_GAPS) &&
	       gaps->all[count].ns > LEAST_GAP_SHARE * gaps->known_ns)
		count++;
	page_say(page, STYLE_PLAIN,
		 "The trace shows no %s for it. Its %llu batches took %.3f s of GPU time, and left it idle for %.1f%% of the time%s",
		 surface_computes(app->surface) ? "display" : "frames", app->batches,
		 to_seconds(app->gpu_ns), 100.0 * gaps->ns / gaps->known_ns, count ? ":" : ".");
	for_each_in(gap, gaps->all, count) {
		char *who = gap->tid ? thread_title(timeline, gap->tid) : xasprintf("the app");
		bool is_threads = gap->doing < DOING_QUEUED;

		page_say(page, STYLE_ITEM, "%.1f%%, %.1f ms in all, while %s%s%s%s%s.",
			 100.0 * gap->ns / gaps->known_ns, to_ms(gap->ns), is_threads ? who : "",
			 is_threads ? " " : "", doing_names[gap->doing].phrase,
			 gap->marker ? " in " : "", gap->marker ?: "");
		free(who);
	}
}

static void say_phases(const struct page *page, const struct app *app)
{
	struct figures lengths = {};
	u64 least_ns;

	if (app->phases.count == 1)
		return;
	for_each_in(phase, app->phases.all, app->phases.count)
		figures_add(&lengths, span_length(phase->span));
	figures_sort(&lengths);
	least_ns = lengths.all[lengths.count - min_t(size_t, lengths.count, SAID_PHASES)];
	figures_clear(&lengths);
	page_say(page, STYLE_PLAIN, "It has %zu phases, %s given as --range takes it:",
		 app->phases.count, app->phases.count > SAID_PHASES ? "of which each long one is" : "each");
	for_each_in(phase, app->phases.all, app->phases.count) {
		char *range = phase_range(phase);

		if (span_length(phase->span) >= least_ns)
			page_say(page, STYLE_ITEM, "%s: %s", range, phase->sentence);
		free(range);
	}
}

/* Beside an app that is on the screen, those that are not are only in the JSON. */
static size_t count_said(const struct summary *summary)
{
	size_t count = min_t(size_t, summary->app_count, SAID_APPS);

	while (count > 1 && app_is_backstage(summary->shown_apps[count - 1]))
		count--;
	return count;
}

bool limit_is_said(const struct summary *summary, size_t i)
{
	const struct standing *standing = &summary->shown_apps[i]->leading->standing;

	return i < count_said(summary) && (!i || standing->limit || standing->judders);
}

void section_limits(const struct page *page, const struct summary *summary)
{
	for (size_t i = 0; i < summary->app_count; i++) {
		const struct app *app = summary->shown_apps[i];
		enum limit limit = app->leading->standing.limit;

		if (!limit_is_said(summary, i))
			continue;
		page_say(page, app->leading->room.median_ns < 0 ? STYLE_MIXED_NEWS : STYLE_HEADING,
			 "Limit of %s: %s", app->name, limit_label(limit));
		page_say(page, STYLE_PLAIN, "%s", app->sentence);
		say_gaps(page, app, summary->timeline);
		say_phases(page, app);
	}
}

static void say_markers(const struct page *page, const struct app *app, struct marker_costs costs)
{
	static const char *const titles[] = {
		"", "count", "CPU in all", "GPU in all", "length each", "CPU each", "GPU each", NULL
	};
	struct table table = {};

	table_header(&table, titles);
	for_each_in(cost, costs.all, min_t(size_t, costs.count, SAID_MARKERS)) {
		table_row(&table, ROW_PLAIN);
		table_cell(&table, "%s", cost->name);
		table_cell(&table, "%llu", cost->count);
		table_ms(&table, cost->cpu_ns, true);
		table_ms(&table, cost->gpu_ns, true);
		table_ms(&table, cost->wall_ns / cost->count, true);
		table_ms(&table, cost->cpu_ns / cost->count, true);
		table_ms(&table, cost->gpu_ns / cost->count, true);
	}
	page_say(page, STYLE_HEADING, "Heaviest markers of %s, in ms", app->name);
	page_table(page, &table);
}

void section_markers(const struct page *page, const struct summary *summary)
{
	bool said = false;

	for (size_t i = 0; i < count_said(summary); i++) {
		const struct app *app = summary->shown_apps[i];
		struct marker_costs costs = marker_costs_of(summary->markers, app->pid);

		if (costs.count && (!i || app->leading->standing.limit)) {
			say_markers(page, app, costs);
			said = true;
		}
	}
	if (said)
		page_say(page, STYLE_NOTE,
			 "Each includes those inside it, and the GPU time of the batches queued in it. 'convert --table markers' has all.");
}
