// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/frames.h"
#include "analysis/frames/pattern.h"
#include "analysis/frames/rhythm.h"

/* A context that repeats more slowly is a blinking cursor or a chore, and not an animation. */
#define SLOWEST_HZ	12
/* Intervals that are spread wider than this share of their length keep no rate. */
#define MOST_JITTER	0.16

/**
 * struct cuts - where a context's frames end
 * @closes: for each batch, whether it is the last of a frame
 * @presents: for each such batch, FrameTimeline's frame; NULL if that is not the evidence
 */
struct cuts {
	bool *closes;
	const struct present **presents;
};

/* FrameTimeline's frame ends when its GPU work has, so it holds the batches that end by then. */
static bool cut_by_frame_timeline(struct cuts *cuts, const struct context *context,
				  struct presents frames)
{
	size_t done = 0;

	if (frames.count)
		cuts->presents = xcalloc(context->count, sizeof(*cuts->presents));
	for (size_t i = 0; i < frames.count; i++) {
		while (done < context->count &&
		       context->batches[done].end <=
			       frames.all[i].span.to + context->batches[done].error)
			done++;
		if (done && !cuts->closes[done - 1]) {
			cuts->closes[done - 1] = true;
			cuts->presents[done - 1] = &frames.all[i];
		}
	}
	return frames.count;
}

/*
 * The call that presents may queue the frame's last batch itself. But it can also block, and
 * if it is on a thread of its own, the next frame's batches arrive in the meantime.
 */
static bool cut_by_markers(struct cuts *cuts, const struct context *context,
			   struct presents markers)
{
	size_t queued = 0;

	for (size_t i = 0; i < markers.count; i++) {
		const struct present *marker = &markers.all[i];

		for (; queued < context->count; queued++) {
			const struct batch *batch = &context->batches[queued];
			bool own = batch->tid == marker->tid || !queued || cuts->closes[queued - 1];

			if (batch_arrival(batch) > (own ? marker->span.to : marker->span.from))
				break;
		}
		if (queued)
			cuts->closes[queued - 1] = true;
	}
	return markers.count;
}

static bool cut_by_flag(struct cuts *cuts, const struct context *context)
{
	bool found = false;

	for (size_t i = 0; i < context->count; i++) {
		cuts->closes[i] = context->batches[i].ends_frame;
		found |= cuts->closes[i];
	}
	return found;
}

static bool is_busiest_of_process(const struct timeline *timeline, const struct context *context)
{
	return !context->row || timeline->contexts[context->row - 1]->key.pid != context->key.pid;
}

static enum frame_ends cut(struct cuts *cuts, const struct context *context,
			   const struct frame_evidence *evidence)
{
	const struct presents *presents = evidence->presents;

	if (evidence->options->has_gap) {
		if (cut_by_flag(cuts, context))
			return ENDS_FLAG;
		pattern_cut_at_pauses(cuts->closes, context, evidence->options->gap_ns);
		return ENDS_GAP;
	}
	if (cut_by_frame_timeline(cuts, context, presents_of_frame_timeline(presents, context)))
		return ENDS_FRAME_TIMELINE;
	if (cut_by_markers(cuts, context, presents_of_markers(presents, context, false)))
		return ENDS_MARKER;
	if (cut_by_flag(cuts, context))
		return ENDS_FLAG;
	if (is_busiest_of_process(evidence->timeline, context) &&
	    cut_by_markers(cuts, context, presents_of_markers(presents, context, true)))
		return ENDS_MARKER;
	if (pattern_find(cuts->closes, context, evidence->refresh_ns))
		return ENDS_PATTERN;
	memset(cuts->closes, true, context->count);
	return ENDS_NONE;
}

/* NAN unless it is known throughout */
static double frequency_during(const struct timeline *timeline, struct span span)
{
	bool whole;
	double hz = points_mean(&timeline->points.of[SERIES_FREQUENCY], span, &whole);

	return whole ? hz : NAN;
}

static struct frame measure(const struct batch *first, const struct batch *last,
			    const struct timeline *timeline, bool has_queued)
{
	struct frame frame = { first, last, .span = { first->start, first->end },
			       .timed = true, .placed = true, .whole = true };
	double cycles = 0;

	for (const struct batch *batch = first; batch <= last; batch++) {
		if (batch_skipped(batch))
			continue;
		frame.span.from = min_t(u64, frame.span.from, batch_arrival(batch));
		frame.span.to = max_t(u64, frame.span.to, batch->end);
		frame.gpu_ns += batch->active;
		frame.preempted_ns += elapsed(batch->active, batch->end - batch->start);
		frame.timed &= batch_timed(batch);
		frame.placed &= batch_class(batch->quality) != BATCH_UNTIMED ||
				batch->quality & ADRENO_TSYNC_Q_FAULTED;
		frame.whole &= (batch->submit || !batch_timed(batch)) &&
			       (batch->queued || !has_queued) &&
			       !(batch->quality & ADRENO_TSYNC_Q_EVENTS_LOST);
		cycles += frequency_during(timeline, (struct span){ batch->start, batch->end }) *
			  batch->active / NSEC_PER_SEC;
	}
	frame.cycles = cycles > 0 && cycles < 1e18 ? cycles : 0;
	return frame;
}

