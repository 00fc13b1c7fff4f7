// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/frame_path.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "analysis/frames/split.h"
#include "model/holders.h"

/* What grew by less than this many standard deviations is not worth a look. */
#define NOISE_DEVIATIONS 2
/* But however unsteady the app, growth by this share of a refresh is. */
#define MOST_NOISE	0.25

/* Values of SERIES_POWER */
enum { POWER_ASLEEP, POWER_CHANGING, POWER_NAPPING, POWER_ACTIVE };

/* The last wake that ended inside @span. With @asleep_too, the sleep before it counts. */
static struct span wake_in(const struct timeline *timeline, struct span span, bool asleep_too)
{
	const struct point_list *states = &timeline->points.of[SERIES_POWER];
	size_t end = points_first_from(states, span.to + 1), first;

	/* Some kernels say ACTIVE again and again. */
	while (end > 1 && states->all[end - 2].value == POWER_ACTIVE &&
	       states->all[end - 1].span.from > span.from)
		end--;
	if (end < 2 || states->all[end - 1].value != POWER_ACTIVE)
		return (struct span){};
	for (first = end - 1; first && states->all[first].span.from > span.from; first--) {
		double before = states->all[first - 1].value;

		if (before == POWER_ACTIVE || (before != POWER_CHANGING && !asleep_too))
			break;
	}
	return (struct span){ states->all[first].span.from, states->all[end - 1].span.from };
}

/* Returns whether that is the longest piece of @part so far. */
static bool add_piece(struct frame_path *path, enum path_part part, double ns, struct span span)
{
	path->ns[part] += ns;
	if (ns <= path->longest[part].ns)
		return false;
	path->longest[part] = (struct path_piece){ ns, span };
	return true;
}

/*
 * Charges other contexts for the part of @span in which they had the GPU, and returns the sum.
 * Until a batch is @on_ring, only those of at least its own priority can be in its way.
 */
static double charge_holders(struct frame_path *path, const struct inquiry *inquiry,
			     const struct context *own, struct span span, bool on_ring)
{
	const struct surface *compositor = inquiry->compositor;
	struct holders holders = {};
	double sum = 0;

	if (span.to > span.from)
		holders_tally(&holders, inquiry->timeline, span, own);
	for (size_t i = 0; i < holders.count; i++) {
		const struct context *holder = holders.all[i].context;
		double ns = holders.all[i].ns, routine_ns = 0;

		if (!on_ring && holder->prio > own->prio)
			continue;
		if (compositor && holder == compositor->context)
			routine_ns = fmin(ns, compositor->usual_gpu_ns *
						      ceil((span.to - span.from) * compositor->hz /
							   NSEC_PER_SEC));
		path->ns[PATH_ROUTINE] += routine_ns;
		if (add_piece(path, PATH_OTHERS, ns - routine_ns, span))
			path->holder = holder;
		sum += ns;
	}
	free(holders.all);
	return sum;
}

static void follow_batch(struct frame_path *path, const struct inquiry *inquiry,
			 const struct context *context, const struct batch *batch, u64 *now)
{
	/* With no queued event, a batch is first seen only once its waits are over. */
	u64 seen_ns = max_t(u64, *now, batch->queued);
	struct span fence = {}, wake;
	const struct gpu_wait *wait = waits_last_for(inquiry->waits, context, batch, &fence.to);
	struct batch_split split = split_batch(batch, now);
	double fence_ns = 0, wake_ns = 0, aside_ns;

	fence.from = wait ? max_t(u64, wait->point->span.from, seen_ns) : 0;
	wake = wake_in(inquiry->timeline,
		       (struct span){ max_t(u64, seen_ns, fence.to), batch->start }, batch->queued);
	wake.from = max_t(u64, wake.from, max_t(u64, seen_ns, fence.to));
	for (int leg = LEG_APP; leg < LEG_ACTIVE; leg++) {
		struct span span = split.spans[leg];
		double ns = span_length(span);

		fence_ns += span_overlap(span, fence);
		wake_ns += span_overlap(span, wake);
		ns -= span_overlap(span, fence) + span_overlap(span, wake);
		span.from = max_t(u64, span.from, max_t(u64, fence.to, wake.to));
		if (leg == LEG_DISPATCH || leg == LEG_RING) {
			u64 put_ns = clamp_t(u64, batch->ring ?: batch->submit, span.from, span.to);
			struct span off_ring = { span.from, put_ns };
			struct span on_ring = { max_t(u64, span.from, put_ns), span.to };

			ns -= charge_holders(path, inquiry, context, off_ring, false);
			ns -= charge_holders(path, inquiry, context, on_ring, true);
		}
		add_piece(path, leg == LEG_APP ? PATH_IDLE : PATH_STALLED, ns,
			  span_length(span) ? span : split.spans[leg]);
	}
	add_piece(path, PATH_WAKE, wake_ns, wake);
	if (add_piece(path, PATH_FENCE, fence_ns, fence))
		path->wait = wait;
	path->ns[PATH_ACTIVE] += split.ns[LEG_ACTIVE];
	aside_ns = split.ns[LEG_PREEMPTED];
	if (aside_ns)
		aside_ns -= charge_holders(path, inquiry, context, split.spans[LEG_ACTIVE], true);
	add_piece(path, PATH_STALLED, fmax(aside_ns, 0), (struct span){});
}

