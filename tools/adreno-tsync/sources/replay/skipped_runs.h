/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Corrects stored records from before the module had records of faults. It then flagged each
 * batch that retired with a recovery, though KGSL reports skipcmd on the batch after the guilty
 * one. And it gave the guilty one the times of its second, empty run.
 */
#ifndef SOURCES_REPLAY_SKIPPED_RUNS_H
#define SOURCES_REPLAY_SKIPPED_RUNS_H

#include "sources/bytes/spool.h"

struct skipped_runs {
	struct correction *all;
	size_t count;
};

/* Free @runs->all afterwards. */
void skipped_runs_find(struct skipped_runs *runs, struct spool *spool);
void skipped_runs_correct(const struct skipped_runs *runs, struct adreno_tsync_batch *batch);

#endif /* SOURCES_REPLAY_SKIPPED_RUNS_H */
