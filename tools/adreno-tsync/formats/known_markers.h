/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The markers and counters by which Android, engines and display drivers tell of frames. Each
 * is one row of the table in known_markers.c, which is all that analysis and redaction know.
 */
#ifndef FORMATS_KNOWN_MARKERS_H
#define FORMATS_KNOWN_MARKERS_H

#include <kernel_shim.h>

/* What a name stands for. A row can have several of these. */
enum marker_role {
	/* Markers of an app */
	ROLE_PRESENTS = 1 << 0, /* it hands a finished frame over */
	ROLE_QUEUES = 1 << 1, /* the innermost such call, which a consumer marks too */
	ROLE_DEQUEUES = 1 << 2, /* it takes a free buffer from a BufferQueue */
	ROLE_AWAITS_DISPLAY = 1 << 3, /* a sleep in it is the result of an earlier delay */
	ROLE_ASKS_FOR_VSYNC = 1 << 4,
	ROLE_ANSWERS_VSYNC = 1 << 5, /* it runs at a vsync that the app asked for */
	ROLE_DRAWS_ON_DEMAND = 1 << 6, /* it draws one window, when that has changed */
	ROLE_LOOPS = 1 << 7, /* one turn of an engine's loop */
	ROLE_STAGE = 1 << 8, /* any frame has it, so its name explains little */
	ROLE_AWAITS_GPU = 1 << 9, /* it ends when a frame's GPU work has */
	ROLE_GPU_DONE = 1 << 10, /* that had ended before the frame was queued */
	ROLE_BEGINS_LATE = 1 << 11, /* the doFrame around it began after a later vsync had come */
	/* Markers and counters of the display */
	ROLE_PANEL = 1 << 12, /* the panel refreshed */
	ROLE_LATCH_TICK = 1 << 13, /* SurfaceFlinger was woken to take frames up */
	ROLE_APP_TICK = 1 << 14, /* apps that had asked for a vsync were woken */
	ROLE_LAYER = 1 << 15, /* it counts the buffers of the layer named after this */
	ROLE_HOLDS_BACK = 1 << 16, /* while it is not 0, SurfaceFlinger latches nothing */
	ROLE_COMPOSES = 1 << 17, /* a part of SurfaceFlinger's work on one refresh */
	ROLE_NO_LAYER = 1 << 18, /* another counter of SurfaceFlinger's */
	/* Other calls of an app */
	ROLE_COMPUTES = 1 << 19, /* it gives the GPU work that has no display, or awaits that */
	ROLE_POLLS = 1 << 20, /* a thread that runs in it is only waiting */
};

/* From Android 12, what a layer's counter has before the layer's name */
#define LAYER_COUNTER "BufferTX - "
/* And what FrameTimeline has */
#define LAYER_PREFIX "TX - "

#define ROLES_OF_THE_DISPLAY (ROLE_PANEL | ROLE_LATCH_TICK | ROLE_APP_TICK | ROLE_HOLDS_BACK)
#define ROLES_THAT_WAIT (ROLE_AWAITS_DISPLAY | ROLE_AWAITS_GPU | ROLE_POLLS)
#define ROLES_OF_A_FRAME (ROLE_ANSWERS_VSYNC | ROLE_DRAWS_ON_DEMAND | ROLE_LOOPS | ROLE_STAGE)

/**
 * struct known_marker - a row of the table
 * @name: the marker's or the counter's
 * @roles: enum marker_role
 * @is_prefix: longer names count too, such as those that end in an id
 */
struct known_marker {
	const char *name;
	u32 roles;
	bool is_prefix;
};

/* The first row that fits @name, if that has any of @roles; or NULL */
const struct known_marker *known_marker(const char *name, u32 roles);

/* Copies up to @length bytes of @name, less its digits, and ends them. Returns how many stay. */
size_t marker_stem(char *to, const char *name, size_t length);

/*
 * Copies a counter's or a frame's name to an item's text. One that must be cut keeps the "#id" at
 * its end, which may be all that tells two of an app's windows apart.
 */
void layer_name_copy(char *to, const char *name, size_t length);

/* Whether a thread of this name is known to draw only when something has changed */
bool thread_draws_on_demand(const char *name);

/* Whether a thread of this name is the one by which SurfaceFlinger wakes apps */
bool thread_sends_vsync(const char *name);

/* Whether a thread of this name is one of KGSL's own */
bool thread_is_drivers(const char *name);

#endif /* FORMATS_KNOWN_MARKERS_H */
