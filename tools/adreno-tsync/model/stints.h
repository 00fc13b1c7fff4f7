/* SPDX-License-Identifier: GPL-2.0 */
/* What one thread did over a stretch of time, from scheduling events and its markers */
#ifndef MODEL_STINTS_H
#define MODEL_STINTS_H

#include "model/timeline.h"

/**
 * struct stint - a stretch in one state
 * @span: when
 * @state: which
 * @marker: the innermost in the middle of it, or NULL
 * @in_io: it is a sleep that could not be interrupted
 * @waker: the thread that ended a sleep, or 0
 * @cpu: the one that it ran on, or that it got after waiting
 */
struct stint {
	struct span span;
	enum thread_state state;
	const struct kept_point *marker;
	bool in_io;
	s32 waker;
	u16 cpu;
};

/* Steps through the stints that overlap @span, cut to it. Start with *@next at 0. */
bool thread_next_stint(const struct thread *thread, struct span span, size_t *next,
		       struct stint *stint);

/*
 * Cuts the first stint off @rest, or returns false once that is empty. It has no marker. This is
 * for a thread that is known to be at work then, which without any event (or NULL) never stopped.
 */
bool thread_take_stint(const struct thread *thread, struct span *rest, struct stint *stint);

/* Likewise cuts off a @piece in one innermost marker, and returns that or NULL. */
const struct kept_point *thread_take_marker(const struct thread *thread, struct span *rest,
					    struct span *piece);

/* For how much of @span such a thread was in @state */
u64 thread_time_in(const struct thread *thread, struct span span, enum thread_state state);

/* Whether scheduling was being recorded during @span, with no loss */
bool scheduling_known_during(const struct timeline *timeline, struct span span);

/* Such as "RenderThread (tid 4321)". Free it. */
char *thread_title(const struct timeline *timeline, s32 tid);

/* Whether the trace says what @thread, which may be NULL, was doing throughout @span */
bool thread_known_during(const struct timeline *timeline, const struct thread *thread,
			 struct span span);

/* 0 if it was idle, or if that is unknown */
s32 thread_on_cpu(const struct timeline *timeline, size_t cpu, u64 ns);

/* A thread that had a CPU for which another waited, and for how long. A @tid of 0 is idleness. */
struct rival {
	s32 tid;
	u64 ns;
};

/* The one that had the most of all that @thread, which may be NULL, waited for in @span */
struct rival thread_in_the_way(const struct timeline *timeline, const struct thread *thread,
			       struct span span);

/* For how much of @span @thread, which may be NULL, is known to have had a CPU */
u64 thread_running_ns(const struct thread *thread, struct span span);

/* The longest of @thread's stints in @span that are in any of the states in the mask @states */
struct stint thread_longest_stint(const struct thread *thread, struct span span, u32 states);

/*
 * Adds to @busy the parts of @span in which @thread, which may be NULL, had something to do: it
 * wanted a CPU or waited for storage. With @in_markers, a sleep counts if it is in a marker,
 * other than one that awaits the display. Merge the spans afterwards.
 */
void thread_add_busy(struct spans *busy, const struct thread *thread, struct span span,
		     bool in_markers);

#endif /* MODEL_STINTS_H */
