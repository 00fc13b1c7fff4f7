/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_PERFETTO_WRITER_H
#define RENDER_PERFETTO_WRITER_H

#include "analysis/pacing.h"
#include "render/perfetto/labels.h"

/**
 * struct timeline_options - what to draw
 * @cpu: the moment of queuing on its thread, and the wait that follows
 * @gpu: the time on the GPU, and counters
 * @frames: how to find the frames and hitches to draw, or NULL for none and bounded memory
 * @labels: the user's names
 */
struct timeline_options {
	bool cpu;
	bool gpu;
	const struct pacing_options *frames;
	struct labels labels;
};

/*
 * Writes a Perfetto trace: the input with tracks added if it is one, else one of our own.
 * Returns NULL, or a text to free that says why its frames cannot be found.
 */
char *write_timeline(struct input *input, FILE *file, struct timeline_options *options,
		     struct input_totals *totals) MUST_CHECK;

#endif /* RENDER_PERFETTO_WRITER_H */
