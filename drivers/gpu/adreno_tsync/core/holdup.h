/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Holdup
 *
 * Without sync events, samples come from submitted events, whose stamps can be much
 * later than the reading. This estimates that delay, the holdup, for each one.
 *
 * KGSL notes the time just after it reads the counter, and prints it in the event as
 * "time=". The "delta" from that to the event's stamp is the holdup plus the unknown
 * offset between two CPU clocks, which may also drift. The least recent delta stands
 * for that offset. So the result is only a suspicion: it may widen a bound, and never
 * moves a time.
 */
#ifndef TSYNC_HOLDUP_H
#define TSYNC_HOLDUP_H

#include "sample.h"

/* The delta of the event that was stamped at @ns */
struct tsync_delta {
	u64 ns;
	s64 delta_ns;
};

/**
 * struct tsync_holdup - the deltas so far. Zeroed, it has seen none.
 * @offset: the latest that passed for prompt, which shows the offset between the clocks
 * @least_ns: the least since the last suspend
 * @drift_ppb: the clocks have been seen to drift apart at up to half of this
 * @opened_ns: when the present window of time began
 * @window: the least in it
 * @last_window: the least in the one before
 * @last_ppb: how fast the delta had moved to get there
 */
struct tsync_holdup {
	struct tsync_delta offset;
	s64 least_ns;
	u32 drift_ppb;
	u64 opened_ns;
	struct tsync_delta window;
	struct tsync_delta last_window;
	s64 last_ppb;
};

/* How long the event stamped at @ns seems to have been held up. @kgsl_ns may be 0 for unknown. */
u32 tsync_holdup_ns(struct tsync_holdup *holdup, u64 ns, u64 kgsl_ns);

#endif /* TSYNC_HOLDUP_H */
