/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From Android 12, SurfaceFlinger records its plan for each frame that has a vsync id, and the
 * outcome.
 */
#ifndef ANALYSIS_FRAMES_FRAME_TIMELINE_H
#define ANALYSIS_FRAMES_FRAME_TIMELINE_H

#include "analysis/frames/presents.h"

/* The jank bits that blame the system */
#define JANK_SF_SCHEDULING	0x02
#define JANK_DISPLAY_HAL	0x08
#define JANK_SF_CPU		0x10
#define JANK_SF_GPU		0x20
/* And the one that blames the app */
#define JANK_APP_DEADLINE	0x40

/*
 * Adds what it says to the presents that are its frames, and a present for each other frame.
 * They must be sorted by process, and are in no order afterwards.
 */
void frame_timeline_add(struct presents *presents, const struct timeline *timeline);

#endif /* ANALYSIS_FRAMES_FRAME_TIMELINE_H */
