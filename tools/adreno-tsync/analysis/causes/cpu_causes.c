// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/cpu_causes.h"
#include "analysis/causes/marker_times.h"
#include "analysis/frames/presenters.h"
#include "analysis/frames/rhythm.h"
#include "analysis/sentences.h"
#include "util/units.h"

/* So many kinds of sleep are told apart, and one that this share of frames has is usual. */
#define MAX_SLEEPS	32
#define USUAL_SLEEP	0.3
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
 * @running: on what CPUs it ran, over all of the samples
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
	struct running running;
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
 * @running: on what CPUs it ran
 * @window: over which time
 */
struct turn {
	double ns[THREAD_STATES];
	struct stint longest[THREAD_STATES];
	struct stint handover;
	struct stint rest;
	struct running running;
	struct span window;
};

/* From when the app had queued the frame before, and had rested, until it had queued this one */
static struct span window_of(const struct inquiry *inquiry, size_t i)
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
		struct span window = window_of(inquiry, inquiry->samples[i]);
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
	return !sleep->in_io && marker_within(sleep->marker, ROLE_AWAITS_DISPLAY);
}

/* In an app that asks for each frame, a sleep between frames means nothing. */
static bool waits_for_work(const struct inquiry *inquiry, const struct stint *sleep)
{
	return !sleep->marker && !sleep->in_io && inquiry->surface->wanted != WANTED_ALWAYS;
}

static void keep_longer(struct stint *longest, const struct stint *stint)
{
	if (span_length(stint->span) > span_length(longest->span))
		*longest = *stint;
}

static void take_turn(struct turn *turn, struct habits *habits, struct habit *habit,
		      struct span window)
{
	const struct inquiry *inquiry = habits->inquiry;
	struct stint stint;

	*turn = (struct turn){ .window = window };
	for (size_t next = 0; thread_next_stint(habit->thread, window, &next, &stint);) {
		const struct sleep_kind *kind = NULL;

		if (stint.state == THREAD_RUNNING)
			running_add(&turn->running, inquiry->cores, &stint);
		if (stint.state == THREAD_ASLEEP) {
			if (!stint.in_io && is_partner(habits, stint.waker, habit->tid)) {
				keep_longer(&turn->handover, &stint);
				continue;
			}
			kind = kind_of(habit, &stint);
			if ((kind && kind->frames > USUAL_SLEEP * inquiry->sample_count) ||
			    waits_for_display(&stint) || waits_for_work(inquiry, &stint) ||
			    waits_for_gpu(inquiry->timeline, habit->tid, &stint)) {
				keep_longer(&turn->rest, &stint);
				continue;
			}
		}
		turn->ns[stint.state] += span_length(stint.span);
		keep_longer(&turn->longest[stint.state], &stint);
	}
}

static char *name_thread(const struct inquiry *inquiry, s32 tid)
{
	const char *name = timeline_thread_name(inquiry->timeline, tid);

	return *name ? xasprintf("%s (tid %d)", name, tid) : xasprintf("thread %d", tid);
}

static struct grown_marker grown_while_running(const struct habit *habit, const struct turn *turn,
					       double ns)
{
	struct marker_times times = {};
	struct grown_marker grown;
	struct stint stint;

	for (size_t next = 0; thread_next_stint(habit->thread, turn->window, &next, &stint);)
		if (stint.state == THREAD_RUNNING)
			marker_times_add(&times, habit->thread, stint.span, 1);
	grown = marker_times_grown(&times, &habit->markers, ns);
	marker_times_free(&times);
	return grown;
}

/* First the core and its frequency, which explain no more than the usual work being slower */
static void blame_running(struct blame *blame, const struct habit *habit, const struct turn *turn,
			  const char *who, double ns)
{
	struct grown_marker grown = grown_while_running(habit, turn, ns);
	double usual_ns = habit->usual_ns[THREAD_RUNNING], ran_ms = to_ms(turn->ns[THREAD_RUNNING]);
	double slow_ns = usual_ns * (running_slowdown(&turn->running, &habit->running) - 1);
	char *text = running_describe(&turn->running, &habit->running);

	slow_ns = fmax(fmin(slow_ns, ns - (grown.is_new ? grown.ns : 0)), 0);
	blame_add(blame, CAUSE_CPU_SLOW, slow_ns, who, NULL, "%s, and took %.1f ms for %.1f", text,
		  ran_ms, to_ms(usual_ns));
	free(text);
	if (!grown.name) {
		blame_add(blame, CAUSE_CPU_BUSY, ns - slow_ns, who, NULL, "%.1f ms, usually %.1f", ran_ms,
			  to_ms(usual_ns));
		return;
	}
	text = xasprintf("%.1f ms in ", to_ms(grown.ns));
	grown_marker_describe(&text, &grown);
	blame_add(blame, CAUSE_CPU_BUSY, ns - slow_ns, who, text, "an extra %s", text);
	free(text);
}

