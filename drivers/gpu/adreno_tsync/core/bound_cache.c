// SPDX-License-Identifier: GPL-2.0
#include "bound_cache.h"

/* Sharing may add this much to a bound's two sides together: no more than skew adds to each. */
#define SHARED_NS	TSYNC_SKEW_NS
/* A stake with so many samples is of a GPU that runs about 1,000 batches a second, or more. */
#define BUSY_SAMPLES	4
/* There the saving is greater, and this lets bounds be shared before the rate is measured. */
#define BUSY_SHARED_NS	(2 * SHARED_NS)

/*
 * Make one bound for all ticks between stake @number and the one before. Returns false
 * if it cannot.
 */
static bool make_shared(const struct tsync_evidence *evidence, u64 number,
			struct tsync_shared_bound *shared)
{
	const struct tsync_stake *before = tsync_stake_at(evidence->stakes, number - 1);
	const struct tsync_stake *after = tsync_stake_at(evidence->stakes, number);
	const struct tsync_epoch *epoch = evidence->epoch;
	u64 ticks = after->first_ticks - before->first_ticks;
	s64 ns = tsync_ticks_to_ns(ticks, tsync_fit_slope(&epoch->fit));
	s64 fall = tsync_epoch_fall(epoch, ns), rise = tsync_epoch_rise(epoch, ns);

	if (number == tsync_stake_oldest(evidence->stakes, epoch) || number == epoch->end_stake ||
	    after->run < TSYNC_WARM_SAMPLES || ns <= 0 ||
	    fall + rise > (before->samples < BUSY_SAMPLES ? SHARED_NS : BUSY_SHARED_NS))
		return false;
	shared->from_ticks = before->first_ticks - tsync_guard_ticks(epoch);
	tsync_bound(evidence, shared->from_ticks, &shared->bound);
	shared->bound.low -= fall;
	shared->bound.high += rise;
	/* An estimate that is off the fit differs from tick to tick, and cannot be shared. */
	shared->ticks = shared->bound.best ? 0 : ticks;
	return shared->ticks;
}

static noinline void work_out(struct tsync_bound_cache *cache,
			      const struct tsync_evidence *evidence, u64 ticks,
			      struct tsync_bound *bound)
{
	u64 number = tsync_stake_after(evidence->stakes, evidence->epoch,
				       ticks + tsync_guard_ticks(evidence->epoch));
	struct tsync_shared_bound *shared = &cache->entries[number % TSYNC_SHARED_BOUNDS];

	if (make_shared(evidence, number, shared))
		*bound = shared->bound;
	else
		tsync_bound(evidence, ticks, bound);
}

void tsync_bound_cached(struct tsync_bound_cache *cache, const struct tsync_evidence *evidence,
			u64 ticks, struct tsync_bound *bound)
{
	const struct tsync_fit *fit = &evidence->epoch->fit;
	struct tsync_shared_bound *shared, *end = cache->entries + TSYNC_SHARED_BOUNDS;

	if (cache->anchor_ns != fit->anchor.ns || cache->mult != fit->cycles.mult ||
	    cache->believed_ns != evidence->believed_ns) {
		cache->anchor_ns = fit->anchor.ns;
		cache->mult = fit->cycles.mult;
		cache->believed_ns = evidence->believed_ns;
		for (shared = cache->entries; shared < end; shared++)
			shared->ticks = 0;
	}
	for (shared = cache->entries; shared < end; shared++) {
		if (ticks - shared->from_ticks < shared->ticks) {
			*bound = shared->bound;
			return;
		}
	}
	work_out(cache, evidence, ticks, bound);
}
