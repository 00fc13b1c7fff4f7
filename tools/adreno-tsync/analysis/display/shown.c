// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/cadence.h"
#include "analysis/display/shown.h"
#include "analysis/display/slots.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"

/* A call to dequeueBuffer that takes longer than this waited for a buffer. */
#define BLOCKED_NS	(700 * NSEC_PER_USEC)
/* A frame that misses the true deadline costs its app a refresh within this many frames. */
#define MISS_LAG	2

/*
 * SurfaceFlinger can be slow to reach a latch, so that is dated by the tick that woke it. If it
 * latched the frame unfinished, the display then waits for the GPU for whole refreshes.
 */
static u64 recorded_ns(const struct frame *frame, const struct display *display)
{
	u64 ns = frame->present->latched_ns, tick_ns;
	double refresh_ns = rates_period_at(&display->rates, ns);

	if (frame->surface->due == DUE_FRAME_TIMELINE)
		return frame->present->shown_ns;
	if (!ns)
		return 0;
	tick_ns = display_last_tick(display, TICKS_LATCH, ns);
	ns = ns - tick_ns < refresh_ns ? tick_ns : ns;
	if (frame->surface->latches_unfinished)
		ns += refresh_ns * ceil(elapsed(ns + display->longest_composing * refresh_ns,
						frame->ready_ns) / refresh_ns);
	return ns;
}

static void read_shown(struct surface *surface, const struct timeline *timeline,
		       const struct display *display)
{
	u64 last_ns = 0;

	for_each_in(frame, surface->frames, surface->frame_count) {
		const struct present *present = frame->present;
		double refresh_ns, missed;

		if (!(surface->due == DUE_FRAME_TIMELINE ? present->in_timeline :
							   present->is_counted)) {
			last_ns = 0;
			continue;
		}
		/* A frame that was dropped has no time, and the wait goes on. */
		frame->shown_ns = recorded_ns(frame, display);
		if (!frame->shown_ns)
			continue;
		if (last_ns && frame->budget_ns &&
		    !spans_touch(&timeline->losses, last_ns, frame->shown_ns)) {
			refresh_ns = rates_period_over(&display->rates, last_ns, frame->shown_ns);
			missed = round(elapsed(last_ns, frame->shown_ns) / refresh_ns) -
				 fmax(round(frame->budget_ns / refresh_ns), 1);
			frame->missed = clamp_t(double, missed, 0, U32_MAX);
			frame->due_ns = elapsed(frame->missed * refresh_ns, frame->shown_ns);
		}
		last_ns = max_t(u64, last_ns, frame->shown_ns);
	}
}

/* Sets @surface's showing. Returns when calls that waited for a free buffer got one. */
static struct ticks find_queue(struct surface *surface, const struct timeline *timeline)
{
	const struct frame *middle = &surface->frames[surface->frame_count / 2];
	s32 tid = surface->lead_tid ?: frame_queuer(middle);
	const struct thread *thread = threads_find(&timeline->threads,
						   middle->present ? middle->present->tid : tid);
	struct ticks releases = { .from = DUE_RELEASES };
	size_t calls = 0, blocked_at_first = 0, i;

	if (!thread)
		return releases;
	for (i = FIRST_FROM(thread->markers, thread->marker_count, surface->frames->span.from);
	     i < thread->marker_count &&
	       thread->markers[i].ns < surface->frames[surface->frame_count - 1].ready_ns; i++) {
		const struct kept_point *call = thread->markers[i].marker;

		if (!call || call->span.from != thread->markers[i].ns ||
		    !(point_roles(call) & ROLE_DEQUEUES) ||
		    marker_within(marker_outer(call), ROLE_DEQUEUES))
			continue;
		calls++;
		if (span_length(call->span) > BLOCKED_NS)
			figures_add(&releases.times, call->span.to);
		if (calls <= RHYTHM_MIN_INTERVALS)
			blocked_at_first = releases.times.count;
	}
	/* A queue that fills only after a late frame did not hide that frame. */
	if (2 * calls >= surface->frame_count)
		surface->showing = 2 * blocked_at_first > RHYTHM_MIN_INTERVALS ?
				   SHOWS_ALL_FROM_FULL_QUEUE : SHOWS_ALL;
	return releases;
}

/*
 * Where the deadline is only an estimate, a frame can miss the true one and seem on time. The
 * app then loses a refresh, which shows a frame or two later. This gives the miss to that frame.
 */
