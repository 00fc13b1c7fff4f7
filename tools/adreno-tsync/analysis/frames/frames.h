/* SPDX-License-Identifier: GPL-2.0 */
/* Groups a context's batches into frames, by the best evidence that the trace has. */
#ifndef ANALYSIS_FRAMES_FRAMES_H
#define ANALYSIS_FRAMES_FRAMES_H

#include "analysis/frames/drawing.h"
#include "analysis/frames/presents.h"

/**
 * struct frame_evidence - what is known besides the batches
 * @timeline: the trace
 * @presents: all of its presents
 * @options: the user's
 * @refresh_ns: the display's period, or 0 if it is not known yet
 */
struct frame_evidence {
	const struct timeline *timeline;
	const struct presents *presents;
	const struct pacing_options *options;
	double refresh_ns;
};

/*
 * Fills in the frames, ends, showing, hz, jitter_ns and usual_gpu_ns of @drawing, which has
 * its context. Frames that it has already are replaced.
 */
void frames_find(struct drawing *drawing, const struct frame_evidence *evidence);

#endif /* ANALYSIS_FRAMES_FRAMES_H */
