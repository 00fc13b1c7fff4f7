// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/evidence.h"

const struct evidence_name ends_names[ENDS_KINDS] = {
	[ENDS_NONE] = { NULL, "nothing" },
	[ENDS_FRAME_TIMELINE] = { "frame_timeline", "FrameTimeline" },
	[ENDS_MARKER] = { "marker", "the app's markers" },
	[ENDS_FLAG] = { "eof_flag", "KGSL's EOF flag" },
	[ENDS_PATTERN] = { "pattern", "the pattern of its batches, which is a guess" },
	[ENDS_GAP] = { "frame_gap", "--frame-gap" },
};

const struct evidence_name due_names[DUE_KINDS] = {
	[DUE_NONE] = { NULL, "nothing" },
	[DUE_FRAME_TIMELINE] = { "frame_timeline", "FrameTimeline" },
	[DUE_LATCHES] = { "latches", "SurfaceFlinger's latches" },
	[DUE_COMPOSITOR] = { "compositor", "the compositor's work" },
	[DUE_VSYNC] = { "vsync", "vsync events" },
	[DUE_RELEASES] = { "buffer_releases", "the release of buffers" },
	[DUE_CADENCE] = { "cadence", "the app's own cadence" },
};

const struct evidence_name wanted_names[WANTED_KINDS] = {
	[WANTED_UNKNOWN] = { NULL, "at unknown times" },
	[WANTED_FRAME_TIMELINE] = { "frame_timeline", "when FrameTimeline expected one" },
	[WANTED_VSYNC] = { "do_frame", "when it asked for a vsync" },
	[WANTED_WHILE_BUSY] = { "while_busy", "while it was busy, as it draws on demand" },
	[WANTED_ALWAYS] = { "loop", "throughout, as it draws in a loop" },
};

const struct evidence_name gpu_end_names[GPU_END_KINDS] = {
	[GPU_END_UNKNOWN] = { NULL, "unknown" },
	[GPU_END_BATCHES] = { "batches", "from its batches" },
	[GPU_END_FENCE] = { "fence", "from KGSL's fences, late by an interrupt" },
	[GPU_END_MARKER] = { "marker", "from 'waiting for GPU completion', late by a wake-up" },
	[GPU_END_FRAME_TIMELINE] = { "frame_timeline",
				     "from FrameTimeline, if it came after the frame was queued" },
};

const struct evidence_name unjudged_names[UNJUDGED_KINDS] = {
	[UNJUDGED_NO_TIMES] = { "no_times", "no batch has a GPU time, so no frame's end is known" },
	[UNJUDGED_HOLES] = { "holes", "the frames lie in the trace's holes" },
	[UNJUDGED_AMBIGUOUS] = { "ambiguous",
		"the batches fit two readings, so it cannot tell. Record the app's markers (atrace's gfx)" },
	[UNJUDGED_NO_DISPLAY] = { "no_display",
		"the trace does not show the display, and the frames keep no steady rate" },
	[UNJUDGED_UNSTEADY] = { "unsteady", "the batches keep no steady rate, and no marker says which are frames" },
	[UNJUDGED_TOO_FEW] = { "too_few", "there are too few frames" },
	[UNJUDGED_OFF_SCREEN] = { "off_screen", "the frames are not an app's on the screen" },
	[UNJUDGED_NO_FRAMES] = { "no_frames", "nothing shows where frames end" },
	[UNJUDGED_COMPUTE] = { "compute", "the trace shows no display for its work" },
};

const struct evidence_name doubt_names[DOUBT_KINDS] = {
	[DOUBT_REST] = { "rest", "whether the app stalled or rested" },
	[DOUBT_QUEUE] = { "queue", "whether spare frames in a queue covered it" },
};
