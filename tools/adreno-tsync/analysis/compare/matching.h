/* SPDX-License-Identifier: GPL-2.0 */
/* Which context, and which line of a series, in one run is the same as which in another */
#ifndef ANALYSIS_COMPARE_MATCHING_H
#define ANALYSIS_COMPARE_MATCHING_H

#include "analysis/compare/comparison.h"

/* Fills in the sides of @comparison's pairs and lines, from its runs. */
void matching_find(struct comparison *comparison);

#endif /* ANALYSIS_COMPARE_MATCHING_H */
