/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why an app queued a frame late. A thread that works on every frame is compared with itself:
 * its time running, waiting for a CPU and asleep, over this frame and over a usual one.
 */
#ifndef ANALYSIS_CAUSES_CPU_CAUSES_H
#define ANALYSIS_CAUSES_CPU_CAUSES_H

#include "analysis/causes/blame.h"
#include "analysis/causes/frame_path.h"

/**
 * struct habits - what the app's threads usually do
 * @inquiry: whose
 * @by_tid: what has been learned of each thread so far
 * @submitter: the thread to suspect for batches that name none, or 0
 * @submits_in_present_call: it usually ends a frame inside a marker such as eglSwapBuffers
 * @pid: the app's, or 0 if that is not known
 */
struct habits {
	const struct inquiry *inquiry;
	struct habit *by_tid;
	s32 submitter;
	bool submits_in_present_call;
	s32 pid;
};

void habits_init(struct habits *habits, const struct inquiry *inquiry);
void habits_free(struct habits *habits);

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
