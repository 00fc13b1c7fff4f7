/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the frequency of a counter that does not run at the expected one. */
#ifndef TSYNC_NOMINAL_H
#define TSYNC_NOMINAL_H

#include "sample.h"

#define TSYNC_NOMINAL_POINTS	4
/* The bound on a frequency found here: 2 x 20 us over 21 ms, and 0.5% of rounding */
#define TSYNC_NOMINAL_PPB	7000000

/* The last @used well-spaced samples since a break, oldest first */
struct tsync_nominal {
	struct tsync_point points[TSYNC_NOMINAL_POINTS];
	u32 used;
};

/* Returns 0, or the frequency at which the latest samples agree, if it is not @expected_hz. */
u32 tsync_nominal_add(struct tsync_nominal *search, const struct tsync_sample *sample,
		      u32 expected_hz);

#endif /* TSYNC_NOMINAL_H */
