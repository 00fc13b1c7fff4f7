/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where frames end when nothing marks them. An app submits much the same batches for
 * every frame, so the gaps between batches and their durations repeat once a frame.
 */
#ifndef ANALYSIS_FRAMES_PATTERN_H
#define ANALYSIS_FRAMES_PATTERN_H

#include "model/timeline.h"

/* The more that was found, the later */
enum pattern_outcome {
	PATTERN_NONE,
	PATTERN_AMBIGUOUS,	/* the batches repeat, and one or several may make a frame */
	PATTERN_FOUND
};

/*
 * Sets @closes, which has a flag for each batch of @context, for those that end a frame.
 * @refresh_ns is the display's period, or 0.
 */
enum pattern_outcome pattern_find(bool *closes, const struct context *context, double refresh_ns);

/* Ends a frame wherever the next batch arrives @gap_ns or more later. */
void pattern_cut_at_gaps(bool *closes, const struct context *context, u64 gap_ns);

#endif /* ANALYSIS_FRAMES_PATTERN_H */
