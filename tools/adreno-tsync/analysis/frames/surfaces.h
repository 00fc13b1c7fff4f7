/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sorts the frames that apps presented into surfaces: one for each layer, or else for each thread.
 */
#ifndef ANALYSIS_FRAMES_SURFACES_H
#define ANALYSIS_FRAMES_SURFACES_H

#include "analysis/frames/presents.h"

struct surfaces {
	struct surface **all;
	size_t count;
};

/* Returns a new one, which is all zeroes. */
struct surface *surfaces_add(struct surfaces *surfaces);

/*
 * Adds those of @presents, which are sorted by thread. A present's frame is a copy of its
 * finisher, or else has no batches.
 */
void surfaces_add_presented(struct surfaces *surfaces, const struct presents *presents,
			    const struct timeline *timeline);

#endif /* ANALYSIS_FRAMES_SURFACES_H */
