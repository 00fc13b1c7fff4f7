/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The moments at which the display takes up each app's newest finished frame, numbered.
 * Events for them come and go, so those between and beyond the events are worked out.
 */
#ifndef ANALYSIS_DISPLAY_REFRESHES_H
#define ANALYSIS_DISPLAY_REFRESHES_H

#include "analysis/frames/presents.h"

struct refresh {
	u64 ns;
	u64 number;
};

/**
 * struct refreshes - all zeroes if the trace shows none
 * @seen: those that an event shows, in order
 * @count: how many
 * @period_ns: the usual time between two
 * @from: which events
 */
struct refreshes {
	struct refresh *seen;
	size_t count;
	double period_ns;
	enum frame_due from;
};

/* Free the result's seen afterwards. A @period_ns other than 0 is what it must agree with. */
struct refreshes refreshes_of_vsync(const struct timeline *timeline, double period_ns);
struct refreshes refreshes_of_frame_timeline(const struct timeline *timeline, double period_ns);
/* The display frees a buffer when it takes up the next. @dequeues are the calls that await one. */
struct refreshes refreshes_of_releases(struct presents dequeues, double period_ns);

/* @vsync tells how many refreshes the compositor sat out, if it has any. */
struct refreshes refreshes_of_compositor(const struct drawing *compositor,
					 const struct refreshes *vsync);

/* The number of the first at or after @ns */
s64 refreshes_first_from(const struct refreshes *refreshes, u64 ns);
u64 refreshes_time(const struct refreshes *refreshes, s64 number);

/* Whether one was seen near enough to @ns for those around it to be known */
bool refreshes_known_at(const struct refreshes *refreshes, u64 ns);

#endif /* ANALYSIS_DISPLAY_REFRESHES_H */
