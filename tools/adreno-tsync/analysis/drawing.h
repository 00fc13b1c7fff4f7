/* SPDX-License-Identifier: GPL-2.0 */
/* What the report lists under one context: the frames and hitches of the surfaces that it drew */
#ifndef ANALYSIS_DRAWING_H
#define ANALYSIS_DRAWING_H

#include "analysis/pauses.h"

/**
 * struct drawing - what one context drew, or one process with no recorded batches
 * @context: which. For such a process it has no batches, and an id of 0.
 * @frames: in order
 * @frame_count: how many
 * @hitches: in order. Each is under the context that finished its frame.
 * @hitch_count: how many
 * @pauses: in order
 * @pause_count: how many
 * @surfaces: those that it drew most of, the one with the most frames first; at least one
 */
struct drawing {
	const struct context *context;
	struct frame *frames;
	size_t frame_count;
	struct hitch *hitches;
	size_t hitch_count;
	struct pause *pauses;
	size_t pause_count;
	struct surfaces surfaces;
};

static inline const struct surface *drawing_main(const struct drawing *drawing)
{
	return drawing->surfaces.all[0];
}

/* Each drawing's context is either the timeline's or, with no batches, its own. */
struct drawings {
	struct drawing *all;
	size_t count;
};

/*
 * Moves the frames and hitches of @surfaces into drawings. The first of @surfaces are those that
 * cuts_find() made, one for each of @timeline's contexts.
 */
struct drawings drawings_gather(const struct surfaces *surfaces, const struct timeline *timeline);
void drawings_free(struct drawings *drawings);

/* For sorting an array of them */
int hitch_by_frame(const void *a, const void *b);

#endif /* ANALYSIS_DRAWING_H */
