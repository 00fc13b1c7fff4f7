/* SPDX-License-Identifier: GPL-2.0 */
/* Sorts a trace's drawings into apps, and finds what limits each. */
#ifndef ANALYSIS_LIMITS_APPS_H
#define ANALYSIS_LIMITS_APPS_H

#include "analysis/limits/app.h"
#include "analysis/pacing.h"

/**
 * struct apps - all of a trace's
 * @all: the busiest first, but those that are backstage last
 * @count: how many
 * @by_row: the app of each drawing
 */
struct apps {
	struct app *all;
	size_t count;
	const struct app **by_row;
};

/* With @phases_only, there are no gaps, and a very long run has no laps. */
void apps_find(struct apps *apps, const struct timeline *timeline, const struct pacing *pacing,
	       const struct selection *selection, bool phases_only);
void apps_free(struct apps *apps);

#endif /* ANALYSIS_LIMITS_APPS_H */
