/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a fault's three times come to. Any of them may be unknown. One with no fault_ns is
 * inferred: the trace lacks KGSL's report, and shows only what the reset did to batches.
 */
#ifndef FORMATS_FAULT_H
#define FORMATS_FAULT_H

#include "core/event.h"
#include "formats/item.h"
#include "formats/words.h"
#include "util/spans.h"

/* When it was reported, or else first seen */
static inline u64 fault_time(const struct adreno_tsync_fault *fault)
{
	return fault->fault_ns ?: fault->resumed_ns ?: fault->began_ns;
}

/* As much of the stop as is known */
static inline struct span fault_span(const struct adreno_tsync_fault *fault)
{
	u64 from = fault->began_ns ?: fault_time(fault);

	return (struct span){ from, max_t(u64, from, fault->resumed_ns ?: fault_time(fault)) };
}

static inline bool fault_is_whole(const struct adreno_tsync_fault *fault)
{
	return fault->began_ns && fault->resumed_ns;
}

/*
 * The GPU wakes from a sleep, so one that goes straight from working to waking was reset. With
 * a GMU, 4.19 goes by way of RESET. MINBW has the same number, but AWARE never follows it.
 */
static inline bool power_restarts(u32 from_state, u32 to_state)
{
	return (from_state == TSYNC_KGSL_ACTIVE || from_state == POWER_RESET ||
		from_state == POWER_RESET_OR_MINBW) && to_state == TSYNC_KGSL_AWARE;
}

#endif /* FORMATS_FAULT_H */
