// SPDX-License-Identifier: GPL-2.0
#include "analysis/display/requests.h"
#include "analysis/display/rest.h"
#include "analysis/frames/pace.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "model/stints.h"

/* A thread is asked what it was doing this long before a vsync, which may itself wake it. */
#define BEFORE_VSYNC_NS	(500 * NSEC_PER_USEC)

/* How many vsyncs in a row, before the one that ends @span, found @thread busy */
static double count_busy(const struct thread *thread, struct span span, double refresh_ns)
{
	struct spans busy = {};
	double count = 0;

	thread_add_busy(&busy, thread,
			(struct span){ elapsed(BEFORE_VSYNC_NS, span.from), span.to }, true);
	spans_merge(&busy);
	for (size_t i = busy.count; i--;) {
		double ns = span.to - (count + 1) * refresh_ns - BEFORE_VSYNC_NS;

		if (ns >= busy.all[i].to)
			break;
		count = fmax(count, floor((span.to - BEFORE_VSYNC_NS - (double)busy.all[i].from) /
					  refresh_ns));
	}
	free(busy.all);
	return count;
}

/**
 * struct skipped_vsyncs - those that passed between two frames
 * @passed: how many
 * @wanted: how many of the last the UI thread was too busy to answer
 * @last_ns: the one after them, which began the second frame
 * @were_answered: a doFrame came between, for something else
 */
struct skipped_vsyncs {
	double passed;
	double wanted;
	u64 last_ns;
	bool were_answered;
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
	const struct kept_point *request;
	u64 from_ns;

	/* An app may wait until a slow frame is drawn before it asks for the next. */
	if (elapsed(before->began_ns, before->queued_ns) > usual_ns + frame->refresh_ns / 2)
		gap.from = before->queued_ns;
	if (vsyncs.last_ns <= before->began_ns)
		vsyncs.last_ns = present->began_ns;
	vsyncs.passed =
		floor(elapsed(gap.from + BEFORE_VSYNC_NS, vsyncs.last_ns) / frame->refresh_ns);
	if (!vsyncs.passed)
		return vsyncs;
	vsyncs.were_answered = thread_last_marker(thread, gap, ROLE_ANSWERS_VSYNC);
	/* An animation asks for its next vsync inside doFrame. */
	request = thread_last_marker(thread, (struct span){ before->began_ns, gap.to },
				     ROLE_ASKS_FOR_VSYNC);
	if (request && present->began_late) {
		vsyncs.wanted =
			fmin(vsyncs.passed, floor(elapsed(request->span.from, vsyncs.last_ns) /
						  frame->refresh_ns));
		return vsyncs;
	}
	/* With no request since that doFrame, it is in mid-animation until one draws nothing. */
	from_ns = vsyncs.were_answered ? TSYNC_NEVER : gap.from;
	if (request && request->span.from > gap.from)
		from_ns = request->span.from;
	if (from_ns < vsyncs.last_ns) {
		struct span look = { max_t(u64, from_ns, elapsed(LONGEST_LOOK_NS, vsyncs.last_ns)),
				     vsyncs.last_ns };

		vsyncs.wanted = count_busy(thread, look, frame->refresh_ns);
		if (look.from > from_ns &&
		    (vsyncs.wanted + 1) * frame->refresh_ns > LONGEST_LOOK_NS)
			vsyncs.wanted = floor((look.to - from_ns) / frame->refresh_ns);
		vsyncs.wanted = fmin(vsyncs.wanted, vsyncs.passed);
	}
	/* One that found the thread idle had not been asked for, so an animation had ended. */
	if (vsyncs.wanted < vsyncs.passed && from_ns == gap.from && !request)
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

/*
 * Android can send an app only every second or third vsync, and an app can pace itself likewise.
 * It then rests for as long before many frames, and hardly ever for less. Returns how long.
 */
static double steady_rest(const struct frame *frames, const struct skipped_vsyncs *vsyncs,
			  size_t count)
{
	struct figures rests = {};
	size_t times, sooner = 0;
	double rest;

	for (size_t i = 1; i < count; i++)
		if (!vsyncs[i].wanted && !vsyncs[i].were_answered)
			figures_add(&rests, vsyncs[i].passed);
	rest = figures_commonest(&rests, &times);
	figures_clear(&rests);
	for (size_t i = 1; i < count; i++)
		sooner += round(elapsed(frames[i - 1].present->began_ns,
					frames[i].present->began_ns) /
				frames->refresh_ns) <= rest;
	return times > RHYTHM_MIN_INTERVALS && times > (1 - MAJORITY) * count &&
	       sooner < NEGLIGIBLE * count &&
	       (rest + 1) * frames->refresh_ns < NSEC_PER_SEC / SLOWEST_HZ ? rest : 0;
}

/* Makes such a rest a part of each frame's budget. */
static void take_steady_rests(struct surface *surface, struct skipped_vsyncs *vsyncs)
{
	struct frame *frames = surface->frames;

	for (size_t first = 0, end; first < surface->frame_count; first = end) {
		double rest;

		end = pace_stretch_end(surface, first);
		rest = steady_rest(frames + first, vsyncs + first, end - first);
		for (size_t i = first; rest && i < end; i++) {
			frames[i].budget_ns += rest * frames[i].refresh_ns;
			limit_missed(&frames[i], frames[i].missed - rest);
			vsyncs[i].passed = fmax(vsyncs[i].passed - rest, 0);
			vsyncs[i].wanted = fmin(vsyncs[i].wanted, vsyncs[i].passed);
		}
	}
}

void requests_follow(struct surface *surface, const struct timeline *timeline,
		     const struct display *display)
{
	double usual_ns = usual_drawing_ns(surface);
	struct skipped_vsyncs *all = xcalloc(surface->frame_count, sizeof(*all));
	/* When the last frame was shown; and since then, the first deadline and the rest */
	u64 shown_ns = 0, deadline_ns = 0;
	double rested = 0;

	for (size_t i = 1; i < surface->frame_count; i++)
		all[i] = count_vsyncs(&surface->frames[i], timeline, display, usual_ns);
	take_steady_rests(surface, all);
	for (size_t i = 1; i < surface->frame_count; i++) {
		struct frame *frame = &surface->frames[i];
		const struct present *present = frame->present, *before = frame[-1].present;
		struct skipped_vsyncs vsyncs = all[i];
		double rest = vsyncs.passed - vsyncs.wanted;
		u64 overdue_ns = vsyncs.wanted * frame->refresh_ns;

		if (surface->wanted == WANTED_FRAME_TIMELINE && present->plan.to) {
			/* A doFrame that begins late takes up a later plan, and seems on time. */
			deadline_ns = deadline_ns ?: elapsed(overdue_ns, present->plan.to);
			rest = refreshes_between(frame, before->plan.from ?: before->began_ns,
						 present->plan.from - overdue_ns) -
			       fmax(round(frame->budget_ns / frame->refresh_ns), 1);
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
	free(all);
}
