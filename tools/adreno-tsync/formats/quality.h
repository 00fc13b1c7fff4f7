/* SPDX-License-Identifier: GPL-2.0 */
/* The one rule that classes a batch by its quality flags. Every count of batches uses it. */
#ifndef FORMATS_QUALITY_H
#define FORMATS_QUALITY_H

#include "formats/item.h"

/* A batch that was submitted nearer than this to the end was merely unfinished, not stuck. */
#define OVERDUE_NS NSEC_PER_SEC

enum batch_class {
	BATCH_TIMED,	/* its start and end are known, within its error bound */
	BATCH_DOUBTFUL,	/* it has a start and an end, but they may be far off */
	BATCH_UNTIMED,	/* it has no start or end */
	BATCH_SKIPPED	/* KGSL retired it without running it, so there is nothing to time */
};

/**
 * struct tally - batches by class. @total is @timed + @doubtful + @untimed.
 * @total: all of them
 * @timed: BATCH_TIMED
 * @doubtful: BATCH_DOUBTFUL
 * @untimed: BATCH_UNTIMED and BATCH_SKIPPED
 * @skipped: BATCH_SKIPPED alone
 */
struct tally {
	u64 total;
	u64 timed;
	u64 doubtful;
	u64 untimed;
	u64 skipped;
};

static inline enum batch_class batch_class(u32 quality)
{
	if (quality & ADRENO_TSYNC_Q_SKIPPED)
		return BATCH_SKIPPED;
	if (quality & ADRENO_TSYNC_Q_NO_GPU_TIME)
		return BATCH_UNTIMED;
	return quality & ADRENO_TSYNC_Q_UNLOCKED ? BATCH_DOUBTFUL : BATCH_TIMED;
}

/* Whether the GPU ran it to its end, timed or not */
static inline bool record_ran(const struct adreno_tsync_batch *record)
{
	return record->retired_ns && !(record->quality & ADRENO_TSYNC_Q_SKIPPED);
}

static inline void tally_add(struct tally *tally, u32 quality)
{
	enum batch_class class = batch_class(quality);

	tally->total++;
	tally->timed += class == BATCH_TIMED;
	tally->doubtful += class == BATCH_DOUBTFUL;
	tally->untimed += class == BATCH_UNTIMED || class == BATCH_SKIPPED;
	tally->skipped += class == BATCH_SKIPPED;
}

#endif /* FORMATS_QUALITY_H */
