// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/gpu_causes.h"
#include "analysis/frames/rhythm.h"
#include "util/units.h"

#define MHZ		1e6
/* How many frames on either side show whether a cap slows the app */
#define NEIGHBOURS	64

static char *against_usual(double ns, double usual_ns)
{
	return xasprintf("%.1f ms, usually %.1f", to_ms(ns), to_ms(usual_ns));
}

/* The lowest cap that was in force while the GPU ran @frame, or NULL */
static const struct kept_point *cap_during(const struct timeline *timeline,
					   const struct frame *frame)
{
	const struct point_list *caps = &timeline->points.of[SERIES_FREQUENCY_CAP];
	const struct kept_point *lowest = points_value_at(caps, frame->first->start);

	for (size_t i = points_first_from(caps, frame->first->start);
	     i < caps->count && caps->all[i].span.from < frame->span.to; i++)
		if (!lowest || caps->all[i].value < lowest->value)
			lowest = &caps->all[i];
	return lowest && lowest->value > 0 ? lowest : NULL;
}

/* The mean frequency of @frame, over as much of it as is known, or NAN */
static double mean_hz(const struct timeline *timeline, const struct frame *frame)
{
	bool whole;

	if (frame->cycles)
		return frame_gpu_hz(frame);
	return points_mean(&timeline->points.of[SERIES_FREQUENCY],
			   (struct span){ frame->first->start, frame->span.to }, &whole);
}

/* The lowest frequency at which the GPU is known to have run @frame, whose mean is @hz */
static double lowest_hz(const struct timeline *timeline, const struct frame *frame, double hz)
{
	const struct point_list *list = &timeline->points.of[SERIES_FREQUENCY];
	size_t i = points_first_from(list, frame->first->start + 1);

	for (i -= !!i; i < list->count && list->all[i].span.from < frame->span.to; i++)
		if (list->all[i].value > 0)
			hz = fmin(hz, list->all[i].value);
	return hz;
}

static void blame_load(struct blame *blame, const struct inquiry *inquiry,
		       const struct frame *frame, double ns)
{
	char *detail = against_usual(frame->gpu_ns, inquiry->usual_ns[PATH_ACTIVE]);

	blame_add(blame, CAUSE_GPU_LOAD, ns, detail, "the frame had more GPU work: %s", detail);
}

/* Returns how much of @grown_ns a clock below the usual explains. */
static double blame_clock(struct blame *blame, const struct inquiry *inquiry,
			  const struct frame *frame, double grown_ns)
{
	const struct kept_point *cap = cap_during(inquiry->timeline, frame);
	double mean = mean_hz(inquiry->timeline, frame), usual_hz = inquiry->usual_hz;
	double hz, slow_ns;
	char *detail;
	bool capped;

	if (!(mean < usual_hz))
		return 0;
	hz = lowest_hz(inquiry->timeline, frame, mean);
	slow_ns = fmin(grown_ns, frame->gpu_ns * (1 - mean / usual_hz));
	capped = cap && cap->value < 1.02 * hz;
	detail = xasprintf("%.0f MHz, usually %.0f", hz / MHZ, usual_hz / MHZ);
	blame_add(blame, capped ? CAUSE_THERMAL : CAUSE_LOW_CLOCK, slow_ns, detail,
		  "the GPU %s at %s", capped ? "was capped" : "ran", detail);
	return slow_ns;
}

/* A cap above the frequency in use changes nothing. One that binds slows every frame under it. */
static bool cap_binds(const struct inquiry *inquiry, size_t i, const struct kept_point *cap)
{
	const struct drawing *drawing = inquiry->drawing;
	size_t slow = 0, usual = 0;

	for (size_t j = i - min_t(size_t, i, NEIGHBOURS);
	     j < drawing->frame_count && j <= i + NEIGHBOURS; j++) {
		if (cap_during(inquiry->timeline, &drawing->frames[j]) != cap)
			continue;
		if (drawing->frames[j].gpu_ns >
		    inquiry->usual_ns[PATH_ACTIVE] + inquiry->noise_ns[PATH_ACTIVE])
			slow++;
		else
			usual++;
	}
	/* The frames in which it begins and ends may hardly feel it. */
	return slow > 1 && usual <= 2 + slow / 8;
}

/* The compositor's GPU time during @frame, over its usual; NAN if it did not run then */
static double compositor_slowdown(const struct inquiry *inquiry, const struct frame *frame)
{
	const struct drawing *compositor = inquiry->compositor;
	const struct batch *first = frame->first;
	double most = NAN;
	size_t low = 0, high;

	if (!compositor || compositor == inquiry->drawing || !compositor->usual_gpu_ns)
		return NAN;
	for (high = compositor->frame_count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (compositor->frames[middle].span.to < first->start)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < compositor->frame_count && compositor->frames[low].span.from < frame->span.to;
	     low++)
		most = fmax(most, compositor->frames[low].gpu_ns / compositor->usual_gpu_ns);
	return most;
}

