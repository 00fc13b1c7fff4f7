// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/wanted.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "model/stints.h"

/* An app that is idle for this long has stopped, as when it is put in the background. */
#define STOPPED_NS	(2 * NSEC_PER_SEC)
/* A gap this long is no longer a skipped beat. An app that lives mostly in such draws on demand. */
#define LONG_GAP_NS	(100 * NSEC_PER_MSEC)
/* A frame passes through this many threads: a UI's or a game's, a renderer's and a driver's. */
#define PIPELINE_THREADS 3
/* A thread is asked what it was doing this long before a vsync, which may itself wake it. */
#define BEFORE_VSYNC_NS	(500 * NSEC_PER_USEC)

/* Of what @frame has missed, only @missed was wanted. */
static void limit_missed(struct frame *frame, double missed)
{
	missed = clamp_t(double, missed, 0, frame->missed);
	if (frame->missed)
		frame->due_ns = frame->shown_ns - (u64)(elapsed(frame->due_ns, frame->shown_ns) *
							missed / frame->missed);
	frame->missed = missed;
}

/* The app rested for @refreshes before @frame, which it wanted from @wanted_ns on. */
static void set_rest(struct frame *frame, double refreshes, u64 wanted_ns)
{
	frame->rest_ns = fmin(fmax(refreshes, 0) * frame->refresh_ns,
			      elapsed(frame[-1].ready_ns, wanted_ns));
}

static bool busy_at(const struct thread *thread, u64 ns)
{
	struct spans busy = {};

	thread_add_busy(&busy, thread, (struct span){ ns, ns + 1 }, true);
	free(busy.all);
	return busy.count;
}

/* When @thread last asked for a vsync during @span, or never */
static u64 request_in(const struct thread *thread, struct span span)
{
	size_t i = thread ? FIRST_FROM(thread->markers, thread->marker_count, span.to) : 0;

	for (; i && thread->markers[i - 1].ns > span.from; i--)
		if (thread->markers[i - 1].marker &&
		    point_roles(thread->markers[i - 1].marker) & ROLE_ASKS_FOR_VSYNC)
			return thread->markers[i - 1].ns;
	return TSYNC_NEVER;
}

/*
 * How many vsyncs passed before @frame with none wanted. One that finds the UI thread idle was not
 * asked for, or led to nothing. One that finds it busy was wanted if the app was in mid-animation,
 * or is recorded to have asked.
 */
static u32 vsyncs_at_rest(struct frame *frame, const struct timeline *timeline,
			  const struct display *display)
{
	const struct present *present = frame->present, *before = frame[-1].present;
	const struct thread *thread = threads_find(&timeline->threads,
						   present->asked ? present->asked->tid : present->tid);
	struct span gap = { before->asked ? before->asked->span.to : before->queued_ns,
			    present->began_ns };
	u64 vsync_ns = display_last_tick(display, TICKS_APP, gap.to), asked_ns;
	double passed, rested = 0;

	if (vsync_ns <= before->began_ns)
		vsync_ns = gap.to;
	passed = floor(elapsed(gap.from + BEFORE_VSYNC_NS, vsync_ns) / frame->refresh_ns);
	asked_ns = passed ? request_in(thread, gap) : 0;
	/* Only the last part of a long rest can have been wanted. */
	if (passed * frame->refresh_ns > STOPPED_NS && !busy_at(thread, gap.from + span_length(gap) / 2))
		rested = ceil(passed / 2);
	for (double back = passed - rested; back >= 1; back--) {
		u64 ns = vsync_ns - back * frame->refresh_ns;

		if (!busy_at(thread, ns - BEFORE_VSYNC_NS) || (rested && ns < asked_ns))
			rested = passed - back + 1;
		if (rested && asked_ns == TSYNC_NEVER) {
			rested = passed;
			break;
		}
	}
	set_rest(frame, rested, vsync_ns);
	return fmin(rested, U32_MAX);
}

static void follow_requests(struct surface *surface, const struct timeline *timeline,
			    const struct display *display)
{
	/* Since the last frame that was shown: the vsyncs at rest, and the first deadline */
	double rested = 0;
	u64 deadline_ns = 0;

	for (size_t i = 1; i < surface->frame_count; i++) {
		struct frame *frame = &surface->frames[i];
		const struct present *present = frame->present, *before = frame[-1].present;
		double missed;

		if (surface->wanted == WANTED_FRAME_TIMELINE && present->plan.to) {
			deadline_ns = deadline_ns ?: present->plan.to;
			set_rest(frame, round(elapsed(before->plan.from ?: before->began_ns,
						      present->plan.from) / frame->refresh_ns) - 1,
				 present->plan.from);
		} else {
			rested += vsyncs_at_rest(frame, timeline, display);
		}
		if (!frame->shown_ns)
			continue;
		missed = frame->missed - rested;
		if (deadline_ns)
			missed = round(elapsed(deadline_ns + present->composing_ns, frame->shown_ns) /
				       frame->refresh_ns);
		/* With no plan, a frame that follows a rest may just have had further to go. */
		else if (rested > 1 && missed == 1)
			missed = 0;
		limit_missed(frame, missed);
		rested = 0;
		deadline_ns = 0;
	}
}

