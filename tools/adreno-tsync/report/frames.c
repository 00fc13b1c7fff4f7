// SPDX-License-Identifier: GPL-2.0
#include "report/frames.h"

struct finder {
	struct frames *frames;
	const struct timeline *timeline;
	const struct frame_rules *rules;
};

static bool seen_whole(const struct batch *batch, bool context_has_queued)
{
	return batch->submit && (batch->queued || !context_has_queued) &&
	       !(batch->quality & ADRENO_TSYNC_Q_EVENTS_LOST);
}

static enum outcome judge(const struct finder *finder, const struct frame *frame)
{
	const struct frames *frames = finder->frames;
	u64 length = frame->span.to - frame->span.from, budget = finder->rules->budget_ns;
	u64 since = frame->span.from, error = frame->last->error;
	bool whole = true;

	for (const struct batch *batch = frame->first; batch <= frame->last; batch++) {
		if (batch_skipped(batch))
			continue;
		if (!batch_timed(batch))
			return FRAME_NOT_TIMED;
		whole &= seen_whole(batch, frames->has_queued);
	}
	/* A loss since the frame before may have taken this one's first batches. */
	if (frames->count)
		since = min_t(u64, since, frames->all[frames->count - 1].span.to);
	if (!whole || spans_touch(&finder->timeline->losses, since, frame->span.to))
		return FRAME_PARTIAL;

	/* A submission is timed from ticks too, so it has an error of its own. */
	if (!frames->has_queued)
		error += frame->first->error;
	if (elapsed(budget, length) > error)
		return FRAME_LATE;
	return length + error > budget ? FRAME_TOO_CLOSE : FRAME_ON_TIME;
}

static struct frame *add_frame(const struct finder *finder, const struct batch *first,
			       const struct batch *last)
{
	struct frame frame = { first, last, .span = { first->start, first->end } };
	struct frames *frames = finder->frames;

	for (const struct batch *batch = first; batch <= last; batch++) {
		if (batch_skipped(batch))
			continue;
		frame.span.from = min_t(u64, frame.span.from, batch_arrival(batch));
		frame.span.to = max_t(u64, frame.span.to, batch->end);
	}
	frame.outcome = judge(finder, &frame);
	frames->all = array_grow(frames->all, frames->count, sizeof(frame));
	frames->all[frames->count] = frame;
	return &frames->all[frames->count++];
}

static void find_by_flag(const struct finder *finder, const struct context *context)
{
	const struct batch *first = NULL, *last = NULL;

	for (size_t i = 0; i < context->count; i++) {
		const struct batch *batch = &context->batches[i];

		if (!batch_skipped(batch)) {
			first = first ?: batch;
			last = batch;
		}
		if (batch->ends_frame && first) {
			add_frame(finder, first, last);
			first = NULL;
		}
	}
	if (first)
		add_frame(finder, first, last)->outcome = FRAME_PARTIAL;
}

/*
 * Batches that keep arriving for longer than the budget are not one frame, but
 * nothing shows where one ends. All that is sure is that a batch which is over
 * the budget by itself made its frame late.
 */
static void add_burst(const struct finder *finder, const struct batch *first,
		      const struct batch *last)
{
	if (elapsed(batch_arrival(first), batch_arrival(last)) <= finder->rules->budget_ns) {
		add_frame(finder, first, last);
		return;
	}
	for (const struct batch *batch = first; batch <= last; batch++) {
		struct frame *frame = batch_skipped(batch) ? NULL : add_frame(finder, batch, batch);

		if (frame && frame->outcome == FRAME_ON_TIME)
			frame->outcome = FRAME_UNBOUNDED;
	}
}

static void find_by_pauses(const struct finder *finder, const struct context *context)
{
	const struct batch *first = NULL, *last = NULL;

	for (size_t i = 0; i < context->count; i++) {
		const struct batch *batch = &context->batches[i];

		if (batch_skipped(batch))
			continue;
		if (first &&
		    elapsed(batch_arrival(last), batch_arrival(batch)) >= finder->rules->gap_ns) {
			add_burst(finder, first, last);
			first = NULL;
		}
		first = first ?: batch;
		last = batch;
	}
	if (first)
		add_burst(finder, first, last);
}

void frames_find(struct frames *frames, const struct timeline *timeline,
		 const struct context *context, const struct frame_rules *rules)
{
	const struct finder finder = { frames, timeline, rules };

	*frames = (struct frames){};
	for (size_t i = 0; i < context->count; i++) {
		frames->by_flag |= context->batches[i].ends_frame;
		frames->has_queued |= !!context->batches[i].queued;
	}
	if (frames->by_flag)
		find_by_flag(&finder, context);
	else
		find_by_pauses(&finder, context);
}

/**
 * struct walk - a pass through a frame's time
 * @split: the account
 * @timeline: where to look up holders, or NULL
 * @context: the frame's
 * @batch: the oldest that is unfinished at @now
 * @now: all before this is accounted for
 */
struct walk {
	struct frame_split *split;
	const struct timeline *timeline;
	const struct context *context;
	const struct batch *batch;
	u64 now;
};

static void charge(struct walk *walk, enum phase phase, u64 until)
{
	struct span span = { walk->now, max_t(u64, walk->now, until) };

	walk->split->known[phase] = true;
	walk->split->ns[phase] += span.to - span.from;
	walk->now = span.to;
	if (walk->timeline && phase != PHASE_APP && !walk->batch->concurrent)
		holders_tally(&walk->split->holders[phase], walk->timeline, span,
			      phase == PHASE_PREEMPTED ? walk->context : NULL);
}

static void charge_batch(struct walk *walk, const struct batch *batch)
{
	u64 submit = min_t(u64, batch->submit, batch->start), active_ns;

	walk->batch = batch;
	charge(walk, PHASE_APP, min_t(u64, batch_arrival(batch), submit));
	if (batch->queued && batch->ready) {
		charge(walk, PHASE_DEPENDENCY, min_t(u64, batch->ready, submit));
		charge(walk, PHASE_DISPATCH, submit);
	} else if (batch->queued) {
		charge(walk, PHASE_QUEUED, submit);
	}
	charge(walk, PHASE_RING, batch->start);

	/* The run is preempted time, but for the part that is known to be active. */
	active_ns = min_t(u64, batch->active, elapsed(walk->now, batch->end));
	charge(walk, PHASE_PREEMPTED, batch->end);
	walk->split->ns[PHASE_PREEMPTED] -= active_ns;
	walk->split->ns[PHASE_ACTIVE] += active_ns;
	walk->split->known[PHASE_ACTIVE] = true;
}

void frame_split_add(struct frame_split *split, const struct frame *frame,
		     const struct timeline *timeline, const struct context *context)
{
	struct walk walk = { split, timeline, context, .now = frame->span.from };

	for (const struct batch *batch = frame->first; batch <= frame->last; batch++)
		if (!batch_skipped(batch))
			charge_batch(&walk, batch);
}

void frame_split_free(struct frame_split *split)
{
	for (int phase = 0; phase < PHASES; phase++)
		free(split->holders[phase].all);
}