static void add_rival(char **text, const struct inquiry *inquiry, const struct stint *wait)
{
	s32 tid = thread_in_the_way(inquiry->timeline, wait);
	char *rival = name_thread(inquiry, tid);

	if (tid)
		sentence_extend(text, ", behind %s", rival);
	free(rival);
}

static void blame_starved(struct blame *blame, const struct inquiry *inquiry,
			  const struct turn *turn, const char *who, double ns)
{
	char *text = xasprintf("%.1f ms", to_ms(turn->ns[THREAD_RUNNABLE]));

	add_rival(&text, inquiry, &turn->longest[THREAD_RUNNABLE]);
	blame_add(blame, CAUSE_CPU_STARVED, ns, who, NULL, "%s", text);
	free(text);
}

/* Adds where @stint was spent, and for a sleep who ended it. */
static void add_stint(char **text, const struct inquiry *inquiry, const struct stint *stint)
{
	char *waker = name_thread(inquiry, stint->waker);

	if (stint->marker && *stint->marker->text)
		sentence_extend(text, " in %s", stint->marker->text);
	if (stint->state == THREAD_RUNNABLE)
		add_rival(text, inquiry, stint);
	if (stint->state == THREAD_ASLEEP && stint->in_io)
		sentence_extend(text, ", on storage or a kernel lock");
	if (stint->state == THREAD_ASLEEP && stint->waker)
		sentence_extend(text, ", until %s woke it", waker);
	free(waker);
}

/* Follows @sleep to its waker, and on for as long as that one was asleep for most of it too. */
static void add_wakers(char **text, const struct inquiry *inquiry, struct stint sleep)
{
	static const char *const verbs[THREAD_STATES] = { "run", "waited for a CPU", "slept" };
	const struct timeline *timeline = inquiry->timeline;

	for (int hop = 0; hop < MAX_HOPS && sleep.state == THREAD_ASLEEP && sleep.waker; hop++) {
		const struct thread *waker = threads_find(&timeline->threads, sleep.waker);
		struct stint stint = thread_longest_stint(waker, sleep.span, ~0U);

		if (thread_running_ns(waker, sleep.span) > span_length(stint.span))
			stint = thread_longest_stint(waker, sleep.span, 1 << THREAD_RUNNING);
		if (2 * (stint.state == THREAD_RUNNING ? thread_running_ns(waker, sleep.span) :
							 span_length(stint.span)) < span_length(sleep.span) ||
		    (stint.state == THREAD_ASLEEP && !stint.marker && !stint.in_io && !stint.waker))
			return;
		sentence_extend(text, "; that one had %s", verbs[stint.state]);
		add_stint(text, inquiry, &stint);
		sleep = stint;
	}
}

static void blame_blocked(struct blame *blame, const struct inquiry *inquiry,
			  const struct stint *sleep, const char *who, double ns)
{
	char *text = xasprintf("%.1f ms", to_ms(span_length(sleep->span)));

	add_stint(&text, inquiry, sleep);
	add_wakers(&text, inquiry, *sleep);
	blame_add(blame, CAUSE_CPU_BLOCKED, ns, who, NULL, "%s", text);
	free(text);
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

	if (growth(habit, turn, THREAD_RUNNING))
		blame_running(blame, habit, turn, who, growth(habit, turn, THREAD_RUNNING));
	if (growth(habit, turn, THREAD_RUNNABLE))
		blame_starved(blame, inquiry, turn, who, growth(habit, turn, THREAD_RUNNABLE));
	if (growth(habit, turn, THREAD_ASLEEP))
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
	return frame_queuer(&habits->inquiry->surface->frames[i]) ?: habits->submitter;
}

