// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/causes.h"
#include "analysis/display/cadence.h"
#include "analysis/display/shown.h"
#include "analysis/display/wanted.h"
#include "analysis/frames/compute.h"
#include "analysis/frames/cuts.h"
#include "analysis/frames/frame_timeline.h"
#include "analysis/frames/gpu_ends.h"
#include "analysis/frames/layers.h"
#include "analysis/frames/pace.h"
#include "analysis/frames/rhythm.h"
#include "analysis/pacing.h"

/* Priorities below this have KGSL's top ring. An app in the foreground may get the next. */
#define TOP_RING_PRIORITIES 4

static void find_presents(struct presents *presents, const struct timeline *timeline)
{
	*presents = presents_of_calls(timeline);
	layers_add(presents, timeline);
	gpu_ends_add(presents, timeline);
	frame_timeline_add(presents, timeline);
	presents_sort_by_thread(presents);
}

/* Of the surfaces that draw steadily, the one with the most GPU time, or frames; or NULL */
static const struct surface *busiest(const struct surfaces *surfaces, const struct surface *except)
{
	const struct surface *found = NULL;
	u64 most = 0;

	for (size_t i = 0; i < surfaces->count; i++) {
		const struct surface *surface = surfaces->all[i];
		u64 weight =
			surface->frame_count + (surface->context ? surface->context->gpu_ns : 0);

		if (surface->hz && !surface_computes(surface) && surface != except &&
		    weight > most) {
			found = surface;
			most = weight;
		}
	}
	return found;
}

/* It must outrank the app, and run at every refresh for most of the time that the app does. */
static bool could_compose(const struct surface *surface, const struct surface *app,
			  const struct rates *rates)
{
	s32 prio = surface->context->prio;
	const struct frame *middle;

	if (!app || !surface->hz)
		return false;
	middle = &surface->frames[surface->frame_count / 2];
	return prio >= 0 && prio < TOP_RING_PRIORITIES &&
	       prio < app->context->prio &&
	       (rates->count ? about(middle->budget_ns, middle->refresh_ns, SAME_RATE) &&
			       surface->hz * rates->usual_ns > MAJORITY * NSEC_PER_SEC :
			       surface->hz > (1 - SAME_RATE) * app->hz) &&
	       surface->frame_count / surface->hz > MAJORITY * app->frame_count / app->hz;
}

static struct surface *find_compositor(const struct surfaces *surfaces, const struct rates *rates)
{
	const struct surface *first = busiest(surfaces, NULL), *second = busiest(surfaces, first);
	struct surface *found = NULL;

	for (size_t i = 0; i < surfaces->count; i++) {
		struct surface *surface = surfaces->all[i];

		if (could_compose(surface, surface == first ? second : first, rates) &&
		    (!found || surface->context->prio < found->context->prio))
			found = surface;
	}
	return found;
}

static void cut_context(struct surface *surface, const struct frame_evidence *evidence)
{
	cuts_find(surface, evidence);
	pace_find(surface, evidence->timeline, evidence->rates);
}

/* Gives each context a surface of all its frames, and returns the compositor's, if one is seen. */
static struct surface *cut_contexts(struct pacing *pacing, const struct timeline *timeline,
				    const struct pacing_options *options)
{
	struct presenters presenters;
	struct frame_evidence evidence = { timeline, &presenters, options, &pacing->display.rates };
	struct surface *compositor;

	presenters_init(&presenters, &pacing->presents);
	for (size_t i = 0; i < timeline->context_count; i++) {
		surfaces_add(&pacing->surfaces)->context = timeline->contexts[i];
		cut_context(pacing->surfaces.all[i], &evidence);
	}
	compositor = find_compositor(&pacing->surfaces, evidence.rates);
	if (compositor && display_add_compositor(&pacing->display, compositor))
		/* A pattern of batches is easier to find once the length of a refresh is known. */
		for (size_t i = 0; i < timeline->context_count; i++)
			if (pacing->surfaces.all[i] != compositor)
				cut_context(pacing->surfaces.all[i], &evidence);
	presenters_free(&presenters);
	return compositor;
}

