// SPDX-License-Identifier: GPL-2.0
#include "analysis/usage/latency.h"

/* Fewer frames than this do not show what is usual. */
#define USUAL_FRAMES 10

const char *const leg_keys[LEGS] = {
	"app", "dependency", "dispatch", "dependency_or_dispatch", "ring_wait", "active", "preempted"
};

/* With a @timeline, also finds who held the GPU in each wait. */
static void split_frame(struct frame_split *total, const struct frame *frame,
			const struct timeline *timeline)
{
	u64 now = frame->span.from;

	for_each_batch_of(batch, frame) {
		struct batch_split split = batch_skipped(batch) ? (struct batch_split){} :
								  split_batch(batch, &now);

		for (int leg = 0; leg < LEGS; leg++) {
			total->ns[leg] += split.ns[leg];
			total->known[leg] |= split.known[leg];
			if (timeline && leg != LEG_APP && leg != LEG_ACTIVE &&
			    !batch->concurrent)
				holders_tally(&total->holders[leg], timeline, split.spans[leg],
					      leg == LEG_PREEMPTED ? frame->context : NULL);
		}
	}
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
	return limit_ns && is_measured(frame) && elapsed(limit_ns, latency_of(frame)) >
	       (u64)frame->last->error + (frame->first->queued ? 0 : frame->first->error);
}

static const char *caveat_for(const struct timeline *timeline, const struct frame *frame)
{
	for_each_batch_of(batch, frame)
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
		split_frame(&latency->slowest[i].split, slow[i], timeline);
	}
	free(slow);
}

void latency_measure(struct latency *latency, const struct timeline *timeline,
		     const struct drawing *drawing, double refresh_ns,
		     const struct latency_options *options)
{
	struct figures lengths = {};

	*latency = (struct latency){};
	latency->period_ns = refresh_ns + 0.5;
	for (size_t i = 0; i < drawing->frame_count; i++) {
		const struct frame *frame = &drawing->frames[i];

		if (!is_measured(frame))
			continue;
		figures_add(&lengths, latency_of(frame));
		latency->over_period += surely_longer(frame, latency->period_ns);
		split_frame(&latency->split, frame, NULL);
	}
	latency->spread = figures_spread(&lengths);
	if (options->listed && latency->over_period)
		explain_slowest(latency, timeline, drawing, options);
}

void latency_free(struct latency *latency)
{
	for (size_t i = 0; i < latency->slowest_count; i++)
		for (int leg = 0; leg < LEGS; leg++)
			free(latency->slowest[i].split.holders[leg].all);
	free(latency->slowest);
}
