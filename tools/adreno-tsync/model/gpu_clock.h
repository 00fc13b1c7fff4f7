/* SPDX-License-Identifier: GPL-2.0 */
/* The GPU's frequency: what it did to a batch, and how high it could have gone */
#ifndef MODEL_GPU_CLOCK_H
#define MODEL_GPU_CLOCK_H

#include "model/timeline.h"

/* A GPU whose cap is less than this many times its frequency is held by that cap. */
#define AT_CAP 1.02

/* NAN unless the frequency is known throughout */
double batch_cycles(const struct batch *batch, const struct timeline *timeline);

/**
 * struct gpu_levels - what a trace shows of the GPU's range
 * @top_hz: the highest frequency that it is seen at or allowed, or 0. INFINITY if all that
 *	is known is a cap that came during the trace.
 * @top_level: KGSL's power level for that, of which 0 is the fastest that it has; or -1
 * @is_governed: the frequency keeps changing
 */
struct gpu_levels {
	double top_hz;
	int top_level;
	bool is_governed;
};

struct gpu_levels gpu_levels_find(const struct timeline *timeline);

/* The cap that is in force at @ns, or NAN if none is known */
double gpu_cap_at(const struct timeline *timeline, u64 ns);

#endif /* MODEL_GPU_CLOCK_H */
