/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Epochs
 *
 * The counter can step. Most GPUs probably restart it whenever they sleep. Newer ones keep
 * it running through a system suspend, while the CPU's clock stops. An epoch is the
 * stretch between two steps, within which one straight line maps ticks to time. Ticks
 * mean nothing without their epoch.
 */
#ifndef TSYNC_EPOCH_H
#define TSYNC_EPOCH_H

#include "fit.h"

/**
 * struct tsync_epoch - a stretch over which one line fits. Frozen once the next begins.
 * @fit: the line
 * @first_ns: the first sample's time
 * @last: the last sample
 * @step_ns: how much later than predicted the first sample was
 * @first_stake: the number of its first stake
 * @end_stake: one more than that of its last
 * @number: counts from 1
 * @faster_ppb: how much faster than @fit the counter may be running
 * @slower_ppb: and how much slower
 * @noise_ppb: how far off @fit's slope is likely to be
 * @left_fit: the samples have drifted off the fit lately, as they do when a slew changes
 * @wide: a sample had a bit above the 32nd, so the counter does not wrap
 * @rate_doubted: samples have contradicted the nominal frequency, and none confirmed it
 */
struct tsync_epoch {
	struct tsync_fit fit;
	u64 first_ns;
	struct tsync_point last;
	s64 step_ns;
	u64 first_stake;
	u64 end_stake;
	u32 number;
	u32 faster_ppb;
	u32 slower_ppb;
	u32 noise_ppb;
	bool left_fit;
	bool wide;
	bool rate_doubted;
};

/* @ticks with any wraps undone, if they are within half a wrap of @near */
static inline u64 tsync_epoch_unwrap(const struct tsync_epoch *epoch, u64 ticks, u64 near)
{
	if (epoch->wide || ticks > U32_MAX)
		return ticks;
	return near + (s32)(ticks - near);
}

/* The length of a tick, rounded up */
static inline u32 tsync_epoch_tick_ns(const struct tsync_epoch *epoch)
{
	return (epoch->fit.cycles.mult >> epoch->fit.cycles.shift) + 1;
}

/* How much later @point's time is than the fit's for the same ticks */
static inline s64 tsync_above_fit(const struct tsync_epoch *epoch, struct tsync_point point)
{
	return tsync_lateness(point, epoch->fit.anchor, tsync_fit_slope(&epoch->fit));
}

/* How much earlier than the fit the truth can drift, over @ns forward, or backward if negative */
static inline s64 tsync_epoch_fall(const struct tsync_epoch *epoch, s64 ns)
{
	return ns < 0 ? tsync_drift_ns(-(u64)ns, epoch->slower_ppb) :
			tsync_drift_ns(ns, epoch->faster_ppb);
}

/* How much later than the fit it can drift */
static inline s64 tsync_epoch_rise(const struct tsync_epoch *epoch, s64 ns)
{
	return tsync_epoch_fall(epoch, -(u64)ns);
}

#endif /* TSYNC_EPOCH_H */