/* Whether the submitter ran just before frame @i's last batch was submitted */
static bool ran_before_submit(struct habits *habits, size_t i, bool in_present_call)
{
	const struct thread *thread = habit_of(habits, habits->submitter)->thread;
	u64 ns = window_of(habits->inquiry, i).to;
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

static bool is_seen_late(const struct frame *frame)
{
	return frame->last && !frame->last->queued && !frame->present;
}

/*
 * Without queued events, a batch is first seen when KGSL submits it. If the app's thread had
 * moved on by then, it had queued the frame earlier, and what it did since is not to blame.
 */
static bool held_by_kgsl(struct habits *habits, size_t i)
{
	const struct inquiry *inquiry = habits->inquiry;

	return is_seen_late(&inquiry->surface->frames[i]) && habits->submitter &&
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
	if (is_seen_late(&inquiry->surface->frames[i]) && i + 1 < inquiry->surface->frame_count &&
	    2 * span_length(window_of(inquiry, i + 1)) <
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

		if (thread && thread->state_count > inquiry->surface->frame_count &&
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
	double most_ns = (span_length(trail->turn.rest.span) - usual_ns) / 2;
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
 * Moves on to the partner that the thread waited for. Its work on this frame ended at the handover,
 * and is taken to be as long as the thread's window, less the @own_ns for which that was to blame.
 */
static bool trail_hop(struct trail *trail, struct habits *habits, double own_ns)
{
	double ns = fmax(span_length(trail->window) - own_ns,
			 habits->inquiry->budget_ns);
	struct stint sleep = trail->turn.handover;

	if (!sleep.waker && !waits_for_display(&trail->turn.rest)) {
		sleep = trail->turn.rest;
		sleep.waker =
			delayed_partner(trail, habits,
					(struct span){ elapsed(ns, sleep.span.to), sleep.span.to });
	}
	trail->awaited_ns = fmin(trail->awaited_ns, span_length(sleep.span));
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

bool cpu_causes_blame_budget(struct blame *blame, struct habits *habits, size_t i, double ns)
{
	const struct inquiry *inquiry = habits->inquiry;
	struct trail trail;

	for (bool on = trail_begin(&trail, habits, i); on; on = trail_hop(&trail, habits, 0)) {
		double usual_ns = trail.habit->usual_ns[THREAD_RUNNING];
		struct grown_marker most;
		char *who, *text;

		if (usual_ns <= inquiry->budget_ns)
			continue;
		who = name_thread(inquiry, trail.habit->tid);
		text = xasprintf("%.1f ms in each frame, in a budget of %.1f", to_ms(usual_ns),
				 to_ms(inquiry->budget_ns));
		most = marker_times_grown(&trail.habit->markers, &(struct marker_times){}, usual_ns);
		if (most.name) {
			sentence_extend(&text, ": %.1f ms in ", to_ms(most.ns));
			grown_marker_describe(&text, &most);
		}
		blame_add(blame, CAUSE_CPU_BUSY, ns, who, NULL, "%s", text);
		free(text);
		free(who);
		return true;
	}
	return false;
}

/* With markers but no scheduling, where the time went is known, and whether it was work is not. */
static struct grown_marker grown_marker(struct habits *habits, size_t i, double ns)
{
	const struct surface *surface = habits->inquiry->surface;
	const struct present *present = surface->frames[i].present;
	s32 tids[] = { surface->lead_tid, surface->pid, queuer_of(habits, i) };
	struct span window = window_of(habits->inquiry, i);
	struct grown_marker most = {};

	/* The UI thread works on this frame while the one before is still being drawn. */
	if (present && present->plan.from)
		window.from = min_t(u64, window.from, present->plan.from);
	for (size_t j = 0; j < ARRAY_SIZE(tids); j++) {
		const struct habit *habit = habit_of(habits, tids[j]);
		struct marker_times times = {};
		struct grown_marker grown;

		if (!habit->thread)
			continue;
		marker_times_add(&times, habit->thread, window, 1);
		grown = marker_times_grown(&times, &habit->markers, ns);
		if (grown.ns > most.ns)
			most = grown;
		marker_times_free(&times);
	}
	return most;
}

void cpu_causes_blame_idle(struct blame *blame, struct habits *habits, size_t i, double ns)
{
	const struct frame *frame = &habits->inquiry->surface->frames[i];
	struct grown_marker grown = grown_marker(habits, i, ns);
	struct stint sleep = {};
	struct trail trail;
	s32 sleeper = 0;
	char *text;

	if (held_by_kgsl(habits, i)) {
		blame_add(blame, CAUSE_UNKNOWN, ns, "KGSL held the frame back for ", NULL,
			  "%.1f ms, as for a fence or a wake", to_ms(ns));
		return;
	}
	for (bool on = trail_begin(&trail, habits, i); on; on = trail_hop(&trail, habits, 0)) {
		const struct stint *rest = &trail.turn.rest;

		/* A longer wait for the display follows from an earlier frame's delay. */
		if (span_length(rest->span) > ns / 2 && !waits_for_display(rest) &&
		    !waits_for_work(habits->inquiry, rest)) {
			sleep = *rest;
			sleeper = trail.habit->tid;
		}
	}
	if (sleeper) {
		text = name_thread(habits->inquiry, sleeper);
		blame_blocked(blame, habits->inquiry, &sleep, text, ns);
	} else if (!grown.name && !frame->first && !frame->present->call) {
		/* FrameTimeline alone does not say when the frame was queued. */
		text = xasprintf("%.1f ms longer than usual", to_ms(ns));
		blame_add(blame, CAUSE_UNKNOWN, ns, "the app missed its deadline: the frame took ", text,
			  "%s, on the CPU or the GPU", text);
	} else {
		text = xasprintf("%.1f ms longer than usual%s", to_ms(ns), grown.name ? ", while in " : "");
		if (grown.name)
			grown_marker_describe(&text, &grown);
		blame_add(blame, CAUSE_NO_WORK, ns, "the app", NULL, "%s", text);
	}
	free(text);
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
