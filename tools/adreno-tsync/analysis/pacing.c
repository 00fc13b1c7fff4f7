// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/causes.h"
#include "analysis/display/cadence.h"
#include "analysis/display/hitches.h"
#include "analysis/frames/frames.h"
#include "analysis/frames/rhythm.h"
#include "analysis/pacing.h"

/* Two measurements of one rate agree this well. */
#define SAME_RATE	0.05
/* KGSL gives an app this priority unless it has the right to ask for a better one. */
#define APP_PRIORITY	8

const char *const frame_ends_phrases[ENDS_KINDS] = {
	[ENDS_NONE] = "nothing",
	[ENDS_FRAME_TIMELINE] = "FrameTimeline",
	[ENDS_MARKER] = "the app's markers",
	[ENDS_FLAG] = "KGSL's EOF flag",
	[ENDS_PATTERN] = "the pattern of its batches",
	[ENDS_GAP] = "--frame-gap",
};

const char *const frame_due_phrases[DUE_KINDS] = {
	[DUE_NONE] = "nothing",
	[DUE_FRAME_TIMELINE] = "FrameTimeline",
	[DUE_COMPOSITOR] = "the compositor's work",
	[DUE_VSYNC] = "vsync events",
	[DUE_RELEASES] = "the release of buffers",
	[DUE_CADENCE] = "the app's own cadence",
};

/* Of the contexts that draw steadily, the one with the most GPU time; or NULL */
static const struct drawing *busiest(const struct pacing *pacing, const struct drawing *except)
{
	const struct drawing *found = NULL;

	for (size_t i = 0; i < pacing->count; i++) {
		const struct drawing *drawing = &pacing->drawings[i];

		if (drawing->hz && drawing != except &&
		    (!found || drawing->context->gpu_ns > found->context->gpu_ns))
			found = drawing;
	}
	return found;
}

/* It must outrank the app, and run at every refresh for most of the time that the app does. */
static bool could_compose(const struct drawing *drawing, const struct drawing *app,
			  double period_ns)
{
	s32 prio = drawing->context->prio;

	return app && drawing->hz && prio >= 0 && prio < APP_PRIORITY &&
	       prio < app->context->prio &&
	       (!period_ns || about(NSEC_PER_SEC / drawing->hz, period_ns, SAME_RATE)) &&
	       (period_ns || drawing->hz > (1 - SAME_RATE) * app->hz) &&
	       drawing->frame_count / drawing->hz > 0.6 * app->frame_count / app->hz;
}

static struct drawing *find_compositor(const struct pacing *pacing, double period_ns)
{
	const struct drawing *first = busiest(pacing, NULL), *second = busiest(pacing, first);
	struct drawing *found = NULL;

	for (size_t i = 0; i < pacing->count; i++) {
		struct drawing *drawing = &pacing->drawings[i];

		if (could_compose(drawing, drawing == first ? second : first, period_ns) &&
		    (!found || drawing->context->prio < found->context->prio))
			found = drawing;
	}
	return found;
}

static void take_rate(struct pacing *pacing, struct display *display,
		      const struct refreshes *refreshes)
{
	if (!display->period_ns && refreshes->count) {
		display->period_ns = refreshes->period_ns;
		pacing->rate_from = refreshes->from;
	}
}

static void find_frames_and_display(struct pacing *pacing, struct display *display,
				    struct frame_evidence *evidence)
{
	struct drawing *compositor;

	display->vsync = refreshes_of_vsync(evidence->timeline, display->period_ns);
	take_rate(pacing, display, &display->vsync);
	display->frame_timeline = refreshes_of_frame_timeline(evidence->timeline,
							      display->period_ns);
	take_rate(pacing, display, &display->frame_timeline);

	evidence->refresh_ns = display->period_ns;
	for (size_t i = 0; i < pacing->count; i++)
		frames_find(&pacing->drawings[i], evidence);
	compositor = find_compositor(pacing, display->period_ns);
	if (!compositor)
		return;
	compositor->is_compositor = true;
	display->compositor = refreshes_of_compositor(compositor, &display->vsync);
	take_rate(pacing, display, &display->compositor);
	if (evidence->refresh_ns == display->period_ns)
		return;

	/* A pattern of batches is easier to find once the length of a refresh is known. */
	evidence->refresh_ns = display->period_ns;
	for (size_t i = 0; i < pacing->count; i++) {
		struct drawing *drawing = &pacing->drawings[i];

		if (drawing != compositor &&
		    (drawing->ends == ENDS_PATTERN || drawing->ends == ENDS_NONE))
			frames_find(drawing, evidence);
	}
}

/* Where the trace shows nothing of the display, the busiest app is the best sign of it. */
static void guess_display(struct pacing *pacing, struct display *display,
			  const struct presents *presents)
{
	const struct drawing *app = busiest(pacing, NULL);

	if (!app)
		return;
	if (!display->period_ns) {
		display->period_ns = cadence_refresh_ns(app);
		display->period_is_guess = true;
		pacing->rate_from = DUE_CADENCE;
	}
	if (app->showing == SHOWS_ALL_FROM_FULL_QUEUE)
		display->releases = refreshes_of_releases(presents_of_dequeues(presents, app),
							  display->period_ns);
}

void pacing_find(struct pacing *pacing, const struct timeline *timeline,
		 const struct pacing_options *options)
{
	struct display display = { .period_ns = options->hz ? NSEC_PER_SEC / options->hz : 0 };
	struct presents presents;

	*pacing = (struct pacing){
		.drawings = xcalloc(timeline->context_count, sizeof(*pacing->drawings)),
		.count = timeline->context_count,
	};
	for (size_t i = 0; i < pacing->count; i++)
		pacing->drawings[i].context = timeline->contexts[i];
	presents_find(&presents, timeline);
	find_frames_and_display(pacing, &display,
				&(struct frame_evidence){ timeline, &presents, options, 0 });
	guess_display(pacing, &display, &presents);
	pacing->refresh_hz = options->hz ?:
			     display.period_ns ? NSEC_PER_SEC / display.period_ns : 0;

	for (size_t i = 0; i < pacing->count; i++)
		hitches_find(&pacing->drawings[i], &display);
	causes_find(pacing->drawings, timeline);
	for (size_t i = 0; i < pacing->count; i++)
		hitches_drop_rests(&pacing->drawings[i]);
	pacing->advice = causes_advice(pacing->drawings, timeline);

	presents_free(&presents);
	free(display.vsync.seen);
	free(display.frame_timeline.seen);
	free(display.compositor.seen);
	free(display.releases.seen);
}

void pacing_free(struct pacing *pacing)
{
	for (size_t i = 0; i < pacing->count; i++) {
		struct drawing *drawing = &pacing->drawings[i];

		for (size_t j = 0; j < drawing->hitch_count; j++)
			hitch_free(&drawing->hitches[j]);
		free(drawing->hitches);
		free(drawing->frames);
	}
	free(pacing->drawings);
	free(pacing->advice);
}
