/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What KGSL's events say of the GPU's recent past: whether it has work, whose work that is, and
 * when its counters may have been lost. The module's records would not do: they come only after
 * a batch has retired, and a read must be decided on now.
 */
#ifndef DEVICE_COUNTERS_ACTIVITY_H
#define DEVICE_COUNTERS_ACTIVITY_H

#include "formats/item.h"
#include "util/spans.h"

/* Why an interval is discarded. The first three are seen in events, the others in the counts. */
enum upset { UPSET_NONE, UPSET_SLEEP, UPSET_FAULT, UPSET_LOST, UPSET_DECREASE, UPSET_STEP, UPSETS };

/**
 * struct activity - all zeroes is empty
 * @stirred_ns: when the GPU last woke, or was sent a batch, or finished one
 * @power: whether it has gone to sleep since, once an event has told
 * @blind: a batch may be running whose submitted event was not seen
 * @in_flight: how many of @stays have not ended
 * @owners: the process of each context
 * @stays: for each recent batch, the time within which it ran
 * @stay_count: how many
 * @upsets: recent sleeps, faults and holes in the trace
 * @upset_count: how many
 */
struct activity {
	u64 stirred_ns;
	enum { POWER_UNKNOWN, POWER_AWAKE, POWER_ASLEEP } power;
	bool blind;
	size_t in_flight;
	struct context_owner *owners;
	struct stay *stays;
	size_t stay_count;
	struct upset_span *upsets;
	size_t upset_count;
};

void activity_notice(struct activity *activity, const struct item *item);

/* The first that touches @span */
enum upset activity_upset(const struct activity *activity, struct span span);

/* The process of all work that may have run in @span, or 0 */
s32 activity_sole_process(const struct activity *activity, struct span span);

/* Drops the batches that ended before @stays_ns, and the upsets before @upsets_ns. */
void activity_forget(struct activity *activity, u64 stays_ns, u64 upsets_ns);
void activity_free(struct activity *activity);

#endif /* DEVICE_COUNTERS_ACTIVITY_H */
