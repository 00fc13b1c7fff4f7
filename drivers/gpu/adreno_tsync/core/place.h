/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a retired batch on the CPU's timeline, or says why it cannot be. */
#ifndef TSYNC_PLACE_H
#define TSYNC_PLACE_H

#include "verdict.h"

/* Room for four priority rings and LPAC. A batch on any other is not kept in order. */
#define TSYNC_RINGS	8

/**
 * struct tsync_placer - what placing a batch needs to know of the others
 * @verdict: updated by each batch
 * @rings: where the last batch of each ring ended
 * @rings.end: its ticks and the time that they were given
 * @rings.epoch: the ticks' epoch
 */
struct tsync_placer {
	struct tsync_verdict verdict;
	struct {
		struct tsync_point end;
		u32 epoch;
	} rings[TSYNC_RINGS];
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

/*
 * Fill in the GPU side of @record. On entry it has the CPU side, and submit_ns
 * is the time of the submitted event or 0.
 */
void tsync_place(struct tsync_placer *placer, const struct tsync_clock *clock,
		 const struct tsync_ticks *ticks, struct adreno_tsync_batch *record);

#endif /* TSYNC_PLACE_H */
