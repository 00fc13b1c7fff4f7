// SPDX-License-Identifier: GPL-2.0
#include "core.h"
#include "holdup.h"

/* Deltas are compared in windows of this length, over which drift stands out from their scatter. */
#define WINDOW_NS	(250 * NSEC_PER_MSEC)
/* Deltas below this suggest that both times are in one clock, as in a default ftrace recording. */
#define SAME_CLOCK_NS	(TSYNC_STALL_NS / 4)

/* Whether @delta is so near the least that the clocks cannot have drifted apart */
static bool refutes_drift(const struct tsync_holdup *holdup, struct tsync_delta delta)
{
	return delta.delta_ns - holdup->least_ns <= TSYNC_SUBMITTED_FLOOR_NS;
}

/* Update the drift. It counts only if the least delta has grown through three windows in a row. */
static void close_window(struct tsync_holdup *holdup)
{
	s64 run_ns = max_t(s64, holdup->window.ns - holdup->last_window.ns, 1);
	s64 rise_ns = clamp_t(s64, holdup->window.delta_ns - holdup->last_window.delta_ns,
			      -NSEC_PER_SEC, NSEC_PER_SEC);
	s64 ppb = holdup->last_window.ns ? div64_s64(rise_ns * NSEC_PER_SEC, run_ns) : 0;

	if (!refutes_drift(holdup, holdup->window))
		holdup->drift_ppb = clamp_t(s64, 2 * min_t(s64, ppb, holdup->last_ppb),
					    holdup->drift_ppb, TSYNC_STEERED_PPB);
	holdup->last_ppb = ppb;
	holdup->last_window = holdup->window;
}

u32 tsync_holdup_ns(struct tsync_holdup *holdup, u64 ns, u64 kgsl_ns)
{
	const struct tsync_delta now = { ns, ns - kgsl_ns };
	u64 since_ns = tsync_abs(ns - holdup->offset.ns);
	s64 holdup_ns = now.delta_ns - holdup->offset.delta_ns -
		      tsync_drift_ns(since_ns, holdup->drift_ppb);

	if (!kgsl_ns)
		return 0;
	/* More than a stall is a suspend, which only one of the clocks counts. */
	if (!holdup->offset.ns || holdup_ns > TSYNC_STALL_NS) {
		holdup->least_ns = now.delta_ns;
		holdup_ns = 0;
	}
	if (holdup_ns <= 0)
		holdup->offset = now;
	holdup->least_ns = min_t(s64, holdup->least_ns, now.delta_ns);

	if (ns >= holdup->opened_ns + WINDOW_NS) {
		if (holdup->opened_ns)
			close_window(holdup);
		holdup->opened_ns = ns;
		holdup->window = now;
	} else if (now.delta_ns < holdup->window.delta_ns) {
		holdup->window = now;
	}
	if (refutes_drift(holdup, now))
		holdup->drift_ppb = 0;

	/* With one clock the delta is the holdup. Use that if no event so far was prompt. */
	if (holdup->least_ns > TSYNC_SUBMITTED_FLOOR_NS && now.delta_ns < SAME_CLOCK_NS)
		return now.delta_ns;
	return max_t(s64, holdup_ns, 0);
}
