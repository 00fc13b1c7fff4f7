/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the time went between one frame being ready and the next, less any rest. It is the
 * split of split.h, with each wait put down to what the rest of the trace shows of it.
 */
#ifndef ANALYSIS_CAUSES_FRAME_PATH_H
#define ANALYSIS_CAUSES_FRAME_PATH_H

#include "analysis/causes/cpu_speed.h"
#include "analysis/causes/waits.h"
#include "analysis/frames/surface.h"
#include "util/order.h"

enum path_part {
	PATH_IDLE,	/* the app had not queued it */
	PATH_FENCE,
	PATH_WAKE,	/* the GPU was asleep or waking */
	PATH_OTHERS,	/* other contexts had the GPU */
	PATH_ROUTINE,	/* the compositor had it, for no longer than it does at every refresh */
	PATH_STALLED,	/* it was waiting, and the trace does not show for what */
	PATH_ACTIVE,	/* without batches: from being queued until its GPU work had ended */
	PATH_PARTS
};

/* @ns of one part, which came within @span. That is empty if the trace does not say when. */
struct path_piece {
	double ns;
	struct span span;
};

/**
 * struct frame_path - one frame
 * @ns: the length of each part
 * @longest: the longest piece of each, but for PATH_ROUTINE and PATH_ACTIVE
 * @wait: what that of PATH_FENCE was for, or NULL
 * @holder: the context that had that of PATH_OTHERS, or NULL
 */
struct frame_path {
	double ns[PATH_PARTS];
	struct path_piece longest[PATH_PARTS];
	const struct gpu_wait *wait;
	const struct context *holder;
};

/**
 * struct inquiry - what the hitches of one surface, at one rate of the display, are explained from
 * @timeline: the trace
 * @waits: its waits
 * @compositor: the surface of its compositor's context, or NULL
 * @compositor_pid: SurfaceFlinger's, or 0
 * @top_hz: the highest frequency that its GPU is seen at or allowed, or 0
 * @cores: its CPUs
 * @surface: whose hitches
 * @refresh_ns: the display's period
 * @budget_ns: how long a frame was meant to stay at that rate
 * @samples: the indexes of some frames that were on time, spread over that rate's stretches
 * @sample_count: how many
 * @usual_ns: the median of each part, over those
 * @noise_ns: how far above that each part gets by jitter alone
 * @usual_slack_ns: from their ends to when they were due
 * @usual_hz: the GPU's frequency while it ran them, or 0 if that is unknown
 */
struct inquiry {
	const struct timeline *timeline;
	const struct waits *waits;
	const struct surface *compositor;
	s32 compositor_pid;
	double top_hz;
	const struct core_speeds *cores;
	const struct surface *surface;
	double refresh_ns;
	double budget_ns;
	size_t *samples;
	size_t sample_count;
	double usual_ns[PATH_PARTS];
	double noise_ns[PATH_PARTS];
	double usual_slack_ns;
	double usual_hz;
};

/* The GPU's mean frequency while it ran @frame, or 0 if that is unknown */
double gpu_hz_during(const struct timeline *timeline, const struct frame *frame);

struct frame_path frame_path_of(const struct inquiry *inquiry, size_t i);

/* Fills in all that follows @inquiry's refresh_ns. Free its samples afterwards. */
void inquiry_learn_usual(struct inquiry *inquiry);

/* The median of @figures, which it clears, and in *@noise_ns how far above that jitter takes one */
double take_usual(struct figures *figures, double refresh_ns, double *noise_ns);

#endif /* ANALYSIS_CAUSES_FRAME_PATH_H */
