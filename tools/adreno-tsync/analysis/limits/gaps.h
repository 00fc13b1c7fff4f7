/* SPDX-License-Identifier: GPL-2.0 */
/* When the GPU ran nothing of an app's, and what the thread that feeds it was doing then */
#ifndef ANALYSIS_LIMITS_GAPS_H
#define ANALYSIS_LIMITS_GAPS_H

#include "analysis/limits/laps.h"
#include "analysis/selection.h"

/* The first three are a thread's states. In the last two, the next batch had been queued. */
enum doing {
	DOING_RUNNING = THREAD_RUNNING,
	DOING_RUNNABLE = THREAD_RUNNABLE,
	DOING_ASLEEP = THREAD_ASLEEP,
	DOING_UNKNOWN,
	DOING_QUEUED,	/* it waited for KGSL, a fence or the GPU's waking */
	DOING_OTHERS,	/* other apps had the GPU */
	DOINGS
};

/**
 * struct gap_charge - all of the gaps that were spent in one way
 * @doing: how
 * @tid: the thread that queued the next batch, or 0
 * @marker: its innermost, or NULL. Names that differ only in their digits count as one.
 * @ns: for how long
 */
struct gap_charge {
	enum doing doing;
	s32 tid;
	const char *marker;
	u64 ns;
};

/**
 * struct gaps - within the selection, between an app's first batch and its last
 * @all: the longest first
 * @count: how many
 * @ns: their sum
 * @known_ns: that, and the time in which the GPU ran the app's work
 */
struct gaps {
	struct gap_charge *all;
	size_t count;
	u64 ns;
	u64 known_ns;
};

/* Free the result's all afterwards. */
struct gaps gaps_charge(const struct lap_evidence *evidence, const struct drawing *const *drawings,
			size_t count, const struct selection *selection);

#endif /* ANALYSIS_LIMITS_GAPS_H */
