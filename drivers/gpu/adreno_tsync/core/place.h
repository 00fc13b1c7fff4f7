/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The placer
 *
 * The placer gives a retired batch its start and end in CPU time, with a bound, or
 * flags that say why it cannot. It finds the batch's epoch, converts the ticks, allows
 * for any step of the counter during the batch's flight, and checks the result against
 * the batch's own events: a batch starts after it is submitted, and ends before its
 * retired event.
 *
 * It assumes that batches come in the order in which they retired, and that the clock
 * has already had the samples that follow each, if there will be any.
 */
#ifndef TSYNC_PLACE_H
#define TSYNC_PLACE_H

#include "bound_cache.h"
#include "verdict.h"

/* Room for four priority rings and LPAC. A batch on any other is not kept in order. */
#define TSYNC_RINGS	8

/* The ticks at which a ring's last batch ended, the time that they were given, and their epoch */
struct tsync_ring_end {
	struct tsync_point end;
	u32 epoch;
};

/**
 * struct tsync_placer - what placing a batch needs to know of the others
 * @verdict: updated by each batch
 * @bounds: bounds that they may share
 * @free_ns: the latest end of any batch so far
 * @rings: by number
 * @unplaced: by ring, the end ticks and the retired event of the last batch to get no place
 */
struct tsync_placer {
	struct tsync_verdict verdict;
	struct tsync_bound_cache bounds;
	s64 free_ns;
	struct tsync_ring_end rings[TSYNC_RINGS];
	struct tsync_point unplaced[TSYNC_RINGS];
};

/* A retired batch's ticks as KGSL gave them, all 0 if unknown; @active is a count. */
struct tsync_ticks {
	u64 submit;
	u64 ring;
	u64 start;
	u64 end;
	u64 gmu;
	u64 active;
	bool maybe_overwritten;	/* by a later batch that took its profiling slot */
};

/* Call this for each retired event as it comes, although its batch is placed later. */
void tsync_place_note_retired(struct tsync_placer *placer, const struct tsync_clock *clock,
			      const struct tsync_event *retired);

/*
 * Fill in the GPU side of @record. On entry it has the CPU side, and submit_ns
 * is the time of the submitted event or 0.
 */
void tsync_place(struct tsync_placer *placer, const struct tsync_clock *clock,
		 const struct tsync_ticks *ticks, struct adreno_tsync_batch *record);

#endif /* TSYNC_PLACE_H */
