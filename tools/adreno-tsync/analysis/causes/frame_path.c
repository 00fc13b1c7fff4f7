// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/frame_path.h"
#include "analysis/frames/rhythm.h"
#include "model/holders.h"

#define MAX_SAMPLES 256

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

/*
 * Charges other contexts for the part of @span in which they had the GPU, and returns the sum.
 * Until a batch is @on_ring, only those of at least its own priority can be in its way.
 */
static double charge_holders(struct frame_path *path, const struct inquiry *inquiry,
			     struct span span, bool on_ring)
{
	const struct drawing *compositor = inquiry->compositor;
	const struct context *own = inquiry->drawing->context;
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
		path->ns[PATH_OTHERS] += ns - routine_ns;
		if (ns - routine_ns > path->holder_ns) {
			path->holder = holder;
			path->holder_ns = ns - routine_ns;
		}
		sum += ns;
	}
	free(holders.all);
	return sum;
}

/* Moves *@now on to @until, but not past @limit, and charges @part for that. */
static double advance(struct frame_path *path, enum path_part part, u64 *now, u64 until, u64 limit)
{
	u64 ns = elapsed(*now, min_t(u64, until, limit));

	path->ns[part] += ns;
	*now += ns;
	return ns;
}

/* From @now until @batch started */
static void follow_wait(struct frame_path *path, const struct inquiry *inquiry,
			const struct batch *batch, u64 now)
{
	u64 released;
	const struct wait *wait = waits_last_for(inquiry->waits, inquiry->drawing->context, batch,
						 &released);
	u64 arrival = batch_arrival(batch), start = batch->start;
	/* With no queued event, a batch is first seen only once its waits are over. */
	u64 seen = batch->queued ? arrival : 0;
	struct span wake;

	if (wait && released > max_t(u64, now, seen)) {
		double ns;

		advance(path, PATH_IDLE, &now, max_t(u64, wait->point->span.from, seen), arrival);
		ns = advance(path, PATH_FENCE, &now, released, start);
		if (ns > path->wait_ns) {
			path->wait = wait;
			path->wait_ns = ns;
		}
	}
	wake = wake_in(inquiry->timeline, (struct span){ now, start }, seen);
	if (wake.to > max_t(u64, now, seen)) {
		advance(path, PATH_IDLE, &now, max_t(u64, wake.from, seen), arrival);
		advance(path, PATH_WAKE, &now, wake.to, start);
	}
	advance(path, PATH_IDLE, &now, arrival, start);
	advance(path, PATH_STALLED, &now, batch->ready ?: batch->submit, start);
	for (int on_ring = 0; on_ring < 2; on_ring++) {
		struct span span = { now, on_ring ? start : batch->ring ?: batch->submit };

		advance(path, PATH_STALLED, &now, span.to, start);
		span.to = now;
		path->ns[PATH_STALLED] -= charge_holders(path, inquiry, span, on_ring);
	}
}

struct frame_path frame_path_of(const struct inquiry *inquiry, size_t i)
{
	const struct frame *frame = &inquiry->drawing->frames[i];
	struct frame_path path = {};
	u64 now = frame[-1].span.to;

	for (const struct batch *batch = frame->first; batch <= frame->last; batch++) {
		struct span run = { max_t(u64, now, batch->start), batch->end };
		double aside_ns;

		if (batch_skipped(batch) || batch->end <= now)
			continue;
		follow_wait(&path, inquiry, batch, now);
		aside_ns = elapsed(batch->active, run.to - run.from);
		path.ns[PATH_ACTIVE] += run.to - run.from - aside_ns;
		if (aside_ns)
			path.ns[PATH_STALLED] +=
				fmax(aside_ns - charge_holders(&path, inquiry, run, true), 0);
		now = batch->end;
	}
	return path;
}

static void choose_samples(struct inquiry *inquiry)
{
	const struct drawing *drawing = inquiry->drawing;
	size_t count = 0;

	inquiry->samples = xcalloc(drawing->frame_count, sizeof(*inquiry->samples));
	/* If next to none was on time, the late ones are all that there is to compare with. */
	for (int any = 0; any < 2 && count < RHYTHM_MIN_INTERVALS; any++) {
		count = 0;
		for (size_t i = 0; i < drawing->frame_count; i++)
			if (frame_has_path(drawing, i) &&
			    (any || !(drawing->frames[i].missed || drawing->frames[i - 1].missed)))
				inquiry->samples[count++] = i;
	}
	inquiry->sample_count = min_t(size_t, count, MAX_SAMPLES);
	for (size_t i = 0; i < inquiry->sample_count; i++)
		inquiry->samples[i] = inquiry->samples[i * count / inquiry->sample_count];
}

void inquiry_learn_usual(struct inquiry *inquiry)
{
	struct figures parts[PATH_PARTS] = {}, slacks = {}, rates = {};

	choose_samples(inquiry);
	for (size_t i = 0; i < inquiry->sample_count; i++) {
		const struct frame *frame = &inquiry->drawing->frames[inquiry->samples[i]];
		struct frame_path path = frame_path_of(inquiry, inquiry->samples[i]);

		for (int part = 0; part < PATH_PARTS; part++)
			figures_add(&parts[part], fmin(path.ns[part], 1e18));
		if (frame->due_ns)
			figures_add(&slacks, frame->due_ns - frame->span.to);
		if (frame->cycles)
			figures_add(&rates, fmin(frame_gpu_hz(frame), 1e18));
	}
	for (int part = 0; part < PATH_PARTS; part++) {
		double deviation_ns;

		inquiry->usual_ns[part] = take_median_and_deviation(&parts[part], &deviation_ns);
		inquiry->noise_ns[part] = 3 * deviation_ns + inquiry->drawing->refresh_ns / 50;
	}
	inquiry->usual_slack_ns = take_median(&slacks);
	inquiry->usual_hz = take_median(&rates);
}
