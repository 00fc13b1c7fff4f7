/* SPDX-License-Identifier: GPL-2.0 */
/* Explains each hitch by what grew against the surface's usual frame, and against its budget. */
#ifndef ANALYSIS_CAUSES_CAUSES_H
#define ANALYSIS_CAUSES_CAUSES_H

#include "analysis/frames/surfaces.h"

/* Gives every hitch its reasons. @compositor_pid is SurfaceFlinger's, or 0. */
void causes_find(const struct surfaces *surfaces, const struct timeline *timeline,
		 s32 compositor_pid);

/* What to record to learn more of those hitches, or NULL. Free it. */
char *causes_advice(const struct surfaces *surfaces, const struct timeline *timeline);

#endif /* ANALYSIS_CAUSES_CAUSES_H */
