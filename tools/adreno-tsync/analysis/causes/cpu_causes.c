// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/cpu_causes.h"
#include "analysis/causes/thread_time.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "analysis/sentences.h"
#include "util/text.h"
#include "util/units.h"

#define MAX_SLEEPS	32
/* How many of the latest waits for the GPU, by any thread, are searched for one thread's */
#define LOOK_BACK	32
/* A thread that caused a wake is among this many that last had some CPU. */
#define LAST_TURNS	32
/* How many threads a frame is followed through: a game's, a render thread's and a driver's */
#define MAX_HOPS	4

/* A kind of sleep, in how many sampled frames it came, and the last of those */
struct sleep_kind {
	struct stint example;
	size_t frames;
	size_t last_frame;
};

/**
 * struct habit - what one thread does in a usual frame
 * @tid: which
 * @thread: all that it did, or NULL if the trace does not say
 * @usual_ns: its time in each state
 * @noise_ns: how far above that each gets by jitter alone
 * @markers: its time in each marker, asleep or not
 * @sleeps: the kinds of sleep that it has
 * @sleep_count: how many
 * @hh: for finding it by @tid
 */
struct habit {
	s32 tid;
	const struct thread *thread;
	double usual_ns[THREAD_STATES];
	double noise_ns[THREAD_STATES];
	struct marker_times markers;
	struct sleep_kind sleeps[MAX_SLEEPS];
	size_t sleep_count;
	UT_hash_handle hh;
};

/**
 * struct turn - what one thread did for one frame
 * @ns: its time in each state, but for the sleeps that are usual or that a partner ended
 * @longest: the longest stint of each of those
 * @handover: the longest sleep that a partner ended
 * @rest: the longest of the usual sleeps
 * @markers: its time running in each marker
 */
struct turn {
	double ns[THREAD_STATES];
	struct stint longest[THREAD_STATES];
	struct stint handover;
	struct stint rest;
	struct marker_times markers;
};

static double length(struct span span)
{
	return elapsed(span.from, span.to);
}

/* From when the app had queued all of the frame before until it had queued all of this one */
static struct span window_of(const struct inquiry *inquiry, size_t i)
{
	const struct frame *frame = &inquiry->drawing->frames[i];

	return (struct span){ batch_arrival(frame[-1].last), batch_arrival(frame->last) };
}

/* An interrupt's wake is credited to whatever it interrupted, so a marker says more than that. */
static struct sleep_kind *kind_of(struct habit *habit, const struct stint *sleep)
{
	for (size_t i = 0; i < habit->sleep_count; i++) {
		const struct stint *example = &habit->sleeps[i].example;

		if (example->in_io == sleep->in_io && marker_same(example->marker, sleep->marker) &&
		    (*sleep->marker || example->waker == sleep->waker))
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
		struct span window = window_of(inquiry, inquiry->samples[i]);
		u64 ns[THREAD_STATES] = {};
		struct stint stint;

		for (size_t next = 0; thread_next_stint(habit->thread, window, &next, &stint);) {
			ns[stint.state] += length(stint.span);
			if (stint.state == THREAD_ASLEEP)
				learn_sleep(habit, &stint, inquiry->samples[i]);
		}
		for (int state = 0; state < THREAD_STATES; state++)
			figures_add(&states[state], ns[state]);
		marker_times_add(&habit->markers, habit->thread, window,
				 1.0 / inquiry->sample_count);
	}
	for (int state = 0; state < THREAD_STATES; state++) {
		double deviation_ns;

		habit->usual_ns[state] = take_median_and_deviation(&states[state], &deviation_ns);
		habit->noise_ns[state] = 2 * deviation_ns + inquiry->drawing->refresh_ns / 50;
	}
}

static struct habit *habit_of(struct habits *habits, s32 tid)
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

