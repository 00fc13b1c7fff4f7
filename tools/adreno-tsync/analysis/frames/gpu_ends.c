// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/gpu_ends.h"
#include "util/order.h"

/* A wait that is over sooner than this found its fence signalled, at some time before. */
#define NO_WAIT_NS	(50 * NSEC_PER_USEC)

/* A process's latest wait for the GPU, and the frame that it was for */
struct gpu_waiter {
	s32 pid;
	struct present *present;
	u64 end_ns;
	UT_hash_handle hh;
};

static void set_end(struct present *present, enum gpu_end evidence, u64 ns)
{
	present->gpu_end = evidence;
	present->gpu_end_ns = ns;
}

/* Android marks a fence that has signalled by the time that its buffer is queued. */
static void add_finished(const struct presents *presents, const struct kept_point *marker)
{
	struct present *present = presents_latest(presents, marker->pid, marker->span.to, 0);

	if (present && marker->span.from <= present->call->span.to)
		set_end(present, GPU_END_MARKER, present->queued_ns);
}

/* One thread of each process waits for the other frames' fences, each in turn. */
static void add_wait(const struct presents *presents, struct gpu_waiter *waiter,
		     const struct kept_point *wait)
{
	struct present *present = presents_latest(presents, wait->pid, wait->span.from, 0);

	/* A frame that was queued during the last wait comes before any newer one. */
	for (struct present *next = waiter->present ? waiter->present + 1 : present;
	     present && next < present && next->queued_ns <= waiter->end_ns; next++)
		if (!next->gpu_end)
			present = next;
	if (!present || present == waiter->present || present->gpu_end)
		return;
	waiter->present = present;
	waiter->end_ns = wait->span.to;
	if (span_length(wait->span) >= NO_WAIT_NS)
		set_end(present, GPU_END_MARKER, wait->span.to);
}

static void add_markers(const struct presents *presents, const struct point_list *markers)
{
	struct gpu_waiter *waiters = NULL, *waiter, *next;

	for_each_in(marker, markers->all, markers->count) {
		if (marker->span.to == TSYNC_NEVER)
			continue;
		if (point_roles(marker) & ROLE_GPU_DONE)
			add_finished(presents, marker);
		if (!(point_roles(marker) & ROLE_AWAITS_GPU))
			continue;
		HASH_FIND(hh, waiters, &marker->pid, sizeof(marker->pid), waiter);
		if (!waiter) {
			waiter = xcalloc(1, sizeof(*waiter));
			waiter->pid = marker->pid;
			HASH_ADD(hh, waiters, pid, sizeof(waiter->pid), waiter);
		}
		add_wait(presents, waiter, marker);
	}
	HASH_ITER(hh, waiters, waiter, next) {
		HASH_DEL(waiters, waiter);
		free(waiter);
	}
}

static int by_fence(const void *first, const void *second)
{
	const struct kept_point *a = *(const struct kept_point **)first;
	const struct kept_point *b = *(const struct kept_point **)second;

	return ORDER(point_number(a, FENCE_CONTEXT), point_number(b, FENCE_CONTEXT)) ?:
	       ORDER(a->value, b->value);
}

/* The driver makes a frame's fence in the call that presents it, or in the marker around that. */
static void add_fences(const struct presents *presents, const struct timeline *timeline)
{
	const struct point_list *made = &timeline->points.of[SERIES_FENCE_MADE];
	const struct point_list *all = &timeline->points.of[SERIES_FENCE_SIGNAL];
	const struct kept_point **signals = xcalloc(all->count + 1, sizeof(*signals));
	size_t count = 0;

	for (size_t i = 0; i < all->count; i++)
		if (point_number(&all->all[i], FENCE_DRIVER) == FENCE_OF_KGSL)
			signals[count++] = &all->all[i];
	SORT(signals, count, by_fence);
	for_each_in(fence, made->all, made->count) {
		const struct kept_point **signal = bsearch(&fence, signals, count, sizeof(*signals),
							   by_fence);
		const struct kept_point *marker = thread_marker_at(
			threads_find(&timeline->threads, fence->tid), fence->span.from);
		size_t next = marker ? presents_after(presents, marker->pid, fence->span.from) : 0;
		struct present *present = &presents->all[next];

		if (signal && marker && next < presents->count && present->tid == fence->tid &&
		    present->began_ns <= fence->span.from)
			set_end(present, GPU_END_FENCE, (*signal)->span.from);
	}
	free(signals);
}

void gpu_ends_add(struct presents *presents, const struct timeline *timeline)
{
	if (!presents->count)
		return;
	add_markers(presents, &timeline->points.of[SERIES_MARKER]);
	add_fences(presents, timeline);
}
