/* SPDX-License-Identifier: GPL-2.0 */
/* Why a frame took longer than usual once the app had queued it */
#ifndef ANALYSIS_CAUSES_GPU_CAUSES_H
#define ANALYSIS_CAUSES_GPU_CAUSES_H

#include "analysis/causes/blame.h"
#include "analysis/causes/frame_path.h"

/* Blames each part of frame @i's @path that grew by more than @noise times its jitter. */
void gpu_causes_blame(struct blame *blame, const struct inquiry *inquiry, size_t i,
		      const struct frame_path *path, double noise);

#endif /* ANALYSIS_CAUSES_GPU_CAUSES_H */
