/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An app is worse if its work a frame or its mean frame time is surely beyond the limit.
 * Where a figure could be read in more than one way, every reading must agree.
 */
#ifndef ANALYSIS_COMPARE_GATE_H
#define ANALYSIS_COMPARE_GATE_H

#include "analysis/compare/pair.h"

/* Sets is_major for each of @apps, and returns how many can fail the gate. */
size_t gate_weigh(const struct pairs *apps);

/*
 * Judges each of @apps, which have been measured, and returns the outcome of the whole.
 * @limit is a share. @run_counts are those of the two sides.
 */
enum outcome gate_judge(const struct pairs *apps, const size_t run_counts[2], double limit);

#endif /* ANALYSIS_COMPARE_GATE_H */
