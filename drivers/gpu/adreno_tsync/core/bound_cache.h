/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Shared bounds
 *
 * Working out a bound is the costliest step in placing a batch. On a busy GPU many
 * batches fall between the same two stakes. They can share one bound, widened by the
 * drift from one stake to the next. This cache keeps the last few of those. It is
 * emptied whenever the fit changes, or what is believed of the floor.
 */
#ifndef TSYNC_BOUND_CACHE_H
#define TSYNC_BOUND_CACHE_H

#include "bound.h"

#define TSYNC_SHARED_BOUNDS	4

/**
 * struct tsync_shared_bound - one bound that serves all ticks from one stake to the next
 * @from_ticks: the first of them
 * @ticks: how many; 0 if the entry is empty
 * @bound: that of @from_ticks, widened by the drift across @ticks
 */
struct tsync_shared_bound {
	u64 from_ticks;
	u64 ticks;
	struct tsync_bound bound;
};

/**
 * struct tsync_bound_cache - the latest shared bounds. Zeroed, it has none.
 * @entries: by their stake's number
 * @anchor_ns: with @mult, the fit that they are offsets from
 * @mult: see @anchor_ns
 * @believed_ns: the evidence's, when they were made
 */
struct tsync_bound_cache {
	struct tsync_shared_bound entries[TSYNC_SHARED_BOUNDS];
	u64 anchor_ns;
	u32 mult;
	u32 believed_ns;
};

/* Like tsync_bound(), but shares a cached bound where that is only slightly wider. */
void tsync_bound_cached(struct tsync_bound_cache *cache, const struct tsync_evidence *evidence,
			u64 ticks, struct tsync_bound *bound);

#endif /* TSYNC_BOUND_CACHE_H */
