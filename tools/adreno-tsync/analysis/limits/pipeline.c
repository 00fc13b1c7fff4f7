// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "analysis/limits/pipeline.h"
#include "model/stints.h"

static bool has_thread(const struct pipeline *pipeline, s32 tid)
{
	for (size_t i = 0; i < pipeline->count; i++)
		if (pipeline->tids[i] == tid)
			return true;
	return false;
}

static void add_thread(struct pipeline *pipeline, s32 tid)
{
	if (tid && pipeline->count < MAX_PIPELINE && !has_thread(pipeline, tid))
		pipeline->tids[pipeline->count++] = tid;
}

/* Where the trace does not say whose a thread is, any but the system's may be the app's. */
static bool may_be_apps(const struct pipeline *pipeline, s32 tid)
{
	const char *name = timeline_thread_name(pipeline->timeline, tid);
	s32 pid = timeline_thread_pid(pipeline->timeline, tid);

	if (pid && pipeline->pid)
		return pid == pipeline->pid;
	return tid && !thread_is_drivers(name) && !thread_sends_vsync(name) &&
	       (tid < REDACTED_PID || tid >= REDACTED_OWN_TID);
}

/* Adds each thread that woke @thread in @window to @wakers, once. */
static void add_wakers(struct figures *wakers, const struct thread *thread, struct span window)
{
	struct figures tids = {};
	struct stint stint;

	for (size_t next = 0; thread_next_stint(thread, window, &next, &stint);)
		if (stint.state == THREAD_ASLEEP && !stint.in_io && stint.waker)
			figures_add(&tids, stint.waker);
	figures_sort(&tids);
	for (size_t i = 0; i < tids.count; i++)
		if (!i || tids.all[i] != tids.all[i - 1])
			figures_add(wakers, tids.all[i]);
	figures_clear(&tids);
}

/* The threads that wake @thread in most of @frames */
static struct figures usual_wakers(const struct thread *thread, const struct frame *const *frames,
				   size_t count)
{
	struct figures wakers = {}, usual = {};
	size_t samples = 0;

	for (size_t i = 1; thread && i < count; i += count / USUAL_SAMPLES + 1, samples++)
		add_wakers(&wakers, thread,
			   (struct span){ frames[i - 1]->handed_ns, frames[i]->handed_ns });
	figures_sort(&wakers);
	for (size_t first = 0, end; first < wakers.count; first = end) {
		end = FIRST_FROM(wakers.all, wakers.count, wakers.all[first] + 1);
		if (end - first > MAJORITY * samples)
			figures_add(&usual, wakers.all[first]);
	}
	figures_clear(&wakers);
	return usual;
}

/* A game's thread that is ahead of the renderer never wakes it, but is woken to go on. */
static void add_partners(struct pipeline *pipeline, s32 tid, const struct followers *followers,
			 const struct frame *const *frames, size_t count)
{
	const struct thread *thread = threads_find(&pipeline->timeline->threads, tid);
	struct figures wakers = usual_wakers(thread, frames, count);

	for_each_in(waker, wakers.all, wakers.count)
		if (may_be_apps(pipeline, *waker))
			add_thread(pipeline, *waker);
	for (size_t i = FIRST_FROM(followers->all, followers->count, tid);
	     i < followers->count && followers->all[i].key == (u64)tid; i++) {
		const struct thread *follower = followers->all[i].data;

		figures_clear(&wakers);
		wakers = usual_wakers(follower, frames, count);
		for_each_in(waker, wakers.all, wakers.count)
			if (*waker == tid)
				add_thread(pipeline, follower->tid);
	}
	figures_clear(&wakers);
}

struct followers followers_find(const struct timeline *timeline)
{
	struct followers followers = {};

	for (const struct thread *thread = timeline->threads.by_tid; thread;
	     thread = thread->hh.next) {
		s32 pid = timeline_thread_pid(timeline, thread->tid), waker = 0;
		size_t lead = 0;

		/* Boyer and Moore's vote: a waker that has the majority is the one left. */
		for_each_in(change, thread->states, thread->state_count) {
			if (change->waker && !lead)
				waker = change->waker;
			if (change->waker)
				lead += change->waker == waker ? 1 : -1;
		}
		if (!pid || !waker || timeline_thread_pid(timeline, waker) != pid)
			continue;
		followers.all = array_grow(followers.all, followers.count, sizeof(*followers.all));
		followers.all[followers.count++] = (struct keyed){ waker, thread };
	}
	sort_keyed(followers.all, followers.count);
	return followers;
}