/* For how much of @gap one of the threads that lead up to @frame had something to do */
static u64 busy_ns(const struct frame *frame, const struct timeline *timeline, struct span gap)
{
	s32 tid = frame_queuer(frame) ?: frame->surface->lead_tid, pid = frame->surface->pid;
	/* An engine's own wait for its next frame is a marker too, but never a long one. */
	bool in_markers = span_length(gap) >= LONG_GAP_NS;
	struct spans busy = {};
	u64 ns = 0;

	for (int hop = 0; tid && hop < PIPELINE_THREADS; hop++) {
		const struct thread *thread = threads_find(&timeline->threads, tid);
		s32 owner = timeline_thread_pid(timeline, tid);

		if (hop && pid && owner && owner != pid)
			break;
		thread_add_busy(&busy, thread, gap, in_markers && (!hop || tid == pid));
		tid = thread_longest_stint(thread, gap, 1 << THREAD_ASLEEP).waker;
	}
	if (pid && !timeline->threads.cpu_count)
		thread_add_busy(&busy, threads_find(&timeline->threads, pid), gap, in_markers);
	spans_merge(&busy);
	for (size_t i = 0; i < busy.count; i++)
		ns += span_length(busy.all[i]);
	free(busy.all);
	return ns;
}

static bool fault_during(const struct timeline *timeline, struct span span)
{
	size_t next = timeline_first_fault_to(timeline, span.from);

	return next < timeline->fault_count && timeline->faults[next].span.from < span.to;
}

static double missed_ns(const struct frame *frame)
{
	return frame->missed * (double)frame->refresh_ns;
}

/* Whether nothing shows that the app was trying to draw while @frame was missed */
static bool was_idle(const struct frame *frame, const struct timeline *timeline)
{
	struct span gap = { frame[-1].handed_ns, frame->span.from };
	/* An app waits for the GPU to finish the frame before, at the most. */
	double waited_ns = elapsed(gap.from + frame->budget_ns, frame[-1].ready_ns);

	if (!frame->missed || fault_during(timeline, (struct span){ gap.from, frame->ready_ns }) ||
	    (frame_gpu_work_ns(frame) > frame->budget_ns && span_length(gap) < LONG_GAP_NS))
		return false;
	return span_length(gap) - waited_ns - busy_ns(frame, timeline, gap) >=
	       fmax(frame->refresh_ns, missed_ns(frame) / 2);
}

static bool draws_on_demand(const struct surface *surface, const bool *idle)
{
	const struct frame *frames = surface->frames;
	double rest_ns = 0;
	size_t rests = 0;

	for (size_t i = 0; i < surface->frame_count; i++) {
		if (idle[i] && missed_ns(&frames[i]) >= LONG_GAP_NS) {
			rest_ns += missed_ns(&frames[i]);
			rests++;
		}
	}
	return rests > 1 &&
	       2 * rest_ns > elapsed(frames->span.from, frames[surface->frame_count - 1].span.to);
}

/* Where its threads are not known, an app that is woken by vsync is seen to go on asking for it. */
static bool vsync_went_on(const struct frame *frame, const struct timeline *timeline,
			  const struct display *display)
{
	const struct figures *ticks = &display->ticks[TICKS_APP].times;

	return !timeline->threads.cpu_count && missed_ns(frame) < LONG_GAP_NS &&
	       FIRST_FROM(ticks->all, ticks->count, frame->shown_ns) -
	       FIRST_FROM(ticks->all, ticks->count, frame->due_ns) >= MAJORITY * frame->missed;
}

static void take_rest(struct frame *frame, u32 refreshes)
{
	refreshes = min_t(u32, refreshes, frame->missed);
	set_rest(frame, refreshes, frame->span.from);
	limit_missed(frame, frame->missed - refreshes);
}

/* An idle app that misses at every frame, or every other, for long enough has a new rate. */
static void take_new_rates(struct surface *surface, const bool *idle)
{
	struct frame *frames = surface->frames;

	for (size_t first = 1, end; first < surface->frame_count; first = end + 1) {
		struct figures misses = {};
		size_t idlers = 0;

		for (end = first; end < surface->frame_count &&
		     (frames[end].missed || (end > first && frames[end - 1].missed)); end++) {
			idlers += idle[end];
			if (frames[end].missed)
				figures_add(&misses, frames[end].missed);
		}
		if (idlers > RHYTHM_MIN_INTERVALS && idlers > MOST * misses.count &&
		    elapsed(frames[first].span.from, frames[end - 1].span.to) >= NEW_RATE_NS) {
			u32 skipped = figures_percentile(&misses, 100 * MOST);

			for (size_t i = first; i < end; i++) {
				limit_missed(&frames[i], (double)frames[i].missed - skipped);
				frames[i].budget_ns += skipped * frames[i].refresh_ns;
			}
		}
		figures_clear(&misses);
	}
}

void wanted_find(struct surface *surface, const struct timeline *timeline,
		 const struct display *display)
{
	bool *idle;

	if (surface->wanted == WANTED_FRAME_TIMELINE || surface->wanted == WANTED_VSYNC) {
		follow_requests(surface, timeline, display);
		return;
	}
	idle = xcalloc(surface->frame_count, sizeof(*idle));
	for (size_t i = 1; i < surface->frame_count; i++)
		idle[i] = was_idle(&surface->frames[i], timeline);
	/* A compositor runs only when there is something new. */
	if (!surface->wanted)
		surface->wanted = surface->is_compositor || draws_on_demand(surface, idle) ?
				  WANTED_WHILE_BUSY : WANTED_ALWAYS;
	for (size_t i = 1; i < surface->frame_count; i++) {
		struct frame *frame = &surface->frames[i];

		if (idle[i] && (surface->wanted == WANTED_ALWAYS ? missed_ns(frame) >= STOPPED_NS :
				!vsync_went_on(frame, timeline, display)))
			take_rest(frame, frame->missed);
	}
	take_new_rates(surface, idle);
	free(idle);
}
