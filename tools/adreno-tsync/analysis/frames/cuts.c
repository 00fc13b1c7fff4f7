// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/cuts.h"
#include "analysis/frames/pattern.h"
#include "analysis/frames/rhythm.h"
#include "model/gpu_clock.h"

/**
 * struct cuts - where a context's frames end
 * @closes: for each batch, whether it is the last of a frame
 * @presents: for each such batch, its frame's present; NULL if those are not the evidence
 */
struct cuts {
	bool *closes;
	struct present **presents;
};

/*
 * The call that presents may queue the frame's last batch itself. But it can also block, and if
 * it is on a thread of its own, the next frame's batches arrive in the meantime. A frame that
 * only FrameTimeline has ends when its GPU work has.
 */
static bool is_presented_by(const struct present *present, const struct batch *batch, bool is_first)
{
	if (!present->call)
		return elapsed(batch->error, batch->end) <= present->queued_ns;
	if (!batch->queued)
		return batch_arrival(batch) <= present->call->span.to + DISPATCH_NS;
	return batch->queued <= (is_first || batch->tid == present->tid ? present->call->span.to :
									  present->call->span.from);
}

static bool cut_by_presents(struct cuts *cuts, const struct context *context,
			    struct present_run run)
{
	size_t next = 0;

	if (run.count)
		cuts->presents = xcalloc(context->count, sizeof(*cuts->presents));
	for_each_in(present, run.all, run.count) {
		size_t first = next;

		while (next < context->count &&
		       is_presented_by(present, &context->batches[next], next == first))
			next++;
		if (next > first) {
			cuts->closes[next - 1] = true;
			cuts->presents[next - 1] = present;
		}
	}
	return run.count;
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

/* How many batches a frame has, and how they are spaced, can change with the display's rate. */
static enum pattern_outcome cut_by_pattern(struct cuts *cuts, const struct context *context,
					   const struct rates *rates)
{
	enum pattern_outcome best = PATTERN_NONE;

	for (size_t first = 0, end = 0; first < context->count; first = end) {
		double refresh_ns = rates_period_at(rates, batch_arrival(&context->batches[first]));
		struct context part = { .batches = context->batches + first };
		enum pattern_outcome outcome;

		while (end < context->count &&
		       rates_period_at(rates, batch_arrival(&context->batches[end])) == refresh_ns)
			end++;
		part.count = end - first;
		outcome = pattern_find(cuts->closes + first, &part, refresh_ns);
		if (outcome != PATTERN_FOUND)
			memset(cuts->closes + first, true, part.count);
		best = max_t(int, best, outcome);
	}
	return best;
}

static size_t usual_batches(const struct cuts *cuts, const struct context *context)
{
	struct figures counts = {};

	for (size_t i = 0, first = 0; i < context->count; i++) {
		if (cuts->closes[i]) {
			figures_add(&counts, i + 1 - first);
			first = i + 1;
		}
	}
	return take_median(&counts);
}

/*
 * When KGSL holds a batch back, the gap before it looks like the end of a frame. But the batches
 * before that gap are fewer than usual, and no call has presented them: they join what follows.
 */
static void join_unpresented(struct cuts *cuts, const struct context *context,
			     struct present_run run)
{
	size_t usual, first = 0, called = 0, called_before = 0;

