/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Judges frames by the app's own beat, for traces that show nothing of the display.
 * The refreshes are then in step with the app, but where they fall has to be estimated.
 */
#ifndef ANALYSIS_DISPLAY_CADENCE_H
#define ANALYSIS_DISPLAY_CADENCE_H

#include "analysis/frames/surface.h"

/*
 * The display's period as far as @surface alone shows it. That is its own, unless it
 * is seen to slip by half or a third of that.
 */
double cadence_refresh_ns(const struct surface *surface);

/* Sets each frame's due_ns, shown_ns and missed. @surface has its hz, and one refresh_ns. */
void cadence_judge(struct surface *surface);

#endif /* ANALYSIS_DISPLAY_CADENCE_H */
