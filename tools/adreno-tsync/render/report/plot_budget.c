// SPDX-License-Identifier: GPL-2.0
/*
 * An hour has too many batches and switches for a page. So the detail begins at what matters, and
 * spreads from there while it fits. What a second costs varies a hundredfold from trace to trace,
 * so each attempt is written and measured. If the time around every fault and hitch does not fit,
 * short markers and threads with no part in a hitch go first, and then the lesser hitches' detail.
 */
#include "analysis/headline.h"
#include "render/report/page.h"
#include "render/report/plot_budget.h"
#include "render/report/plot_data.h"
#include "render/report/scene.h"

/* A hitch is understood beside a few healthy frames. */
#define LEAST_MARGIN_NS (30 * NSEC_PER_MSEC)

/* It begins with its hitch, and so sorts as a pointer to one does. */
struct scene {
	const struct hitch *hitch;
	struct span span;
};

/**
 * struct fitting - the search for the most detail
 * @summary: of what
 * @room: in bytes
 * @moments: what needs detail, the neediest first
 * @lean: as in struct plot_writer
 * @best: the last attempt that fitted, or NULL
 */
struct fitting {
	const struct summary *summary;
	size_t room;
	struct spans moments;
	bool lean;
	char *best;
};

static void add_moment(struct spans *moments, struct span span)
{
	spans_add(moments, max_t(u64, span.from, elapsed(LONGEST_LOOK_NS, span.to)), span.to);
}

static void add_hitches(struct spans *moments, const struct summary *summary)
{
	struct scene *scenes = xcalloc(summary->hitches, sizeof(*scenes)), *next = scenes;

	for_each_in(context, summary->contexts, summary->context_count)
		for_each_in(hitch, context->hitches, context->hitch_count)
			*next++ = (struct scene){ hitch, scene_span(context->drawing, hitch) };
	SORT(scenes, summary->hitches, hitch_by_length);
	for_each_in(scene, scenes, summary->hitches)
		add_moment(moments, scene->span);
	free(scenes);
}

static struct spans find_moments(const struct summary *summary)
{
	struct spans moments = {};

	for_each_in(fault, summary->faults, summary->fault_count)
		add_moment(&moments, (*fault)->span);
	add_hitches(&moments, summary);
	for_each_in(context, summary->contexts, summary->context_count) {
		for_each_in(slow, context->latency.slowest,
			    min_t(size_t, context->latency.slowest_count, MOST_FRAME_CARDS))
			add_moment(&moments, slow->frame->span);
		for_each_in(pause, context->drawing->pauses, context->drawing->pause_count)
			if (!pause->is_rest)
				add_moment(&moments, pause->span);
	}
	spans_add(&moments, summary->extent.from, summary->extent.from);
	return moments;
}

/* With detail for the first @count moments. An attempt with none is kept, whatever its size. */
static bool fits(struct fitting *fitting, size_t count, u64 margin_ns)
{
	struct span whole = fitting->summary->timeline->extent;
	struct plot_writer plot = { .summary = fitting->summary, .origin = whole.from,
				    .lean = fitting->lean };
	size_t size;
	char *text;

	for_each_in(moment, fitting->moments.all, count)
		spans_add(&plot.detail, elapsed(margin_ns, moment->from),
			  moment->to + min_t(u64, margin_ns, TSYNC_NEVER - moment->to));
	spans_merge(&plot.detail);
	plot.file = xopen_memstream(&text, &size);
	plot_data_write(&plot);
	xclose_memstream(plot.file);
	free(plot.detail.all);
	if (count && size > fitting->room) {
		free(text);
		return false;
	}
	free(fitting->best);
	fitting->best = text;
	return true;
}

static void widen(struct fitting *fitting)
{
	u64 enough_ns = min_t(u64, span_length(fitting->summary->timeline->extent), INT64_MAX);

	for (u64 ns = LEAST_MARGIN_NS; ns < enough_ns; ns *= 2)
		if (!fits(fitting, fitting->moments.count, 2 * ns))
			break;
}

static void narrow(struct fitting *fitting)
{
	size_t enough = 0, too_many = fitting->moments.count;

	while (too_many - enough > 1) {
		size_t count = (enough + too_many) / 2;

		*(fits(fitting, count, LEAST_MARGIN_NS) ? &enough : &too_many) = count;
	}
	if (!enough)
		fits(fitting, 0, 0);
}

char *plot_data_within(const struct summary *summary, size_t room)
{
	struct fitting fitting = { .summary = summary, .room = room,
				   .moments = find_moments(summary) };

	fitting.lean = !fits(&fitting, fitting.moments.count, LEAST_MARGIN_NS);
	if (!fitting.lean || fits(&fitting, fitting.moments.count, LEAST_MARGIN_NS))
		widen(&fitting);
	else
		narrow(&fitting);
	free(fitting.moments.all);
	return fitting.best;
}
