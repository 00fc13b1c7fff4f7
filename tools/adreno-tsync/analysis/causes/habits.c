// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/habits.h"
#include "analysis/frames/presenters.h"
#include "analysis/frames/rhythm.h"

/* How many of the latest waits for the GPU, by any thread, are searched for one thread's */
#define LOOK_BACK	32

struct span frame_window(const struct inquiry *inquiry, size_t i)
{
	const struct frame *frame = &inquiry->surface->frames[i];

	return (struct span){ frame[-1].handed_ns + frame->rest_ns, frame->handed_ns };
}

/* An interrupt's wake is credited to whatever it interrupted, so a marker says more than that. */
static struct sleep_kind *kind_of(struct habit *habit, const struct stint *sleep)
{
	for (size_t i = 0; i < habit->sleep_count; i++) {
		const struct stint *example = &habit->sleeps[i].example;

		if (example->in_io == sleep->in_io && !example->marker == !sleep->marker &&
		    (sleep->marker ? point_stem(example->marker) == point_stem(sleep->marker) :
				     example->waker == sleep->waker))
			return &habit->sleeps[i];
	}
	return NULL;
}

static void learn_sleep(struct habit *habit, const struct stint *sleep, size_t frame)
{
	struct sleep_kind *kind = kind_of(habit, sleep);

	if (!kind && habit->sleep_count < MAX_SLEEPS) {
		kind = &habit->sleeps[habit->sleep_count++];
		kind->example = *sleep;
	}
	if (kind && kind->last_frame != frame) {
		kind->frames++;
		kind->last_frame = frame;
	}
}

static void learn(struct habit *habit, const struct inquiry *inquiry)
{
	struct figures states[THREAD_STATES] = {};

	for (size_t i = 0; i < inquiry->sample_count; i++) {
		struct span window = frame_window(inquiry, inquiry->samples[i]);
		u64 ns[THREAD_STATES] = {};
		struct stint stint;

		for (size_t next = 0; thread_next_stint(habit->thread, window, &next, &stint);) {
			ns[stint.state] += span_length(stint.span);
			if (stint.state == THREAD_RUNNING)
				running_add(&habit->running, inquiry->cores, &stint);
			if (stint.state == THREAD_ASLEEP)
				learn_sleep(habit, &stint, inquiry->samples[i]);
		}
		for (int state = 0; state < THREAD_STATES; state++)
			figures_add(&states[state], ns[state]);
		marker_times_add(&habit->markers, habit->thread, window,
				 1.0 / inquiry->sample_count);
	}
	for (int state = 0; state < THREAD_STATES; state++)
		habit->usual_ns[state] = take_usual(&states[state], inquiry->refresh_ns,
						    &habit->noise_ns[state]);
	/* No wait for a CPU is excused by being common. */
	habit->usual_ns[THREAD_RUNNABLE] = fmin(habit->usual_ns[THREAD_RUNNABLE],
						habit->noise_ns[THREAD_RUNNABLE]);
}

struct habit *habit_of(struct habits *habits, s32 tid)
{
	struct habit *habit;

	HASH_FIND(hh, habits->by_tid, &tid, sizeof(tid), habit);
	if (!habit) {
		habit = xcalloc(1, sizeof(*habit));
		habit->tid = tid;
		habit->thread = tid ? threads_find(&habits->inquiry->timeline->threads, tid) : NULL;
		if (habit->thread)
			learn(habit, habits->inquiry);
		HASH_ADD(hh, habits->by_tid, tid, sizeof(tid), habit);
	}
	return habit;
}

/* A partner is a thread of the same app that works on most frames. */
static bool is_partner(struct habits *habits, s32 tid, s32 of_tid)
{
	const struct timeline *timeline = habits->inquiry->timeline;
	s32 pid = timeline_thread_pid(timeline, tid), own = timeline_thread_pid(timeline, of_tid);

	return tid && tid != of_tid && (!pid || !own || pid == own) &&
	       habit_of(habits, tid)->usual_ns[THREAD_RUNNING] > 0;
}

