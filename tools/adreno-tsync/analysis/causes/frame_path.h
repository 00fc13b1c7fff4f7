/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the time went between the end of one frame on the GPU and the end of the next.
 * Each moment is charged to whatever held up the context's oldest unfinished batch.
 */
#ifndef ANALYSIS_CAUSES_FRAME_PATH_H
#define ANALYSIS_CAUSES_FRAME_PATH_H

#include "analysis/causes/waits.h"
#include "analysis/frames/drawing.h"

enum path_part {
	PATH_IDLE,	/* the app had not queued it */
	PATH_FENCE,
	PATH_WAKE,	/* the GPU was asleep or waking */
	PATH_OTHERS,	/* other contexts had the GPU */
	PATH_ROUTINE,	/* the compositor had it, for no longer than it does at every refresh */
	PATH_STALLED,	/* it was waiting, and the trace does not show for what */
	PATH_ACTIVE,
	PATH_PARTS
};

/**
 * struct frame_path - one frame
 * @ns: the length of each part
 * @wait: the longest of its waits for fences, or NULL
 * @wait_ns: how much of that wait counts
 * @holder: the context that had the most of PATH_OTHERS, or NULL
 * @holder_ns: how much
 */
struct frame_path {
	double ns[PATH_PARTS];
	const struct wait *wait;
	double wait_ns;
	const struct context *holder;
	double holder_ns;
};

/**
 * struct inquiry - what the hitches of one context are explained from
 * @timeline: the trace
 * @waits: its waits
 * @compositor: its compositor, or NULL
 * @drawing: the context's frames
 * @samples: the indexes of some frames that were on time, spread over the trace
 * @sample_count: how many
 * @usual_ns: the median of each part, over those
 * @noise_ns: how far above that each part gets by jitter alone
 * @usual_slack_ns: from their ends to when they were due
 * @usual_hz: the GPU's frequency while it ran them, or 0 if that is unknown
 */
struct inquiry {
	const struct timeline *timeline;
	const struct waits *waits;
	const struct drawing *compositor;
	const struct drawing *drawing;
	size_t *samples;
	size_t sample_count;
	double usual_ns[PATH_PARTS];
	double noise_ns[PATH_PARTS];
	double usual_slack_ns;
	double usual_hz;
};

/* The GPU's mean frequency while it ran @frame, or 0 if that is unknown */
static inline double frame_gpu_hz(const struct frame *frame)
{
	return frame->gpu_ns ? (double)NSEC_PER_SEC * frame->cycles / frame->gpu_ns : 0;
}

struct frame_path frame_path_of(const struct inquiry *inquiry, size_t i);

/* Fills in all that follows @inquiry's drawing. Free its samples afterwards. */
void inquiry_learn_usual(struct inquiry *inquiry);

#endif /* ANALYSIS_CAUSES_FRAME_PATH_H */
