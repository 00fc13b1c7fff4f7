/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a rest off the refreshes that a frame would otherwise have missed */
#ifndef ANALYSIS_DISPLAY_REST_H
#define ANALYSIS_DISPLAY_REST_H

#include <math.h>

#include "analysis/frames/surface.h"

/* Of what @frame has missed, only @missed was wanted. */
static inline void limit_missed(struct frame *frame, double missed)
{
	missed = clamp_t(double, missed, 0, frame->missed);
	if (frame->missed)
		frame->due_ns = frame->shown_ns - (u64)(elapsed(frame->due_ns, frame->shown_ns) *
							missed / frame->missed);
	frame->missed = missed;
}

/* The app rested for @refreshes before @frame, which it wanted from @wanted_ns on. */
static inline void set_rest(struct frame *frame, double refreshes, u64 wanted_ns)
{
	frame->rest_ns = fmin(fmax(refreshes, 0) * frame->refresh_ns,
			      elapsed(frame[-1].ready_ns, wanted_ns));
}

#endif /* ANALYSIS_DISPLAY_REST_H */
