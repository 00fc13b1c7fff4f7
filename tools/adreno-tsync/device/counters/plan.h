/* SPDX-License-Identifier: GPL-2.0 */
/* From the user's list to the slots that it needs, and from their counts back to its values */
#ifndef DEVICE_COUNTERS_PLAN_H
#define DEVICE_COUNTERS_PLAN_H

#include "device/counters/metrics.h"

/* A read's first and last entries are ALWAYSON, which dates it. This one is second. */
#define ENTRY_BUSY	1

/* So many times the growth of one entry of a read. A sum ends at the first with no factor. */
struct summand {
	u32 entry;
	double factor;
};

/**
 * struct choice - a metric or a countable that was asked for
 * @series: its row
 * @kind: enum formula_kind
 * @text: for its items: COUNTER_DOUBTED, GROUP:NUMBER or ""
 * @over: the dividend; a term can have a part for each of the two pipes
 * @under: the divisor
 */
struct choice {
	const struct series *series;
	u32 kind;
	char text[24];
	struct summand over[2 * FORMULA_TERMS + 1];
	struct summand under[2 * FORMULA_TERMS + 1];
};

/**
 * struct plan - all that is to be sampled
 * @gpu: of which
 * @choices: in the order in which they were named
 * @choice_count: how many
 * @entries: what to read. KGSL answers 0 for any that is not held, so each of these is.
 * @wanted_by: for messages, the first metric that needs each, or NULL
 * @entry_count: how many
 * @clock_entry: which of them is clock_cycles, if a choice needs it
 */
struct plan {
	const struct gpu *gpu;
	struct choice *choices;
	size_t choice_count;
	struct kgsl_entry entries[KGSL_MAX_READ];
	const char *wanted_by[KGSL_MAX_READ];
	u32 entry_count;
	u32 clock_entry;
};

/**
 * struct growth - what happened between two reads
 * @counts: by how much each entry grew
 * @ns: the time between them, by ALWAYSON
 * @hz: the lower of the frequencies that were set at the two, or 0
 */
struct growth {
	u64 counts[KGSL_MAX_READ];
	double ns;
	u64 hz;
};

/* Exits with a usage error if a word of the comma-separated @list means nothing on any GPU. */
void plan_check(const char *list);

/* Both return 0, or -1 after reporting all that @gpu does not have, or has no room for. */
int plan_make(struct plan *plan, const char *list, const struct gpu *gpu);
int plan_take_slots(const struct plan *plan);

/* NAN for a ratio whose divisor did not grow. *@weight is as for INTERVAL_WEIGHT. */
double plan_value(const struct plan *plan, const struct choice *choice,
		       const struct growth *growth, u32 *weight);

#endif /* DEVICE_COUNTERS_PLAN_H */
