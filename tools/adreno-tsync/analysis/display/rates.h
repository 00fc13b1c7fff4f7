/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The display's rate, in stretches. The panel's events come at every refresh, for as long as they
 * come at all. All others come on demand, so a slow app makes them skip and changes no rate.
 *
 * The panel's are drm_vblank_event, the display driver's markers and HW_VSYNC_0. The others are
 * VSYNC-sf, VSYNC-app, sde_fence and FrameTimeline. Their skipping is a new rate only if the trace
 * has nothing of the panel, and they keep to it for NEW_RATE_NS or until a third rate begins.
 */
#ifndef ANALYSIS_DISPLAY_RATES_H
#define ANALYSIS_DISPLAY_RATES_H

#include "analysis/frames/surface.h"
#include "util/order.h"

/* What keeps a slower rate for this long has chosen it, be it an app or a display. */
#define NEW_RATE_NS	(3 * NSEC_PER_SEC)

/* The display's period from @from_ns on. The first stretch holds for all earlier times too. */
struct rate {
	u64 from_ns;
	double period_ns;
};

/**
 * struct rates - all zeroes if the trace does not show the display
 * @all: in order
 * @count: how many
 * @usual_ns: the period that is seen for the longest
 * @from: the evidence for that; DUE_NONE if it is only known to divide what was seen
 */
struct rates {
	struct rate *all;
	size_t count;
	double usual_ns;
	enum frame_due from;
};

/**
 * struct ticks - the times of one kind of event that is in step with the display
 * @times: in order
 * @from: what to call that evidence
 * @of_panel: none is skipped
 */
struct ticks {
	struct figures times;
	enum frame_due from;
	bool of_panel;
};

/* Free the result's all afterwards. */
struct rates rates_find(const struct ticks *sources, size_t count);
struct rates rates_fixed(double period_ns);

/* 0 if there are none */
double rates_period_at(const struct rates *rates, u64 ns);

/* Across a change of rate, the slower one */
double rates_period_over(const struct rates *rates, u64 from_ns, u64 to_ns);

#endif /* ANALYSIS_DISPLAY_RATES_H */
