// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/pace.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "model/stints.h"

/* Intervals that are spread wider than this share of their length keep no rate. */
#define MOST_JITTER	0.16
/* An app that holds a rate for this long means to, and is not catching up after a stall. */
#define HELD_NS		(NSEC_PER_SEC / 2)

/* Most frames come at that rate, or else a whole number of its periods apart. */
static bool keeps_rate(const struct frame *frames, size_t count, const struct rhythm *rhythm)
{
	size_t in_step = 0;

	if (!rhythm->period_ns || rhythm->period_ns > NSEC_PER_SEC / SLOWEST_HZ ||
	    rhythm->jitter_ns > MOST_JITTER * rhythm->period_ns)
		return false;
	for (size_t i = 1; i < count; i++)
		in_step += fabs(remainder(elapsed(frames[i - 1].span.from, frames[i].span.from),
					  rhythm->period_ns)) < MOST_JITTER * rhythm->period_ns;
	return rhythm->share > MAJORITY || in_step > MAJORITY * count;
}

/*
 * An app that waits for vsync begins steadily. One that waits for the GPU ends steadily.
 * A video may do neither, and still be latched steadily, by the time that each frame carries.
 */
static struct rhythm steady_rhythm(const struct frame *frames, size_t count)
{
	struct figures starts = {}, ends = {}, latches = {};
	struct rhythm rhythm, of_ends, of_latches;

	for (size_t i = 0; i < count; i++) {
		figures_add(&starts, frames[i].span.from);
		figures_add(&ends, frames[i].span.to);
		if (frames[i].present && frames[i].present->latched_ns)
			figures_add(&latches, frames[i].present->latched_ns);
	}
	rhythm = rhythm_of(&starts);
	of_ends = rhythm_of(&ends);
	of_latches = latches.count > MOST * count ? rhythm_of(&latches) : (struct rhythm){};
	if (MOST * of_ends.share > rhythm.share ||
	    (of_ends.share > rhythm.share && rhythm.jitter_ns > MOST_JITTER * rhythm.period_ns))
		rhythm = of_ends;
	figures_clear(&starts);
	figures_clear(&ends);
	figures_clear(&latches);
	if (MOST * of_latches.share > fmax(rhythm.share, MAJORITY) &&
	    of_latches.period_ns <= NSEC_PER_SEC / SLOWEST_HZ)
		return of_latches;
	return keeps_rate(frames, count, &rhythm) ? rhythm : (struct rhythm){};
}

/* How long the GPU, or else the thread that queues them, works on a usual one of @frames */
static double usual_work_ns(const struct timeline *timeline, const struct frame *frames,
			    size_t count)
{
	struct figures work = {};

	for (const struct frame *frame = frames + 1; frame < frames + count;
	     frame += count / USUAL_SAMPLES + 1) {
		const struct thread *thread = threads_find(&timeline->threads, frame_queuer(frame));
		struct span window = { frame[-1].handed_ns, frame->handed_ns };

		figures_add(&work, max_t(u64, frame_gpu_work_ns(frame),
					 thread_running_ns(thread, window)));
	}
	return take_median(&work);
}

/* The fewest refreshes to a frame that @frames ever keep to for long, but no more than @stride */
static double fastest_held(const struct frame *frames, size_t count, double stride)
{
	double refresh_ns = frames->refresh_ns, last = 0;
	u64 since_ns = 0;

	for (size_t i = 1; i < count; i++) {
		double refreshes = round(elapsed(frames[i - 1].span.from, frames[i].span.from) /
					 refresh_ns);

		if (refreshes != last)
			since_ns = frames[i - 1].span.from;
		if (refreshes >= 1 && elapsed(since_ns, frames[i].span.from) >= HELD_NS)
			stride = fmin(stride, refreshes);
		last = refreshes;
	}
	return stride;
}

/* For how many refreshes an app that draws every @period_ns means each frame to stay */
static double stride_of(const struct timeline *timeline, const struct frame *frames, size_t count,
			double period_ns)
{
	double ratio = period_ns / frames->refresh_ns;

	if (about(ratio, round(ratio), SAME_RATE))
		return fastest_held(frames, count, round(ratio));
	/* An app that works flat out did not choose its rate. A film at 24 on 60 Hz did. */
	if (usual_work_ns(timeline, frames, count) > MOST * period_ns)
		return fmax(floor(ratio), 1);
	return ceil(ratio);
}

size_t pace_stretch_end(const struct surface *surface, size_t first)
{
	size_t end = first + 1;

	while (end < surface->frame_count &&
	       surface->frames[end].refresh_ns == surface->frames[first].refresh_ns)
		end++;
	return end;
}

static double budget_of(const struct surface *surface, const struct timeline *timeline,
			const struct frame *frames, size_t count, double period_ns)
{
	if (!frames->refresh_ns)
		return period_ns;
	/* An app that asks for each frame may want one at any refresh. */
	if (surface_asks(surface))
		return frames->refresh_ns;
	if (period_ns)
		return stride_of(timeline, frames, count, period_ns) * frames->refresh_ns;
	/* A janky app has no rate of its own. Batches with none may be no frames at all. */
	return frames->present && count > RHYTHM_MIN_INTERVALS ? frames->refresh_ns : 0;
}

void pace_find(struct surface *surface, const struct timeline *timeline, const struct rates *rates)
{
	struct frame *frames = surface->frames;
	struct figures gpu = {};
	size_t most = 0;

	for (size_t i = 0; i < surface->frame_count; i++) {
		frames[i].refresh_ns = rates_period_at(rates, frames[i].ready_ns);
		figures_add(&gpu, frames[i].gpu_ns);
	}
	surface->usual_gpu_ns = take_median(&gpu);
	surface->hz = 0;
	for (size_t first = 0, end; surface->ends && first < surface->frame_count; first = end) {
		struct rhythm rhythm;
		double budget_ns;

		end = pace_stretch_end(surface, first);
		rhythm = steady_rhythm(frames + first, end - first);
		budget_ns =
			budget_of(surface, timeline, frames + first, end - first, rhythm.period_ns);
		for (size_t i = first; i < end; i++)
			frames[i].budget_ns = budget_ns;
		if (rhythm.period_ns && end - first > most) {
			most = end - first;
			surface->hz = NSEC_PER_SEC / rhythm.period_ns;
			surface->jitter_ns = rhythm.jitter_ns;
		}
	}
}
