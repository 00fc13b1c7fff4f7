// SPDX-License-Identifier: GPL-2.0
#include "core/event.h"
#include "formats/quality.h"
#include "sources/limits.h"
#include "sources/replay/skipped_runs.h"
#include "util/memory.h"
#include "util/order.h"

/* KGSL has a few hundred contexts, and gives out the lowest free id. */
#define CONTEXT_SLOTS 1024

struct correction {
	u64 retired_ns;
	u32 ctx;
	u32 timestamp;
	bool guilty;
};

/**
 * struct run_search - a pass over the records
 * @runs: the result
 * @last: by context, its latest batch if a skip may follow that; otherwise zeroes
 */
struct run_search {
	struct skipped_runs *runs;
	struct correction last[CONTEXT_SLOTS];
};

static void add(struct skipped_runs *runs, struct correction correction)
{
	/* The replay will refuse so many. */
	if (runs->count > 2 * MAX_FAULTS)
		return;
	runs->all = array_grow(runs->all, runs->count, sizeof(*runs->all));
	runs->all[runs->count++] = correction;
}

/*
 * A guilty batch is its context's oldest in flight, and retires only if it is replayed. So one
 * that was not replayed is innocent, and so is one that was replayed with the batch before it.
 */
static void take_item(void *data, const struct item *item)
{
	const struct adreno_tsync_batch *batch = &item->batch;
	struct correction this = { batch->retired_ns, batch->ctx, batch->timestamp, true }, *last;
	struct run_search *search = data;
	bool replayed;

	if (item->type != ITEM_BATCH || !record_ran(batch))
		return;
	last = &search->last[batch->ctx % CONTEXT_SLOTS];
	if (last->retired_ns == batch->retired_ns && last->timestamp == batch->timestamp)
		return;
	replayed = batch->quality & ADRENO_TSYNC_Q_REPLAYED;
	if (batch->quality & ADRENO_TSYNC_Q_FAULTED && last->retired_ns &&
	    last->ctx == batch->ctx && tsync_timestamp_before(last->timestamp, batch->timestamp) &&
	    (!replayed || batch->submit_ns <= last->retired_ns)) {
		if (last->guilty)
			add(search->runs, *last);
		this.guilty = false;
		add(search->runs, this);
	}
	*last = replayed || !this.guilty ? this : (struct correction){};
}

static int by_batch(const void *first, const void *second)
{
	const struct correction *a = first, *b = second;

	return ORDER(a->retired_ns, b->retired_ns) ?: ORDER(a->ctx, b->ctx) ?:
	       ORDER(a->timestamp, b->timestamp);
}

void skipped_runs_find(struct skipped_runs *runs, struct spool *spool)
{
	struct run_search search = { .runs = runs };

	spool_replay(spool, take_item, &search);
	SORT(runs->all, runs->count, by_batch);
}

void skipped_runs_correct(const struct skipped_runs *runs, struct adreno_tsync_batch *batch)
{
	const struct correction key = { batch->retired_ns, batch->ctx, batch->timestamp, false };
	const struct correction *found =
		runs->count ? bsearch(&key, runs->all, runs->count, sizeof(key), by_batch) : NULL;

	if (found && found->guilty) {
		batch->quality |= ADRENO_TSYNC_Q_FAULTED | ADRENO_TSYNC_Q_NO_GPU_TIME;
		batch->ring_ns = 0;
		batch->start_ns = 0;
		batch->end_ns = 0;
		batch->gmu_retire_ns = 0;
		batch->active_ns = 0;
		batch->start_ticks = 0;
		batch->end_ticks = 0;
		batch->error_ns = 0;
	} else if (found) {
		batch->quality &= ~ADRENO_TSYNC_Q_FAULTED;
	}
}
