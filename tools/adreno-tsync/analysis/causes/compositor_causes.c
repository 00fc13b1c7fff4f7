// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/compositor_causes.h"
#include "analysis/causes/marker_times.h"
#include "analysis/frames/frame_timeline.h"
#include "analysis/sentences.h"
#include "util/units.h"

/* Of a longer hitch, the last so many refreshes stand for all. */
#define MOST_REFRESHES 1000

static const struct word jank_meanings[] = {
	{ JANK_SF_CPU, "its own work on the CPU ran long" },
	{ JANK_SF_GPU, "its own work on the GPU ran long" },
	{ JANK_DISPLAY_HAL, "the composer or the display held the frame" },
	{ JANK_SF_SCHEDULING, "it was woken at the wrong time" },
	{}
};

/* Whether its counter says that its last image had not reached the screen at the tick at @ns */
static bool held_back(const struct inquiry *inquiry, u64 ns)
{
	const struct point_list *values = &inquiry->timeline->points.of[SERIES_APP_VALUE];
	u64 half_ns = inquiry->refresh_ns / 2;

	for (size_t i = points_first_from(values, elapsed(half_ns, ns));
	     i < values->count && values->all[i].span.from < ns + half_ns; i++)
		if (point_roles(&values->all[i]) & ROLE_HOLDS_BACK && values->all[i].value)
			return true;
	return false;
}

/* Whether it was still at work on the refresh before, at the tick at @ns */
static bool overran(const struct inquiry *inquiry, u64 ns)
{
	const struct thread *thread = threads_find(&inquiry->timeline->threads,
						   inquiry->compositor_pid);
	const struct kept_point *work = marker_within(thread_marker_at(thread, ns), ROLE_COMPOSES);

	return work && elapsed(work->span.from, ns) > inquiry->refresh_ns / 2;
}

/*
 * Whether the refresh whose deadline was @ns was lost to SurfaceFlinger. While that is behind, it
 * frees no buffer either, so the app or its GPU work may have been waiting for one.
 */
static bool lost_to_compositor(const struct inquiry *inquiry, const struct frame *frame, u64 ns)
{
	const struct thread *thread =
		threads_find(&inquiry->timeline->threads, frame->present->tid);
	double refresh_ns = inquiry->refresh_ns;
	/*
	 * A frame is held until the refresh that it was drawn for, as the one before may have been.
	 */
	double held_ns = elapsed(frame[-1].ready_ns + frame[-1].present->composing_ns,
				 frame[-1].shown_ns);
	u64 due_ns = frame->ready_ns + refresh_ns * floor(held_ns / refresh_ns);

	if (frame->present->plan.to)
		due_ns = elapsed(refresh_ns / 2, frame->present->plan.to);
	if (frame->ready_ns <= ns && due_ns <= ns && inquiry->surface->gpu_end)
		return true;
	return (frame->handed_ns <= ns ||
		marker_within(thread_marker_at(thread, ns), ROLE_AWAITS_DISPLAY)) &&
	       (held_back(inquiry, ns) || overran(inquiry, ns));
}

/* The marker of its main thread that filled much of @span, which is then the better @witness */
static void add_marker(char **text, struct witness *witness, const struct inquiry *inquiry,
		       struct span span, double ns)
{
	const struct thread *thread = threads_find(&inquiry->timeline->threads,
						   inquiry->compositor_pid);
	struct marker_times times = {};
	struct grown_marker grown;

	if (!thread)
		return;
	marker_times_add(&times, thread, span, 1);
	grown = marker_times_grown(&times, &(struct marker_times){}, 2 * ns);
	if (grown.name) {
		sentence_extend(text, "%s %.1f ms in ", **text ? "," : ":", to_ms(grown.ns));
		grown_marker_describe(text, &grown);
		*witness = (struct witness){ .span = grown.span, .tid = thread->tid };
	}
	marker_times_free(&times);
}

double compositor_causes_blame(struct blame *blame, const struct inquiry *inquiry, size_t i)
{
	const struct frame *frame = &inquiry->surface->frames[i];
	const struct frame *first =
		&inquiry->surface->frames[frame_first_awaited(inquiry->surface, i)];
	const struct present *present = frame->present;
	u64 deadline_ns = frame_deadline_ns(frame);
	double refresh_ns = frame->refresh_ns, refreshes = 0;
	struct witness lost = {};
	struct span wait;
	char *text;

	if (!due_is_recorded(inquiry->surface->due))
		return 0;
	wait = (struct span){ deadline_ns, deadline_ns + (frame->shown_ns - frame->due_ns) };
	for (u32 back = 1; back <= frame->missed && back <= MOST_REFRESHES; back++) {
		u64 ns = wait.to - back * refresh_ns;

		if (!lost_to_compositor(inquiry, first, ns))
			continue;
		refreshes++;
		span_extend(&lost.span, ns);
		span_extend(&lost.span, ns + refresh_ns);
	}
	if (!refreshes)
		return 0;
	refreshes *= fmax((double)frame->missed / MOST_REFRESHES, 1);

	text = xasprintf("%s", held_back(inquiry, wait.to - refresh_ns) ?
			 ": its last image had not reached the screen" : "");
	for (const struct word *jank = jank_meanings; !*text && jank->name; jank++)
		if ((present->jank | present->display_jank) & jank->value)
			sentence_extend(&text, ": %s", jank->name);
	add_marker(&text, &lost, inquiry, (struct span){ elapsed(refresh_ns, wait.from), wait.to },
		   refresh_ns);
	blame_add(blame, CAUSE_COMPOSITOR, refreshes * refresh_ns, lost, "SurfaceFlinger",
		  *text ? text + strlen(": ") : "", "%s", text);
	free(text);
	return refreshes * refresh_ns;
}
