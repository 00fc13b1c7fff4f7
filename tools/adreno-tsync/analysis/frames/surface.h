/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A frame is a span of one surface of one process. It may have batches, and it need not.
 * Three questions are asked of it, each of the best evidence that the trace has: when it was
 * shown, whether it was wanted any sooner, and when its GPU work ended.
 */
#ifndef ANALYSIS_FRAMES_SURFACE_H
#define ANALYSIS_FRAMES_SURFACE_H

#include "analysis/causes/cause_table.h"
#include "model/timeline.h"

/* Each of these enums lists its evidence best first. evidence.c has their names. */

/* Where a frame ends */
enum frame_ends {
	ENDS_NONE,		/* nothing: each batch stands for a frame, and none is judged */
	ENDS_FRAME_TIMELINE,
	ENDS_MARKER,
	ENDS_FLAG,
	ENDS_PATTERN,
	ENDS_GAP,		/* the user's --frame-gap */
	ENDS_KINDS
};

/* Which refreshes showed a new frame. The first two record it; the rest are estimates. */
enum frame_due {
	DUE_NONE,		/* nothing: no hitch can be looked for */
	DUE_FRAME_TIMELINE,
	DUE_LATCHES,
	DUE_COMPOSITOR,
	DUE_VSYNC,
	DUE_RELEASES,
	DUE_CADENCE,
	DUE_KINDS
};

/* Whether a frame was wanted */
enum frame_wanted {
	WANTED_UNKNOWN,
	WANTED_FRAME_TIMELINE,
	WANTED_VSYNC,		/* the app asks for a vsync for each */
	WANTED_WHILE_BUSY,	/* it draws on demand, so only while its threads have work */
	WANTED_ALWAYS,		/* it has drawn at every chance */
	WANTED_KINDS
};

/* When its GPU work ended */
enum gpu_end {
	GPU_END_UNKNOWN,
	GPU_END_BATCHES,
	GPU_END_FENCE,
	GPU_END_MARKER,
	GPU_END_FRAME_TIMELINE,
	GPU_END_KINDS
};

/* Why no hitch could be looked for */
enum unjudged {
	UNJUDGED_NOT,
	UNJUDGED_NO_TIMES,
	UNJUDGED_HOLES,
	UNJUDGED_AMBIGUOUS,
	UNJUDGED_NO_DISPLAY,
	UNJUDGED_UNSTEADY,
	UNJUDGED_TOO_FEW,
	UNJUDGED_OFF_SCREEN,
	UNJUDGED_NO_FRAMES,
	UNJUDGED_COMPUTE,	/* its frames are the iterations of work with no display */
	UNJUDGED_KINDS
};

/* Why batches alone cannot tell whether a hitch was one */
enum doubt {
	DOUBT_NONE,
	DOUBT_REST,	/* the app was idle, perhaps by choice */
	DOUBT_QUEUE,	/* spare frames in a BufferQueue would have covered it */
	DOUBT_KINDS
};

/* What the display is taken to do with finished frames, where the trace does not record it */
enum showing {
	SHOWS_NEWEST,			/* as an XR compositor does */
	SHOWS_ALL,			/* each in turn, from Android's BufferQueue */
	SHOWS_ALL_FROM_FULL_QUEUE	/* likewise, and it is full as the trace begins */
};

/**
 * struct witness - where in the trace a cause can be seen. Whatever is not known is 0 or NULL.
 * @span: the time that the cause's sentence speaks of
 * @tid: the thread that ran, waited or slept then
 * @holder_tid: the thread that held what was waited for: the CPU, a lock or a fence
 * @holder: the context that held the GPU, or whose batch was waited for
 */
struct witness {
	struct span span;
	s32 tid;
	s32 holder_tid;
	const struct context *holder;
};

