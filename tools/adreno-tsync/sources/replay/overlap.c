// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "core/core.h"
#include "sources/replay/overlap.h"

/* Neighbouring samples of one counter put its zero this close together. */
#define SAME_COUNTER_NS	1e6
/* One wild sample is followed by one return. This many in a row take two live counters. */
#define RETURNS		3

bool overlap_is_copy(struct overlap_copies *copies, const struct item *item)
{
	if (item->ns != copies->ns)
		copies->count = 0;
	copies->ns = item->ns;
	for (u32 i = 0; i < copies->count; i++)
		if (!memcmp(&copies->seen[i], &item->kgsl, sizeof(item->kgsl)))
			return true;
	if (copies->count < OVERLAP_SAME_TIME)
		copies->seen[copies->count++] = item->kgsl;
	return false;
}

/**
 * struct counters - the last two counters that samples came from
 * @zero_ns: when the present one read 0
 * @other_zero_ns: and the one before
 * @returns: changes in a row that went back to the one before
 */
struct counters {
	double zero_ns;
	double other_zero_ns;
	u32 returns;
};

static void follow_counter(void *data, const struct item *item)
{
	struct counters *counters = data;
	double zero_ns;

	if (item->type != ITEM_KGSL || item->kgsl.kind != KGSL_SUBMITTED || !item->kgsl.ticks ||
	    counters->returns == RETURNS)
		return;
	zero_ns = item->ns - item->kgsl.ticks * (1e9 / TSYNC_DEFAULT_HZ);
	if (fabs(zero_ns - counters->zero_ns) > SAME_COUNTER_NS) {
		bool returned = fabs(zero_ns - counters->other_zero_ns) <= SAME_COUNTER_NS;

		counters->returns = returned ? counters->returns + 1 : 0;
		counters->other_zero_ns = counters->zero_ns;
	}
	counters->zero_ns = zero_ns;
}

bool overlap_has_two_counters(struct spool *spool)
{
	struct counters counters = {};

	spool_replay(spool, follow_counter, &counters);
	return counters.returns == RETURNS;
}
