/* SPDX-License-Identifier: GPL-2.0 */
/* Why an app queued a frame late: follows it back through the threads that worked on it. */
#ifndef ANALYSIS_CAUSES_CPU_CAUSES_H
#define ANALYSIS_CAUSES_CPU_CAUSES_H

#include "analysis/causes/blame.h"
#include "analysis/causes/habits.h"

/*
 * Blames what grew on the thread that queued frame @i, and on those that it waited for. A usual
 * sleep that grew is not blamed, since an app sleeps longer when an earlier frame was late.
 */
void cpu_causes_blame(struct blame *blame, struct habits *habits, size_t i);

/* Blames @ns by which frame @i was queued late, and that nothing else explains. */
void cpu_causes_blame_idle(struct blame *blame, struct habits *habits, size_t i, double ns);

/* If a thread's work on even a usual frame does not fit the budget, blames @ns and returns true. */
bool cpu_causes_blame_budget(struct blame *blame, struct habits *habits, size_t i, double ns);

#endif /* ANALYSIS_CAUSES_CPU_CAUSES_H */
