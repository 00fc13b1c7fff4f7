/* SPDX-License-Identifier: GPL-2.0 */
/* Measures the laps of an app. */
#ifndef ANALYSIS_LIMITS_LAPS_H
#define ANALYSIS_LIMITS_LAPS_H

#include "analysis/drawing.h"
#include "analysis/display/rates.h"
#include "analysis/limits/pipeline.h"
#include "model/gpu_clock.h"
#include "util/order.h"

/**
 * struct lap_evidence - what the laps of all apps are measured against
 * @timeline: the trace
 * @rates: the display's
 * @levels: the GPU's
 * @held_before: for each of the timeline's holds, how long the GPU had run before it
 * @followers: see pipeline.h
 */
struct lap_evidence {
	const struct timeline *timeline;
	const struct rates *rates;
	struct gpu_levels levels;
	u64 *held_before;
	struct followers followers;
};

struct lap_evidence lap_evidence_gather(const struct timeline *timeline, const struct rates *rates);
void lap_evidence_free(struct lap_evidence *evidence);

/* For how much of @span the GPU ran anyone's timed batch */
u64 lap_evidence_held_ns(const struct lap_evidence *evidence, struct span span);

/*
 * A lap for each frame of @surface, with the batches of all of the app's @drawings.
 * Free the result's all afterwards.
 */
struct laps laps_measure(const struct lap_evidence *evidence, const struct surface *surface,
			 const struct drawing *const *drawings, size_t count);

/* Those that are known, in order */
struct figures laps_figures(struct laps laps, enum lap_figure figure);

/* Of those that are known, or NAN */
double laps_mean(struct laps laps, enum lap_figure figure);

/* That percentile of each lap's GPU time or CPU time, whichever is longer; or NAN */
double laps_slower_side_ns(struct laps laps, unsigned int percent);

#endif /* ANALYSIS_LIMITS_LAPS_H */
