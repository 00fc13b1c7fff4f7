// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/rhythm.h"
#include "analysis/limits/steady.h"

/* A frame that takes this share of a refresh more than a usual one is a hitch of its own. */
#define STANDS_OUT 0.9

static bool is_steady(const struct hitch *hitch, const struct drawing *drawing,
		      const struct app *app, const struct phase *phase)
{
	const struct frame *frame = &drawing->frames[hitch->frame];
	double usual_ns = phase->standing.usual[LAP_TIME];

	return (limit_binds(phase->standing.limit) || phase->standing.judders) &&
	       span_length(phase->span) >= SHORTEST_PHASE_NS && frame->surface == app->surface &&
	       frame->span.from >= phase->span.from && frame->span.from < phase->span.to &&
	       hitch->reasons->cause != CAUSE_GPU_FAULT &&
	       hitch->missed <= fmax(ceil(usual_ns / frame->refresh_ns) - 1, 1) &&
	       frame->interval_ns < usual_ns + STANDS_OUT * frame->refresh_ns;
}

/* Returns how many of @hitches are left. The one that is made of them has their commonest cause. */
static size_t join_in_phase(struct hitch *hitches, size_t count, const struct drawing *drawing,
			    const struct app *app, const struct phase *phase)
{
	size_t by_cause[CAUSES] = {}, steady = 0, kept = 0;
	struct hitch *joined = NULL, typical = {};

	for_each_in(hitch, hitches, count) {
		if (!is_steady(hitch, drawing, app, phase))
			continue;
		by_cause[hitch->reasons->cause]++;
		if (!steady++ || by_cause[hitch->reasons->cause] > by_cause[typical.reasons->cause])
			typical = *hitch;
	}
	if (steady < RHYTHM_MIN_INTERVALS)
		return count;
	for_each_in(hitch, hitches, count) {
		if (!is_steady(hitch, drawing, app, phase)) {
			hitches[kept++] = *hitch;
		} else if (joined) {
			joined->span.to = hitch->span.to;
			joined->missed += hitch->missed;
		} else {
			joined = &hitches[kept++];
			*joined = (struct hitch){ hitch->span, hitch->missed, DOUBT_NONE, hitch->frame,
						  typical.reasons, typical.reason_count, steady };
		}
	}
	return kept;
}

struct hitch *steady_join(const struct drawing *drawing, const struct app *app, size_t *count)
{
	struct hitch *hitches = xcalloc(drawing->hitch_count, sizeof(*hitches));

	for (*count = 0; *count < drawing->hitch_count; ++*count)
		hitches[*count] = drawing->hitches[*count];
	for_each_in(phase, app->phases.all, app->phases.count)
		*count = join_in_phase(hitches, *count, drawing, app, phase);
	return hitches;
}
