/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What limits a stretch of laps. An app is bound by the GPU or the CPU while that side's time does
 * not fit the budget, or while it waits for nothing else. It is paced while it waits by choice.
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
