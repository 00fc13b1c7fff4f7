/* SPDX-License-Identifier: GPL-2.0 */
/* Explains each hitch by what grew against the app's usual frame. */
#ifndef ANALYSIS_CAUSES_CAUSES_H
#define ANALYSIS_CAUSES_CAUSES_H

#include "analysis/frames/drawing.h"

/* Gives every hitch its reasons. @drawings has one for each of @timeline's contexts. */
void causes_find(struct drawing *drawings, const struct timeline *timeline);

/* What to record to learn more of those hitches, or NULL. Free it. */
char *causes_advice(const struct drawing *drawings, const struct timeline *timeline);

#endif /* ANALYSIS_CAUSES_CAUSES_H */
