// SPDX-License-Identifier: GPL-2.0
#include "analysis/usage/latency.h"

/* Fewer frames than this do not show what is usual. */
#define USUAL_FRAMES 10

const char *const phase_keys[PHASES] = {
	"app", "dependency", "dispatch", "dependency_or_dispatch", "ring_wait", "active", "preempted"
};

/**
 * struct split_walk - a pass through a frame's time
 * @split: the account
 * @timeline: where to look up holders, or NULL
 * @context: the frame's
 * @batch: the oldest that is unfinished at @now
 * @now: all before this is accounted for
 */
struct split_walk {
	struct frame_split *split;
	const struct timeline *timeline;
	const struct context *context;
	const struct batch *batch;
	u64 now;
};

static void charge(struct split_walk *walk, enum phase phase, u64 until)
{
	struct span span = { walk->now, max_t(u64, walk->now, until) };

	walk->split->known[phase] = true;
	walk->split->ns[phase] += span.to - span.from;
	walk->now = span.to;
	if (walk->timeline && phase != PHASE_APP && !walk->batch->concurrent)
		holders_tally(&walk->split->holders[phase], walk->timeline, span,
			      phase == PHASE_PREEMPTED ? walk->context : NULL);
}

static void charge_batch(struct split_walk *walk, const struct batch *batch)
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

	/* Charge all of its run as preempted, to find the holders, then move the active part. */
	active_ns = min_t(u64, batch->active, elapsed(walk->now, batch->end));
	charge(walk, PHASE_PREEMPTED, batch->end);
	walk->split->ns[PHASE_PREEMPTED] -= active_ns;
	walk->split->ns[PHASE_ACTIVE] += active_ns;
	walk->split->known[PHASE_ACTIVE] = true;
}

static void split_frame(struct frame_split *split, const struct frame *frame,
			const struct timeline *timeline, const struct context *context)
{
	struct split_walk walk = { split, timeline, context, .now = frame->span.from };

	for (const struct batch *batch = frame->first; batch <= frame->last; batch++)
		if (!batch_skipped(batch))
			charge_batch(&walk, batch);
}

static u64 latency_of(const struct frame *frame)
{
	return elapsed(frame->span.from, frame->span.to);
}

static bool is_measured(const struct frame *frame)
{
	return frame->timed && frame->whole;
}

static bool surely_longer(const struct frame *frame, u64 limit_ns)
{
	/* A submission is timed from ticks too, so it has an error of its own. */
	u64 error = (u64)frame->last->error + (frame->first->queued ? 0 : frame->first->error);

	return limit_ns && is_measured(frame) && elapsed(limit_ns, latency_of(frame)) > error;
}

static const char *caveat_for(const struct timeline *timeline, const struct frame *frame)
{
	for (const struct batch *batch = frame->first; batch <= frame->last; batch++)
		if (batch->quality & ADRENO_TSYNC_Q_REPLAYED)
			return "A batch was replayed after a fault: lost runs count as waiting.";
	if (spans_touch(&timeline->unplaced, frame->span.from, frame->span.to))
		return "A doubtful or untimed batch was in flight, and may have held the GPU too.";
	return NULL;
}

static int by_latency(const void *first, const void *second)
{
	const struct frame *a = *(const struct frame **)first, *b = *(const struct frame **)second;

	return ORDER(latency_of(b), latency_of(a)) ?: ORDER(a->span.from, b->span.from);
}

static void explain_slowest(struct latency *latency, const struct timeline *timeline,
			    const struct drawing *drawing, const struct latency_options *options)
{
	const struct frame **slow = xcalloc(latency->over_period, sizeof(*slow));
	u64 limit_ns = latency->period_ns;

	if (options->only_unusual && latency->spread.count >= USUAL_FRAMES)
		limit_ns = max_t(u64, limit_ns, latency->spread.p50 + latency->spread.p50 / 4);
	for (size_t i = 0; i < drawing->frame_count; i++)
		if (surely_longer(&drawing->frames[i], limit_ns))
			slow[latency->slow_count++] = &drawing->frames[i];
	SORT(slow, latency->slow_count, by_latency);

	latency->slowest_count = min_t(size_t, latency->slow_count, options->listed);
	latency->slowest = xcalloc(latency->slowest_count, sizeof(*latency->slowest));
	for (size_t i = 0; i < latency->slowest_count; i++) {
		latency->slowest[i].frame = slow[i];
		latency->slowest[i].caveat = caveat_for(timeline, slow[i]);
		split_frame(&latency->slowest[i].split, slow[i], timeline, drawing->context);
	}
	free(slow);
}

void latency_measure(struct latency *latency, const struct timeline *timeline,
		     const struct drawing *drawing, double refresh_hz,
		     const struct latency_options *options)
{
	struct figures lengths = {};

	*latency = (struct latency){};
	latency->period_ns = refresh_hz ? NSEC_PER_SEC / refresh_hz + 0.5 : 0;
	for (size_t i = 0; i < drawing->frame_count; i++) {
		const struct frame *frame = &drawing->frames[i];

		if (!is_measured(frame))
			continue;
		figures_add(&lengths, latency_of(frame));
		latency->over_period += surely_longer(frame, latency->period_ns);
		split_frame(&latency->split, frame, NULL, drawing->context);
	}
	latency->spread = figures_spread(&lengths);
	if (options->listed && latency->over_period)
		explain_slowest(latency, timeline, drawing, options);
}

void latency_free(struct latency *latency)
{
	for (size_t i = 0; i < latency->slowest_count; i++)
		for (int phase = 0; phase < PHASES; phase++)
			free(latency->slowest[i].split.holders[phase].all);
	free(latency->slowest);
}
