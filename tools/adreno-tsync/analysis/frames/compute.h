/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells work with no display from frames whose display the trace does not record.
 *
 * A process computes if it presents nothing and sets no EOF flag, and either uses OpenCL's markers
 * or the compute ring, or is a loop that keeps to no clock. Where the trace has a display, such a
 * loop counts only if calls that present would have been recorded. --hz or --frame-gap says that
 * all contexts draw.
 */
#ifndef ANALYSIS_FRAMES_COMPUTE_H
#define ANALYSIS_FRAMES_COMPUTE_H

#include "analysis/display/rates.h"
#include "analysis/frames/surfaces.h"

/*
 * Marks such work as UNJUDGED_COMPUTE, and cuts it into iterations if it is a loop. The first of
 * @surfaces are those that cuts_find() made, one for each of @timeline's contexts.
 */
void compute_find(const struct surfaces *surfaces, const struct timeline *timeline,
		  const struct presents *presents, const struct rates *rates);

#endif /* ANALYSIS_FRAMES_COMPUTE_H */
