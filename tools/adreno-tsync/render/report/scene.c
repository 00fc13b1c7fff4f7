// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/presents.h"
#include "render/report/scene.h"

/* Steady slowness has the reasons of one of its parts. */
static const struct hitch *explained_part(const struct hitch *hitch)
{
	for_each_in(part, hitch->parts, hitch->part_count)
		if (part->reasons == hitch->reasons)
			return part;
	return hitch;
}

struct span scene_span(const struct drawing *drawing, const struct hitch *hitch)
{
	const struct hitch *part = explained_part(hitch);
	struct span span = part->span;

	span_extend(&span, drawing->frames[part->frame].span.from);
	for_each_in(reason, part->reasons, part->reason_count) {
		span_extend(&span, reason->witness.span.from);
		span_extend(&span, reason->witness.span.to);
	}
	return span;
}

static void add_thread(struct figures *tids, s32 tid)
{
	if (tid)
		figures_add(tids, tid);
}

void scene_add_threads(struct figures *tids, const struct drawing *drawing,
		       const struct hitch *hitch)
{
	const struct frame *frame = &drawing->frames[explained_part(hitch)->frame];

	for_each_in(reason, hitch->reasons, hitch->reason_count) {
		add_thread(tids, reason->witness.tid);
		add_thread(tids, reason->witness.holder_tid);
	}
	add_thread(tids, frame->surface->lead_tid);
	add_thread(tids, frame_queuer(frame));
}
