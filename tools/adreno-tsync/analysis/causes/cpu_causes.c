// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/cpu_causes.h"
#include "analysis/causes/thread_causes.h"
#include "analysis/frames/presents.h"
#include "analysis/sentences.h"
#include "util/units.h"

/* A thread that caused a wake is among this many that last had some CPU. */
#define LAST_TURNS	32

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
	turn_take(&trail->turn, habits, habit, window);
	return true;
}

static bool trail_begin(struct trail *trail, struct habits *habits, size_t i)
{
	const struct inquiry *inquiry = habits->inquiry;

	if (habits_held_by_kgsl(habits, i))
		return false;
	/* If the next frame followed at once, both had been waiting somewhere behind the thread. */
	if (frame_is_seen_late(&inquiry->surface->frames[i]) &&
	    i + 1 < inquiry->surface->frame_count &&
	    2 * span_length(frame_window(inquiry, i + 1)) <
		    habit_of(habits, habits_queuer(habits, i))->usual_ns[THREAD_RUNNING])
		return false;
	trail->hops = 0;
	trail->awaited_ns = INFINITY;
	return trail_visit(trail, habits, habits_queuer(habits, i),
			   frame_window(habits->inquiry, i));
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
		turn_take(&turn, habits, habit, window);
		for (int state = 0; state < THREAD_STATES; state++)
			ns += turn_growth(habit, &turn, state);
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

	if (!sleep.waker && !sleep_awaits_display(&trail->turn.rest)) {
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

		thread_causes_blame(&own, habits->inquiry, trail.habit, &trail.turn);
		own_ns = fmin(blame_total(&own), trail.awaited_ns);
		blame_move(blame, &own, own_ns);
	}
}

static struct grown_marker grown_during(const struct thread *thread, struct span window,
					const struct marker_times *usual, double ns)
{
	struct marker_times times = {};
	struct grown_marker grown;

	if (thread)
		marker_times_add(&times, thread, window, 1);
	grown = marker_times_grown(&times, usual, ns);
	marker_times_free(&times);
	return grown;
}

/* With no scheduling, a marker that by itself outlasts the budget in a usual frame still shows. */
static bool blame_usual_marker(struct blame *blame, struct habits *habits, size_t i, double ns)
{
	const struct inquiry *inquiry = habits->inquiry;
	s32 tids[] = { inquiry->surface->lead_tid, habits_queuer(habits, i) };
	const struct marker_times none = {};

	for (size_t j = 0; j < ARRAY_SIZE(tids); j++) {
		const struct habit *habit = habit_of(habits, tids[j]);
		struct grown_marker most = marker_times_grown(&habit->markers, &none,
							      inquiry->budget_ns);
		struct witness witness = { .tid = habit->tid };
		struct grown_marker here;
		char *text;

		if (most.ns <= inquiry->budget_ns || known_marker(most.name, ROLES_OF_A_FRAME))
			continue;
		here = grown_during(habit->thread, frame_window(inquiry, i), &none,
				    inquiry->budget_ns);
		if (here.stem == most.stem)
			witness.span = here.span;
		text = xasprintf("%.1f ms of each frame, in a budget of %.1f, while in ",
				 to_ms(most.ns), to_ms(inquiry->budget_ns));
		grown_marker_describe(&text, &most);
		blame_add(blame, CAUSE_NO_WORK, ns, witness, "the app", NULL, "%s", text);
		free(text);
		return true;
	}
	return false;
}