struct frame_path frame_path_of(const struct inquiry *inquiry, size_t i)
{
	const struct frame *frame = &inquiry->surface->frames[i];
	u64 now = frame[-1].ready_ns + frame->rest_ns;
	struct frame_path path = {};
	struct span idle, rest;

	for_each_batch_of(batch, frame)
		if (!batch_skipped(batch) && batch->end > now)
			follow_batch(&path, inquiry, frame->context, batch, &now);
	idle = (struct span){ now, frame->handed_ns };
	rest = (struct span){ max_t(u64, now, frame->handed_ns), frame->ready_ns };
	add_piece(&path, PATH_IDLE, span_length(idle), idle);
	add_piece(&path, frame->first ? PATH_STALLED : PATH_ACTIVE, span_length(rest), rest);
	return path;
}

double gpu_hz_during(const struct timeline *timeline, const struct frame *frame)
{
	bool whole;
	double hz;

	if (frame->first)
		return frame->gpu_ns ? (double)NSEC_PER_SEC * frame->cycles / frame->gpu_ns : 0;
	hz = points_mean(&timeline->points.of[SERIES_FREQUENCY],
			 (struct span){ frame->handed_ns, frame->ready_ns }, &whole);
	return whole ? hz : 0;
}

/* What a frame must be like to count as a usual one, the strictest first */
enum sample_rule { SAMPLE_FITS_BUDGET, SAMPLE_ON_TIME, SAMPLE_ANY, SAMPLE_RULES };

static bool is_sample(const struct inquiry *inquiry, size_t i, enum sample_rule rule)
{
	const struct frame *frame = &inquiry->surface->frames[i];

	if (!frame_has_path(inquiry->surface, i) ||
	    !about(frame->refresh_ns, inquiry->refresh_ns, SAME_RATE))
		return false;
	return rule == SAMPLE_ANY ||
	       (!frame->missed && !frame[-1].missed &&
		(rule == SAMPLE_ON_TIME ||
		 (frame_gpu_work_ns(frame) < frame->budget_ns &&
		  elapsed(frame[-1].handed_ns + frame->rest_ns, frame->handed_ns) <
		  (1 + SAME_RATE) * frame->budget_ns + inquiry->surface->jitter_ns)));
}

static void choose_samples(struct inquiry *inquiry)
{
	const struct surface *surface = inquiry->surface;
	size_t count = 0;

	inquiry->samples = xcalloc(surface->frame_count, sizeof(*inquiry->samples));
	for (int rule = 0; rule < SAMPLE_RULES && count < RHYTHM_MIN_INTERVALS; rule++) {
		count = 0;
		for (size_t i = 0; i < surface->frame_count; i++)
			if (is_sample(inquiry, i, rule))
				inquiry->samples[count++] = i;
	}
	inquiry->sample_count = min_t(size_t, count, USUAL_SAMPLES);
	for (size_t i = 0; i < inquiry->sample_count; i++)
		inquiry->samples[i] = inquiry->samples[i * count / inquiry->sample_count];
}

void inquiry_learn_usual(struct inquiry *inquiry)
{
	struct figures parts[PATH_PARTS] = {}, slacks = {}, rates = {}, budgets = {};

	choose_samples(inquiry);
	for (size_t i = 0; i < inquiry->sample_count; i++) {
		const struct frame *frame = &inquiry->surface->frames[inquiry->samples[i]];
		struct frame_path path = frame_path_of(inquiry, inquiry->samples[i]);

		for (int part = 0; part < PATH_PARTS; part++)
			figures_add(&parts[part], fmin(path.ns[part], 1e18));
		figures_add(&budgets, frame->budget_ns);
		if (frame->due_ns)
			figures_add(&slacks, frame_deadline_ns(frame) - frame->ready_ns);
		if (gpu_hz_during(inquiry->timeline, frame))
			figures_add(&rates, fmin(gpu_hz_during(inquiry->timeline, frame), 1e18));
	}
	for (int part = 0; part < PATH_PARTS; part++)
		inquiry->usual_ns[part] = take_usual(&parts[part], inquiry->refresh_ns,
						     &inquiry->noise_ns[part]);
	inquiry->budget_ns = take_median(&budgets) ?: inquiry->refresh_ns;
	inquiry->usual_slack_ns = fmax(take_median(&slacks), 0);
	inquiry->usual_hz = take_median(&rates);
}

double take_usual(struct figures *figures, double refresh_ns, double *noise_ns)
{
	double deviation_ns, usual_ns = take_median_and_deviation(figures, &deviation_ns);

	*noise_ns = fmin(NOISE_DEVIATIONS * deviation_ns + NEGLIGIBLE * refresh_ns,
			 MOST_NOISE * refresh_ns);
	return usual_ns;
}
