/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A change between two sides can often be read in more than one way. Each of these widens the
 * interval of @growth, for one of @pair's means, until it holds for every reading that fits.
 */
#ifndef ANALYSIS_COMPARE_DOUBTS_H
#define ANALYSIS_COMPARE_DOUBTS_H

#include "analysis/compare/pair.h"

/* Where the ends of laps are a guess, the batches could be grouped otherwise. */
struct estimate doubts_of_laps(const struct pair *pair, struct estimate growth);

/* Work a lap can change with the mix of heavy and light laps, and leaves out a loop's warm-up. */
struct estimate doubts_of_work(const struct pair *pair, struct estimate growth);

/* The GPU's frequency could explain a change in @measure, to within the share @limit. */
struct estimate doubts_of_clock(const struct pair *pair, struct estimate growth,
				enum measure measure, double limit);

#endif /* ANALYSIS_COMPARE_DOUBTS_H */
