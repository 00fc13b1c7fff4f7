// SPDX-License-Identifier: GPL-2.0
#include "core/preemption.h"
#include "out/durations.h"

#define DOUBTFUL	(ADRENO_TSYNC_Q_UNLOCKED | ADRENO_TSYNC_Q_NO_GPU_TIME)
/* Batches that preempted such a one may have gone unseen. */
#define PARTLY_SEEN	(ADRENO_TSYNC_Q_NO_SUBMIT | ADRENO_TSYNC_Q_EVENTS_LOST)

static struct tsync_runs runs;

static u64 known(s64 ns)
{
	return max_t(s64, ns, 1);
}

struct tsync_durations tsync_durations_of(const struct adreno_tsync_batch *batch)
{
	struct tsync_durations durations = {};
	bool whole = batch->start_ns >= runs.whole_from_ns && !(batch->quality & PARTLY_SEEN);
	u64 inferred_ns;

	if (batch->quality & ADRENO_TSYNC_Q_SKIPPED)
		return durations;
	if (batch->quality & DOUBTFUL) {
		/* It may have preempted any batch that had started by then. */
		runs.whole_from_ns = max_t(u64, runs.whole_from_ns, batch->retired_ns);
		return durations;
	}
	inferred_ns = tsync_runs_add(&runs, batch);
	if (batch->active_ns || whole)
		durations.gpu_ns = known(batch->active_ns ?: inferred_ns);
	if (batch->queued_ns) {
		durations.wait_ns = known(batch->start_ns - batch->queued_ns);
		durations.latency_ns = known(batch->end_ns - batch->queued_ns);
	}
	return durations;
}