/* The calls in which an app waits for the display to take an earlier frame */
static bool waits_for_display(const struct stint *sleep)
{
	static const char *const calls[] = {
		"dequeueBuffer", "waitForBufferRelease", "queueBuffer", "eglSwapBuffers", "xrWait",
		"xrEndFrame", "vkAcquireNextImage", "AcquireNextImage", "vkQueuePresent", "QueuePresent",
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (sleep->marker && text_begins(sleep->marker, calls[i]))
			return true;
	return false;
}

static void keep_longer(struct stint *longest, const struct stint *stint)
{
	if (length(stint->span) > length(longest->span))
		*longest = *stint;
}

static void take_turn(struct turn *turn, struct habits *habits, struct habit *habit,
		      struct span window)
{
	const struct inquiry *inquiry = habits->inquiry;
	struct stint stint;

	*turn = (struct turn){};
	for (size_t next = 0; thread_next_stint(habit->thread, window, &next, &stint);) {
		const struct sleep_kind *kind = NULL;

		if (stint.state == THREAD_RUNNING)
			marker_times_add(&turn->markers, habit->thread, stint.span, 1);
		if (stint.state == THREAD_ASLEEP) {
			if (!stint.in_io && is_partner(habits, stint.waker, habit->tid)) {
				keep_longer(&turn->handover, &stint);
				continue;
			}
			kind = kind_of(habit, &stint);
			if ((kind && 3 * kind->frames > inquiry->sample_count) ||
			    waits_for_display(&stint) ||
			    waits_for_gpu(inquiry->timeline, habit->tid, &stint)) {
				keep_longer(&turn->rest, &stint);
				continue;
			}
		}
		turn->ns[stint.state] += length(stint.span);
		keep_longer(&turn->longest[stint.state], &stint);
	}
}

static char *name_thread(const struct inquiry *inquiry, s32 tid)
{
	const char *name = timeline_thread_name(inquiry->timeline, tid);

	return *name ? xasprintf("%s (tid %d)", name, tid) : xasprintf("thread %d", tid);
}

static void blame_busy(struct blame *blame, const struct habit *habit, const struct turn *turn,
		       const char *who, double ns)
{
	double marker_ns;
	const char *marker = marker_times_grown(&turn->markers, &habit->markers, &marker_ns);
	char *detail;

	if (marker && 3 * marker_ns > ns) {
		detail = xasprintf("%.1f ms in %s", to_ms(marker_ns), marker);
		blame_add(blame, CAUSE_CPU_BUSY, ns, detail, "%s ran for an extra %s", who, detail);
		return;
	}
	detail = xasprintf("%.1f ms, usually %.1f", to_ms(turn->ns[THREAD_RUNNING]),
			   to_ms(habit->usual_ns[THREAD_RUNNING]));
	blame_add(blame, CAUSE_CPU_BUSY, ns, detail, "%s ran for %s", who, detail);
}

static void blame_starved(struct blame *blame, const struct inquiry *inquiry,
			  const struct turn *turn, const char *who, double ns)
{
	s32 tid = thread_in_the_way(inquiry->timeline, &turn->longest[THREAD_RUNNABLE]);
	char *detail = xasprintf("%.1f ms", to_ms(turn->ns[THREAD_RUNNABLE]));
	char *other = name_thread(inquiry, tid);

	if (tid)
		sentence_extend(&detail, ", behind %s", other);
	blame_add(blame, CAUSE_CPU_STARVED, ns, detail, "%s waited for a CPU for %s", who, detail);
	free(other);
}

static void blame_blocked(struct blame *blame, const struct inquiry *inquiry,
			  const struct stint *sleep, const char *who, double ns)
{
	char *detail = xasprintf("%.1f ms", to_ms(length(sleep->span)));
	char *waker = name_thread(inquiry, sleep->waker);

	if (sleep->marker && *sleep->marker)
		sentence_extend(&detail, " in %s", sleep->marker);
	if (sleep->in_io)
		sentence_extend(&detail, ", on storage or a kernel lock");
	if (sleep->waker)
		sentence_extend(&detail, ", until %s woke it", waker);
	blame_add(blame, CAUSE_CPU_BLOCKED, ns, detail, "%s slept for %s", who, detail);
	free(waker);
}

/* By how much @turn spent longer than usual in @state; 0 if jitter explains it */
static double growth(const struct habit *habit, const struct turn *turn, enum thread_state state)
{
	/* A turn counts only the sleeps that are unusual altogether. */
	double ns = turn->ns[state] - (state == THREAD_ASLEEP ? 0 : habit->usual_ns[state]);

	return ns > habit->noise_ns[state == THREAD_ASLEEP ? THREAD_RUNNABLE : state] ? ns : 0;
}

static void blame_turn(struct blame *blame, const struct inquiry *inquiry,
		       const struct habit *habit, const struct turn *turn)
{
	char *who = name_thread(inquiry, habit->tid);

	blame_busy(blame, habit, turn, who, growth(habit, turn, THREAD_RUNNING));
	blame_starved(blame, inquiry, turn, who, growth(habit, turn, THREAD_RUNNABLE));
	blame_blocked(blame, inquiry, &turn->longest[THREAD_ASLEEP], who,
		      growth(habit, turn, THREAD_ASLEEP));
	free(who);
}

/**
 * struct trail - a walk from the thread that queued a frame through the partners that it awaited
 * @habit: the thread that it has reached
 * @turn: what that one did
 * @window: over which time
 * @visited: the threads so far
 * @hops: how many those are
 * @awaited_ns: for how long this one was awaited, which is the most that it can have cost
 */
struct trail {
	struct habit *habit;
	struct turn turn;
	struct span window;
	s32 visited[MAX_HOPS];
	size_t hops;
	double awaited_ns;
};

static bool trail_visit(struct trail *trail, struct habits *habits, s32 tid, struct span window)
{
	struct habit *habit = habit_of(habits, tid);

	for (size_t i = 0; i < trail->hops; i++)
		if (trail->visited[i] == tid)
			return false;
	if (trail->hops == MAX_HOPS ||
	    !thread_known_during(habits->inquiry->timeline, habit->thread, window))
		return false;
	trail->visited[trail->hops++] = tid;
	trail->habit = habit;
	trail->window = window;
	take_turn(&trail->turn, habits, habit, window);
	return true;
}

static s32 queuer_of(const struct habits *habits, size_t i)
{
	return habits->inquiry->drawing->frames[i].last->tid ?: habits->submitter;
}

/* Whether the submitter ran just before frame @i's last batch was submitted */
static bool ran_before_submit(struct habits *habits, size_t i, bool in_present_call)
{
	const struct thread *thread = habit_of(habits, habits->submitter)->thread;
	u64 ns = window_of(habits->inquiry, i).to;
	struct span before = { elapsed(DISPATCH_NS, ns), ns };
	struct marker_times markers = {};
	bool ran = false, presented = false;
	struct stint stint;

	for (size_t next = 0; thread_next_stint(thread, before, &next, &stint);)
		ran |= stint.state == THREAD_RUNNING;
	marker_times_add(&markers, thread, before, 1);
	for (size_t j = 0; j < markers.count; j++)
		presented |= presents_is_call(markers.names[j]);
	return ran && (presented || !in_present_call);
}

/*
 * Without queued events, a batch is first seen when KGSL submits it. If the app's thread had
 * moved on by then, it had queued the frame earlier, and what it did since is not to blame.
 */
static bool held_by_kgsl(struct habits *habits, size_t i)
{
	const struct inquiry *inquiry = habits->inquiry;

	return !inquiry->drawing->frames[i].last->queued && habits->submitter &&
	       thread_known_during(inquiry->timeline, habit_of(habits, habits->submitter)->thread,
				   window_of(inquiry, i)) &&
	       !ran_before_submit(habits, i, habits->submits_in_present_call);
}

static bool trail_begin(struct trail *trail, struct habits *habits, size_t i)
{
	const struct inquiry *inquiry = habits->inquiry;

	if (held_by_kgsl(habits, i))
		return false;
	/* If the next frame followed at once, both had been waiting somewhere behind the thread. */
	if (!inquiry->drawing->frames[i].last->queued && i + 1 < inquiry->drawing->frame_count &&
	    2 * length(window_of(inquiry, i + 1)) <
	    habit_of(habits, queuer_of(habits, i))->usual_ns[THREAD_RUNNING])
		return false;
	trail->hops = 0;
	trail->awaited_ns = INFINITY;
	return trail_visit(trail, habits, queuer_of(habits, i), window_of(habits->inquiry, i));
}

/* Adds the app's threads that work on most frames and were among the last on @cpu in @window. */
static void add_siblings(struct figures *tids, struct habits *habits, const struct cpu_turns *cpu,
			 struct span window)
{
	const struct inquiry *inquiry = habits->inquiry;
	size_t end = FIRST_FROM(cpu->all, cpu->count, window.to + 1);

	for (size_t i = end; i && end - i < LAST_TURNS; i--) {
		s32 tid = cpu->all[i - 1].tid;
		const struct thread *thread = threads_find(&inquiry->timeline->threads, tid);

		if (thread && thread->state_count > inquiry->drawing->frame_count &&
		    timeline_thread_pid(inquiry->timeline, tid) == habits->pid &&
		    habit_of(habits, tid)->usual_ns[THREAD_RUNNING] > 0)
			figures_add(tids, tid);
		if (cpu->all[i - 1].ns <= window.from)
			break;
	}
}

/*
 * A wake that comes by way of another CPU's interrupt names nobody. The partner that was awaited
 * is then one that was delayed, up to that wake, by at least half as much as the sleep grew.
 */
static s32 delayed_partner(const struct trail *trail, struct habits *habits, struct span window)
{
	const struct threads *threads = &habits->inquiry->timeline->threads;
	double usual_ns = trail->habit->usual_ns[THREAD_ASLEEP];
	double most_ns = (length(trail->turn.rest.span) - usual_ns) / 2;
	struct figures tids = {};
	s32 found = 0;

	for (size_t cpu = 0; habits->pid && most_ns > 0 && cpu < threads->cpu_count; cpu++)
		add_siblings(&tids, habits, &threads->cpus[cpu], window);
	figures_sort(&tids);
	for (size_t i = 0; i < tids.count; i++) {
		struct habit *habit = habit_of(habits, tids.all[i]);
		struct turn turn;
		double ns = 0;

		if (habit == trail->habit || (i && tids.all[i] == tids.all[i - 1]))
			continue;
		take_turn(&turn, habits, habit, window);
		for (int state = 0; state < THREAD_STATES; state++)
			ns += growth(habit, &turn, state);
		if (ns > most_ns) {
			most_ns = ns;
			found = habit->tid;
		}
	}
	figures_clear(&tids);
	return found;
}

/*
 * The partner's work on this frame ended at the handover, and took what @own_ns does not
 * explain.
 */
static bool trail_hop(struct trail *trail, struct habits *habits, double own_ns)
{
	double ns = fmax(length(trail->window) - own_ns,
			 NSEC_PER_SEC / habits->inquiry->drawing->hz);
	struct stint sleep = trail->turn.handover;

	if (!sleep.waker && !waits_for_display(&trail->turn.rest)) {
		sleep = trail->turn.rest;
		sleep.waker =
			delayed_partner(trail, habits,
					(struct span){ elapsed(ns, sleep.span.to), sleep.span.to });
	}
	trail->awaited_ns = fmin(trail->awaited_ns, length(sleep.span));
	return sleep.waker &&
	       trail_visit(trail, habits, sleep.waker,
			   (struct span){ elapsed(ns, sleep.span.to), sleep.span.to });
}

void cpu_causes_blame(struct blame *blame, struct habits *habits, size_t i)
{
	double own_ns = 0;
	struct trail trail;

	for (bool on = trail_begin(&trail, habits, i); on; on = trail_hop(&trail, habits, own_ns)) {
		struct blame own = {};

		blame_turn(&own, habits->inquiry, trail.habit, &trail.turn);
		own_ns = fmin(blame_total(&own), trail.awaited_ns);
		blame_move(blame, &own, own_ns);
	}
}

/* With markers but no scheduling, where the time went is known, and whether it was work is not. */
static const char *grown_marker(struct habits *habits, size_t i, double least_ns)
{
	const struct drawing *drawing = habits->inquiry->drawing;
	s32 tids[] = { drawing->context->key.pid, queuer_of(habits, i) };

	for (size_t j = 0; j < ARRAY_SIZE(tids); j++) {
		const struct habit *habit = habit_of(habits, tids[j]);
		struct marker_times times = {};
		const char *marker;
		double ns;

		if (!habit->thread)
			continue;
		marker_times_add(&times, habit->thread, window_of(habits->inquiry, i), 1);
		marker = marker_times_grown(&times, &habit->markers, &ns);
		if (ns > least_ns)
			return marker;
	}
	return NULL;
}

bool cpu_causes_blame_idle(struct blame *blame, struct habits *habits, size_t i, double ns)
{
	const char *marker = grown_marker(habits, i, ns / 2);
	struct stint sleep = {};
	struct trail trail;
	s32 sleeper = 0;
	char *text;

	if (held_by_kgsl(habits, i)) {
		text = xasprintf("%.1f ms", to_ms(ns));
		blame_add(blame, CAUSE_UNKNOWN, ns, text,
			  "KGSL held the frame back for %s, as for a fence or a wake", text);
		return false;
	}
	for (bool on = trail_begin(&trail, habits, i); on; on = trail_hop(&trail, habits, 0)) {
		/* A longer wait for the display follows from an earlier frame's delay. */
		if (length(trail.turn.rest.span) > ns / 2 && !waits_for_display(&trail.turn.rest)) {
			sleep = trail.turn.rest;
			sleeper = trail.habit->tid;
		}
	}
	if (sleeper) {
		text = name_thread(habits->inquiry, sleeper);
		blame_blocked(blame, habits->inquiry, &sleep, text, ns);
		free(text);
		return true;
	}
	text = xasprintf("%.1f ms longer than usual", to_ms(ns));
	if (marker)
		sentence_extend(&text, ", while in %s", marker);
	blame_add(blame, CAUSE_NO_WORK, ns, text, "the app queued nothing for %s", text);
	return true;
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
		const struct frame *frame = &inquiry->drawing->frames[inquiry->samples[i]];

		for (const struct batch *batch = frame->first; batch <= frame->last; batch++) {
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
		if (!tid || share < 0.7 || is_drivers(timeline, tid) ||
		    (tid >= REDACTED_PID && tid < REDACTED_OWN_TID))
			continue;
		share -= to_seconds(habit_of(habits, tid)->usual_ns[THREAD_RUNNING]) *
			 inquiry->drawing->hz;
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
	s32 pid = inquiry->drawing->context->key.pid;
	size_t in_present_call = 0;

	*habits = (struct habits){ .inquiry = inquiry };
	habits->submitter = find_submitter(habits);
	for (size_t i = 0; habits->submitter && i < inquiry->sample_count; i++)
		in_present_call += ran_before_submit(habits, inquiry->samples[i], true);
	habits->submits_in_present_call = in_present_call > 0.7 * inquiry->sample_count;
	habits->pid = pid ?: timeline_thread_pid(inquiry->timeline, habits->submitter);
}

void habits_free(struct habits *habits)
{
	struct habit *habit, *next;

	HASH_ITER(hh, habits->by_tid, habit, next) {
		HASH_DEL(habits->by_tid, habit);
		free(habit);
	}
}
