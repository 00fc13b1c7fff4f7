/* SPDX-License-Identifier: GPL-2.0 */
/* The moments at which apps handed finished frames to the system, by markers or FrameTimeline */
#ifndef ANALYSIS_FRAMES_PRESENTS_H
#define ANALYSIS_FRAMES_PRESENTS_H

#include "analysis/frames/drawing.h"

/* KGSL submits a batch that nothing holds up within this time. */
#define DISPATCH_NS	(500 * NSEC_PER_USEC)

/**
 * struct present - one frame that was handed over
 * @span: the marker's; from FrameTimeline, the whole frame up to the end of its GPU work
 * @pid: whose
 * @tid: the marker's thread; 0 for FrameTimeline
 * @kind: the lower, the better the evidence. FrameTimeline's is 0.
 * @shown_ns: from FrameTimeline: when it reached the screen, or 0 if it never did
 * @late_ns: likewise: by how much it missed its deadline
 */
struct present {
	struct span span;
	s32 pid;
	s32 tid;
	u32 kind;
	u64 shown_ns;
	u64 late_ns;
};

/* Only presents_find() fills in @calls: copies of the markers that present, as they began. */
struct presents {
	struct present *all;
	size_t count;
	struct present *calls;
	size_t call_count;
};

void presents_find(struct presents *presents, const struct timeline *timeline);
void presents_free(struct presents *presents);

/*
 * These return a part of @all, in order of time, that covers most of @context's batches,
 * or else none. A marker must be on the thread that queues them, unless @any_thread.
 */
struct presents presents_of_frame_timeline(const struct presents *all,
					   const struct context *context);
struct presents presents_of_markers(const struct presents *all, const struct context *context,
				    bool any_thread);

/* Whether a marker of this name hands a frame over */
bool presents_is_call(const char *name);

/* The start of @name by which it is known as such a call, or as dequeueBuffer; or NULL */
const char *presents_call_name(const char *name);

/* Whether this call to dequeueBuffer had to wait for a buffer */
bool present_blocked(const struct present *dequeue);

/* For these two, @drawing has its frames and its rate. */
struct presents presents_of_dequeues(const struct presents *all, const struct drawing *drawing);
enum showing presents_showing(const struct presents *all, const struct drawing *drawing);

#endif /* ANALYSIS_FRAMES_PRESENTS_H */
