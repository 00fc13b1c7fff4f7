// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/thread_causes.h"
#include "analysis/sentences.h"
#include "util/units.h"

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
	struct witness ran = { .span = turn->ran.span, .tid = habit->tid };

	slow_ns = fmax(fmin(slow_ns, ns - (grown.is_new ? grown.ns : 0)), 0);
	blame_add(blame, CAUSE_CPU_SLOW, slow_ns, ran, who, NULL, "%s, and took %.1f ms for %.1f",
		  text, ran_ms, to_ms(usual_ns));
	free(text);
	if (!grown.name) {
		blame_add(blame, CAUSE_CPU_BUSY, ns - slow_ns, ran, who, NULL,
			  "%.1f ms, usually %.1f", ran_ms, to_ms(usual_ns));
		return;
	}
	text = xasprintf("%.1f ms in ", to_ms(grown.ns));
	grown_marker_describe(&text, &grown);
	ran.span = grown.span;
	blame_add(blame, CAUSE_CPU_BUSY, ns - slow_ns, ran, who, text, "an extra %s", text);
	free(text);
}

/* Says who had the CPU while @thread waited for @ns of @span. Returns it if it had most of that. */
static s32 add_rival(char **text, const struct inquiry *inquiry, const struct thread *thread,
		     struct span span, u64 ns)
{
	struct rival rival = thread_in_the_way(inquiry->timeline, thread, span);
	char *title = thread_title(inquiry->timeline, rival.tid);
	bool had_most = 2 * rival.ns >= ns;

	if (rival.tid && had_most)
		sentence_extend(text, ", behind %s", title);
	else if (rival.tid)
		sentence_extend(text, ", behind several threads, of which %s took %.1f", title,
				to_ms(rival.ns));
	free(title);
	return had_most ? rival.tid : 0;
}

static void blame_starved(struct blame *blame, const struct inquiry *inquiry,
			  const struct habit *habit, const struct turn *turn, const char *who,
			  double ns)
{
	const struct stint *wait = &turn->longest[THREAD_RUNNABLE];
	char *text = xasprintf("%.1f ms", to_ms(turn->ns[THREAD_RUNNABLE]));
	struct witness waited = { .span = turn->waited.span, .tid = habit->tid };

	span_extend(&waited.span, wait->span.from);
	span_extend(&waited.span, wait->span.to);
	waited.holder_tid = add_rival(&text, inquiry, habit->thread, turn->window,
				      turn->ns[THREAD_RUNNABLE]);
	blame_add(blame, CAUSE_CPU_STARVED, ns, waited, who, NULL, "%s", text);
	free(text);
}

/* Adds where @stint was spent, and for a sleep who ended it. */
static void add_stint(char **text, const struct inquiry *inquiry, const struct stint *stint)
{
	char *waker = thread_title(inquiry->timeline, stint->waker);

	if (stint->marker && *stint->marker->text)
		sentence_extend(text, " in %s", stint->marker->text);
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
		u64 ns = span_length(stint.span), ran_ns = thread_running_ns(waker, sleep.span);

		if (ran_ns > ns) {
			stint = thread_longest_stint(waker, sleep.span, 1 << THREAD_RUNNING);
			ns = ran_ns;
		}
		if (2 * ns < span_length(sleep.span) ||
		    (stint.state == THREAD_ASLEEP && !stint.marker && !stint.in_io && !stint.waker))
			return;
		sentence_extend(text, "; that one had %s", verbs[stint.state]);
		add_stint(text, inquiry, &stint);
		if (stint.state == THREAD_RUNNABLE)
			add_rival(text, inquiry, waker, stint.span, ns);
		sleep = stint;
	}
}

void thread_causes_blame_sleep(struct blame *blame, const struct inquiry *inquiry,
			       const struct stint *sleep, s32 tid, double ns)
{
	struct witness slept = { .span = sleep->span, .tid = tid, .holder_tid = sleep->waker };
	char *who = thread_title(inquiry->timeline, tid);
	char *text = xasprintf("%.1f ms", to_ms(span_length(sleep->span)));

	add_stint(&text, inquiry, sleep);
	add_wakers(&text, inquiry, *sleep);
	blame_add(blame, CAUSE_CPU_BLOCKED, ns, slept, who, NULL, "%s", text);
	free(text);
	free(who);
}

void thread_causes_blame(struct blame *blame, const struct inquiry *inquiry,
		       const struct habit *habit, const struct turn *turn)
{
	char *who = thread_title(inquiry->timeline, habit->tid);

	if (turn_growth(habit, turn, THREAD_RUNNING))
		blame_running(blame, habit, turn, who, turn_growth(habit, turn, THREAD_RUNNING));
	if (turn_growth(habit, turn, THREAD_RUNNABLE))
		blame_starved(blame, inquiry, habit, turn, who,
			      turn_growth(habit, turn, THREAD_RUNNABLE));
	if (turn_growth(habit, turn, THREAD_ASLEEP))
		thread_causes_blame_sleep(blame, inquiry, &turn->longest[THREAD_ASLEEP], habit->tid,
					  turn_growth(habit, turn, THREAD_ASLEEP));
	free(who);
}
