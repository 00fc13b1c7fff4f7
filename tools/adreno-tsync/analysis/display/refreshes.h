/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The moments at which the display takes up each app's newest finished frame, numbered.
 * Events for them come and go, so those between and beyond the events are worked out.
 */
#ifndef ANALYSIS_DISPLAY_REFRESHES_H
#define ANALYSIS_DISPLAY_REFRESHES_H

#include "analysis/display/rates.h"

struct refresh {
	u64 ns;
	u64 number;
};

/**
 * struct refreshes - all zeroes if the trace shows none
 * @seen: those that an event shows, in order
 * @count: how many
 * @rates: the display's
 * @from: which events
 * @gpu_grace_ns: how long after one a frame's GPU work may end, if it is latched unfinished
 */
struct refreshes {
	struct refresh *seen;
	size_t count;
	const struct rates *rates;
	enum frame_due from;
	double gpu_grace_ns;
};

/* There are none if most of @ticks are out of step with @rates. Free the result's seen. */
struct refreshes refreshes_of(const struct ticks *ticks, const struct rates *rates);

/* The number of the first at or after @ns */
s64 refreshes_first_from(const struct refreshes *refreshes, u64 ns);
u64 refreshes_time(const struct refreshes *refreshes, s64 number);

/* Whether one was seen near enough to @ns for those around it to be known */
bool refreshes_known_at(const struct refreshes *refreshes, u64 ns);

#endif /* ANALYSIS_DISPLAY_REFRESHES_H */