static bool is_drivers(const struct timeline *timeline, s32 tid)
{
	return thread_is_drivers(timeline_thread_name(timeline, tid));
}

/* Waiting for the GPU, or for room in KGSL's queue, is what an app does when the GPU is behind. */
static bool waits_for_gpu(const struct timeline *timeline, s32 tid, const struct stint *sleep)
{
	const struct point_list *waits = &timeline->points.of[SERIES_THREAD_WAIT];
	size_t end = points_first_from(waits, sleep->span.from + 1);

	for (size_t i = end; i && end - i < LOOK_BACK; i--)
		if (waits->all[i - 1].tid == tid)
			return waits->all[i - 1].span.to >= sleep->span.to &&
			       waits->all[i - 1].span.to != TSYNC_NEVER;
	return is_drivers(timeline, sleep->waker);
}

bool sleep_awaits_display(const struct stint *sleep)
{
	return !sleep->in_io && marker_within(sleep->marker, ROLE_AWAITS_DISPLAY);
}

bool sleep_awaits_work(const struct inquiry *inquiry, const struct stint *sleep)
{
	return !sleep->marker && !sleep->in_io && inquiry->surface->wanted != WANTED_ALWAYS;
}

static void keep_longer(struct stint *longest, const struct stint *stint)
{
	if (span_length(stint->span) > span_length(longest->span))
		*longest = *stint;
}

void turn_take(struct turn *turn, struct habits *habits, struct habit *habit,
		      struct span window)
{
	const struct inquiry *inquiry = habits->inquiry;
	struct stint stint;

	*turn = (struct turn){ .window = window };
	for (size_t next = 0; thread_next_stint(habit->thread, window, &next, &stint);) {
		const struct sleep_kind *kind = NULL;

		if (stint.state == THREAD_RUNNING) {
			running_add(&turn->running, inquiry->cores, &stint);
			cluster_add(&turn->ran, stint.span);
		}
		if (stint.state == THREAD_RUNNABLE)
			cluster_add(&turn->waited, stint.span);
		if (stint.state == THREAD_ASLEEP) {
			if (!stint.in_io && is_partner(habits, stint.waker, habit->tid)) {
				keep_longer(&turn->handover, &stint);
				continue;
			}
			kind = kind_of(habit, &stint);
			if ((kind && kind->frames > USUAL_SLEEP * inquiry->sample_count) ||
			    sleep_awaits_display(&stint) || sleep_awaits_work(inquiry, &stint) ||
			    waits_for_gpu(inquiry->timeline, habit->tid, &stint)) {
				keep_longer(&turn->rest, &stint);
				continue;
			}
		}
		turn->ns[stint.state] += span_length(stint.span);
		keep_longer(&turn->longest[stint.state], &stint);
	}
}

double turn_growth(const struct habit *habit, const struct turn *turn, enum thread_state state)
{
	/* A turn counts only the sleeps that are unusual altogether. */
	double ns = turn->ns[state] - (state == THREAD_ASLEEP ? 0 : habit->usual_ns[state]);

	return ns > habit->noise_ns[state == THREAD_ASLEEP ? THREAD_RUNNABLE : state] ? ns : 0;
}

s32 habits_queuer(const struct habits *habits, size_t i)
{
	return frame_queuer(&habits->inquiry->surface->frames[i]) ?: habits->submitter;
}

