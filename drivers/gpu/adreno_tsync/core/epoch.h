/* SPDX-License-Identifier: GPL-2.0 */
/* One life of the counter, between two steps, and how sure a time in it is. */
#ifndef TSYNC_EPOCH_H
#define TSYNC_EPOCH_H

#include "envelope.h"

/**
 * struct tsync_epoch - a stretch over which one line fits. Frozen once the next begins.
 * @fit: the line
 * @first_ns: the first sample's time
 * @last: the last sample
 * @step_ns: how much later than predicted the first sample was
 * @number: counts from 1
 * @witnesses: samples that the fit was chosen from
 * @error_ppb: the bound on the fit's slope
 * @spread_ns: the samples' mean lateness above the fit
 * @stamp_early_ns: how early a sample's time can be
 * @stamp_late_ns: how late they can all be, beyond the floor
 * @wide: a sample had a bit above the 32nd, so the counter does not wrap
 * @rate_known: samples have confirmed the nominal frequency
 */
struct tsync_epoch {
	struct tsync_fit fit;
	u64 first_ns;
	struct tsync_point last;
	s64 step_ns;
	u32 number;
	u32 witnesses;
	u32 error_ppb;
	u32 spread_ns;
	u32 stamp_early_ns;
	u32 stamp_late_ns;
	bool wide;
	bool rate_known;
};

/* The true time of a tick is between the fit's plus @low and the fit's plus @high. */
struct tsync_interval {
	s64 low;
	s64 high;
};

/* @ticks with any wraps undone, if they are within half a wrap of @near */
static inline u64 tsync_epoch_unwrap(const struct tsync_epoch *epoch, u64 ticks, u64 near)
{
	if (epoch->wide || ticks > U32_MAX)
		return ticks;
	return near + (s32)(ticks - near);
}

static inline u64 tsync_epoch_late_limit(const struct tsync_epoch *epoch)
{
	return tsync_late_limit_ns(epoch->spread_ns) + 2 * epoch->stamp_early_ns;
}

/* What @evidence shows of the ticks that the fit puts between @from_ns and @to_ns */
struct tsync_interval tsync_epoch_interval(const struct tsync_epoch *epoch,
					   const struct tsync_block *evidence, u64 from_ns,
					   u64 to_ns);

/* The bound on the fit plus @shift_ns */
static inline u64 tsync_interval_error(struct tsync_interval interval, s64 shift_ns)
{
	return max_t(u64, tsync_abs(interval.high - shift_ns), tsync_abs(shift_ns - interval.low));
}

#endif /* TSYNC_EPOCH_H */
