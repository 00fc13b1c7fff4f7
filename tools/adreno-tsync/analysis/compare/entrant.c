// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/entrant.h"

static void add_hitches(struct entrant *entrant, const struct context_summary *context)
{
	const struct drawing *drawing = context->drawing;

	entrant->judged += context->judged;
	entrant->hitches += context->hitch_count;
	for_each_in(hitch, drawing->hitches, drawing->hitch_count) {
		enum cause cause = hitch->reasons->cause;

		entrant->by_cause[cause]++;
		if (cause == CAUSE_CPU_BUSY || cause == CAUSE_CPU_STARVED ||
		    cause == CAUSE_CPU_BLOCKED)
			entrant->cpu_lost_ns += span_length(hitch->span);
	}
}

static struct entrant entrant_of_app(const struct summary *run, const struct app *app)
{
	struct entrant entrant = {
		.run = run, .app = app, .name = app->name, .named_by = app->context,
		.of = {
			[MEASURE_CYCLES] = laps_figures(app->laps, LAP_CYCLES),
			[MEASURE_CPU_TIME] = laps_figures(app->laps, LAP_CPU),
			[MEASURE_FRAME_TIME] = laps_figures(app->laps, LAP_TIME),
		},
		.missed = laps_figures(app->laps, LAP_MISSED), .frames = app->laps.count,
	};
	double cycles = 0, ns = 0;

	/* What stands in for it without batches counts waits too, and is no measure of work. */
	if (app->batches)
		entrant.of[MEASURE_GPU_TIME] = laps_figures(app->laps, LAP_GPU);
	for_each_in(lap, app->laps.all, app->laps.count) {
		if (!isnan(lap->of[LAP_CYCLES])) {
			cycles += lap->of[LAP_CYCLES];
			ns += lap->of[LAP_GPU];
		}
	}
	entrant.gpu_hz = NSEC_PER_SEC * cycles / ns;
	return entrant;
}

struct entrants entrants_of_apps(const struct summary *run)
{
	struct entrants entrants = { xcalloc(run->app_count, sizeof(*entrants.all)), 0 };
	struct entrant **by_app = xcalloc(run->apps.count, sizeof(*by_app));

	for (; entrants.count < run->app_count; entrants.count++) {
		const struct app *app = run->shown_apps[entrants.count];

		entrants.all[entrants.count] = entrant_of_app(run, app);
		by_app[app - run->apps.all] = &entrants.all[entrants.count];
	}
	for_each_in(context, run->contexts, run->context_count)
		add_hitches(by_app[context->app - run->apps.all], context);
	free(by_app);
	return entrants;
}

static struct entrant entrant_of_context(const struct summary *run,
					 const struct context_summary *context)
{
	struct entrant entrant = {
		.run = run, .app = context->app, .context = context, .name = context->name,
		.named_by = context->context, .frames = context->frames,
		.gpu_hz = context->gpu_hz ?: NAN,
	};

	for_each_in(frame, context->drawing->frames, context->frames) {
		if (frame_has_gpu_time(frame))
			figures_add(&entrant.of[MEASURE_GPU_TIME], frame->gpu_ns);
		if (frame_has_gpu_time(frame) && frame->cycles)
			figures_add(&entrant.of[MEASURE_CYCLES], frame->cycles);
		if (frame->interval_ns)
			figures_add(&entrant.of[MEASURE_FRAME_TIME], frame->interval_ns);
		if (frame->shown_ns && frame_on_judged_surface(frame))
			figures_add(&entrant.missed, frame->missed);
	}
	add_hitches(&entrant, context);
	return entrant;
}

struct entrants entrants_of_contexts(const struct summary *run)
{
	struct entrants entrants = { xcalloc(run->context_count, sizeof(*entrants.all)), 0 };

	for_each_in(context, run->contexts, run->context_count)
		entrants.all[entrants.count++] = entrant_of_context(run, context);
	return entrants;
}

void entrant_free(struct entrant *entrant)
{
	for (int measure = 0; measure < MEANS; measure++)
		figures_clear(&entrant->of[measure]);
	figures_clear(&entrant->missed);
}
