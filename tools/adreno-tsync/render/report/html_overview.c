// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/limits/limit_words.h"
#include "render/report/html_overview.h"
#include "render/report/html_text.h"
#include "render/report/sections.h"

static void write_faults(FILE *file, const struct summary *summary)
{
	const struct fault *first = summary->faults[0];

	fprintf(file, "<p class=\"faults\"><b>%zu GPU fault%s</b>%s at %.3f s", summary->fault_count,
		plural(summary->fault_count, "s"), summary->fault_count > 1 ? ", the first" : "",
		to_seconds(fault_time(&first->record)));
	if (first->culprit) {
		fputs(", in ", file);
		html_text(file, first->culprit);
	}
	fputs(" <button id=\"first-fault\">Show</button></p>\n", file);
}

static void write_pace(FILE *file, const struct app *app, const struct phase *phase)
{
	char *pace = phase_pace(app, phase);

	html_element(file, "b", NULL, pace);
	if (!isnan(phase->room.median_ns))
		fprintf(file, ", %.1f ms of headroom", to_ms(phase->room.median_ns));
	free(pace);
}

static size_t hitches_of(const struct summary *summary, const struct app *app)
{
	size_t count = 0;

	for_each_in(context, summary->contexts, summary->context_count)
		count += context->app == app ? context->hitch_count : 0;
	return count;
}

/* What a usual frame of the main phase takes on each side, against its budget */
static void write_gauge(FILE *file, const struct standing *standing)
{
	const double sides[] = { standing->usual[LAP_GPU], standing->usual[LAP_CPU] };
	double budget_ns = standing->budget_ns, most_ns = fmax(budget_ns, fmax(sides[0], sides[1]));

	if (!(budget_ns > 0))
		return;
	fputs("<div class=\"gauge\">", file);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		if (isnan(sides[i]))
			continue;
		fprintf(file, "<span>%s %.1f of %.1f ms</span><div class=\"bar\">",
			i ? "CPU" : "GPU", to_ms(sides[i]), to_ms(budget_ns));
		fprintf(file, "<span style=\"--color:var(--%s);width:%.1f%%\"></span>",
			sides[i] > budget_ns ? "bad" : "active", 100 * sides[i] / most_ns);
		fprintf(file, "<span class=\"budget\" style=\"left:%.1f%%\"></span></div>",
			100 * budget_ns / most_ns);
	}
	fputs("</div>\n", file);
}

static void write_phases(FILE *file, const struct summary *summary, const struct app *app)
{
	double percent_per_ns = 100.0 / (span_length(summary->extent) ?: 1);
	u64 origin = summary->timeline->extent.from;

	fputs("<div class=\"phases\">", file);
	for_each_in(phase, app->phases.all, app->laps.count ? app->phases.count : 0) {
		fprintf(file, "<button class=\"phase %s\" style=\"left:%.2f%%;width:%.2f%%\"",
			limit_label(phase->standing.limit),
			elapsed(summary->extent.from, phase->span.from) * percent_per_ns,
			span_overlap(phase->span, summary->extent) * percent_per_ns);
		fprintf(file, " data-row=\"%zu\" data-from=\"%llu\" data-to=\"%llu\" title=\"",
			app->context->row, elapsed(origin, phase->span.from),
			elapsed(origin, phase->span.to));
		html_text(file, phase->sentence);
		fputs("\">", file);
		write_pace(file, app, phase);
		fputs("</button>\n", file);
	}
	fputs("</div>", file);
}

static void write_app(FILE *file, const struct summary *summary, const struct app *app)
{
	size_t hitches = hitches_of(summary, app);

	fputs("<div class=\"app\" data-rows=\"[", file);
	for (size_t i = 0; i < app->drawing_count; i++)
		fprintf(file, "%s%zu", i ? "," : "", app->drawings[i]->context->row);
	fputs("]\"><p>", file);
	html_element(file, "b", "name", app->name);
	fprintf(file, " <span class=\"limit %s\">%s", limit_label(app->leading->standing.limit),
		app->phases.count > 1 ? "in its main phase, " : "");
	write_pace(file, app, app->leading);
	fprintf(file, "%s</span> ", !app->leading->standing.limit ? ", limit unknown" :
		isnan(app->leading->room.median_ns) ? ", headroom unknown" : "");
	if (hitches)
		fprintf(file, "<button class=\"worst\">%zu hitch%s: show %s</button>", hitches,
			plural(hitches, "es"), hitches > 1 ? "the worst" : "it");
	fputs("</p>\n", file);
	write_gauge(file, &app->leading->standing);
	write_phases(file, summary, app);
	fputs("</div>\n", file);
}

void html_overview(FILE *file, const struct summary *summary)
{
	fputs("<section id=\"overview\">\n", file);
	if (summary->fault_count)
		write_faults(file, summary);
	for (size_t i = 0; i < summary->app_count; i++)
		if (limit_is_said(summary, i) || hitches_of(summary, summary->shown_apps[i]))
			write_app(file, summary, summary->shown_apps[i]);
	if (summary->app_count)
		fprintf(file, "<p class=\"note\">Phases from %.3f to %.3f s%s.</p>\n",
			to_seconds(summary->extent.from), to_seconds(summary->extent.to),
			summary->hitches || summary->fault_count ?
			", with a red mark under each hitch and fault" : "");
	fputs("</section>\n", file);
}
