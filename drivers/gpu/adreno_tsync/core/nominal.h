/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Another nominal frequency
 *
 * Every known Adreno counts at 19.2 MHz, and that is believed until samples contradict
 * it. This looks for a few samples in a row that lie on a line of a clearly different
 * slope. It runs only until some frequency has been confirmed.
 */
#ifndef TSYNC_NOMINAL_H
#define TSYNC_NOMINAL_H

#include "rate.h"

#define TSYNC_NOMINAL_POINTS	4

/* The last @used well-spaced samples since a break, oldest first */
struct tsync_nominal {
	struct tsync_point points[TSYNC_NOMINAL_POINTS];
	u32 used;
};

/*
 * Returns 0, or the frequency at which the latest samples agree, if that is far
 * from @expected_hz. It is good to TSYNC_MAX_PPB.
 */
u32 tsync_nominal_add(struct tsync_nominal *search, const struct tsync_sample *sample,
		      u32 expected_hz);

#endif /* TSYNC_NOMINAL_H */
