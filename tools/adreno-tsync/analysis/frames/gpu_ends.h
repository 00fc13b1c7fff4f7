/* SPDX-License-Identifier: GPL-2.0 */
/* When each frame's GPU work ended, from what a phone records without KGSL's own events */
#ifndef ANALYSIS_FRAMES_GPU_ENDS_H
#define ANALYSIS_FRAMES_GPU_ENDS_H

#include "analysis/frames/presents.h"

/* Sets gpu_end and gpu_end_ns where the trace shows them. @presents are sorted by process. */
void gpu_ends_add(struct presents *presents, const struct timeline *timeline);

#endif /* ANALYSIS_FRAMES_GPU_ENDS_H */
