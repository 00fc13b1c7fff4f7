// SPDX-License-Identifier: GPL-2.0
#include "analysis/display/requests.h"
#include "analysis/display/rest.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "model/stints.h"

/* A thread is asked what it was doing this long before a vsync, which may itself wake it. */
#define BEFORE_VSYNC_NS	(500 * NSEC_PER_USEC)

static bool busy_at(const struct thread *thread, u64 ns)
{
	struct spans busy = {};

	thread_add_busy(&busy, thread, (struct span){ ns, ns + 1 }, true);
	free(busy.all);
	return busy.count;
}

/* The last of @thread's markers that has any of @roles and began in @span, or NULL */
static const struct kept_point *last_marker(const struct thread *thread, struct span span,
					    u32 roles)
{
	size_t i = thread ? FIRST_FROM(thread->markers, thread->marker_count, span.to) : 0;

	for (; i && thread->markers[i - 1].ns > span.from; i--) {
		const struct kept_point *marker = thread->markers[i - 1].marker;

		if (marker && marker->span.from > span.from && point_roles(marker) & roles)
			return marker;
	}
	return NULL;
}

/*
 * From when in @gap the UI thread wanted a frame, as far as the trace shows; or never. It had asked
 * for a vsync, or was in mid-animation: no doFrame had passed since without drawing this surface.
 */
static u64 wanting_from(const struct thread *thread, struct span gap)
{
	const struct kept_point *request = last_marker(thread, gap, ROLE_ASKS_FOR_VSYNC);

	if (request)
		return request->span.from;
	return last_marker(thread, gap, ROLE_ANSWERS_VSYNC) ? TSYNC_NEVER : gap.from;
}

/**
 * struct skipped_vsyncs - those that passed between two frames
 * @passed: how many
 * @wanted: how many of the last the UI thread was too busy to answer
 * @last_ns: the one after them, which began the second frame
 */
struct skipped_vsyncs {
	double passed;
	double wanted;
	u64 last_ns;
};

/*
 * With no doFrame, FrameTimeline's frames begin on the UI thread, and others where they are drawn.
 */
static s32 asking_thread(const struct frame *frame)
{
	const struct present *present = frame->present;

	if (present->asked)
		return present->asked->tid;
	return present->in_timeline ? frame->surface->lead_tid ?: present->pid : present->tid;
}

/* @usual_ns is how long the app usually takes to queue a frame. */
static struct skipped_vsyncs count_vsyncs(const struct frame *frame,
					  const struct timeline *timeline,
					  const struct display *display, double usual_ns)
{
	const struct present *present = frame->present, *before = frame[-1].present;
	const struct thread *thread = threads_find(&timeline->threads, asking_thread(frame));
	u64 tick_ns = display_last_tick(display, TICKS_APP, present->began_ns);
	struct skipped_vsyncs vsyncs = { .last_ns = present->plan.from ?: tick_ns };
	struct span gap = { before->asked ? before->asked->span.to : before->queued_ns,
			    present->began_ns };
	u64 from_ns;

	/* An app may wait until a slow frame is drawn before it asks for the next. */
	if (elapsed(before->began_ns, before->queued_ns) > usual_ns + frame->refresh_ns / 2)
		gap.from = before->queued_ns;
	if (vsyncs.last_ns <= before->began_ns)
		vsyncs.last_ns = present->began_ns;
	vsyncs.passed =
		floor(elapsed(gap.from + BEFORE_VSYNC_NS, vsyncs.last_ns) / frame->refresh_ns);
	from_ns = vsyncs.passed ? wanting_from(thread, gap) : 0;
	for (; vsyncs.wanted < vsyncs.passed; vsyncs.wanted++) {
		u64 ns = vsyncs.last_ns - (vsyncs.wanted + 1) * frame->refresh_ns;

		if (ns < from_ns || !busy_at(thread, ns - BEFORE_VSYNC_NS))
			break;
	}
	/* One that found the thread idle had not been asked for, so an animation had ended. */
	if (vsyncs.wanted < vsyncs.passed && from_ns == gap.from)
		vsyncs.wanted = 0;
	return vsyncs;
}

static double usual_drawing_ns(const struct surface *surface)
{
	struct figures lengths = {};

	for (size_t i = 0; i < surface->frame_count; i++)
		figures_add(&lengths, elapsed(surface->frames[i].present->began_ns,
					      surface->frames[i].present->queued_ns));
	return take_median(&lengths);
}

/* From @from_ns to @to_ns, in @frame's refreshes; negative if that is backwards */
static double refreshes_between(const struct frame *frame, u64 from_ns, u64 to_ns)
{
	return round((s64)(to_ns - from_ns) / frame->refresh_ns);
}

/* How many refreshes @frame missed, where there is no plan and @rested of them were at rest */
static double missed_after_rest(const struct frame *frame, double rested)
{
	double missed = frame->missed - rested;

	/* A frame that follows a rest may just have had further to go. */
	if (rested > 1 && missed == 1)
		return 0;
	/* Between two late frames, one vsync that was not asked for is no rest. */
	return missed + (rested == 1 && missed > 0 && frame[-1].missed);
}

void requests_follow(struct surface *surface, const struct timeline *timeline,
		     const struct display *display)
{
	double usual_ns = usual_drawing_ns(surface);
	/* When the last frame was shown; and since then, the first deadline and the rest */
	u64 shown_ns = 0, deadline_ns = 0;
	double rested = 0;

	for (size_t i = 1; i < surface->frame_count; i++) {
		struct frame *frame = &surface->frames[i];
		const struct present *present = frame->present, *before = frame[-1].present;
		struct skipped_vsyncs vsyncs = count_vsyncs(frame, timeline, display, usual_ns);
		double rest = vsyncs.passed - vsyncs.wanted;
		u64 overdue_ns = vsyncs.wanted * frame->refresh_ns;

		if (surface->wanted == WANTED_FRAME_TIMELINE && present->plan.to) {
			/* A doFrame that begins late takes up a later plan, and seems on time. */
			deadline_ns = deadline_ns ?: elapsed(overdue_ns, present->plan.to);
			rest = refreshes_between(frame, before->plan.from ?: before->began_ns,
						 present->plan.from - overdue_ns) - 1;
		} else if (frame->handed_ns > shown_ns) {
			/* Otherwise it was already waiting when the last one was shown. */
			rested += rest;
		}
		set_rest(frame, rest, vsyncs.last_ns - overdue_ns);
		if (!frame->shown_ns)
			continue;
		/* A window at rest does not stutter because one in motion does. */
		if (rest > 1 && present->has_sibling)
			limit_missed(frame, 0);
		else if (deadline_ns)
			limit_missed(frame,
				     refreshes_between(frame, deadline_ns,
						       frame->shown_ns - present->composing_ns));
		else
			limit_missed(frame, missed_after_rest(frame, rested));
		rested = 0;
		deadline_ns = 0;
		shown_ns = due_is_recorded(surface->due) ? frame->shown_ns : 0;
	}
}
