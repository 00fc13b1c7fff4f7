// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/compositor_causes.h"
#include "analysis/causes/marker_times.h"
#include "analysis/frames/frame_timeline.h"
#include "analysis/sentences.h"
#include "util/units.h"

static const struct word jank_meanings[] = {
	{ JANK_SF_CPU, "its own work on the CPU ran long" },
	{ JANK_SF_GPU, "its own work on the GPU ran long" },
	{ JANK_DISPLAY_HAL, "the composer or the display held the frame" },
	{ JANK_SF_SCHEDULING, "it was woken at the wrong time" },
	{}
};

/* SurfaceFlinger takes nothing up at a tick at which its last image has not reached the screen. */
static bool held_back(const struct inquiry *inquiry, struct span span)
{
	const struct point_list *values = &inquiry->timeline->points.of[SERIES_APP_VALUE];

	for (size_t i = points_first_from(values, span.from);
	     i < values->count && values->all[i].span.from < span.to; i++)
		if (point_roles(&values->all[i]) & ROLE_HOLDS_BACK && values->all[i].value)
			return true;
	return false;
}

/* The marker of its main thread that filled much of @span */
static void add_marker(char **text, const struct inquiry *inquiry, struct span span, double ns)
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
	}
	marker_times_free(&times);
}

double compositor_causes_blame(struct blame *blame, const struct inquiry *inquiry, size_t i)
{
	const struct frame *frame = &inquiry->surface->frames[i], *first = frame;
	const struct present *present = frame->present;
	u64 deadline_ns = frame_deadline_ns(frame);
	double refresh_ns = frame->refresh_ns, refreshes;
	struct span wait;
	bool was_held;
	char *text;

	if (!due_is_recorded(inquiry->surface->due))
		return 0;
	/* A frame that was dropped for this one would have done as well. */
	while (first > inquiry->surface->frames + 1 && !first[-1].shown_ns)
		first--;
	wait = (struct span){ deadline_ns, deadline_ns + (frame->shown_ns - frame->due_ns) };
	was_held = held_back(inquiry, (struct span){ elapsed(refresh_ns / 2, wait.from),
						     elapsed(refresh_ns / 2, wait.to) });
	if (!was_held && !inquiry->surface->gpu_end)
		return 0;
	/* While it holds back it frees no buffer either, and GPU work that needs one must wait. */
	refreshes = frame->missed -
		    ceil(elapsed(deadline_ns, was_held ? first->handed_ns : first->ready_ns) / refresh_ns);
	if (refreshes <= 0)
		return 0;

	text = xasprintf("%s", was_held ? ": its last image had not reached the screen" : "");
	for (const struct word *jank = jank_meanings; !*text && jank->name; jank++)
		if ((present->jank | present->display_jank) & jank->value)
			sentence_extend(&text, ": %s", jank->name);
	add_marker(&text, inquiry, (struct span){ elapsed(refresh_ns, wait.from), wait.to }, refresh_ns);
	blame_add(blame, CAUSE_COMPOSITOR, refreshes * refresh_ns, "SurfaceFlinger",
		  *text ? text + strlen(": ") : "", "%s", text);
	free(text);
	return refreshes * refresh_ns;
}