struct pipeline pipeline_find(const struct timeline *timeline, const struct followers *followers,
			      const struct frame *const *frames, size_t count)
{
	struct pipeline pipeline = { .timeline = timeline };
	struct figures queuers = {}, presenters = {};
	size_t times;

	if (!count)
		return pipeline;
	pipeline.pid = frames[0]->surface->pid;
	for (size_t i = 0; i < count; i++) {
		figures_add(&queuers, frame_queuer(frames[i]));
		figures_add(&presenters, frames[i]->present ? frames[i]->present->tid : 0);
	}
	add_thread(&pipeline, figures_commonest(&queuers, &times));
	add_thread(&pipeline, figures_commonest(&presenters, &times));
	add_thread(&pipeline, frames[0]->surface->lead_tid);
	for (size_t i = 0; i < pipeline.count; i++)
		add_partners(&pipeline, pipeline.tids[i], followers, frames, count);
	figures_clear(&queuers);
	figures_clear(&presenters);
	return pipeline;
}

/*
 * A call that presents does real work too. But it is waiting if it ends just as the GPU's work on
 * the frame before does, or goes on beyond that, having queued that frame before @window.
 */
static bool outlasts_gpu(struct span call, struct span window, u64 gpu_end_ns)
{
	return elapsed(max_t(u64, call.from, window.from), gpu_end_ns) > WAKE_UPS_NS &&
	       call.to >= gpu_end_ns &&
	       (call.from <= window.from || call.to - gpu_end_ns < WAKE_UPS_NS);
}

static u64 working_ns(const struct thread *thread, struct span window, u64 gpu_end_ns)
{
	struct span rest = window, piece;
	u64 ns = 0;

	while (span_length(rest)) {
		const struct kept_point *marker = thread_take_marker(thread, &rest, &piece);
		const struct kept_point *call = marker_within(marker, ROLE_AWAITS_DISPLAY);

		if (!marker_within(marker, ROLE_POLLS) &&
		    !(call && outlasts_gpu(call->span, window, gpu_end_ns)))
			ns += thread_time_in(thread, piece, THREAD_RUNNING);
	}
	return ns;
}

void pipeline_measure(const struct pipeline *pipeline, struct lap *lap, struct span window,
		      u64 gpu_end_ns)
{
	for (size_t i = 0; i < pipeline->count; i++) {
		const struct thread *thread = threads_find(&pipeline->timeline->threads,
							   pipeline->tids[i]);
		double ns = working_ns(thread, window, gpu_end_ns);

		if (i && ns <= lap->of[LAP_CPU])
			continue;
		lap->tid = pipeline->tids[i];
		lap->of[LAP_CPU] = ns;
		lap->of[LAP_STARVED] = thread_time_in(thread, window, THREAD_RUNNABLE);
	}
}

u64 pipeline_awaited_ns(const struct pipeline *pipeline, u64 ns)
{
	u64 longest_ns = 0;

	for_each_in(tid, pipeline->tids, pipeline->count) {
		const struct thread *thread = threads_find(&pipeline->timeline->threads, *tid);
		size_t next = thread ? FIRST_FROM(thread->states, thread->state_count, ns) : 0;
		const struct state_change *wake = next ? &thread->states[next] : NULL;

		if (wake && next < thread->state_count && wake[-1].state == THREAD_ASLEEP &&
		    wake->ns - ns < WAKE_UPS_NS)
			longest_ns = max_t(u64, longest_ns, wake->ns - wake[-1].ns);
	}
	return longest_ns;
}

void pipeline_add_busy(const struct pipeline *pipeline, struct spans *busy, struct span window)
{
	const struct timeline *timeline = pipeline->timeline;

	for (size_t i = 0; i < pipeline->count; i++) {
		const struct thread *thread = threads_find(&timeline->threads, pipeline->tids[i]);
		struct span rest = window;
		struct stint stint;

		while (thread_take_stint(thread, &rest, &stint))
			if (stint.state != THREAD_ASLEEP || stint.in_io ||
			    (pipeline->pid && !has_thread(pipeline, stint.waker) &&
			     timeline_thread_pid(timeline, stint.waker) == pipeline->pid))
				spans_add(busy, stint.span.from, stint.span.to);
	}
}
