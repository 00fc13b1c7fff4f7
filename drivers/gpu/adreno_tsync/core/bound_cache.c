// SPDX-License-Identifier: GPL-2.0
#include "bound_cache.h"

/*
 * Make one bound for all ticks between fence @number and the one before. Returns false
 * if it cannot.
 */
static bool make_shared(const struct tsync_evidence *evidence, u64 number,
			struct tsync_shared_bound *shared)
{
	const struct tsync_fence *before = tsync_fence_at(evidence->fences, number - 1);
	const struct tsync_fence *after = tsync_fence_at(evidence->fences, number);
	const struct tsync_epoch *epoch = evidence->epoch;
	u64 ticks = after->first_ticks - before->first_ticks;
	s64 ns = tsync_ticks_to_ns(ticks, tsync_fit_slope(&epoch->fit));
	s64 fall = tsync_epoch_fall(epoch, ns), rise = tsync_epoch_rise(epoch, ns);

	if (number == tsync_fence_oldest(evidence->fences, epoch) || number == epoch->end_fence ||
	    after->run < TSYNC_WARM_SAMPLES || ns <= 0 || fall + rise > TSYNC_SKEW_NS)
		return false;
	shared->from_ticks = before->first_ticks - tsync_guard_ticks(epoch);
	tsync_bound(evidence, shared->from_ticks, &shared->bound);
	shared->bound.low -= fall;
	shared->bound.high += rise;
	/* An estimate that is off the fit differs from tick to tick, and cannot be shared. */
	shared->ticks = shared->bound.best ? 0 : ticks;
	return shared->ticks;
}

void tsync_bound_cached(struct tsync_bound_cache *cache, const struct tsync_evidence *evidence,
			u64 ticks, struct tsync_bound *bound)
{
	const struct tsync_fit *fit = &evidence->epoch->fit;
	struct tsync_shared_bound *shared;
	u64 number;

	if (cache->anchor_ns != fit->anchor.ns || cache->mult != fit->cycles.mult ||
	    cache->believed_ns != evidence->believed_ns)
		*cache = (struct tsync_bound_cache){ {}, fit->anchor.ns, fit->cycles.mult,
						     evidence->believed_ns };
	for (shared = cache->entries; shared < cache->entries + TSYNC_SHARED_BOUNDS; shared++) {
		if (ticks - shared->from_ticks < shared->ticks) {
			*bound = shared->bound;
			return;
		}
	}

	number = tsync_fence_after(evidence->fences, evidence->epoch,
				   ticks + tsync_guard_ticks(evidence->epoch));
	shared = &cache->entries[number % TSYNC_SHARED_BOUNDS];
	if (make_shared(evidence, number, shared))
		*bound = shared->bound;
	else
		tsync_bound(evidence, ticks, bound);
}
