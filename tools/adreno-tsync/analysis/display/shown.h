/* SPDX-License-Identifier: GPL-2.0 */
/* Which refreshes showed a new frame: read where the trace records it, and else worked out */
#ifndef ANALYSIS_DISPLAY_SHOWN_H
#define ANALYSIS_DISPLAY_SHOWN_H

#include "analysis/display/display.h"

/*
 * Sets @surface's due and showing, and each frame's due_ns, shown_ns and missed, as if a frame
 * were wanted at every chance. The frames have their budgets.
 */
void shown_find(struct surface *surface, const struct timeline *timeline,
		const struct display *display);

/* When what a refresh of @surface's took up at @ns reached the screen, as far as is known */
u64 shown_on_screen_ns(const struct surface *surface, const struct display *display, u64 ns);

#endif /* ANALYSIS_DISPLAY_SHOWN_H */
