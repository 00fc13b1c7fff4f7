/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The bound
 *
 * This works out the earliest and the latest that the true time of a tick value can be.
 * It looks at the TSYNC_NEIGHBOURS nearest stakes on each side of the ticks, and widens
 * each by the drift that is possible over its distance. The early side is the tighter of
 * what the lower stakes prove and what may be believed of the stamps' delay (floor.h).
 *
 * Results are offsets from the fit's time for the ticks. On a raw clock they hold even
 * where the fit is wrong. On a slewed clock the believed part rests on a heuristic.
 *
 * For example, a batch is queued at 0 us. Its sync event, at 31 us, says that the counter
 * read 96,000. It retires with a start of 115,200, which at 19.2 MHz is 1,000 us after that
 * reading. The least late of the recent samples was 1 us prompter than this one, so the fit
 * puts the reading at 30 us and the start at 1,030. The stakes put the start between 1,000
 * and 1,031, and skew widens that to 998 and 1,033. So error_ns is about 32,000. Had a ready
 * event been seen at 27 us, it would be 5,000. The estimate is usually far better than its
 * bound: it is late by about the real floor.
 */
#ifndef TSYNC_BOUND_H
#define TSYNC_BOUND_H

#include "stake.h"

/**
 * struct tsync_bound - offsets from the fit's time for one tick value
 * @low: the truth is no earlier
 * @high: and no later
 * @best: the estimate; 0 unless the samples nearby contradict the fit
 * @cause: the ADRENO_TSYNC_Q_* flag that names the largest part of the width
 * @followed: there is a stake after the ticks, so a step of the counter would have shown
 */
struct tsync_bound {
	s64 low;
	s64 high;
	s64 best;
	u32 cause;
	bool followed;
};

/**
 * struct tsync_evidence - what a bound is worked out from
 * @stakes: the clock's
 * @epoch: the one that the ticks belong to
 * @stamp_error_ns: how far rounding or correction can have moved any stamp
 * @believed_ns: from tsync_floor_believed_ns()
 * @own: the batch's own sample, in case the stakes from its time are gone; ns is 0 if none
 * @slewed: the stamps' clock may be slewed
 */
struct tsync_evidence {
	const struct tsync_stakes *stakes;
	const struct tsync_epoch *epoch;
	u32 stamp_error_ns;
	u32 believed_ns;
	struct tsync_point own;
	bool slewed;
};

/* Bound the time of unwrapped @ticks. The epoch must still have a stake. */
void tsync_bound(const struct tsync_evidence *evidence, u64 ticks, struct tsync_bound *bound);

/*
 * The guard: ticks this close to a sample may really be on either side of it, since a
 * step of this size can go unnoticed.
 */
static inline u32 tsync_guard_ticks(const struct tsync_epoch *epoch)
{
	return (u32)TSYNC_COLD_NS / tsync_epoch_tick_ns(epoch);
}

/* The most by which the fit's time plus @shift_ns can be wrong */
static inline u64 tsync_bound_error(const struct tsync_bound *bound, s64 shift_ns)
{
	return max_t(u64, tsync_abs(bound->high - shift_ns), tsync_abs(shift_ns - bound->low));
}

#endif /* TSYNC_BOUND_H */