/* Whether the submitter ran just before frame @i's last batch was submitted */
static bool ran_before_submit(struct habits *habits, size_t i, bool in_present_call)
{
	const struct thread *thread = habit_of(habits, habits->submitter)->thread;
	u64 ns = frame_window(habits->inquiry, i).to;
	struct span before = { elapsed(DISPATCH_NS, ns), ns };
	bool ran = false, presented = false;
	struct stint stint;

	for (size_t next = 0; thread_next_stint(thread, before, &next, &stint);)
		ran |= stint.state == THREAD_RUNNING;
	for (size_t j = FIRST_FROM(thread->markers, thread->marker_count, ns + 1); j; j--) {
		presented |= !!marker_within(thread->markers[j - 1].marker, ROLE_PRESENTS);
		if (thread->markers[j - 1].ns <= before.from)
			break;
	}
	return ran && (presented || !in_present_call);
}

bool frame_is_seen_late(const struct frame *frame)
{
	return frame->last && !frame->last->queued && !frame->present;
}

bool habits_held_by_kgsl(struct habits *habits, size_t i)
{
	const struct inquiry *inquiry = habits->inquiry;

	return frame_is_seen_late(&inquiry->surface->frames[i]) && habits->submitter &&
	       thread_known_during(inquiry->timeline, habit_of(habits, habits->submitter)->thread,
				   frame_window(inquiry, i)) &&
	       !ran_before_submit(habits, i, habits->submits_in_present_call);
}

/* Adds the threads that ran at @ns or shortly before: one may have left the rest to KGSL's. */
static void add_running(struct figures *running, const struct timeline *timeline, u64 ns)
{
	for (size_t cpu = 0; cpu < timeline->threads.cpu_count; cpu++) {
		s32 now = thread_on_cpu(timeline, cpu, ns);
		s32 before = thread_on_cpu(timeline, cpu, elapsed(DISPATCH_NS / 2, ns));

		figures_add(running, now);
		if (before != now)
			figures_add(running, before);
	}
}

/*
 * Without queued events, no batch names its thread. But KGSL submits in that thread or soon after,
 * so it is the one that runs at those moments much more often than at others.
 */
static s32 find_submitter(struct habits *habits)
{
	const struct inquiry *inquiry = habits->inquiry;
	const struct timeline *timeline = inquiry->timeline;
	struct figures running = {};
	size_t moments = 0;
	double best = 0;
	s32 found = 0;

	for (size_t i = 0; i < inquiry->sample_count; i++) {
		const struct frame *frame = &inquiry->surface->frames[inquiry->samples[i]];

		for_each_batch_of(batch, frame) {
			moments++;
			add_running(&running, timeline, batch_arrival(batch));
		}
	}
	figures_sort(&running);
	for (size_t first = 0, end = 0; first < running.count; first = end) {
		s32 tid = running.all[first];
		double share;

		while (end < running.count && running.all[end] == tid)
			end++;
		share = (double)(end - first) / moments;
		if (!tid || share < MAJORITY || is_drivers(timeline, tid) ||
		    (tid >= REDACTED_PID && tid < REDACTED_OWN_TID))
			continue;
		share -= habit_of(habits, tid)->usual_ns[THREAD_RUNNING] / inquiry->budget_ns;
		if (share > best) {
			best = share;
			found = tid;
		}
	}
	figures_clear(&running);
	return found;
}

void habits_init(struct habits *habits, const struct inquiry *inquiry)
{
	s32 pid = inquiry->surface->pid;
	size_t in_present_call = 0;

	*habits = (struct habits){ .inquiry = inquiry };
	habits->submitter = find_submitter(habits);
	for (size_t i = 0; habits->submitter && i < inquiry->sample_count; i++)
		in_present_call += ran_before_submit(habits, inquiry->samples[i], true);
	habits->submits_in_present_call = in_present_call > MAJORITY * inquiry->sample_count;
	habits->pid = pid ?: timeline_thread_pid(inquiry->timeline, habits->submitter);
}

void habits_free(struct habits *habits)
{
	struct habit *habit, *next;

	HASH_ITER(hh, habits->by_tid, habit, next) {
		HASH_DEL(habits->by_tid, habit);
		marker_times_free(&habit->markers);
		free(habit);
	}
}
