// SPDX-License-Identifier: GPL-2.0
#include "epoch.h"

/* The CPU's counter has ticks too: 52 ns at 19.2 MHz. */
#define CPU_TICK_NS	53

static s64 above_fit(const struct tsync_epoch *epoch, struct tsync_point point)
{
	return tsync_lateness(point, epoch->fit.anchor, tsync_fit_slope(&epoch->fit));
}

/* How late the best of some passive samples, which is @late_ns above the fit, can be */
static u64 passive_delay_ns(const struct tsync_epoch *epoch, const struct tsync_block *evidence,
			    s64 late_ns)
{
	u64 delay_ns =
		TSYNC_SUBMITTED_FLOOR_NS + tsync_jitter_ns(epoch->spread_ns, evidence->count);

	/* A lone sample is clear of stalls only if others in the epoch bear it out. */
	if (evidence->count == 1 &&
	    (epoch->witnesses < 2 || tsync_abs(late_ns) > tsync_epoch_late_limit(epoch)))
		return TSYNC_STALL_NS + delay_ns;
	if (evidence->sync_count < min_t(u32, evidence->count, 2))
		return delay_ns;
	return min_t(u64, delay_ns,
		     TSYNC_SYNC_FLOOR_NS + tsync_jitter_ns(epoch->spread_ns, evidence->sync_count));
}

struct tsync_interval tsync_epoch_interval(const struct tsync_epoch *epoch,
					   const struct tsync_block *evidence, u64 from_ns,
					   u64 to_ns)
{
	u64 reach_ns =
		max_t(u64, to_ns, evidence->last_ns) - min_t(u64, from_ns, evidence->first_ns);
	u64 drift_ns = tsync_drift_ns(reach_ns, epoch->error_ppb);
	s64 tick_ns = tsync_ticks_to_ns(1, tsync_fit_slope(&epoch->fit)) + 1;
	s64 late_ns = above_fit(epoch, evidence->upper);
	struct tsync_interval interval;

	interval.high = late_ns + drift_ns + tick_ns + CPU_TICK_NS;
	if (evidence->lower.ns) {
		interval.low = above_fit(epoch, evidence->lower) - drift_ns - tick_ns;
	} else {
		/* Drift counts twice: in choosing the best sample, and in reaching from it. */
		interval.low = late_ns - 2 * drift_ns - epoch->stamp_late_ns -
			       passive_delay_ns(epoch, evidence, late_ns);
	}
	interval.high += epoch->stamp_early_ns;
	return interval;
}
