// SPDX-License-Identifier: GPL-2.0
#include "fence.h"

static struct tsync_fence *newest(struct tsync_fences *fences)
{
	return &fences->ring[(fences->made - 1) % TSYNC_FENCES];
}

void tsync_fence_add(struct tsync_fences *fences, struct tsync_epoch *epoch,
		     const struct tsync_sample *sample)
{
	struct tsync_point lower = { sample->point.ticks, sample->before_ns };
	struct tsync_slope slope = tsync_fit_slope(&epoch->fit);
	struct tsync_fence *fence = newest(fences);
	u8 run = sample->after_break || epoch->first_fence == fences->made ? 0 : fence->run;
	/* A short wake has only its first few samples, so each of those gets its own entry. */
	bool opens = run < TSYNC_WARM_SAMPLES ||
		     sample->point.ns >= fences->opened_ns + TSYNC_FENCE_SPAN_NS;

	if (opens) {
		epoch->end_fence = ++fences->made;
		fences->opened_ns = sample->point.ns;
		fence = newest(fences);
		fence->lower.ns = 0;
		fence->samples = 0;
		fence->first_ticks = sample->point.ticks;
		fence->run = min_t(u8, run + 1, TSYNC_WARM_SAMPLES);
	}
	fence->last_ticks = sample->point.ticks;
	fence->samples++;
	if (opens || tsync_lateness(sample->point, fence->upper, slope) < 0) {
		fence->upper = sample->point;
		fence->holdup_ns = sample->holdup_ns;
		fence->from_sync = sample->source != ADRENO_TSYNC_SOURCE_SUBMITTED;
	}
	if (lower.ns)
		tsync_fence_add_lower(fences, epoch, lower);
}

void tsync_fence_add_lower(struct tsync_fences *fences, const struct tsync_epoch *epoch,
			   struct tsync_point lower)
{
	struct tsync_fence *fence = newest(fences);

	if (!fence->lower.ns ||
	    tsync_lateness(lower, fence->lower, tsync_fit_slope(&epoch->fit)) > 0)
		fence->lower = lower;
}

u64 tsync_fence_after(const struct tsync_fences *fences, const struct tsync_epoch *epoch, u64 ticks)
{
	u64 oldest = tsync_fence_oldest(fences, epoch), number = epoch->end_fence, stride = 1;

	/* Search back from the newest, where the answer usually is, doubling the stride. */
	while (stride) {
		if (number - oldest >= stride &&
		    (s64)(tsync_fence_at(fences, number - stride)->first_ticks - ticks) > 0) {
			number -= stride;
			stride *= 2;
		} else {
			stride /= 2;
		}
	}
	return number;
}
