/* SPDX-License-Identifier: GPL-2.0 */
/* What held up one thread in one frame, in words */
#ifndef ANALYSIS_CAUSES_THREAD_CAUSES_H
#define ANALYSIS_CAUSES_THREAD_CAUSES_H

#include "analysis/causes/blame.h"
#include "analysis/causes/habits.h"

/* Blames whatever grew in @turn against @habit. */
void thread_causes_blame(struct blame *blame, const struct inquiry *inquiry,
			 const struct habit *habit, const struct turn *turn);

/* Blames @ns on a @sleep of the thread @tid. */
void thread_causes_blame_sleep(struct blame *blame, const struct inquiry *inquiry,
			       const struct stint *sleep, s32 tid, double ns);

#endif /* ANALYSIS_CAUSES_THREAD_CAUSES_H */
