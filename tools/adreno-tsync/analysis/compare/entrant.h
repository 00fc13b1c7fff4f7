/* SPDX-License-Identifier: GPL-2.0 */
/* What a comparison needs of one app, or of one context, in one run */
#ifndef ANALYSIS_COMPARE_ENTRANT_H
#define ANALYSIS_COMPARE_ENTRANT_H

#include "analysis/summary.h"

enum measure {
	MEASURE_GPU_TIME,	/* these four are means for a frame */
	MEASURE_CYCLES,
	MEASURE_CPU_TIME,
	MEASURE_FRAME_TIME,
	MEASURE_P50,		/* these three are frame times */
	MEASURE_P90,
	MEASURE_P99,
	MEASURE_HITCHES,	/* in 1,000 frames */
	MEASURES
};

/* The change in these is a share of A. */
#define MEANS MEASURE_P50

/**
 * struct entrant - an app or a context
 * @run: the summary that it is in
 * @app: it, or the context's
 * @context: the context, or NULL for a whole app
 * @name: for people
 * @named_by: the context whose names it has
 * @of: each frame's figures in order of time, for the means
 * @missed: likewise the refreshes that were missed
 * @frames: how many it has
 * @judged: how many of them could have ended a hitch
 * @hitches: how many it has, with steady slowness as one
 * @by_cause: how many of its late frames have each main cause
 * @cpu_lost_ns: the refreshes that were missed for a cause on the CPU
 * @gpu_hz: the GPU's mean frequency while it ran them, or NAN
 */
struct entrant {
	const struct summary *run;
	const struct app *app;
	const struct context_summary *context;
	const char *name;
	const struct context *named_by;
	struct figures of[MEANS];
	struct figures missed;
	u64 frames;
	u64 judged;
	u64 hitches;
	u64 by_cause[CAUSES];
	double cpu_lost_ns;
	double gpu_hz;
};

/* The busiest first */
struct entrants {
	struct entrant *all;
	size_t count;
};

struct entrants entrants_of_apps(const struct summary *run);
struct entrants entrants_of_contexts(const struct summary *run);
void entrant_free(struct entrant *entrant);

#endif /* ANALYSIS_COMPARE_ENTRANT_H */