	if (!run.count)
		return;
	usual = usual_batches(cuts, context);
	for (size_t i = 0; i < context->count && called < run.count; i++) {
		while (called < run.count &&
		       present_called_ns(&run.all[called]) <= batch_arrival(&context->batches[i]))
			called++;
		if (called && called == called_before && i + 1 - first < usual)
			cuts->closes[i] = false;
		if (cuts->closes[i]) {
			first = i + 1;
			called_before = called;
		}
	}
}

/* The thread that presents the context's frames gets no surface besides. */
static void speak_for(struct surface *surface, struct present_run run)
{
	for (size_t i = 0; i < run.count; i++)
		run.all[i].is_spoken_for = true;
	if (run.count) {
		surface->pid = run.all->pid;
		surface->lead_tid = run.all->tid;
	}
}

static enum frame_ends cut(struct cuts *cuts, struct surface *surface,
			   const struct frame_evidence *evidence)
{
	const struct presenters *presenters = evidence->presenters;
	const struct context *context = surface->context;
	struct present_run run = presenter_by_thread(presenters, context), other = {};
	enum pattern_outcome outcome;

	if (!run.count)
		run = presenter_by_process(presenters, context, true);
	if (!run.count && is_busiest_of_process(evidence->timeline, context))
		other = presenter_by_process(presenters, context, false);
	/* KGSL can hold a batch back until after later calls, so this match is only a rough one. */
	if (!run.count && !other.count && !context->batches[context->count / 2].tid)
		other = presenter_by_timing(presenters, context);
	if (run_is_recorded(other))
		run = other;

	if (!evidence->options->has_gap && cut_by_presents(cuts, context, run))
		return run.all[run.count / 2].in_timeline ? ENDS_FRAME_TIMELINE : ENDS_MARKER;
	if (cut_by_flag(cuts, context)) {
		speak_for(surface, run.count ? run : other);
		return ENDS_FLAG;
	}
	if (!evidence->options->has_gap && context->key.pid &&
	    cut_by_presents(cuts, context, other))
		return ENDS_MARKER;
	speak_for(surface, run.count ? run : other);
	if (evidence->options->has_gap) {
		pattern_cut_at_gaps(cuts->closes, context, evidence->options->gap_ns);
		return ENDS_GAP;
	}
	outcome = cut_by_pattern(cuts, context, evidence->rates);
	join_unpresented(cuts, context, other);
	surface->unjudged = outcome == PATTERN_AMBIGUOUS ? UNJUDGED_AMBIGUOUS : UNJUDGED_NOT;
	return outcome == PATTERN_FOUND ? ENDS_PATTERN : ENDS_NONE;
}

static struct frame measure(const struct batch *first, const struct batch *last,
			    const struct timeline *timeline, bool has_queued)
{
	struct frame frame = { .first = first, .last = last, .span = { first->start, first->end },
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
		cycles += batch_cycles(batch, timeline);
	}
	frame.cycles = cycles > 0 && cycles < 1e18 ? cycles : 0;
	frame.handed_ns = batch_arrival(last);
	frame.ready_ns = frame.span.to;
	return frame;
}

static void add_frame(struct surface *surface, struct frame frame, const struct timeline *timeline)
{
	const struct frame *before = surface->frame_count ?
		&surface->frames[surface->frame_count - 1] : NULL;
	/*
	 * A loss since the frame before may have taken this one's first batches, or whole frames.
	 */
	u64 since = before ? min_t(u64, frame.span.from, before->span.to) : frame.span.from;

	if (spans_touch(&timeline->losses, since, frame.span.to))
		frame.whole = false;
	if (before && before->timed && frame.timed && frame.whole)
		frame.interval_ns = elapsed(before->span.to, frame.span.to);
	surface->frames = array_grow(surface->frames, surface->frame_count, sizeof(frame));
	surface->frames[surface->frame_count++] = frame;
}

/* A trace can begin in mid-frame, and then the first frame has fewer batches than the next two. */
static void doubt_first(struct surface *surface)
{
	struct frame *frames = surface->frames;

	if (surface->frame_count > 2 &&
	    frames[0].last - frames[0].first < frames[1].last - frames[1].first &&
	    frames[0].last - frames[0].first < frames[2].last - frames[2].first)
		frames[0].whole = false;
}

static void group(struct surface *surface, const struct cuts *cuts, const struct timeline *timeline)
{
	const struct context *context = surface->context;
	const struct batch *first = NULL, *last = NULL;
	bool has_queued = false;

	free(surface->frames);
	surface->frames = NULL;
	surface->frame_count = 0;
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
		frame.context = context;
		frame.surface = cuts->presents ? NULL : surface;
		frame.present = cuts->presents ? cuts->presents[i] : NULL;
		add_frame(surface, frame, timeline);
		first = NULL;
	}
	doubt_first(surface);
}

void cuts_find(struct surface *surface, const struct frame_evidence *evidence)
{
	struct cuts cuts = { xcalloc(surface->context->count, sizeof(*cuts.closes)), NULL };

	surface->pid = surface->context->key.pid;
	surface->gpu_end = GPU_END_BATCHES;
	surface->ends = cut(&cuts, surface, evidence);
	group(surface, &cuts, evidence->timeline);
	free(cuts.closes);
	free(cuts.presents);
}

void cuts_replace(struct surface *surface, const struct timeline *timeline, bool *closes)
{
	group(surface, &(struct cuts){ closes, NULL }, timeline);
}