/* One app can use several contexts for a frame. The frame is that of the one to end last. */
static void find_finishers(const struct surface *surface)
{
	for (size_t i = 0; i < surface->frame_count; i++) {
		const struct frame *frame = &surface->frames[i];
		struct present *present = frame->present;

		if (present &&
		    (!present->finisher || frame->span.to > present->finisher->span.to)) {
			present->finisher = frame;
			present->finisher_place = i;
		}
	}
}

/* The processes whose frames the display is recorded to have shown, with how many, by pid */
struct shown_process {
	u64 pid;
	size_t frames;
};

static int by_pid(const void *first, const void *second)
{
	const struct shown_process *a = first, *b = second;

	return ORDER(a->pid, b->pid) ?: ORDER(b->frames, a->frames);
}

/*
 * SurfaceFlinger's own frames are no app's. Nor are those that go into a BufferQueue that is no
 * layer's, or the batches of a process whose frames the trace records better.
 */
static bool is_off_screen(const struct surface *surface, const struct presents *presents,
			  const struct shown_process *shown, size_t count)
{
	const struct present *present = surface->frames->present;
	size_t i = FIRST_FROM(shown, count, (u32)surface->pid);

	if (!surface->frames->surface)
		return true;
	/* Redaction merges the hidden apps, and drops the signs of when each wanted a frame. */
	if (due_is_recorded(surface->due) && surface->pid == REDACTED_PID)
		return true;
	if (due_is_recorded(surface->due) || surface->is_compositor)
		return false;
	if (surface->pid && surface->pid == presents->compositor_pid)
		return true;
	if (present && present->queuings)
		return presents->has_layers;
	return !present && i < count && shown[i].pid == (u32)surface->pid &&
	       2 * shown[i].frames > surface->frame_count;
}

static void set_aside_off_screen(struct pacing *pacing)
{
	struct shown_process *shown = xcalloc(pacing->surfaces.count, sizeof(*shown));
	struct surface **all = pacing->surfaces.all;
	size_t count = 0;

	for (size_t i = 0; i < pacing->surfaces.count; i++)
		if (due_is_recorded(all[i]->due))
			shown[count++] =
				(struct shown_process){ (u32)all[i]->pid, all[i]->frame_count };
	SORT(shown, count, by_pid);
	for (size_t i = 0; i < pacing->surfaces.count; i++)
		if (all[i]->ends && all[i]->frame_count && !surface_computes(all[i]) &&
		    is_off_screen(all[i], &pacing->presents, shown, count))
			all[i]->unjudged = UNJUDGED_OFF_SCREEN;
	free(shown);
}

static enum unjudged why_unjudged(const struct surface *surface, const struct timeline *timeline,
				  const struct display *display)
{
	size_t placed = 0, whole = 0;

	for (size_t i = 0; i < surface->frame_count; i++) {
		placed += surface->frames[i].placed;
		whole += !spans_touch(&timeline->losses, surface->frames[i].span.from,
				      surface->frames[i].span.to);
	}
	if (surface->frame_count && !placed)
		return UNJUDGED_NO_TIMES;
	if (2 * whole < surface->frame_count)
		return UNJUDGED_HOLES;
	if (!surface->ends)
		return UNJUDGED_NO_FRAMES;
	if (surface->due || surface->frame_count <= RHYTHM_MIN_INTERVALS)
		return UNJUDGED_TOO_FEW;
	return surface->frames->present && !display->rates.count ? UNJUDGED_NO_DISPLAY :
								   UNJUDGED_UNSTEADY;
}

