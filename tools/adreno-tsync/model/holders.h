/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who had the GPU when. It runs one ring at a time, and a batch that starts
 * inside another has preempted it, so the holder is always the latest to start.
 */
#ifndef MODEL_HOLDERS_H
#define MODEL_HOLDERS_H

#include "model/timeline.h"

struct holder {
	const struct context *context;
	u64 ns;
};

struct holders {
	struct holder *all;
	size_t count;
};

/* Fills in the timeline's holds, and the active time of batches that came without one. */
void holders_find(struct timeline *timeline);

/* Adds to @holders whoever, other than @except, had the GPU during @span. The longest is first. */
void holders_tally(struct holders *holders, const struct timeline *timeline, struct span span,
		   const struct context *except);

/* The part of @span in which @context had the GPU the most; see struct cluster. */
struct span holder_span(const struct timeline *timeline, const struct context *context,
			struct span span);

#endif /* MODEL_HOLDERS_H */
