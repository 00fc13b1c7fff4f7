/* SPDX-License-Identifier: GPL-2.0 */
/* What one context drew: its frames, its hitches and their causes */
#ifndef ANALYSIS_FRAMES_DRAWING_H
#define ANALYSIS_FRAMES_DRAWING_H

#include "model/timeline.h"

enum cause {
	CAUSE_GPU_FAULT,
	CAUSE_GPU_LOAD,
	CAUSE_LOW_CLOCK,
	CAUSE_THERMAL,
	CAUSE_PREEMPTED,
	CAUSE_GPU_WAKE,
	CAUSE_FENCE,
	CAUSE_CPU_BUSY,
	CAUSE_CPU_STARVED,
	CAUSE_CPU_BLOCKED,
	CAUSE_NO_WORK,
	CAUSE_UNKNOWN,
	CAUSES
};

/* As in JSON: "gpu_load" and so on */
extern const char *const cause_names[CAUSES];

/**
 * struct reason - one cause of one hitch. Its texts may quote the trace.
 * @cause: which
 * @ns: by how much it grew against the app's usual frame
 * @detail: the particulars, such as "421 MHz, usually 690"; may be ""
 * @sentence: such as "the GPU was capped at 421 MHz, usually 690"
 */
struct reason {
	enum cause cause;
	u64 ns;
	char *detail;
	char *sentence;
};

/**
 * struct hitch - refreshes in a row with no new frame
 * @span: from when the frame was due until one was shown
 * @missed: how many refreshes
 * @frame: the index of the frame that ended it
 * @reasons: at least one, the largest first
 * @reason_count: how many
 * @maybe_chosen: for most of it, nothing shows that the app was trying to draw
 */
struct hitch {
	struct span span;
	u32 missed;
	size_t frame;
	struct reason *reasons;
	size_t reason_count;
	bool maybe_chosen;
};

/**
 * struct frame - consecutive batches of one context that make one image
 * @first: the first that ran
 * @last: the last that ran; there can be skipped ones between
 * @span: from the first arrival to the last end on the GPU
 * @due_ns: the refresh that should have taken it up, or 0 if that is unknown
 * @shown_ns: the refresh that did, likewise
 * @past_deadline_ns: by how much FrameTimeline says that it was late
 * @interval_ns: the frame time: since the end of the frame before, or 0 if that is unknown
 * @gpu_ns: the active time of its batches
 * @preempted_ns: the time inside its batches for which they were not active
 * @cycles: @gpu_ns at the GPU's frequency of the time, or 0 if that is unknown
 * @missed: refreshes that were missed while it was awaited
 * @timed: all of its batches are
 * @placed: all have a start and an end, if only doubtful ones, but for any that faulted
 * @whole: none of its batches or events can be missing from the trace
 */
struct frame {
	const struct batch *first;
	const struct batch *last;
	struct span span;
	u64 due_ns;
	u64 shown_ns;
	u64 past_deadline_ns;
	u64 interval_ns;
	u64 gpu_ns;
	u64 preempted_ns;
	u64 cycles;
	u32 missed;
	bool timed;
	bool placed;
	bool whole;
};

/* What shows where a context's frames end */
enum frame_ends {
	ENDS_NONE,		/* nothing: each batch stands for a frame, and none is judged */
	ENDS_FRAME_TIMELINE,
	ENDS_MARKER,
	ENDS_FLAG,
	ENDS_PATTERN,
	ENDS_GAP,		/* the user's --frame-gap */
	ENDS_KINDS
};

/* What shows when a frame was due, the best first */
enum frame_due {
	DUE_NONE,		/* nothing: the context has no steady rate, and so no hitches */
	DUE_FRAME_TIMELINE,
	DUE_COMPOSITOR,
	DUE_VSYNC,
	DUE_RELEASES,
	DUE_CADENCE,
	DUE_KINDS
};

/* What the display does with finished frames */
enum showing {
	SHOWS_NEWEST,			/* as an XR compositor does, and as is assumed */
	SHOWS_ALL,			/* each in turn, from Android's BufferQueue */
	SHOWS_ALL_FROM_FULL_QUEUE	/* likewise, and the app usually waits for a free buffer */
};

/* Phrases for people, such as "KGSL's EOF flag" and "the compositor's work" */
extern const char *const frame_ends_phrases[ENDS_KINDS], *const frame_due_phrases[DUE_KINDS];

/**
 * struct drawing - what one context drew
 * @context: which
 * @frames: in order
 * @frame_count: how many
 * @hitches: in order
 * @hitch_count: how many
 * @ends: the evidence for where its frames end
 * @due: the evidence for when they were due
 * @showing: how they reach the screen
 * @hz: the rate that it usually holds, or 0 if it has none
 * @jitter_ns: the standard deviation of its frame time at that rate
 * @usual_gpu_ns: the GPU time of its median frame
 * @refresh_ns: the period of the display that it was judged against
 * @is_compositor: it is the periodic context of the highest priority
 */
struct drawing {
	const struct context *context;
	struct frame *frames;
	size_t frame_count;
	struct hitch *hitches;
	size_t hitch_count;
	enum frame_ends ends;
	enum frame_due due;
	enum showing showing;
	double hz;
	double jitter_ns;
	double usual_gpu_ns;
	double refresh_ns;
	bool is_compositor;
};

/**
 * struct pacing_options - what the user said
 * @hz: the display's rate, or 0 to measure it
 * @has_gap: @gap_ns was given
 * @gap_ns: in a context with no EOF flag, a pause this long between arrivals ends a frame
 */
struct pacing_options {
	double hz;
	bool has_gap;
	u64 gap_ns;
};

/* Whether the trace has all of @frame, and says when the GPU finished it */
static inline bool frame_judgeable(const struct frame *frame)
{
	return frame->placed && frame->whole;
}

/* Whether frame @i and the one before it are well enough known for it to have a path */
static inline bool frame_has_path(const struct drawing *drawing, size_t i)
{
	return i && frame_judgeable(&drawing->frames[i]) && drawing->frames[i - 1].placed;
}

#endif /* ANALYSIS_FRAMES_DRAWING_H */
