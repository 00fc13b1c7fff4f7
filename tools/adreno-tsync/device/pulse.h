/* SPDX-License-Identifier: GPL-2.0 */
/* What top shows of each app's frames, from one review of the last few seconds after another */
#ifndef DEVICE_PULSE_H
#define DEVICE_PULSE_H

#include "analysis/limits/lap.h"
#include "device/window.h"

/* Far more apps than draw at once. Those that have not drawn for longest give way. */
#define MAX_PULSES 256

/**
 * struct pulse - one app. Times are the window's.
 * @pid: its process
 * @fps: its frames in the last second, or NAN if none are known
 * @limit: in that second
 * @hitches: how many it has had, or NAN if none could be looked for
 * @settled: how many of those no later review will count again
 * @settled_ns: when the last of them ended
 * @seen_ns: when it was last found
 */
struct pulse {
	s32 pid;
	double fps;
	enum limit limit;
	double hitches;
	u64 settled;
	u64 settled_ns;
	u64 seen_ns;
};

/**
 * struct pulses - all zeroes is the start
 * @all: the apps that have been found
 * @count: how many
 * @horizon_ns: hitches that had ended by then are settled
 * @resume_ns: where the next review takes up
 */
struct pulses {
	struct pulse all[MAX_PULSES];
	size_t count;
	u64 horizon_ns;
	u64 resume_ns;
};

/* What is older than this will not be reviewed. */
u64 pulses_keep_ns(const struct pulses *pulses);

void pulses_review(struct pulses *pulses, const struct window *window, u64 now_ns);

/* In place of a review that could not be made */
void pulses_skip(struct pulses *pulses, u64 now_ns);

#endif /* DEVICE_PULSE_H */
