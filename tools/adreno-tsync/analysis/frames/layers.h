/* SPDX-License-Identifier: GPL-2.0 */
/*
 * SurfaceFlinger counts each layer's waiting buffers. The count rises when the app queues one,
 * and falls at the latch that takes it. That tells each frame's surface, and when it was shown.
 */
#ifndef ANALYSIS_FRAMES_LAYERS_H
#define ANALYSIS_FRAMES_LAYERS_H

#include "analysis/frames/presents.h"

/* A BufferQueue has no more slots, so a counter that goes higher counts something else. */
#define MAX_BUFFERS	64

/* Sets the layer and latched_ns of those that a counter counts. They are sorted by process. */
void layers_add(struct presents *presents, const struct timeline *timeline);

#endif /* ANALYSIS_FRAMES_LAYERS_H */