/**
 * struct reason - one cause of one hitch. Its texts may quote the trace.
 * @cause: which
 * @ns: how much of the delay it explains
 * @detail: the particulars, such as "421 MHz, usually 690"; may be ""
 * @sentence: such as "the GPU was capped at 421 MHz, usually 690"
 * @witness: what bears that out
 */
struct reason {
	enum cause cause;
	u64 ns;
	char *detail;
	char *sentence;
	struct witness witness;
};

/**
 * struct hitch - refreshes in a row with no new frame, though one was wanted
 * @span: from when the frame was due until one was shown
 * @missed: how many refreshes
 * @doubt: whether that is sure
 * @frame: the index of the frame that ended it, in the surface or the drawing that lists it
 * @frame_ns: that frame's time, once a drawing lists it; 0 if that is unknown
 * @reasons: at least one, the largest first
 * @reason_count: how many
 * @parts: NULL; or for steady slowness, the hitches that it stands for
 * @part_count: how many
 */
struct hitch {
	struct span span;
	u32 missed;
	enum doubt doubt;
	size_t frame;
	u64 frame_ns;
	struct reason *reasons;
	size_t reason_count;
	const struct hitch *parts;
	size_t part_count;
};

/* People take a still picture that lasts this long for a freeze, if they expected motion. */
#define PAUSE_NS (NSEC_PER_SEC / 2)
/* Of a longer gap, the end stands for all. Android gives up on an app that stalls for this long. */
#define LONGEST_LOOK_NS (5 * NSEC_PER_SEC)

/**
 * struct frame - one image
 * @surface: whose, or NULL if it is a share of a frame that another context finished
 * @context: that of its batches, or NULL
 * @present: what Android recorded of it, or NULL
 * @first: the first of its batches that ran, or NULL if it has none
 * @last: the last that ran; there can be skipped ones between
 * @span: from its first batch's arrival to the last one's end, or else from its markers
 * @handed_ns: when the app had queued all of it
 * @ready_ns: when it could be shown: it was queued, and its GPU work had ended if that is known
 * @due_ns: the refresh that should have taken it up, or 0 if it was not judged
 * @shown_ns: the refresh that did, or 0
 * @rest_ns: for how long before it the app wanted no frame
 * @interval_ns: the frame time: since the end of the frame before, or 0 if that is unknown
 * @gpu_ns: the active time of its batches
 * @preempted_ns: the time inside its batches for which they were not active
 * @cycles: @gpu_ns at the GPU's frequency of the time, or 0 if that is unknown
 * @refresh_ns: the display's period at the time, or the app's where no display is known
 * @budget_ns: how long the app means each frame to stay
 * @missed: refreshes that were missed while it was awaited
 * @doubt: enum doubt, for those
 * @timed: it has batches, and all of them are timed
 * @placed: all have a start and an end, if only doubtful ones, but for any that faulted
 * @whole: none of its batches or events can be missing from the trace
 */
struct frame {
	const struct surface *surface;
	const struct context *context;
	struct present *present;
	const struct batch *first;
	const struct batch *last;
	struct span span;
	u64 handed_ns;
	u64 ready_ns;
	u64 due_ns;
	u64 shown_ns;
	u64 rest_ns;
	u64 interval_ns;
	u64 gpu_ns;
	u64 preempted_ns;
	u64 cycles;
	float refresh_ns;
	float budget_ns;
	u32 missed;
	u8 doubt;
	bool timed;
	bool placed;
	bool whole;
};

