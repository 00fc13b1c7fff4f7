/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a frame was wanted during a gap, which is the time between two of an app's frames.
 * Apps draw in bursts, so a gap in which none was is a rest, and no hitch.
 */
#ifndef ANALYSIS_DISPLAY_WANTED_H
#define ANALYSIS_DISPLAY_WANTED_H

#include "analysis/display/display.h"

/* Sets @surface's wanted and its frames' rest_ns, and takes rests off what they have missed. */
void wanted_find(struct surface *surface, const struct timeline *timeline,
		 const struct display *display);

#endif /* ANALYSIS_DISPLAY_WANTED_H */