static void judge(struct surface *surface, const struct timeline *timeline,
		  const struct display *display)
{
	if (surface->ends && surface->frame_count) {
		shown_find(surface, timeline, display);
		if (surface->due)
			wanted_find(surface, timeline, display);
	}
	for (size_t i = 0; i < surface->frame_count; i++) {
		struct frame *frame = &surface->frames[i];
		struct span wait = { frame->due_ns, frame->shown_ns };

		surface->judged += !!frame->due_ns;
		/* A frame time is no measure of an app that chose to wait. */
		if (frame->rest_ns && surface->wanted != WANTED_ALWAYS)
			frame->interval_ns = 0;
		if (!frame->missed)
			continue;
		surface->hitches = array_grow(surface->hitches, surface->hitch_count,
					      sizeof(*surface->hitches));
		surface->hitches[surface->hitch_count++] = (struct hitch){
			.span = { shown_on_screen_ns(surface, display, frame->due_ns),
				  shown_on_screen_ns(surface, display, frame->shown_ns) },
			.missed = frame->missed,
			.doubt = timeline_fault_during(timeline, wait) ? DOUBT_NONE : frame->doubt,
			.frame = i,
		};
	}
	if (!surface->judged) {
		surface->unjudged = why_unjudged(surface, timeline, display);
		surface->due = DUE_NONE;
	}
}

char *pacing_find(struct pacing *pacing, const struct timeline *timeline,
		  const struct pacing_options *options)
{
	struct surfaces *surfaces = &pacing->surfaces;
	struct display *display = &pacing->display;
	const struct surface *app;
	struct surface *compositor;

	*pacing = (struct pacing){};
	find_presents(&pacing->presents, timeline);
	display_find(display, timeline, &pacing->presents, options->hz);
	compositor = cut_contexts(pacing, timeline, options);
	for (size_t i = 0; i < timeline->context_count; i++)
		find_finishers(surfaces->all[i]);
	surfaces_add_presented(surfaces, &pacing->presents, timeline);
	for (size_t i = 0; i < surfaces->count; i++) {
		surfaces->all[i]->is_compositor = compositor &&
						  surfaces->all[i]->context == compositor->context;
		if (i >= timeline->context_count || surfaces->all[i] == compositor)
			pace_find(surfaces->all[i], timeline, &display->rates);
	}
	if (!options->hz && !options->has_gap)
		compute_find(surfaces, timeline, &pacing->presents, &display->rates);
	set_aside_off_screen(pacing);

	/* Where the trace shows nothing of the display, the busiest app is the best sign of it. */
	app = display->rates.count ? NULL : busiest(surfaces, NULL);
	display->guess_ns = app ? cadence_refresh_ns(app) : 0;
	pacing->refresh_hz = options->hz ?: display->rates.from ?
			     NSEC_PER_SEC / display->rates.usual_ns : 0;
	for (size_t i = 0; i < surfaces->count; i++)
		if (!surfaces->all[i]->unjudged)
			judge(surfaces->all[i], timeline, display);
	causes_find(surfaces, timeline, pacing->presents.compositor_pid);
	pacing->advice = causes_advice(surfaces, timeline);
	pacing->drawings = drawings_gather(surfaces, timeline);
	/* A capture of an idle GPU is a true answer. */
	if (pacing->drawings.count || timeline->info->has_batches ||
	    timeline->info->format == INPUT_CAPTURE)
		return NULL;
	pacing_free(pacing);
	return xasprintf("%s: it has no GPU batches and no frames. %s, %s", timeline->info->name,
			 "While an app draws, record atrace's gfx and view",
			 "or adreno_tsync/* or kgsl/adreno_cmdbatch_*");
}

void pacing_free(struct pacing *pacing)
{
	drawings_free(&pacing->drawings);
	for (size_t i = 0; i < pacing->surfaces.count; i++)
		free(pacing->surfaces.all[i]);
	free(pacing->surfaces.all);
	free(pacing->presents.all);
	display_free(&pacing->display);
	free(pacing->advice);
}
