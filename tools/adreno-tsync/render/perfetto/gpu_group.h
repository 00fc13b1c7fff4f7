/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The packets that a graphics driver would write, which Perfetto shows in its standard
 * GPU group and its gpu_* tables: render stages, counters, frequency and memory.
 */
#ifndef RENDER_PERFETTO_GPU_GROUP_H
#define RENDER_PERFETTO_GPU_GROUP_H

#include "render/perfetto/packets.h"
#include "util/spans.h"

/**
 * struct gpu_group - what has been described to Perfetto so far
 * @packets: the output
 * @rings: a bit for each ring's queue
 * @contexts: how many graphics contexts
 * @counters: how many counters
 */
struct gpu_group {
	struct packets *packets;
	u32 rings;
	u32 contexts;
	u32 counters;
};

/**
 * struct group_counter - one track under GPU > Counters
 * @id: Perfetto's, or 0 until it is described
 * @last_ns: the end of the latest interval
 */
struct group_counter {
	u32 id;
	u64 last_ns;
};

/* Returns the id of a new graphics context of @pid. */
u32 gpu_group_add_context(struct gpu_group *group, s32 pid);

/* Draws a batch that has a start and an end. An event that names @id gets an arrow to it. */
void gpu_group_draw_batch(struct gpu_group *group, const struct adreno_tsync_batch *batch,
			  const struct row *row, u32 context, u64 id);

/* Tells Perfetto the form of what gpu_group_put_submission() writes. Call it once, first. */
void gpu_group_declare_submission(struct gpu_group *group);

/* Adds to the track event under way: it submitted the batch @id. */
void gpu_group_put_submission(struct gpu_group *group, u64 id);

void gpu_group_describe_counter(struct gpu_group *group, struct group_counter *counter,
				const char *name, const char *unit, const char *description);

/* Draws @value across @span, and 0 across any pause before it that is longer than @slack_ns. */
void gpu_group_count(struct gpu_group *group, struct group_counter *counter, struct span span,
		     u64 slack_ns, double value);

/* Draws a frequency or a memory total, and returns false for any other series. */
bool gpu_group_draw_point(struct gpu_group *group, const struct point *point);

#endif /* RENDER_PERFETTO_GPU_GROUP_H */
