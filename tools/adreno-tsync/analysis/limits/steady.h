/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An app that is always too slow, or judders, misses refreshes all the time: one finding.
 * A longer frame among those stays a hitch of its own. Tables and tracks still have every miss.
 */
#ifndef ANALYSIS_LIMITS_STEADY_H
#define ANALYSIS_LIMITS_STEADY_H

#include "analysis/limits/app.h"

/*
 * Returns a copy of the hitches of @drawing, which is one of @app's or a part of one, and sets
 * *@count. Those that a phase's usual frame explains are joined into one. Free the array alone.
 */
struct hitch *steady_join(const struct drawing *drawing, const struct app *app, size_t *count);

#endif /* ANALYSIS_LIMITS_STEADY_H */
