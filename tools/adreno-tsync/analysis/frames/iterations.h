/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the iterations of a loop with no display end, such as a language model's tokens.
 *
 * An iteration is the outermost marker that repeats and holds the batches. Without one, it ends
 * where the thread waits for the GPU, or by the pattern of its batches. Both are a guess.
 */
#ifndef ANALYSIS_FRAMES_ITERATIONS_H
#define ANALYSIS_FRAMES_ITERATIONS_H

#include "analysis/frames/surface.h"

/*
 * Sets @closes, which has a flag for each batch of @context, for those that end an iteration.
 * Returns the evidence: ENDS_MARKER, ENDS_PATTERN, or ENDS_NONE if it found no loop.
 */
enum frame_ends iterations_find(bool *closes, const struct context *context,
				const struct timeline *timeline);

#endif /* ANALYSIS_FRAMES_ITERATIONS_H */
