// SPDX-License-Identifier: GPL-2.0
#include "core/core.h"
#include "model/threads.h"

/* Bits of sched_switch's prev_state. With none of the first, the thread was preempted. */
#define STATE_NOT_RUNNABLE	0xff
#define STATE_UNINTERRUPTIBLE	0x02

/* Android's own tools nest markers no deeper. Any that are get their parent's name. */
#define MAX_DEPTH 128

const struct thread *threads_find(const struct threads *threads, s32 tid)
{
	struct thread *thread;

	HASH_FIND(hh, threads->by_tid, &tid, sizeof(tid), thread);
	return thread;
}

static struct thread *thread_of(struct threads *threads, s32 tid)
{
	struct thread *thread = (struct thread *)threads_find(threads, tid);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->tid = tid;
		HASH_ADD(hh, threads->by_tid, tid, sizeof(tid), thread);
	}
	return thread;
}

static void change_state(struct threads *threads, s32 tid, struct state_change change, bool wakes)
{
	struct thread *thread = tid > 0 ? thread_of(threads, tid) : NULL;

	if (!thread)
		return;
	if (thread->state_count) {
		const struct state_change *last = &thread->states[thread->state_count - 1];

		/* sched_wakeup follows sched_waking, and either can meet a thread that is awake. */
		if (wakes && last->state != THREAD_ASLEEP)
			return;
		change.ns = max_t(u64, change.ns, last->ns);
	}
	thread->states = array_grow(thread->states, thread->state_count, sizeof(change));
	thread->states[thread->state_count++] = change;
}

static void add_turn(struct threads *threads, size_t cpu, u64 ns, s32 tid)
{
	struct cpu_turns *turns;

	for (; threads->cpu_count <= cpu; threads->cpu_count++) {
		threads->cpus = array_grow(threads->cpus, threads->cpu_count, sizeof(*turns));
		threads->cpus[threads->cpu_count] = (struct cpu_turns){};
	}
	turns = &threads->cpus[cpu];
	turns->all = array_grow(turns->all, turns->count, sizeof(*turns->all));
	turns->all[turns->count++] = (struct cpu_turn){ ns, tid };
}

void threads_add(struct threads *threads, const struct item *item)
{
	struct state_change change = { .ns = item->ns, .cpu = item->cpu, .state = THREAD_RUNNABLE };
	const struct item_switch *event = &item->sched_switch;

	if (item->type == ITEM_WAKING) {
		change.waker = item->waking.in_interrupt ? 0 : item->waking.waker_tid;
		change_state(threads, item->waking.tid, change, true);
		return;
	}
	span_extend(&threads->recorded, item->ns);
	if (event->prev_state & STATE_NOT_RUNNABLE)
		change.state = THREAD_ASLEEP;
	change.in_io = event->prev_state & STATE_UNINTERRUPTIBLE;
	change_state(threads, event->prev_tid, change, false);
	change.state = THREAD_RUNNING;
	change.in_io = false;
	change_state(threads, event->next_tid, change, false);
	add_turn(threads, item->cpu, item->ns, event->next_tid);
}

static void change_marker(struct thread *thread, u64 ns, const struct kept_point *marker)
{
	/* A track event can outlast the atrace marker that it began in, and the reverse. */
	if (thread->marker_count)
		ns = max_t(u64, ns, thread->markers[thread->marker_count - 1].ns);
	thread->markers = array_grow(thread->markers, thread->marker_count,
				     sizeof(*thread->markers));
	thread->markers[thread->marker_count++] = (struct marker_change){ ns, marker };
}

/* The thread's list has only the beginnings. This adds the returns to each outer marker. */
static void add_marker_ends(struct thread *thread)
{
	struct marker_change *beginnings = thread->markers;
	size_t count = thread->marker_count, depth = 0;
	const struct kept_point *open[MAX_DEPTH];

	thread->markers = NULL;
	thread->marker_count = 0;
	for (size_t i = 0; i <= count; i++) {
		u64 ns = i < count ? beginnings[i].ns : TSYNC_NEVER;

		for (; depth && open[depth - 1]->span.to <= ns; depth--)
			change_marker(thread, open[depth - 1]->span.to,
				      depth > 1 ? open[depth - 2] : NULL);
		if (i < count && depth < MAX_DEPTH) {
			open[depth++] = beginnings[i].marker;
			change_marker(thread, ns, beginnings[i].marker);
		}
	}
	free(beginnings);
}

void threads_add_markers(struct threads *threads, const struct point_list *markers)
{
	for (size_t i = 0; i < markers->count; i++) {
		const struct kept_point *marker = &markers->all[i];

		/* One whose end was lost would seem to hold all that follows. */
		if (marker->span.to != TSYNC_NEVER)
			change_marker(thread_of(threads, marker->tid), marker->span.from, marker);
	}
	for (struct thread *thread = threads->by_tid; thread; thread = thread->hh.next)
		add_marker_ends(thread);
}

const struct kept_point *thread_marker_at(const struct thread *thread, u64 ns)
{
	size_t after = thread ? FIRST_FROM(thread->markers, thread->marker_count, ns + 1) : 0;

	return after ? thread->markers[after - 1].marker : NULL;
}

const struct kept_point *thread_last_marker(const struct thread *thread, struct span span,
					    u32 roles)
{
	size_t i = thread ? FIRST_FROM(thread->markers, thread->marker_count, span.to) : 0;

	for (; i && thread->markers[i - 1].ns > span.from; i--) {
		const struct kept_point *marker = thread->markers[i - 1].marker;

		if (marker && marker->span.from == thread->markers[i - 1].ns &&
		    point_roles(marker) & roles)
			return marker;
	}
	return NULL;
}

void threads_free(struct threads *threads)
{
	struct thread *thread, *next;

	HASH_ITER(hh, threads->by_tid, thread, next) {
		HASH_DEL(threads->by_tid, thread);
		free(thread->states);
		free(thread->markers);
		free(thread);
	}
	for (size_t i = 0; i < threads->cpu_count; i++)
		free(threads->cpus[i].all);
	free(threads->cpus);
}
