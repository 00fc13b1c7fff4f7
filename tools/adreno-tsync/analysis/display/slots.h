/* SPDX-License-Identifier: GPL-2.0 */
/* Judges frames against refreshes that the trace shows. A frame's slot is the one that takes it. */
#ifndef ANALYSIS_DISPLAY_SLOTS_H
#define ANALYSIS_DISPLAY_SLOTS_H

#include "analysis/display/refreshes.h"

/*
 * Sets each frame's due_ns, shown_ns and missed, and @surface's due.
 * Does nothing, and returns false, if @refreshes cover too few of its frames.
 */
bool slots_judge(struct surface *surface, const struct refreshes *refreshes);

#endif /* ANALYSIS_DISPLAY_SLOTS_H */
