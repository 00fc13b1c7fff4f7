// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/presents.h"
#include "util/order.h"

/* A process can have several UI threads, so a frame's doFrame need not be the last to begin. */
#define OTHER_UI_THREADS 4

static s32 surfaceflinger_pid(const struct timeline *timeline)
{
	const struct point_list *counters = &timeline->points.of[SERIES_APP_VALUE];
	const struct point_list *frames = &timeline->points.of[SERIES_FRAME_ACTUAL];
	const struct point_list *markers = &timeline->points.of[SERIES_MARKER];

	for (size_t i = 0; i < counters->count; i++)
		if (point_roles(&counters->all[i]) & (ROLE_LATCH_TICK | ROLE_LAYER))
			return counters->all[i].pid;
	for (size_t i = 0; i < frames->count; i++)
		if (!*frames->all[i].text)
			return frames->all[i].pid;
	for (size_t i = 0; i < markers->count; i++)
		if (point_roles(&markers->all[i]) & ROLE_COMPOSES &&
		    !strcmp(timeline_thread_name(timeline, markers->all[i].tid), "surfaceflinger"))
			return markers->all[i].pid;
	return 0;
}

static const struct kept_point *outermost(const struct kept_point *marker, u32 roles)
{
	const struct kept_point *outer;

	while ((outer = marker_within(marker_outer(marker), roles)))
		marker = outer;
	return marker;
}

static int by_call(const void *first, const void *second)
{
	const struct present *a = first, *b = second;

	return ORDER(a->call, b->call) ?: ORDER(a->queued_ns, b->queued_ns);
}

/* Calls nest: eglSwapBuffers holds queueBuffer, and from Android 12 that holds another. */
static void join_nested(struct presents *presents)
{
	size_t kept = 0;

	SORT(presents->all, presents->count, by_call);
	for (size_t i = 0; i < presents->count; i++) {
		struct present present = presents->all[i];

		if (kept && presents->all[kept - 1].call == present.call)
			present.queuings += presents->all[--kept].queuings;
		presents->all[kept++] = present;
	}
	presents->count = kept;
}

/* A marker of @role presents a frame as it begins, and any other ends one as it ends. */
static void add_calls(struct presents *presents, const struct point_list *markers, u32 role)
{
	for_each_in(marker, markers->all, markers->count) {
		const struct kept_point *call, *frame;

		if (!(point_roles(marker) & role) || !marker->span.from ||
		    marker->span.to == TSYNC_NEVER)
			continue;
		call = outermost(marker, role);
		/* Up to Android 11, SurfaceFlinger marks its side of each app's call. */
		if (point_roles(call) & ROLE_QUEUES && call->pid == presents->compositor_pid)
			continue;
		frame = marker_within(call, ROLE_DRAWS_ON_DEMAND | ROLE_LOOPS) ?: call;
		presents->all = array_grow(presents->all, presents->count, sizeof(*presents->all));
		presents->all[presents->count++] = (struct present){
			.queued_ns = role == ROLE_PRESENTS ? marker->span.from : marker->span.to,
			.call = call,
			.pid = call->pid,
			.tid = call->tid,
			.began_ns = frame->span.from,
			.queuings = !!(point_roles(marker) & ROLE_QUEUES),
		};
	}
	join_nested(presents);
}

static int by_process(const void *first, const void *second)
{
	const struct present *a = first, *b = second;

	return ORDER(a->pid, b->pid) ?: ORDER(a->queued_ns, b->queued_ns) ?: ORDER(a->tid, b->tid);
}

static int by_process_and_start(const void *first, const void *second)
{
	const struct kept_point *a = *(const struct kept_point **)first;
	const struct kept_point *b = *(const struct kept_point **)second;

	return ORDER(a->pid, b->pid) ?: ORDER(a->span.from, b->span.from);
}

