// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/presents.h"
#include "analysis/pauses.h"
#include "util/order.h"

/* Something of the process or the thread @id that began at @ns */
struct beginning {
	s32 id;
	u64 ns;
	const struct kept_point *marker;
};

/* By id, then by time */
struct beginnings {
	struct beginning *all;
	size_t count;
};

/**
 * struct pause_search - what the pauses of all surfaces are looked up in
 * @timeline: the trace
 * @debuts: by process, the first frame of each surface that was judged
 * @unended: by thread, the markers that have no end
 */
struct pause_search {
	const struct timeline *timeline;
	struct beginnings debuts;
	struct beginnings unended;
};

static int by_id(const void *first, const void *second)
{
	const struct beginning *a = first, *b = second;

	return ORDER(a->id, b->id) ?: ORDER(a->ns, b->ns) ?: ORDER(a->marker, b->marker);
}

static void add_beginning(struct beginnings *list, struct beginning beginning)
{
	list->all = array_grow(list->all, list->count, sizeof(beginning));
	list->all[list->count++] = beginning;
}

static s32 lead_tid(const struct frame *frame)
{
	return frame->surface->lead_tid ?: frame_queuer(frame);
}

static const struct thread *lead_thread(const struct pause_search *search,
					const struct frame *frame)
{
	return threads_find(&search->timeline->threads, lead_tid(frame));
}

/* The innermost or the outermost marker that @last's thread then entered for good; or NULL */
static const struct kept_point *stuck_in(const struct pause_search *search,
					 const struct frame *last, bool innermost)
{
	const struct beginnings *list = &search->unended;
	struct beginning key = { lead_tid(last), last->span.from, NULL };
	size_t first = SORTED_AFTER(list->all, list->count, &key, by_id), end;

	key.ns = TSYNC_NEVER;
	end = SORTED_AFTER(list->all, list->count, &key, by_id);
	return first < end ? list->all[innermost ? end - 1 : first].marker : NULL;
}

/* The name of @marker, or of the innermost around it, that holds most of @gap; or NULL */
static const char *lasting_name(const struct kept_point *marker, struct span gap)
{
	while (marker && 2 * span_overlap(marker->span, gap) <= span_length(gap))
		marker = marker_outer(marker);
	return marker && !(point_roles(marker) & ROLES_OF_A_FRAME) ? marker->text : NULL;
}

/* @marker may be NULL, for the one that @frame's thread was in halfway through @gap. */
static void add_pause(struct pauses *pauses, const struct pause_search *search,
		      const struct frame *frame, struct span gap, const struct kept_point *marker)
{
	if (span_length(gap) < PAUSE_NS || spans_touch(&search->timeline->losses, gap.from, gap.to))
		return;
	marker = marker ?: thread_marker_at(lead_thread(search, frame),
					    gap.from + span_length(gap) / 2);
	pauses->all = array_grow(pauses->all, pauses->count, sizeof(*pauses->all));
	pauses->all[pauses->count++] = (struct pause){
		.span = gap,
		.surface = frame->surface,
		.marker = lasting_name(marker, gap),
		.has_fault = timeline_fault_during(search->timeline, gap),
		.is_rest = surface_asks(frame->surface) && frame->rest_ns &&
			   gap.to == frame->ready_ns,
	};
}

/* Since when a frame has been wanted after @last, as the trace ends; or TSYNC_NEVER */
static u64 awaited_from(const struct pause_search *search, const struct frame *last)
{
	const struct kept_point *sign = marker_within(stuck_in(search, last, false),
						      ROLES_OF_A_FRAME);
	const struct surface *surface = last->surface;

	if (!surface_asks(surface))
		return surface->wanted == WANTED_ALWAYS && surface->hz ? last->ready_ns :
									 TSYNC_NEVER;
	if (!sign) {
		sign = thread_last_marker(lead_thread(search, last),
					  (struct span){ last->present->began_ns, TSYNC_NEVER },
					  ROLE_ASKS_FOR_VSYNC | ROLE_ANSWERS_VSYNC);
		/* A doFrame that has ended has answered every request before it. */
		if (!sign || point_roles(sign) & ROLE_ANSWERS_VSYNC)
			return TSYNC_NEVER;
	}
	return max_t(u64, sign->span.from, last->ready_ns);
}

/* A surface that is destroyed hands over to the next one that its process makes. */
static u64 awaited_until(const struct pause_search *search, const struct frame *last)
{
	const struct beginnings *list = &search->debuts;
	struct beginning key = { last->surface->pid, last->ready_ns, NULL };
	size_t next = SORTED_AFTER(list->all, list->count, &key, by_id);

	if (key.id && next < list->count && list->all[next].id == key.id)
		return list->all[next].ns;
	return search->timeline->totals.recorded.to;
}

static struct pauses pauses_of(const struct pause_search *search, const struct surface *surface)
{
	const struct frame *first = surface->frames, *last = first + surface->frame_count - 1;
	struct pauses pauses = {};

	/* A first frame has none before it to be late for, but it can be long in coming. */
	if (first->present)
		add_pause(&pauses, search, first, first->span, NULL);
	for (const struct frame *frame = first + 1; frame <= last; frame++)
		if (!frame->missed || frame->rest_ns >= PAUSE_NS)
			add_pause(&pauses, search, frame,
				  (struct span){ frame[-1].ready_ns, frame->ready_ns }, NULL);
	add_pause(&pauses, search, last,
		  (struct span){ awaited_from(search, last), awaited_until(search, last) },
		  stuck_in(search, last, true));
	return pauses;
}

static bool has_own_frames(const struct surface *surface)
{
	return surface->ends && surface->frame_count && surface->frames->surface &&
	       !surface_computes(surface);
}

struct pauses *pauses_find(const struct surfaces *surfaces, const struct timeline *timeline)
{
	const struct point_list *markers = &timeline->points.of[SERIES_MARKER];
	struct pauses *pauses = xcalloc(surfaces->count, sizeof(*pauses));
	struct pause_search search = { .timeline = timeline };
	struct surface **all = surfaces->all;

	for (size_t i = 0; i < surfaces->count; i++)
		if (has_own_frames(all[i]) && all[i]->judged)
			add_beginning(&search.debuts,
				      (struct beginning){ .id = all[i]->pid,
							  .ns = all[i]->frames->ready_ns });
	for_each_in(marker, markers->all, markers->count)
		if (marker->span.to == TSYNC_NEVER)
			add_beginning(&search.unended,
				      (struct beginning){ marker->tid, marker->span.from, marker });
	SORT(search.debuts.all, search.debuts.count, by_id);
	SORT(search.unended.all, search.unended.count, by_id);
	for (size_t i = 0; i < surfaces->count; i++)
		if (has_own_frames(all[i]))
			pauses[i] = pauses_of(&search, all[i]);
	free(search.debuts.all);
	free(search.unended.all);
	return pauses;
}

char *pause_why(const struct pause *pause)
{
	if (pause->is_rest)
		return xasprintf("the app asked for none");
	if (pause->has_fault)
		return xasprintf("the GPU had a fault");
	if (pause->marker)
		return xasprintf("the app was in %s", pause->marker);
	return xasprintf("the trace does not say whether that was a freeze or a rest");
}