/* The least that any sizeable batch of frame @i grew, over the same batch of a usual frame */
static double least_slowdown(const struct inquiry *inquiry, size_t i)
{
	const struct frame *frames = inquiry->drawing->frames, *frame = &frames[i];
	ptrdiff_t last = frame->last - frame->first;
	double least = NAN;

	for (ptrdiff_t place = 0; last && place <= last && place < NEIGHBOURS; place++) {
		struct figures durations = {};
		double usual_ns;

		for (size_t j = 0; j < inquiry->sample_count; j += inquiry->sample_count / 32 + 1) {
			const struct frame *sample = &frames[inquiry->samples[j]];

			if (sample->last - sample->first == last)
				figures_add(&durations, sample->first[place].active);
		}
		usual_ns = take_median(&durations);
		/*
		 * A later batch could have run after the clock came back, so only earlier ones
		 * count.
		 */
		if (frame->first[place].active - usual_ns >
		    (frame->gpu_ns - inquiry->usual_ns[PATH_ACTIVE]) / 2)
			return least;
		if (usual_ns > inquiry->usual_ns[PATH_ACTIVE] / 10)
			least = fmin(least, frame->first[place].active / usual_ns);
	}
	return NAN;
}

/*
 * A governor does not drop the clock under a steady load for one frame alone. Still, only a
 * trace with more than batches in it can be expected to show one that did.
 */
static bool is_lone_spike(const struct inquiry *inquiry, size_t i)
{
	const struct drawing *drawing = inquiry->drawing;
	const struct timeline *timeline = inquiry->timeline;
	double most_ns = inquiry->usual_ns[PATH_ACTIVE] + inquiry->noise_ns[PATH_ACTIVE];

	return (timeline->threads.cpu_count || timeline->points.of[SERIES_MARKER].count) &&
	       i + 1 < drawing->frame_count && drawing->frames[i - 1].gpu_ns < most_ns &&
	       drawing->frames[i + 1].gpu_ns < most_ns &&
	       elapsed(drawing->frames[i - 1].span.to, drawing->frames[i].span.from) <
	       NSEC_PER_SEC / drawing->hz;
}

/* Where the frequency is unknown, other work shows whether the whole GPU was slow. */
static void split_by_witness(struct blame *blame, const struct inquiry *inquiry, size_t i,
			     double grown_ns)
{
	const struct frame *frame = &inquiry->drawing->frames[i];
	const struct kept_point *cap = cap_during(inquiry->timeline, frame);
	double usual_ns = inquiry->usual_ns[PATH_ACTIVE];
	double slowdown = compositor_slowdown(inquiry, frame);
	char *detail;

	if (cap && cap_binds(inquiry, i, cap)) {
		detail = xasprintf("%.0f MHz", cap->value / MHZ);
		blame_add(blame, CAUSE_THERMAL, grown_ns, detail, "the GPU was capped at %s", detail);
		return;
	}
	if (isnan(slowdown))
		slowdown = least_slowdown(inquiry, i);
	if (isnan(slowdown) ? is_lone_spike(inquiry, i) :
			     slowdown - 1 < fmin(0.1, grown_ns / usual_ns / 4)) {
		blame_load(blame, inquiry, frame, grown_ns);
		return;
	}
	detail = against_usual(frame->gpu_ns, usual_ns);
	blame_add(blame, CAUSE_UNKNOWN, grown_ns, detail,
		  "the frame's GPU time was %s, from more work or a slower clock", detail);
}

static void blame_part(struct blame *blame, const struct inquiry *inquiry, size_t i,
		       const struct frame_path *path, enum path_part part)
{
	const struct frame *frame = &inquiry->drawing->frames[i];
	double ns = path->ns[part] - inquiry->usual_ns[part], ms = to_ms(path->ns[part]);
	char *detail;

	if (part == PATH_ACTIVE) {
		ns -= blame_clock(blame, inquiry, frame, ns);
		if (frame->cycles && inquiry->usual_hz)
			blame_load(blame, inquiry, frame, ns);
		else if (ns > 0)
			split_by_witness(blame, inquiry, i, ns);
	} else if (part == PATH_FENCE && path->wait) {
		detail = wait_describe(path->wait, inquiry->timeline);
		blame_add(blame, CAUSE_FENCE, ns, detail, "the frame waited %.1f ms for %s", ms, detail);
	} else if (part == PATH_WAKE) {
		blame_add(blame, CAUSE_GPU_WAKE, ns, xasprintf("%.1f ms", ms),
			  "the GPU took %.1f ms to wake", ms);
	} else if (part == PATH_OTHERS && path->holder) {
		detail = xasprintf("%s", path->holder->title);
		blame_add(blame, CAUSE_PREEMPTED, ns, detail, "%s held the GPU for %.1f ms", detail,
			  to_ms(path->holder_ns));
	} else if (part == PATH_STALLED) {
		detail = against_usual(path->ns[part], inquiry->usual_ns[part]);
		blame_add(blame, CAUSE_UNKNOWN, ns, detail,
			  "the frame's batches were queued but not running for %s", detail);
	}
}

void gpu_causes_blame(struct blame *blame, const struct inquiry *inquiry, size_t i,
		      const struct frame_path *path, double noise)
{
	for (int part = 0; part < PATH_PARTS; part++)
		if (path->ns[part] > inquiry->usual_ns[part] + noise * inquiry->noise_ns[part])
			blame_part(blame, inquiry, i, path, part);
}