static void move_misses_back(struct surface *surface)
{
	double deviation_ns, usual_ns;
	struct figures slacks = {};

	for (size_t i = 0; i < surface->frame_count; i++)
		if (surface->frames[i].due_ns)
			figures_add(&slacks,
				    surface->frames[i].due_ns - surface->frames[i].ready_ns);
	usual_ns = take_median_and_deviation(&slacks, &deviation_ns);
	for (size_t i = MISS_LAG + 1; i < surface->frame_count; i++) {
		struct frame *frame = &surface->frames[i], *late = NULL;
		double skipped_ns =
			elapsed(frame[-1].span.from, frame->span.from) - frame->budget_ns;
		u64 lost_ns = frame->shown_ns - frame->due_ns;

		if (!frame->missed || frame->missed > MISS_LAG || skipped_ns < lost_ns / 2)
			continue;
		for (struct frame *before = frame - 1; before >= frame - MISS_LAG; before--) {
			if (before->missed || !before->due_ns)
				break;
			if (usual_ns - (s64)(before->due_ns - before->ready_ns) >
			    JITTER_DEVIATIONS * deviation_ns + NEGLIGIBLE * lost_ns)
				late = before;
		}
		if (!late)
			continue;
		frame->missed--;
		late->missed = 1;
		for (; late < frame; late++) {
			late->shown_ns += lost_ns;
			late[1].due_ns += lost_ns;
		}
	}
}

/* An app that is out of step with the busiest one's guess at the display goes by itself. */
static void take_refresh_from_cadence(struct surface *surface, const struct display *display)
{
	double period_ns = NSEC_PER_SEC / surface->hz, refresh_ns = display->rates.usual_ns;

	if (!refresh_ns) {
		double ratio = period_ns / (display->guess_ns ?: period_ns);

		refresh_ns = about(ratio, round(ratio), SAME_RATE) ? period_ns / ratio : period_ns;
	}
	for (size_t i = 0; i < surface->frame_count; i++) {
		surface->frames[i].refresh_ns = refresh_ns;
		surface->frames[i].budget_ns = period_ns;
	}
}

static void judge_by_app(struct surface *surface, const struct display *display,
			 const struct ticks *ticks)
{
	struct refreshes releases = {};
	struct rates rates;

	take_refresh_from_cadence(surface, display);
	rates = rates_fixed(surface->frames->refresh_ns);
	if (2 * ticks->times.count > surface->frame_count)
		releases = refreshes_of(ticks, &rates);
	if (!slots_judge(surface, &releases)) {
		surface->due = DUE_CADENCE;
		cadence_judge(surface);
	}
	free(releases.seen);
	free(rates.all);
}

static void estimate(struct surface *surface, const struct display *display,
		     const struct ticks *releases)
{
	surface->due = DUE_NONE;
	if ((surface->is_compositor || !slots_judge(surface, &display->compositor)) &&
	    !slots_judge(surface, &display->vsync) && surface->hz)
		judge_by_app(surface, display, releases);
	if (surface->due > DUE_COMPOSITOR)
		move_misses_back(surface);
}

void shown_find(struct surface *surface, const struct timeline *timeline,
		const struct display *display)
{
	struct ticks releases;

	if (due_is_recorded(surface->due) && display->rates.count) {
		read_shown(surface, timeline, display);
		return;
	}
	releases = find_queue(surface, timeline);
	/*
	 * With no marker to say whether there is a queue, a hitch is sure if it is one either way.
	 */
	if (!surface->frames->present && !surface->lead_tid && !surface->is_compositor &&
	    surface->showing == SHOWS_NEWEST) {
		surface->showing = SHOWS_ALL_FROM_FULL_QUEUE;
		estimate(surface, display, &releases);
		for (size_t i = 0; i < surface->frame_count; i++)
			surface->frames[i].doubt = surface->frames[i].missed ? DOUBT_NONE :
									       DOUBT_QUEUE;
		surface->showing = SHOWS_NEWEST;
	}
	estimate(surface, display, &releases);
	figures_clear(&releases.times);
}

u64 shown_on_screen_ns(const struct surface *surface, const struct display *display, u64 ns)
{
	const struct refreshes *vsync = &display->vsync;
	u64 vsync_ns;

	if (surface->due != DUE_COMPOSITOR || !vsync->count || !refreshes_known_at(vsync, ns))
		return ns;
	/* A compositor that vsync wakes queues its work just after one. */
	vsync_ns = refreshes_time(vsync, refreshes_first_from(vsync, ns));
	return vsync_ns - ns < MAJORITY * rates_period_at(&display->rates, ns) ? vsync_ns : ns;
}
