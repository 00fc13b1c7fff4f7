/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What limits a stretch of laps. An app is bound by the GPU or the CPU while that side's time does
 * not fit the budget, or while it waits for nothing else. It is paced while it waits by choice.
 *
 * A bound app has chosen no budget, unless it was paced in another phase. It is held to one
 * refresh, and to nothing if there is no display or its frames are a guess. What other apps take
 * of the GPU while its work is on it, and its thread's waits for a CPU, count towards the limit
 * but not against the headroom.
 *
 * The limit stays unknown where two readings fit. Without scheduling, an app below the display's
 * rate may be CPU-bound or paced. Without the ends of its GPU work, one that keeps missing may be
 * GPU-bound or not. With no display, one at 72 Hz or less may be at half rate, and is paced only
 * if it idles for half of each frame.
 */
#ifndef ANALYSIS_LIMITS_LIMIT_H
#define ANALYSIS_LIMITS_LIMIT_H

#include "analysis/limits/lap.h"

/**
 * struct standing - how some laps stand. What is unknown is NAN.
 * @usual: each figure of a usual one. Single hitches do not move these.
 * @mean_ns: their mean time, with hitches but not pauses
 * @limit: what holds them at their rate
 * @budget_ns: what each should fit in
 * @takes_turns: neither side is too slow by itself, but the two in turn leave no refresh to spare
 * @may_be_governed: only a clock that could be higher keeps them from a faster rate
 * @judders: their rate is steady and not bound, and does not divide the display's
 */
struct standing {
	double usual[LAP_FIGURES];
	double mean_ns;
	enum limit limit;
	double budget_ns;
	bool takes_turns;
	bool may_be_governed;
	bool judders;
};

struct standing standing_of(struct laps laps);

#endif /* ANALYSIS_LIMITS_LIMIT_H */
