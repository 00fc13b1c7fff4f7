/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a person saw: each context's frames, the display's rate, and the hitches.
 * A hitch is a run of refreshes that showed no new frame from an app that was drawing.
 */
#ifndef ANALYSIS_PACING_H
#define ANALYSIS_PACING_H

#include "analysis/frames/drawing.h"

/**
 * struct pacing - the whole trace
 * @refresh_hz: the display's rate, or 0 if it is unknown
 * @rate_from: what it was measured from; DUE_NONE if the user gave it or it is unknown
 * @drawings: one for each of the timeline's contexts, in that order
 * @count: how many
 * @advice: a sentence on what to record to learn more of these hitches, or NULL
 */
struct pacing {
	double refresh_hz;
	enum frame_due rate_from;
	struct drawing *drawings;
	size_t count;
	char *advice;
};

/* The timeline's input must have been opened with the sched option. */
void pacing_find(struct pacing *pacing, const struct timeline *timeline,
		 const struct pacing_options *options);
void pacing_free(struct pacing *pacing);

#endif /* ANALYSIS_PACING_H */