bool cpu_causes_blame_budget(struct blame *blame, struct habits *habits, size_t i, double ns)
{
	const struct inquiry *inquiry = habits->inquiry;
	struct trail trail;

	for (bool on = trail_begin(&trail, habits, i); on; on = trail_hop(&trail, habits, 0)) {
		double usual_ns = trail.habit->usual_ns[THREAD_RUNNING];
		struct witness ran = { .span = trail.turn.ran.span, .tid = trail.habit->tid };
		struct grown_marker most;
		char *who, *text;

		if (usual_ns <= inquiry->budget_ns)
			continue;
		who = thread_title(inquiry->timeline, trail.habit->tid);
		text = xasprintf("%.1f ms in each frame, in a budget of %.1f", to_ms(usual_ns),
				 to_ms(inquiry->budget_ns));
		most = marker_times_grown(&trail.habit->markers, &(struct marker_times){},
					  usual_ns);
		if (most.name) {
			sentence_extend(&text, ": %.1f ms in ", to_ms(most.ns));
			grown_marker_describe(&text, &most);
		}
		blame_add(blame, CAUSE_CPU_BUSY, ns, ran, who, NULL, "%s", text);
		free(text);
		free(who);
		return true;
	}
	return !inquiry->timeline->threads.cpu_count && blame_usual_marker(blame, habits, i, ns);
}

/*
 * With markers but no scheduling, where the time went is known, and whether it was work is not.
 * Sets *@witness if a marker is found.
 */
static struct grown_marker grown_marker(struct habits *habits, size_t i, double ns,
					struct witness *witness)
{
	const struct surface *surface = habits->inquiry->surface;
	const struct present *present = surface->frames[i].present;
	s32 tids[] = { surface->lead_tid, surface->pid, habits_queuer(habits, i) };
	struct span window = frame_window(habits->inquiry, i);
	struct grown_marker most = {};

	/* The UI thread works on this frame while the one before is still being drawn. */
	if (present && present->plan.from)
		window.from = min_t(u64, window.from, present->plan.from);
	for (size_t j = 0; j < ARRAY_SIZE(tids); j++) {
		const struct habit *habit = habit_of(habits, tids[j]);
		struct grown_marker grown = grown_during(habit->thread, window, &habit->markers,
							 ns);

		if (grown.ns > most.ns) {
			most = grown;
			*witness = (struct witness){ .span = grown.span, .tid = habit->tid };
		}
	}
	return most;
}

void cpu_causes_blame_idle(struct blame *blame, struct habits *habits, size_t i, double ns)
{
	const struct frame *frame = &habits->inquiry->surface->frames[i];
	struct span gap = frame_path_of(habits->inquiry, i).longest[PATH_IDLE].span;
	struct witness idle = { .span = gap };
	struct grown_marker grown = grown_marker(habits, i, ns, &idle);
	struct stint sleep = {};
	struct trail trail;
	s32 sleeper = 0;
	char *text;

	if (habits_held_by_kgsl(habits, i)) {
		blame_add(blame, CAUSE_UNKNOWN, ns, (struct witness){ .span = gap },
			  "KGSL held the frame back for ", NULL, "%.1f ms, as for a fence or a wake",
			  to_ms(ns));
		return;
	}
	for (bool on = trail_begin(&trail, habits, i); on; on = trail_hop(&trail, habits, 0)) {
		const struct stint *rest = &trail.turn.rest;

		/* A longer wait for the display follows from an earlier frame's delay. */
		if (span_length(rest->span) > ns / 2 && !sleep_awaits_display(rest) &&
		    (!sleep_awaits_work(habits->inquiry, rest) ||
		     (frame->present && frame->present->began_late &&
		      frame->present->asked->tid == trail.habit->tid))) {
			sleep = *rest;
			sleeper = trail.habit->tid;
		}
	}
	if (sleeper) {
		thread_causes_blame_sleep(blame, habits->inquiry, &sleep, sleeper, ns);
		return;
	}
	if (!grown.name && !frame->first && !frame->present->call) {
		/* FrameTimeline alone does not say when the frame was queued. */
		text = xasprintf("%.1f ms longer than usual", to_ms(ns));
		blame_add(blame, CAUSE_UNKNOWN, ns, (struct witness){ .span = frame->span },
			  "the app missed its deadline: the frame took ", text,
			  "%s, on the CPU or the GPU", text);
	} else {
		text = xasprintf("%.1f ms longer than usual%s", to_ms(ns), grown.name ? ", while in " : "");
		if (grown.name)
			grown_marker_describe(&text, &grown);
		blame_add(blame, CAUSE_NO_WORK, ns, idle, "the app", NULL, "%s", text);
	}
	free(text);
}
