/* SPDX-License-Identifier: GPL-2.0 */
/* A lap is one frame or one iteration of an app, with all that the app did for it. */
#ifndef ANALYSIS_LIMITS_LAP_H
#define ANALYSIS_LIMITS_LAP_H

#include "analysis/frames/surface.h"

enum limit { LIMIT_UNKNOWN, LIMIT_PACED, LIMIT_GPU, LIMIT_CPU, LIMITS };

/* What a lap of the app is. In a run, which shows no loop, it is one batch. */
enum lap_kind { LAPS_FRAMES, LAPS_ITERATIONS, LAPS_RUN, LAP_KINDS };

/* In nanoseconds unless it says otherwise, and NAN where unknown */
enum lap_figure {
	LAP_TIME,	/* since the lap before, less any rest */
	LAP_GPU,	/* of all of the app's contexts; with no batches, from queuing to the end */
	LAP_CYCLES,	/* the same, in GPU cycles */
	LAP_BATCHES,	/* how many */
	LAP_HELD,	/* the GPU ran anyone's work while the app's was on it */
	LAP_CPU,	/* the slowest of the threads that a lap passes through ran */
	LAP_STARVED,	/* that thread waited for a CPU */
	LAP_IDLE,	/* the GPU had no work of the app's, and those threads had none either */
	LAP_AWAITED,	/* how long those threads slept until its GPU work had ended */
	LAP_MISSED,	/* how many refreshes */
	/* The rest are states, which are never averaged. */
	LAP_REFRESH,	/* the display's period */
	LAP_CHOSEN,	/* the budget that the app is known to choose at that period */
	LAP_CAP,	/* on the GPU's frequency, in Hz */
	LAP_ALLOWED,	/* the highest that a governor could have chosen; NAN if none is at work */
	LAP_FIGURES
};

/**
 * struct lap - one frame or iteration
 * @span: its frame's
 * @of: its figures
 * @tid: the slowest thread, or 0
 */
struct lap {
	struct span span;
	double of[LAP_FIGURES];
	s32 tid;
};

/* Some of an app's, in order. @are_guessed: only the pattern of batches says where they end. */
struct laps {
	struct lap *all;
	size_t count;
	enum lap_kind kind;
	bool are_guessed;
};

static inline bool limit_binds(enum limit limit)
{
	return limit == LIMIT_GPU || limit == LIMIT_CPU;
}

#endif /* ANALYSIS_LIMITS_LAP_H */
