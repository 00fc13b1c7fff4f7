// SPDX-License-Identifier: GPL-2.0
#include "core/hole.h"
#include "tap/fold.h"
#include "tap/route.h"

#define PAIRS_TO_FOLD	8

/**
 * struct fold - the evidence, and what sync lacks. The queue's lock guards it.
 * @ctx: of the last sync before folding
 * @timestamp: the same
 * @ticks: the same
 * @pairs: submitted events in a row that repeated their sync
 * @gmu_schedules: a retired event has said when the GMU put its batch on a ring
 * @covered_ticks: those of the last sync that stood for both; read without the lock
 * @rings: by context, one more than its ring, or 0 until an event has named it
 */
static struct fold {
	u32 ctx;
	u32 timestamp;
	u64 ticks;
	u32 pairs;
	bool gmu_schedules;
	u64 covered_ticks;
	u8 rings[TSYNC_CONTEXTS];
} fold;

void tsync_fold_reset(void)
{
	memset(&fold, 0, sizeof(fold));
}

void tsync_fold_forget_contexts(void)
{
	memset(fold.rings, 0, sizeof(fold.rings));
}

/*
 * A sync has no ring, so remember each context's. For a higher id, the retired event
 * supplies it.
 */
static void note_ring(u32 ctx, s32 rb)
{
	if (ctx < TSYNC_CONTEXTS)
		fold.rings[ctx] = rb + 1;
}

void tsync_fold_new_context(u32 ctx)
{
	note_ring(ctx, -1);
}

bool tsync_fold_sync(struct tsync_event *sync)
{
	if (READ_ONCE(tsync_route.folded)) {
		sync->rb = sync->ctx < TSYNC_CONTEXTS ? fold.rings[sync->ctx] - 1 : -1;
		WRITE_ONCE(fold.covered_ticks, sync->sample.ticks);
		return true;
	}
	fold.ctx = sync->ctx;
	fold.timestamp = sync->timestamp;
	fold.ticks = sync->sample.ticks;
	return false;
}

/* Folding starts at a submitted event, so that no batch is caught between its two events. */
void tsync_fold_submitted(const struct tsync_event *submitted)
{
	note_ring(submitted->ctx, submitted->rb);
	if (!fold.gmu_schedules || READ_ONCE(tsync_route.folded))
		return;
	if (submitted->ctx != fold.ctx || submitted->timestamp != fold.timestamp ||
	    submitted->sample.ticks != fold.ticks || !fold.ticks)
		fold.pairs = 0;
	else if (++fold.pairs == PAIRS_TO_FOLD)
		tsync_route_fold();
}

void tsync_fold_retired(const struct tsync_event *retired)
{
	note_ring(retired->ctx, retired->rb);
	if (retired->retired.ring)
		fold.gmu_schedules = true;
}

bool tsync_fold_covers(u64 ticks)
{
	return ticks && ticks == READ_ONCE(fold.covered_ticks);
}
