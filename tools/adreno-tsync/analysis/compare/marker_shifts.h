/* SPDX-License-Identifier: GPL-2.0 */
/* Which of an app's markers changed most between the two sides */
#ifndef ANALYSIS_COMPARE_MARKER_SHIFTS_H
#define ANALYSIS_COMPARE_MARKER_SHIFTS_H

#include "analysis/compare/pair.h"

/* Fills in the markers of @pair, which is of an app and has been measured. */
void marker_shifts_find(struct pair *pair);

#endif /* ANALYSIS_COMPARE_MARKER_SHIFTS_H */
