/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that each of an app's frames passes through, and what they did for one */
#ifndef ANALYSIS_LIMITS_PIPELINE_H
#define ANALYSIS_LIMITS_PIPELINE_H

#include "analysis/limits/lap.h"

/* A game's thread, a renderer's, a driver's, and as many helpers */
#define MAX_PIPELINE 6

struct pipeline {
	const struct timeline *timeline;
	s32 pid;
	s32 tids[MAX_PIPELINE];
	size_t count;
};

/*
 * Those that queue and begin @frames, and those of the same process that wake them in most frames.
 * A thread that no frame waits for is left out, however busy it is.
 */
struct pipeline pipeline_find(const struct timeline *timeline, const struct frame *const *frames,
			      size_t count);

/* Sets @lap's tid, LAP_CPU and LAP_STARVED from what the threads did in @window. */
void pipeline_measure(const struct pipeline *pipeline, struct lap *lap, struct span window);

/* Adds to @busy when in @window a thread had work, or waited for storage or a helper's work. */
void pipeline_add_busy(const struct pipeline *pipeline, struct spans *busy, struct span window);

#endif /* ANALYSIS_LIMITS_PIPELINE_H */
