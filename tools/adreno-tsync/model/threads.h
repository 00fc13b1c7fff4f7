/* SPDX-License-Identifier: GPL-2.0 */
/* What each thread and CPU was doing when, from scheduling events and the apps' markers */
#ifndef MODEL_THREADS_H
#define MODEL_THREADS_H

#include "model/points.h"
#include "util/memory.h"

enum thread_state {
	THREAD_RUNNING,
	THREAD_RUNNABLE,	/* it wants a CPU and has none */
	THREAD_ASLEEP,
	THREAD_STATES
};

/**
 * struct state_change - a thread's state until its next change
 * @ns: from when
 * @waker: if it was woken, the thread that did that; 0 for an interrupt on an idle CPU
 * @cpu: where the change happened
 * @state: enum thread_state
 * @in_io: its sleep cannot be interrupted, as when it waits for storage
 */
struct state_change {
	u64 ns;
	s32 waker;
	u16 cpu;
	u8 state;
	bool in_io;
};

/* From @ns on, @marker is the thread's innermost; NULL is none. */
struct marker_change {
	u64 ns;
	const struct kept_point *marker;
};

/* From @ns on, a CPU runs @tid; 0 is idle. */
struct cpu_turn {
	u64 ns;
	s32 tid;
};

struct thread {
	s32 tid;
	struct state_change *states;
	size_t state_count;
	struct marker_change *markers;
	size_t marker_count;
	UT_hash_handle hh;
};

struct cpu_turns {
	struct cpu_turn *all;
	size_t count;
};

/* All zeroes is empty. @recorded is from the first switch to the last. */
struct threads {
	struct span recorded;
	struct thread *by_tid;
	struct cpu_turns *cpus;
	size_t cpu_count;
};

/* Takes each ITEM_SWITCH and ITEM_WAKING, in order of time. */
void threads_add(struct threads *threads, const struct item *item);

/* Call once, when @markers is complete. It must outlive @threads. */
void threads_add_markers(struct threads *threads, const struct point_list *markers);

/* Its innermost marker at @ns, or NULL. @thread may be NULL. */
const struct kept_point *thread_marker_at(const struct thread *thread, u64 ns);

/* The last of its markers to begin inside @span that has any of @roles, or NULL */
const struct kept_point *thread_last_marker(const struct thread *thread, struct span span,
					    u32 roles);

/* NULL if the trace says nothing of it */
const struct thread *threads_find(const struct threads *threads, s32 tid);
void threads_free(struct threads *threads);

#endif /* MODEL_THREADS_H */
