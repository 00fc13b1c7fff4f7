/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How each generation's countables make the metrics that are rows of formats/series.c.
 * Qualcomm publishes neither: the numbers and formulas are those that Mesa has worked out.
 */
#ifndef DEVICE_COUNTERS_METRICS_H
#define DEVICE_COUNTERS_METRICS_H

#include "device/counters/gpu.h"
#include "formats/series.h"

#define FORMULA_TERMS 4

/**
 * struct countable - one thing that the hardware can count
 * @group: where
 * @numbers: what selects it, in each enum generation
 * @binning_group: from a7xx on, where the binning pipe counts its own share; 0 for nowhere
 */
struct countable {
	u8 group;
	u8 numbers[GENERATIONS];
	u8 binning_group;
};

/* So many times the growth of a countable. A sum ends at the first without one. */
struct term {
	const struct countable *countable;
	double factor;
};

enum formula_kind {
	FORMULA_RATIO,		/* over / under */
	FORMULA_PER_CORE,	/* over / (under x the number of shader cores) */
	FORMULA_PER_SECOND,	/* over / the interval's length */
	FORMULA_BEATS_AS_BYTES,	/* the same, times the width of the bus */
	FORMULA_OF_ALL_CYCLES,	/* over / the cycles that the interval had room for */
	FORMULA_CYCLES_AS_NS	/* over / under, which is in cycles, as a time */
};

/**
 * struct formula - a metric, on some generations
 * @metric: the name of its row
 * @generations: a bit for each enum generation
 * @kind: enum formula_kind. A metric in per cent is a hundred times that.
 * @over: the dividend
 * @under: the divisor
 * @doubt: why it may be wrong even for a reverse-engineered one, or NULL
 * @by_default: the metric is in the default set
 */
struct formula {
	const char *metric;
	u8 generations;
	u8 kind;
	struct term over[FORMULA_TERMS];
	struct term under[FORMULA_TERMS];
	const char *doubt;
	bool by_default;
};

/* Cycles for which the GPU had a clock, and those in which it worked */
extern const struct countable clock_cycles, busy_cycles;

static inline bool is_metric(const struct series *series)
{
	return series->shape == SHAPE_INTERVAL && series->id != SERIES_RAW_COUNTER;
}

/* NULL if @generation does not have @metric */
const struct formula *formula_for(const struct series *metric, enum generation generation);

/* NULL if there is no more doubt than there is about all of them */
const char *formula_doubt(const struct formula *formula, enum generation generation);

/* NULL, or why @gpu cannot give @metric */
const char *metric_obstacle(const struct series *metric, const struct gpu *gpu);

#endif /* DEVICE_COUNTERS_METRICS_H */
