// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/compute.h"
#include "analysis/frames/cuts.h"
#include "analysis/frames/iterations.h"
#include "analysis/frames/pace.h"
#include "analysis/frames/rhythm.h"
#include "model/stints.h"

/* Frames that a display paces keep its beat to within this share, over this many frames. */
#define IN_STEP		0.25
#define STEP_FRAMES	24
/* So many batches from the middle hold enough iterations of the longest loop to judge it by. */
#define SAMPLE_BATCHES	32768

static bool shows_drawing(const struct surface *surface)
{
	return surface->is_compositor || surface->lead_tid ||
	       (surface->ends && surface->ends != ENDS_PATTERN);
}

static const struct thread *queuer_of(const struct context *context,
				      const struct timeline *timeline)
{
	return threads_find(&timeline->threads, context->batches[context->count / 2].tid);
}

static bool shows_compute(const struct context *context, const struct timeline *timeline)
{
	const struct thread *thread = queuer_of(context, timeline);

	return context->batches[context->count / 2].concurrent ||
	       thread_last_marker(thread, (struct span){ 0, TSYNC_NEVER }, ROLE_COMPUTES);
}

/* Whether the GPU, or the thread that feeds it, goes straight on from most frames to the next */
static bool works_flat_out(const struct surface *surface, const struct timeline *timeline)
{
	const struct thread *thread = queuer_of(surface->context, timeline);
	size_t flat_out = 0;

	for (size_t i = 1; i < surface->frame_count; i++) {
		const struct frame *frame = &surface->frames[i];
		struct span gap = { frame[-1].span.to, frame->first->start };
		u64 idle_ns = thread && thread->state_count ?
			      thread_time_in(thread, gap, THREAD_ASLEEP) : span_length(gap);

		flat_out += hardly_rests(idle_ns, elapsed(gap.from, frame->span.to));
	}
	return 2 * flat_out > surface->frame_count;
}

static bool is_in_step(const struct surface *surface, const struct rates *rates)
{
	size_t lag = min_t(size_t, STEP_FRAMES, surface->frame_count / 2), in_step = 0;

	for (size_t i = lag; i < surface->frame_count; i++) {
		const struct frame *frame = &surface->frames[i];
		double refreshes = elapsed((frame - lag)->span.from, frame->span.from) /
				   rates_period_at(rates, frame->span.from);

		in_step += fabs(refreshes - round(refreshes)) < IN_STEP;
	}
	return in_step > MOST * (surface->frame_count - lag);
}

/* Whether its frames keep time as a display would make them */
static bool keeps_time(const struct surface *surface, const struct timeline *timeline,
		       const struct rates *rates)
{
	struct figures starts = {};
	double drift;

	if (!surface->hz)
		return false;
	for_each_in(frame, surface->frames, surface->frame_count)
		figures_add(&starts, frame->span.from);
	drift = rhythm_drift(&starts);
	figures_clear(&starts);
	if (rates->count && !is_in_step(surface, rates))
		return false;
	/* A loop can fall on such a rate by chance, and a game's load can make it seem to drift. */
	if (works_flat_out(surface, timeline))
		return is_display_rate(surface->hz) && drift < MOST_DRIFT;
	return is_display_rate(surface->hz) || !(drift > MOST_DRIFT);
}

/* Cuts @surface's frames anew if its context is a loop, and returns whether it is. */
static bool cut_into_iterations(struct surface *surface, const struct timeline *timeline)
{
	bool *closes = xcalloc(surface->context->count, sizeof(*closes));
	enum frame_ends ends = iterations_find(closes, surface->context, timeline);

	if (ends) {
		surface->ends = ends;
		cuts_replace(surface, timeline, closes);
		pace_find(surface, timeline, &(struct rates){});
	}
	free(closes);
	return ends;
}

/* Whether it is a loop that keeps to no clock, be it cut as frames or as iterations */
static bool times_itself(const struct surface *surface, const struct timeline *timeline,
			 const struct rates *rates)
{
	struct context sample = *surface->context;
	struct surface loop = { .context = &sample };
	bool found;

	if (keeps_time(surface, timeline, rates))
		return false;
	sample.count = min_t(size_t, sample.count, SAMPLE_BATCHES);
	sample.batches += (surface->context->count - sample.count) / 2;
	found = cut_into_iterations(&loop, timeline) ? !keeps_time(&loop, timeline, rates) :
						       surface->hz;
	free(loop.frames);
	return found;
}

void compute_find(const struct surfaces *surfaces, const struct timeline *timeline,
		  const struct presents *presents, const struct rates *rates)
{
	struct figures drawing_pids = {};
	bool has_compositor = false;

	for (size_t i = 0; i < surfaces->count; i++) {
		has_compositor |= surfaces->all[i]->is_compositor;
		if (shows_drawing(surfaces->all[i]) && surfaces->all[i]->pid)
			figures_add(&drawing_pids, surfaces->all[i]->pid);
	}
	figures_sort(&drawing_pids);
	for (size_t i = 0; i < timeline->context_count; i++) {
		struct surface *surface = surfaces->all[i];
		const struct thread *thread = queuer_of(surface->context, timeline);
		size_t place = FIRST_FROM(drawing_pids.all, drawing_pids.count, surface->pid);
		/* A call that presents would be there, beside its own markers or others' calls. */
		bool would_show = (thread && thread->marker_count) ||
				  (presents->has_layers && !has_compositor && surface->pid);

		if (shows_drawing(surface) ||
		    (place < drawing_pids.count && drawing_pids.all[place] == surface->pid))
			continue;
		if (shows_compute(surface->context, timeline) ||
		    ((!rates->count || would_show) && times_itself(surface, timeline, rates))) {
			cut_into_iterations(surface, timeline);
			surface->unjudged = UNJUDGED_COMPUTE;
		}
	}
	figures_clear(&drawing_pids);
}
