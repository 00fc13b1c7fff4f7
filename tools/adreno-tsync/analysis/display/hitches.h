/* SPDX-License-Identifier: GPL-2.0 */
/* When each frame was due and when it was shown, and so which refreshes were missed */
#ifndef ANALYSIS_DISPLAY_HITCHES_H
#define ANALYSIS_DISPLAY_HITCHES_H

#include "analysis/display/refreshes.h"

/**
 * struct display - what the trace shows of the display. Any of it may be empty.
 * @frame_timeline: when frames reached the screen
 * @compositor: when the compositor queued its work
 * @vsync: vsync events
 * @releases: when an app that was waiting for a free buffer got one
 * @period_ns: the user's, or the best of the above, or the fastest app's
 * @period_is_guess: it is the fastest app's
 */
struct display {
	struct refreshes frame_timeline;
	struct refreshes compositor;
	struct refreshes vsync;
	struct refreshes releases;
	double period_ns;
	bool period_is_guess;
};

/* Fills in @drawing's due, refresh_ns and hitches, which have no reasons yet. */
void hitches_find(struct drawing *drawing, const struct display *display);

/*
 * Once the hitches have reasons, removes those in which the app chose not to draw: it
 * paused, or took up a lower rate.
 */
void hitches_drop_rests(struct drawing *drawing);

void hitch_free(struct hitch *hitch);

#endif /* ANALYSIS_DISPLAY_HITCHES_H */
