/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a person saw: each surface's frames, the display's rate, and the hitches.
 * A hitch is a run of refreshes that showed no new frame of a surface, though one was wanted.
 */
#ifndef ANALYSIS_PACING_H
#define ANALYSIS_PACING_H

#include "analysis/display/display.h"
#include "analysis/drawing.h"
#include "analysis/frames/presents.h"

/**
 * struct pacing - the whole trace
 * @refresh_hz: the display's usual rate, or 0 if the trace does not show it
 * @display: that in stretches, and what it was measured from
 * @drawings: one for each of the timeline's contexts, in that order, then for other processes
 * @advice: a sentence on what to record to learn more of these hitches, or NULL
 * @surfaces: what the frames point to
 * @presents: likewise
 */
struct pacing {
	double refresh_hz;
	struct display display;
	struct drawings drawings;
	char *advice;
	struct surfaces surfaces;
	struct presents presents;
};

/*
 * The timeline's input must have been opened with the sched option. @pacing must not move.
 * Returns NULL, or for a trace with neither batches nor frames a text that says what to record,
 * which is then all that there is to free.
 */
char *pacing_find(struct pacing *pacing, const struct timeline *timeline,
		  const struct pacing_options *options) MUST_CHECK;
void pacing_free(struct pacing *pacing);

#endif /* ANALYSIS_PACING_H */
