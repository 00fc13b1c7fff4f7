/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Explains each hitch by what grew against the surface's usual frame, and against its budget.
 *
 * The usual frames are those at the same rate that fitted the budget, if there are any. With less
 * evidence it says less. Without scheduling, time in a marker is no_work, since work cannot be
 * told from waiting. Without queued events, a frame that KGSL held back after the app's thread had
 * moved on is unknown. Without the frequency, so is extra GPU time, unless it is a lone spike or
 * other contexts show whether the whole GPU slowed.
 */
#ifndef ANALYSIS_CAUSES_CAUSES_H
#define ANALYSIS_CAUSES_CAUSES_H

#include "analysis/frames/surfaces.h"

/* Gives every hitch its reasons. @compositor_pid is SurfaceFlinger's, or 0. */
void causes_find(const struct surfaces *surfaces, const struct timeline *timeline,
		 s32 compositor_pid);

/* What to record to learn more of those hitches, or NULL. Free it. */
char *causes_advice(const struct surfaces *surfaces, const struct timeline *timeline);

#endif /* ANALYSIS_CAUSES_CAUSES_H */
