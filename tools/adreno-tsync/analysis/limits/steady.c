// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/rhythm.h"
#include "analysis/limits/steady.h"

/* A hitch of its own outlasts a usual frame by these shares of a refresh and of that frame. */
#define STANDS_OUT	0.9
#define USUAL_SCATTER	0.3

static bool is_steady(const struct hitch *hitch, const struct drawing *drawing,
		      const struct phase *phase)
{
	const struct frame *frame = &drawing->frames[hitch->frame];
	const struct standing *standing = &phase->standing;
	double usual_ns = standing->usual[LAP_TIME];
	double ns = frame->interval_ns ?: (hitch->missed + 1.0) * frame->refresh_ns;

	return (limit_binds(standing->limit) || standing->judders ||
		(!standing->limit && standing->usual[LAP_MISSED] > 0)) &&
	       span_length(phase->span) >= SHORTEST_PHASE_NS &&
	       frame->span.from >= phase->span.from && frame->span.from < phase->span.to &&
	       hitch->reasons->cause != CAUSE_GPU_FAULT &&
	       ns < usual_ns + fmax(STANDS_OUT * frame->refresh_ns, USUAL_SCATTER * usual_ns);
}

/* The one that stands for @parts has their commonest cause. */
static struct hitch join(const struct hitch *parts, size_t count)
{
	struct hitch joined = { .span = { parts->span.from, parts[count - 1].span.to },
				.frame = parts->frame, .parts = parts, .part_count = count };
	size_t by_cause[CAUSES] = {}, most = 0;

	for_each_in(part, parts, count) {
		joined.missed += part->missed;
		if (++by_cause[part->reasons->cause] > most) {
			most++;
			joined.reasons = part->reasons;
			joined.reason_count = part->reason_count;
		}
	}
	return joined;
}

struct hitch *steady_join(const struct drawing *drawing, const struct app *app, size_t *count)
{
	/* The second half is for the parts. */
	struct hitch *hitches = xcalloc(2 * drawing->hitch_count, sizeof(*hitches));
	struct hitch *parts = hitches + drawing->hitch_count;

	for (*count = 0; *count < drawing->hitch_count; ++*count)
		hitches[*count] = drawing->hitches[*count];
	for_each_in(phase, app->phases.all, app->phases.count) {
		size_t part_count = 0, kept = 0;

		for_each_in(hitch, hitches, *count)
			if (is_steady(hitch, drawing, phase))
				parts[part_count++] = *hitch;
		if (part_count < RHYTHM_MIN_INTERVALS)
			continue;
		for_each_in(hitch, hitches, *count)
			if (!is_steady(hitch, drawing, phase))
				hitches[kept++] = *hitch;
		hitches[kept] = join(parts, part_count);
		parts += part_count;
		*count = kept + 1;
	}
	SORT(hitches, *count, hitch_by_frame);
	return hitches;
}
