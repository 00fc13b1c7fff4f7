/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What Android records of each frame, whether or not the trace has its batches. presents.c finds
 * the calls that hand frames over. layers.c, frame_timeline.c and gpu_ends.c add what others saw.
 */
#ifndef ANALYSIS_FRAMES_PRESENTS_H
#define ANALYSIS_FRAMES_PRESENTS_H

#include "analysis/frames/surface.h"

/**
 * struct present - one frame that an app handed over. A time of 0 is unknown.
 * @queued_ns: when its buffer was queued; failing that, when FrameTimeline's frame ended
 * @call: the outermost marker that presents it, or NULL if only FrameTimeline has it
 * @asked: the doFrame in which it was drawn, or NULL
 * @pid: whose
 * @tid: the thread that presents it, or 0
 * @layer: its layer's name, or NULL. Equal names are the same pointer.
 * @gpu_end: the evidence for @gpu_end_ns
 * @began_ns: when work on it began
 * @gpu_end_ns: when its GPU work ended, or was seen to have
 * @latched_ns: by its layer's counter: when SurfaceFlinger took it up, unless it was dropped
 * @shown_ns: by FrameTimeline: when it reached the screen, likewise
 * @plan: from FrameTimeline: when it was to begin, and its deadline
 * @composing_ns: likewise: from such a deadline to the screen
 * @jank: likewise: the jank bits of the frame
 * @display_jank: and those of the display's frame that showed it
 * @queuings: how many calls to queueBuffer it took: none in XR, and two from Android 12
 * @began_late: its doFrame says that it missed the vsync that it had asked for
 * @has_sibling: its doFrame drew another window too
 * @is_counted: a layer's counter has it
 * @in_timeline: FrameTimeline has it
 * @is_spoken_for: a context is known to draw it, but has its frames cut by other evidence
 * @finisher: of the contexts' frames that it ends, the one whose GPU work ended last; or NULL
 * @finisher_place: its index among its context's frames
 */
struct present {
	u64 queued_ns;
	const struct kept_point *call;
	const struct kept_point *asked;
	s32 pid;
	s32 tid;
	const char *layer;
	enum gpu_end gpu_end;
	u64 began_ns;
	u64 gpu_end_ns;
	u64 latched_ns;
	u64 shown_ns;
	struct span plan;
	u32 composing_ns;
	u16 jank;
	u16 display_jank;
	u8 queuings;
	bool began_late;
	bool has_sibling;
	bool is_counted;
	bool in_timeline;
	bool is_spoken_for;
	const struct frame *finisher;
	size_t finisher_place;
};

/* A run of presents, in order of time */
struct present_run {
	struct present *all;
	size_t count;
};

/**
 * struct presents - those of a whole trace
 * @all: by process, then in order of time; presents_sort_by_thread() changes that
 * @count: how many
 * @compositor_pid: SurfaceFlinger's, or 0
 * @has_layers: the trace has layers' counters, so a frame that none counts was not for the screen
 */
struct presents {
	struct present *all;
	size_t count;
	s32 compositor_pid;
	bool has_layers;
};

/* Free the result's all afterwards. */
struct presents presents_of_calls(const struct timeline *timeline);

/* While they are sorted by process: the index of the first that is after @pid's at @ns */
size_t presents_after(const struct presents *presents, s32 pid, u64 ns);

/* The last of @pid's that was queued by @ns, or the one @back before that; or NULL */
struct present *presents_latest(const struct presents *presents, s32 pid, u64 ns, size_t back);

/* Sorts them by process, then thread, then time. */
void presents_sort_by_thread(struct presents *presents);

/* After that: those of one thread. With none, it points to where they would be. */
struct present_run presents_of_thread(const struct presents *presents, s32 pid, s32 tid);

/* The thread that queued @frame, or 0 if that is unknown */
static inline s32 frame_queuer(const struct frame *frame)
{
	return (frame->last ? frame->last->tid : 0) ?: frame->present ? frame->present->tid : 0;
}

/* When @frame had to be ready to be shown when it was due */
static inline u64 frame_deadline_ns(const struct frame *frame)
{
	bool planned = frame->surface->due == DUE_FRAME_TIMELINE;

	return elapsed(planned ? frame->present->composing_ns : 0, frame->due_ns);
}

/* When the call that presents it began */
static inline u64 present_called_ns(const struct present *present)
{
	return present->call ? present->call->span.from : present->began_ns;
}

/* When the call that presents it returned */
static inline u64 present_returned_ns(const struct present *present)
{
	return present->call ? present->call->span.to : present->queued_ns;
}

#endif /* ANALYSIS_FRAMES_PRESENTS_H */
