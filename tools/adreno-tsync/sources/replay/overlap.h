/* SPDX-License-Identifier: GPL-2.0 */
/*
 * People join traces with cat. Where the parts overlap in time, sorting mixes them.
 * That is harmless for two dumps of one buffer, once the copies are dropped. Two
 * separate recordings cannot be mixed, and have to be refused.
 */
#ifndef SOURCES_REPLAY_OVERLAP_H
#define SOURCES_REPLAY_OVERLAP_H

#include "sources/bytes/spool.h"

#define OVERLAP_SAME_TIME 16

/* The first @count of KGSL's events that have the time @ns. Zeroed, it has seen none. */
struct overlap_copies {
	u64 ns;
	u32 count;
	struct item_kgsl seen[OVERLAP_SAME_TIME];
};

/* Give it each ITEM_KGSL in order of time. */
bool overlap_is_copy(struct overlap_copies *copies, const struct item *item);

/* Whether the GPU's ticks in @spool keep changing between two counters */
bool overlap_has_two_counters(struct spool *spool);

#endif /* SOURCES_REPLAY_OVERLAP_H */
