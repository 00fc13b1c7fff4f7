/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_PERFETTO_WRITER_H
#define RENDER_PERFETTO_WRITER_H

#include "analysis/summary.h"
#include "render/perfetto/labels.h"

/**
 * struct timeline_options - what to draw
 * @cpu: the moment of queuing on its thread, and the wait that follows
 * @gpu: the time on the GPU, and counters
 * @frames: the frames and hitches to draw, or NULL
 * @labels: the user's names
 */
struct timeline_options {
	bool cpu;
	bool gpu;
	const struct summary *frames;
	struct labels labels;
};

/* Writes a Perfetto trace: the input with tracks added if it is one, else one of our own. */
void write_timeline(struct input *input, FILE *file, struct timeline_options *options,
		    struct input_totals *totals);

#endif /* RENDER_PERFETTO_WRITER_H */
