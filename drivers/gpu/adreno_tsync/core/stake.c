// SPDX-License-Identifier: GPL-2.0
#include "stake.h"

static struct tsync_stake *newest(struct tsync_stakes *stakes)
{
	return &stakes->ring[(stakes->made - 1) % TSYNC_STAKES];
}

void tsync_stake_add(struct tsync_stakes *stakes, struct tsync_epoch *epoch,
		     const struct tsync_sample *sample)
{
	struct tsync_point lower = { sample->point.ticks, sample->before_ns };
	struct tsync_slope slope = tsync_fit_slope(&epoch->fit);
	struct tsync_stake *stake = newest(stakes);
	u8 run = sample->after_break || epoch->first_stake == stakes->made ? 0 : stake->run;
	/* A short wake has only its first few samples, so each of those gets its own entry. */
	bool opens = run < TSYNC_WARM_SAMPLES ||
		     sample->point.ns >= stakes->opened_ns + TSYNC_STAKE_SPAN_NS;

	if (opens) {
		epoch->end_stake = ++stakes->made;
		stakes->opened_ns = sample->point.ns;
		stake = newest(stakes);
		stake->lower.ns = 0;
		stake->samples = 0;
		stake->first_ticks = sample->point.ticks;
		stake->run = min_t(u8, run + 1, TSYNC_WARM_SAMPLES);
	}
	stake->last_ticks = sample->point.ticks;
	stake->samples++;
	if (opens || tsync_lateness(sample->point, stake->upper, slope) < 0) {
		stake->upper = sample->point;
		stake->holdup_ns = sample->holdup_ns;
		stake->from_sync = sample->source != ADRENO_TSYNC_SOURCE_SUBMITTED;
	}
	if (lower.ns)
		tsync_stake_add_lower(stakes, epoch, lower);
}

void tsync_stake_add_lower(struct tsync_stakes *stakes, const struct tsync_epoch *epoch,
			   struct tsync_point lower)
{
	struct tsync_stake *stake = newest(stakes);

	if (!stake->lower.ns ||
	    tsync_lateness(lower, stake->lower, tsync_fit_slope(&epoch->fit)) > 0)
		stake->lower = lower;
}

u64 tsync_stake_after(const struct tsync_stakes *stakes, const struct tsync_epoch *epoch, u64 ticks)
{
	u64 oldest = tsync_stake_oldest(stakes, epoch), number = epoch->end_stake, stride = 1;

	/* Search back from the newest, where the answer usually is, doubling the stride. */
	while (stride) {
		if (number - oldest >= stride &&
		    (s64)(tsync_stake_at(stakes, number - stride)->first_ticks - ticks) > 0) {
			number -= stride;
			stride *= 2;
		} else {
			stride /= 2;
		}
	}
	return number;
}
