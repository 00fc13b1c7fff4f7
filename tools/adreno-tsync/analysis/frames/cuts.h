/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Groups a context's batches into frames, by the best evidence that the trace has.
 *
 * That is FrameTimeline; then a call that presents, such as eglSwapBuffers; then KGSL's EOF flag;
 * and last the pattern of the batches. formats/known_markers.c lists the names that are read.
 */
#ifndef ANALYSIS_FRAMES_CUTS_H
#define ANALYSIS_FRAMES_CUTS_H

#include "analysis/display/rates.h"
#include "analysis/frames/presenters.h"

/**
 * struct frame_evidence - what is known besides the batches
 * @timeline: the trace
 * @presenters: the threads that present
 * @options: the user's
 * @rates: the display's, as far as they are known yet
 */
struct frame_evidence {
	const struct timeline *timeline;
	const struct presenters *presenters;
	const struct pacing_options *options;
	const struct rates *rates;
};

/*
 * Fills in the frames and ends of @surface, which has its context. Frames that it has already are
 * replaced. Those that a present ends point to it, and may be of several windows.
 */
void cuts_find(struct surface *surface, const struct frame_evidence *evidence);

/* Cuts @surface's frames anew, after each batch of its context that has its flag in @closes. */
void cuts_replace(struct surface *surface, const struct timeline *timeline, bool *closes);

#endif /* ANALYSIS_FRAMES_CUTS_H */