/**
 * struct surface - a window, or whatever else shows one stream of frames
 * @name: its layer's, or NULL
 * @pid: whose, or 0 if that is unknown
 * @lead_tid: the thread on which its frames begin, or 0 if that is unknown
 * @context: the one that finished most of its frames, or NULL
 * @frames: in order. Once they are judged they move to drawings, and only the count stays.
 * @frame_count: how many
 * @judged: how many of them could have ended a hitch
 * @untold_gaps: how many gaps were taken for rests by batches alone, and may have been stalls
 * @hitches: in order; they move too
 * @hitch_count: how many
 * @ends: the evidence for where its frames end
 * @due: for when they were shown
 * @wanted: for whether they were wanted
 * @gpu_end: for when their GPU work ended
 * @unjudged: why @due is DUE_NONE
 * @showing: how they are taken to reach the screen
 * @latches_unfinished: SurfaceFlinger may take one up before its GPU work has ended
 * @is_compositor: it composes the others' frames
 * @hz: the rate that it usually holds, or 0 if it has none
 * @jitter_ns: the standard deviation of its frame time at that rate
 * @usual_gpu_ns: the GPU time of its median frame
 */
struct surface {
	const char *name;
	s32 pid;
	s32 lead_tid;
	const struct context *context;
	struct frame *frames;
	size_t frame_count;
	size_t judged;
	size_t untold_gaps;
	struct hitch *hitches;
	size_t hitch_count;
	enum frame_ends ends;
	enum frame_due due;
	enum frame_wanted wanted;
	enum gpu_end gpu_end;
	enum unjudged unjudged;
	enum showing showing;
	bool latches_unfinished;
	bool is_compositor;
	double hz;
	double jitter_ns;
	double usual_gpu_ns;
};

/**
 * struct pacing_options - what the user said
 * @hz: the display's rate, or 0 to measure it
 * @has_gap: @gap_ns was given
 * @gap_ns: in a context with no EOF flag, a gap this long between arrivals ends a frame
 */
struct pacing_options {
	double hz;
	bool has_gap;
	u64 gap_ns;
};

#define for_each_batch_of(batch, frame) \
	for (const struct batch *batch = (frame)->first; batch && batch <= (frame)->last; batch++)

static inline bool due_is_recorded(enum frame_due due)
{
	return due == DUE_FRAME_TIMELINE || due == DUE_LATCHES;
}

static inline bool surface_computes(const struct surface *surface)
{
	return surface->unjudged == UNJUDGED_COMPUTE;
}

/* Whether what it draws is no app's own picture on the screen */
static inline bool surface_is_backstage(const struct surface *surface)
{
	return surface->is_compositor || surface->unjudged == UNJUDGED_OFF_SCREEN;
}

/* Whether the trace shows its app asking for each frame */
static inline bool surface_asks(const struct surface *surface)
{
	return surface->wanted == WANTED_FRAME_TIMELINE || surface->wanted == WANTED_VSYNC;
}

/*
 * How long the GPU worked on @frame. Without batches, that is from when it was queued, or the one
 * @before was done, and includes any wait for the GPU.
 */
static inline u64 frame_gpu_work_after_ns(const struct frame *before, const struct frame *frame)
{
	if (frame->first)
		return frame->gpu_ns;
	return elapsed(max_t(u64, frame->handed_ns, before->ready_ns), frame->ready_ns);
}

/* The same, for a frame that has one before it in its surface */
static inline u64 frame_gpu_work_ns(const struct frame *frame)
{
	return frame_gpu_work_after_ns(frame - 1, frame);
}

/* Whether its missed is known */
static inline bool frame_on_judged_surface(const struct frame *frame)
{
	return frame->surface && frame->surface->judged;
}

/* Whether the trace has all of @frame, and says when it was finished */
static inline bool frame_judgeable(const struct frame *frame)
{
	return frame->placed && frame->whole;
}

/* Frame @i, or the first of those that were dropped for it, which would have done as well */
static inline size_t frame_first_awaited(const struct surface *surface, size_t i)
{
	while (i > 1 && due_is_recorded(surface->due) && !surface->frames[i - 1].shown_ns)
		i--;
	return i;
}

/* Whether frame @i and the one before it are well enough known for it to have a path */
static inline bool frame_has_path(const struct surface *surface, size_t i)
{
	return i && frame_judgeable(&surface->frames[i]) && surface->frames[i - 1].placed;
}

#endif /* ANALYSIS_FRAMES_SURFACE_H */
