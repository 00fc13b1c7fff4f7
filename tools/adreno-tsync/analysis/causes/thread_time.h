/* SPDX-License-Identifier: GPL-2.0 */
/* What one thread did over a stretch of time, from scheduling events and its markers */
#ifndef ANALYSIS_CAUSES_THREAD_TIME_H
#define ANALYSIS_CAUSES_THREAD_TIME_H

#include "model/timeline.h"

/* A further name takes the place of the one with the least time. */
#define MAX_MARKER_TIMES 64

/* Time by innermost marker. Names that differ only in a number at their end count as one. */
struct marker_times {
	const char *names[MAX_MARKER_TIMES];
	double ns[MAX_MARKER_TIMES];
	size_t count;
};

/* A stretch in one state. @marker is the innermost in the middle of it, or "". */
struct stint {
	struct span span;
	enum thread_state state;
	const char *marker;
	/* For a sleep: whether it could not be interrupted, and who ended it, or 0 */
	bool in_io;
	s32 waker;
	/* For a wait for a CPU: the one that it then got */
	u16 cpu;
};

/* Steps through the stints that overlap @span, cut to it. Start with *@next at 0. */
bool thread_next_stint(const struct thread *thread, struct span span, size_t *next,
		       struct stint *stint);

/* Whether the trace says what @thread was doing throughout @span */
bool thread_known_during(const struct timeline *timeline, const struct thread *thread,
			 struct span span);

/* 0 if it was idle, or if that is unknown */
s32 thread_on_cpu(const struct timeline *timeline, size_t cpu, u64 ns);

/* The thread that had @stint's CPU for the longest during it, or 0 */
s32 thread_in_the_way(const struct timeline *timeline, const struct stint *stint);

void marker_times_add(struct marker_times *times, const struct thread *thread, struct span span,
		      double weight);

/* The name that most exceeds its @usual time, by *@ns; or NULL */
const char *marker_times_grown(const struct marker_times *times, const struct marker_times *usual,
			       double *ns);

bool marker_same(const char *a, const char *b);
/* The length of @name without the number at its end */
size_t marker_stem(const char *name);

/* Whether a thread of this name is one of KGSL's own */
bool thread_is_drivers(const char *name);

#endif /* ANALYSIS_CAUSES_THREAD_TIME_H */
