/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace shows of the display: its rate, and the events that are in step with it */
#ifndef ANALYSIS_DISPLAY_DISPLAY_H
#define ANALYSIS_DISPLAY_DISPLAY_H

#include "analysis/display/refreshes.h"
#include "analysis/frames/presents.h"

/* For taking deadlines from, the best first */
enum tick_kind {
	TICKS_LATCH,		/* VSYNC-sf */
	TICKS_PANEL,
	TICKS_PRESENT_FENCE,	/* the display's driver signals one for each new image */
	TICKS_APP,		/* VSYNC-app */
	TICKS_FRAME_TIMELINE,
	TICKS_COMPOSITOR,	/* a compositor's context queues its work */
	TICK_KINDS
};

/**
 * struct display - any of it may be empty
 * @rates: the user's, or those of @ticks
 * @ticks: the events
 * @vsync: the refreshes by the best of those that are no compositor's batches
 * @compositor: and by those that are
 * @longest_composing: the most refreshes that can lie between a latch and the screen
 * @guess_ns: with no @rates, the period that the busiest app suggests, or 0
 */
struct display {
	struct rates rates;
	struct ticks ticks[TICK_KINDS];
	struct refreshes vsync;
	struct refreshes compositor;
	double longest_composing;
	double guess_ns;
};

/* @hz is the user's, or 0. */
void display_find(struct display *display, const struct timeline *timeline,
		  const struct presents *presents, double hz);

/* Returns whether @compositor's frames are the first sign of the display's rate. */
bool display_add_compositor(struct display *display, const struct surface *compositor);
void display_free(struct display *display);

/* The last tick of that kind by @ns, or 0 */
u64 display_last_tick(const struct display *display, enum tick_kind kind, u64 ns);

#endif /* ANALYSIS_DISPLAY_DISPLAY_H */