static void add_frame(struct drawing *drawing, struct frame frame, const struct timeline *timeline)
{
	const struct frame *before = drawing->frame_count ?
		&drawing->frames[drawing->frame_count - 1] : NULL;
	/*
	 * A loss since the frame before may have taken this one's first batches, or whole
	 * frames.
	 */
	u64 since = before ? min_t(u64, frame.span.from, before->span.to) : frame.span.from;

	if (spans_touch(&timeline->losses, since, frame.span.to))
		frame.whole = false;
	if (before && before->timed && frame.timed && frame.whole)
		frame.interval_ns = elapsed(before->span.to, frame.span.to);
	drawing->frames = array_grow(drawing->frames, drawing->frame_count, sizeof(frame));
	drawing->frames[drawing->frame_count++] = frame;
}

static void group(struct drawing *drawing, const struct cuts *cuts, const struct timeline *timeline)
{
	const struct context *context = drawing->context;
	const struct batch *first = NULL, *last = NULL;
	bool has_queued = false;

	for (size_t i = 0; i < context->count; i++)
		has_queued |= !!context->batches[i].queued;
	for (size_t i = 0; i < context->count; i++) {
		struct frame frame;

		if (!batch_skipped(&context->batches[i])) {
			last = &context->batches[i];
			first = first ?: last;
		}
		if (!first || (!cuts->closes[i] && i + 1 < context->count))
			continue;
		frame = measure(first, last, timeline, has_queued);
		/* The trace stopped before this one was finished. */
		frame.whole &= cuts->closes[i];
		if (cuts->presents && cuts->presents[i]) {
			frame.shown_ns = cuts->presents[i]->shown_ns;
			frame.past_deadline_ns = cuts->presents[i]->late_ns;
		}
		add_frame(drawing, frame, timeline);
		first = NULL;
	}
}

/* A trace can begin in mid-frame, and then the first frame has fewer batches than the next two. */
static void doubt_first(struct drawing *drawing)
{
	struct frame *frames = drawing->frames;

	if (drawing->frame_count > 2 &&
	    frames[0].last - frames[0].first < frames[1].last - frames[1].first &&
	    frames[0].last - frames[0].first < frames[2].last - frames[2].first)
		frames[0].whole = false;
}

/* Most frames come at that rate, or else a whole number of its periods apart. */
static bool keeps_rate(const struct drawing *drawing, const struct rhythm *rhythm)
{
	size_t in_step = 0;

	if (!rhythm->period_ns || rhythm->jitter_ns > MOST_JITTER * rhythm->period_ns)
		return false;
	for (size_t i = 1; i < drawing->frame_count; i++)
		in_step += fabs(remainder(elapsed(drawing->frames[i - 1].span.from,
						  drawing->frames[i].span.from),
					  rhythm->period_ns)) < MOST_JITTER * rhythm->period_ns;
	return rhythm->share > 0.55 || in_step > 0.6 * drawing->frame_count;
}

static void find_rate(struct drawing *drawing)
{
	struct figures starts = {}, ends = {}, gpu = {};
	struct rhythm rhythm, of_ends;

	for (size_t i = 0; i < drawing->frame_count; i++) {
		figures_add(&starts, drawing->frames[i].span.from);
		figures_add(&ends, drawing->frames[i].span.to);
		figures_add(&gpu, drawing->frames[i].gpu_ns);
	}
	/* An app that waits for vsync begins steadily. One that waits for the GPU ends steadily. */
	rhythm = rhythm_of(&starts);
	of_ends = rhythm_of(&ends);
	if (of_ends.share > rhythm.share + 0.2 ||
	    (of_ends.share > rhythm.share && rhythm.jitter_ns > MOST_JITTER * rhythm.period_ns))
		rhythm = of_ends;
	drawing->hz = 0;
	if (drawing->ends != ENDS_NONE && keeps_rate(drawing, &rhythm) &&
	    rhythm.period_ns < NSEC_PER_SEC / SLOWEST_HZ)
		drawing->hz = NSEC_PER_SEC / rhythm.period_ns;
	drawing->jitter_ns = rhythm.jitter_ns;
	drawing->usual_gpu_ns = take_median(&gpu);
	figures_clear(&starts);
	figures_clear(&ends);
}

void frames_find(struct drawing *drawing, const struct frame_evidence *evidence)
{
	struct cuts cuts = { xcalloc(drawing->context->count, sizeof(*cuts.closes)), NULL };

	free(drawing->frames);
	drawing->frames = NULL;
	drawing->frame_count = 0;
	drawing->ends = cut(&cuts, drawing->context, evidence);
	group(drawing, &cuts, evidence->timeline);
	doubt_first(drawing);
	find_rate(drawing);
	drawing->showing = presents_showing(evidence->presents, drawing);
	free(cuts.closes);
	free(cuts.presents);
}
