// SPDX-License-Identifier: GPL-2.0
#include "model/stints.h"
#include "util/order.h"

struct rivals {
	struct rival *all;
	size_t count;
};

bool thread_next_stint(const struct thread *thread, struct span span, size_t *next,
		       struct stint *stint)
{
	const struct state_change *change;

	if (!*next)
		*next = FIRST_FROM(thread->states, thread->state_count, span.from + 1) ?: 1;
	if (*next >= thread->state_count || thread->states[*next - 1].ns >= span.to)
		return false;
	change = &thread->states[(*next)++ - 1];
	*stint = (struct stint){
		.span = { max_t(u64, change->ns, span.from), min_t(u64, change[1].ns, span.to) },
		.state = change->state,
		.marker = thread_marker_at(thread, change->ns + (change[1].ns - change->ns) / 2),
		.in_io = change->in_io,
		.waker = change[1].waker,
		.cpu = change->state == THREAD_RUNNING ? change->cpu : change[1].cpu,
	};
	return true;
}

bool thread_take_stint(const struct thread *thread, struct span *rest, struct stint *stint)
{
	size_t count = thread ? thread->state_count : 0;
	size_t next = count ? FIRST_FROM(thread->states, count, rest->from + 1) : 0;

	*stint = (struct stint){ .span = *rest, .state = THREAD_RUNNING };
	if (next < count) {
		stint->span.to = min_t(u64, rest->to, thread->states[next].ns);
		stint->waker = thread->states[next].waker;
	}
	if (next) {
		stint->state = thread->states[next - 1].state;
		stint->in_io = thread->states[next - 1].in_io;
	} else if (count && thread->states->state != THREAD_ASLEEP) {
		stint->state = THREAD_ASLEEP;
	}
	rest->from = stint->span.to;
	return span_length(stint->span);
}

const struct kept_point *thread_take_marker(const struct thread *thread, struct span *rest,
					    struct span *piece)
{
	size_t count = thread ? thread->marker_count : 0;
	size_t next = count ? FIRST_FROM(thread->markers, count, rest->from + 1) : 0;

	*piece = *rest;
	if (next < count)
		piece->to = min_t(u64, rest->to, thread->markers[next].ns);
	rest->from = piece->to;
	return next ? thread->markers[next - 1].marker : NULL;
}

u64 thread_time_in(const struct thread *thread, struct span span, enum thread_state state)
{
	struct stint stint;
	u64 ns = 0;

	while (thread_take_stint(thread, &span, &stint))
		ns += stint.state == state ? span_length(stint.span) : 0;
	return ns;
}

bool scheduling_known_during(const struct timeline *timeline, struct span span)
{
	struct span recorded = timeline->threads.recorded;

	return recorded.from < span.to && recorded.to > span.from &&
	       !spans_touch(&timeline->losses, span.from, span.to);
}

char *thread_title(const struct timeline *timeline, s32 tid)
{
	const char *name = timeline_thread_name(timeline, tid);

	return *name ? xasprintf("%s (tid %d)", name, tid) : xasprintf("thread %d", tid);
}

bool thread_known_during(const struct timeline *timeline, const struct thread *thread,
			 struct span span)
{
	return thread && thread->state_count && thread->states[0].ns < span.to &&
	       thread->states[thread->state_count - 1].ns > span.from &&
	       !spans_touch(&timeline->losses, span.from, span.to);
}

s32 thread_on_cpu(const struct timeline *timeline, size_t cpu, u64 ns)
{
	const struct cpu_turns *turns = &timeline->threads.cpus[cpu];
	size_t after = FIRST_FROM(turns->all, turns->count, ns + 1);

	return after ? turns->all[after - 1].tid : 0;
}

static void add_turns(struct rivals *rivals, const struct cpu_turns *turns, struct span wait)
{
	size_t i = FIRST_FROM(turns->all, turns->count, wait.from + 1);

	for (i -= !!i; i + 1 < turns->count && turns->all[i].ns < wait.to; i++) {
		struct span turn = { turns->all[i].ns, turns->all[i + 1].ns };

		rivals->all = array_grow(rivals->all, rivals->count, sizeof(*rivals->all));
		rivals->all[rivals->count++] =
			(struct rival){ turns->all[i].tid, span_overlap(wait, turn) };
	}
}

static int by_tid(const void *a, const void *b)
{
	return ORDER(((const struct rival *)a)->tid, ((const struct rival *)b)->tid);
}

struct rival thread_in_the_way(const struct timeline *timeline, const struct thread *thread,
			       struct span span)
{
	struct rival most = {}, sum = {};
	struct rivals rivals = {};
	struct stint stint;

	for (size_t next = 0; thread && thread_next_stint(thread, span, &next, &stint);)
		if (stint.state == THREAD_RUNNABLE && stint.cpu < timeline->threads.cpu_count)
			add_turns(&rivals, &timeline->threads.cpus[stint.cpu], stint.span);
	SORT(rivals.all, rivals.count, by_tid);
	for_each_in(rival, rivals.all, rivals.count) {
		sum.ns = rival->ns + (rival->tid == sum.tid ? sum.ns : 0);
		sum.tid = rival->tid;
		if (sum.ns > most.ns)
			most = sum;
	}
	free(rivals.all);
	return most;
}

u64 thread_running_ns(const struct thread *thread, struct span span)
{
	struct stint stint;
	u64 ns = 0;

	for (size_t next = 0; thread && thread_next_stint(thread, span, &next, &stint);)
		ns += stint.state == THREAD_RUNNING ? span_length(stint.span) : 0;
	return ns;
}

struct stint thread_longest_stint(const struct thread *thread, struct span span, u32 states)
{
	struct stint stint, longest = {};

	for (size_t next = 0; thread && thread_next_stint(thread, span, &next, &stint);)
		if (states >> stint.state & 1 &&
		    span_length(stint.span) > span_length(longest.span))
			longest = stint;
	return longest;
}

void thread_add_busy(struct spans *busy, const struct thread *thread, struct span span,
		     bool in_markers)
{
	struct stint stint;
	size_t i;

	if (!thread)
		return;
	for (size_t next = 0; thread_next_stint(thread, span, &next, &stint);)
		if (stint.state != THREAD_ASLEEP || stint.in_io)
			spans_add(busy, stint.span.from, stint.span.to);
	if (!in_markers)
		return;
	i = FIRST_FROM(thread->markers, thread->marker_count, span.from + 1);
	for (i -= !!i; i + 1 < thread->marker_count && thread->markers[i].ns < span.to; i++) {
		const struct marker_change *change = &thread->markers[i];

		if (change->marker && !marker_within(change->marker, ROLE_AWAITS_DISPLAY))
			spans_add(busy, max_t(u64, change->ns, span.from),
				  min_t(u64, change[1].ns, span.to));
	}
}