/* The UI thread stays in doFrame until RenderThread has begun to draw. */
static void add_askers(struct presents *presents, const struct timeline *timeline)
{
	const struct point_list *markers = &timeline->points.of[SERIES_MARKER];
	const struct kept_point **askers = NULL;
	size_t count = 0;

	for (size_t i = 0; i < markers->count; i++) {
		if (point_roles(&markers->all[i]) & ROLE_ANSWERS_VSYNC &&
		    markers->all[i].span.to != TSYNC_NEVER) {
			askers = array_grow(askers, count, sizeof(*askers));
			askers[count++] = &markers->all[i];
		}
	}
	SORT(askers, count, by_process_and_start);
	for_each_in(present, presents->all, presents->count) {
		const struct kept_point *key = &(struct kept_point){ .span.from = present->began_ns,
								     .pid = present->pid };
		size_t end = SORTED_AFTER(askers, count, &key, by_process_and_start);

		if (!marker_within(present->call, ROLE_DRAWS_ON_DEMAND | ROLE_ANSWERS_VSYNC))
			continue;
		for (size_t i = end; !present->asked && i && end - i < OTHER_UI_THREADS; i--)
			if (askers[i - 1]->pid == present->pid &&
			    askers[i - 1]->span.to >= present->began_ns)
				present->asked = askers[i - 1];
		if (!present->asked)
			continue;
		present->began_ns = present->asked->span.from;
		present->began_late = thread_last_marker(
			threads_find(&timeline->threads, present->asked->tid),
			(struct span){ present->began_ns - 1, present->asked->span.to },
			ROLE_BEGINS_LATE);
	}
	free(askers);
}

struct presents presents_of_calls(const struct timeline *timeline)
{
	const struct point_list *markers = &timeline->points.of[SERIES_MARKER];
	struct presents presents = { .compositor_pid = surfaceflinger_pid(timeline) };

	add_calls(&presents, markers, ROLE_PRESENTS);
	/* A recording without atrace's gfx, and with no batches, has only the apps' own loops. */
	if (!presents.count && !timeline->context_count &&
	    !timeline->points.of[SERIES_FRAME_ACTUAL].count)
		add_calls(&presents, markers, ROLE_LOOPS | ROLE_ANSWERS_VSYNC);
	add_askers(&presents, timeline);
	SORT(presents.all, presents.count, by_process);
	return presents;
}

size_t presents_after(const struct presents *presents, s32 pid, u64 ns)
{
	struct present key = { .queued_ns = ns, .pid = pid, .tid = INT32_MAX };

	return SORTED_AFTER(presents->all, presents->count, &key, by_process);
}

struct present *presents_latest(const struct presents *presents, s32 pid, u64 ns, size_t back)
{
	size_t after = presents_after(presents, pid, ns);

	if (after <= back || presents->all[after - back - 1].pid != pid)
		return NULL;
	return &presents->all[after - back - 1];
}

static int by_thread(const void *first, const void *second)
{
	const struct present *a = first, *b = second;

	return ORDER(a->pid, b->pid) ?: ORDER(a->tid, b->tid) ?:
	       ORDER(a->queued_ns, b->queued_ns) ?: ORDER(a->shown_ns, b->shown_ns);
}

void presents_sort_by_thread(struct presents *presents)
{
	SORT(presents->all, presents->count, by_thread);
	for (size_t i = 1; i < presents->count; i++) {
		struct present *present = &presents->all[i];

		if (present->asked && present->asked == present[-1].asked) {
			present->has_sibling = true;
			present[-1].has_sibling = true;
		}
	}
}

struct present_run presents_of_thread(const struct presents *presents, s32 pid, s32 tid)
{
	struct present first = { .pid = pid, .tid = tid };
	struct present last = { TSYNC_NEVER, .pid = pid, .tid = tid };
	size_t from = SORTED_AFTER(presents->all, presents->count, &first, by_thread);

	return (struct present_run){
		presents->all + from,
		SORTED_AFTER(presents->all, presents->count, &last, by_thread) - from
	};
}
