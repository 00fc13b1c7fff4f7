/* SPDX-License-Identifier: GPL-2.0 */
/* Rests of an app that is recorded to ask for each frame, by FrameTimeline or by doFrame */
#ifndef ANALYSIS_DISPLAY_REQUESTS_H
#define ANALYSIS_DISPLAY_REQUESTS_H

#include "analysis/display/display.h"

/* As wanted_find(), for a @surface whose frames all have a present */
void requests_follow(struct surface *surface, const struct timeline *timeline,
		     const struct display *display);

#endif /* ANALYSIS_DISPLAY_REQUESTS_H */
