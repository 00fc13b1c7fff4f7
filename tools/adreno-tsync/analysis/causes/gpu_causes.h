/* SPDX-License-Identifier: GPL-2.0 */
/* Why a frame took longer than usual once the app had queued it */
#ifndef ANALYSIS_CAUSES_GPU_CAUSES_H
#define ANALYSIS_CAUSES_GPU_CAUSES_H

#include "analysis/causes/blame.h"
#include "analysis/causes/frame_path.h"

/* Blames each part of frame @i's @path that grew by more than its jitter. */
void gpu_causes_blame(struct blame *blame, const struct inquiry *inquiry, size_t i,
		      const struct frame_path *path);

/* If even a usual frame's GPU time does not fit the budget, blames @ns and returns true. */
bool gpu_causes_blame_budget(struct blame *blame, const struct inquiry *inquiry, size_t i,
			     double ns);

#endif /* ANALYSIS_CAUSES_GPU_CAUSES_H */
