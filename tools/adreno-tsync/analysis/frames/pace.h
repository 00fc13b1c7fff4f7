/* SPDX-License-Identifier: GPL-2.0 */
/* The rate that a surface holds, and so how long each of its frames is meant to stay */
#ifndef ANALYSIS_FRAMES_PACE_H
#define ANALYSIS_FRAMES_PACE_H

#include "analysis/display/rates.h"

/*
 * Sets @surface's hz, jitter_ns and usual_gpu_ns, and each frame's refresh_ns and budget_ns. All
 * are reckoned for each stretch of @rates, which may be empty. A budget of 0 is unknown.
 */
void pace_find(struct surface *surface, const struct timeline *timeline, const struct rates *rates);

/* The index of the first frame after @first that is at another rate of the display, or the count */
size_t pace_stretch_end(const struct surface *surface, size_t first);

#endif /* ANALYSIS_FRAMES_PACE_H */
