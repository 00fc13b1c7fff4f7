// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/gpu_causes.h"
#include "analysis/frames/rhythm.h"
#include "model/gpu_clock.h"
#include "model/holders.h"
#include "util/units.h"

/* How many frames on either side show whether a cap slows the app */
#define NEIGHBOURS	64

/* Other work that slowed by less than this share shows that the clock did not. */
#define SAME_SPEED	0.1
#define AGAINST_USUAL	"%.1f ms, usually %.1f"

/* When the GPU began on @frame, or at the earliest could have */
static u64 start_of(const struct frame *frame)
{
	return frame->first ? frame->first->start : frame->handed_ns;
}

/* The time that frame_gpu_work_ns() measures, from its first moment to its last */
static struct witness run_of(const struct frame *frame)
{
	struct span run = { frame->ready_ns - frame_gpu_work_ns(frame), frame->ready_ns };

	if (frame->first)
		run = (struct span){ frame->first->start, frame->last->end };
	return (struct witness){ .span = run };
}

/* The lowest cap that was in force while the GPU ran @frame, or NULL */
static const struct kept_point *cap_during(const struct timeline *timeline,
					   const struct frame *frame)
{
	const struct point_list *caps = &timeline->points.of[SERIES_FREQUENCY_CAP];
	const struct kept_point *lowest = points_value_at(caps, start_of(frame));

	for (size_t i = points_first_from(caps, start_of(frame));
	     i < caps->count && caps->all[i].span.from < frame->span.to; i++)
		if (!lowest || caps->all[i].value < lowest->value)
			lowest = &caps->all[i];
	return lowest && lowest->value > 0 ? lowest : NULL;
}

/* The mean frequency of @frame, over as much of it as is known, or NAN */
static double mean_hz(const struct timeline *timeline, const struct frame *frame)
{
	bool whole;

	return gpu_hz_during(timeline, frame) ?:
	       points_mean(&timeline->points.of[SERIES_FREQUENCY],
			   (struct span){ start_of(frame), frame->span.to }, &whole);
}

/* The lowest frequency at which the GPU is known to have run @frame, whose mean is @hz */
static double lowest_hz(const struct timeline *timeline, const struct frame *frame, double hz)
{
	const struct point_list *list = &timeline->points.of[SERIES_FREQUENCY];
	size_t i = points_first_from(list, start_of(frame) + 1);

	for (i -= !!i; i < list->count && list->all[i].span.from < frame->span.to; i++)
		if (list->all[i].value > 0)
			hz = fmin(hz, list->all[i].value);
	return hz;
}

static void blame_load(struct blame *blame, const struct inquiry *inquiry,
		       const struct frame *frame, double ns)
{
	blame_add(blame, CAUSE_GPU_LOAD, ns, run_of(frame), "the frame", NULL, AGAINST_USUAL "%s",
		  to_ms(frame_gpu_work_ns(frame)), to_ms(inquiry->usual_ns[PATH_ACTIVE]),
		  frame->first ? "" : ", counting any wait for the GPU");
}

/* Returns how much of @grown_ns a clock below the usual explains. */
static double blame_clock(struct blame *blame, const struct inquiry *inquiry,
			  const struct frame *frame, double grown_ns)
{
	const struct kept_point *cap = cap_during(inquiry->timeline, frame);
	double mean = mean_hz(inquiry->timeline, frame), usual_hz = inquiry->usual_hz;
	double hz, slow_ns;

	if (!(mean < usual_hz))
		return 0;
	hz = lowest_hz(inquiry->timeline, frame, mean);
	slow_ns = fmin(grown_ns, frame_gpu_work_ns(frame) * (1 - mean / usual_hz));
	blame_add(blame, cap && cap->value < AT_CAP * hz ? CAUSE_THERMAL : CAUSE_LOW_CLOCK, slow_ns,
		  run_of(frame), "the GPU", NULL, "%.0f MHz, usually %.0f", hz / MHZ,
		  usual_hz / MHZ);
	return slow_ns;
}

/* A cap above the frequency in use changes nothing. One that binds slows every frame under it. */
static bool cap_binds(const struct inquiry *inquiry, size_t i, const struct kept_point *cap)
{
	const struct surface *surface = inquiry->surface;
	size_t slow = 0, usual = 0;

	for (size_t j = i - min_t(size_t, i - 1, NEIGHBOURS);
	     j < surface->frame_count && j <= i + NEIGHBOURS; j++) {
		if (cap_during(inquiry->timeline, &surface->frames[j]) != cap)
			continue;
		if (frame_gpu_work_ns(&surface->frames[j]) >
		    inquiry->usual_ns[PATH_ACTIVE] + inquiry->noise_ns[PATH_ACTIVE])
			slow++;
		else
			usual++;
	}
	/* The frames in which it begins and ends may hardly feel it. */
	return slow > 1 && usual <= 2 + (1 - MOST) * slow;
}

static int by_end(const void *a, const void *b)
{
	return ORDER(((const struct frame *)a)->span.to, ((const struct frame *)b)->span.to);
}

/* The compositor's GPU time during @frame, over its usual; NAN if it did not run then */
static double compositor_slowdown(const struct inquiry *inquiry, const struct frame *frame)
{
	const struct surface *compositor = inquiry->compositor;
	const struct frame key = { .span.to = start_of(frame) };
	double most = NAN;

	if (!compositor || compositor == inquiry->surface || !compositor->usual_gpu_ns)
		return NAN;
	for (size_t i = SORTED_AFTER(compositor->frames, compositor->frame_count, &key, by_end);
	     i < compositor->frame_count && compositor->frames[i].span.from < frame->span.to; i++)
		most = fmax(most, compositor->frames[i].gpu_ns / compositor->usual_gpu_ns);
	return most;
}

/* The least that any sizeable batch of frame @i grew, over the same batch of a usual frame */
static double least_slowdown(const struct inquiry *inquiry, size_t i)
{
	const struct frame *frames = inquiry->surface->frames, *frame = &frames[i];
	ptrdiff_t last = frame->last - frame->first;
	double least = NAN;

	for (ptrdiff_t place = 0; last && place <= last && place < NEIGHBOURS; place++) {
		struct figures durations = {};
		double usual_ns;

		for (size_t j = 0; j < inquiry->sample_count;
		     j += inquiry->sample_count / NEIGHBOURS + 1) {
			const struct frame *sample = &frames[inquiry->samples[j]];

			if (sample->first && sample->last - sample->first == last)
				figures_add(&durations, sample->first[place].active);
		}
		usual_ns = take_median(&durations);
		/* A later batch could have run after the clock came back, so it does not count. */
		if (frame->first[place].active - usual_ns >
		    (frame->gpu_ns - inquiry->usual_ns[PATH_ACTIVE]) / 2)
			return least;
		if (usual_ns > inquiry->usual_ns[PATH_ACTIVE] * (1 - MOST) / 2)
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
	const struct surface *surface = inquiry->surface;
	const struct timeline *timeline = inquiry->timeline;
	double most_ns = inquiry->usual_ns[PATH_ACTIVE] + inquiry->noise_ns[PATH_ACTIVE];

	return (timeline->threads.cpu_count || timeline->points.of[SERIES_MARKER].count) &&
	       i + 1 < surface->frame_count && i > 1 &&
	       frame_gpu_work_ns(&surface->frames[i - 1]) < most_ns &&
	       frame_gpu_work_ns(&surface->frames[i + 1]) < most_ns &&
	       elapsed(surface->frames[i - 1].span.to, surface->frames[i].span.from) <
		       inquiry->budget_ns;
}

/* Where the frequency is unknown, other work shows whether the whole GPU was slow. */
static void split_by_other_work(struct blame *blame, const struct inquiry *inquiry, size_t i,
				double grown_ns)
{
	const struct frame *frame = &inquiry->surface->frames[i];
	const struct kept_point *cap = cap_during(inquiry->timeline, frame);
	double usual_ns = inquiry->usual_ns[PATH_ACTIVE];
	double slowdown = compositor_slowdown(inquiry, frame);

	if (cap && cap_binds(inquiry, i, cap)) {
		blame_add(blame, CAUSE_THERMAL, grown_ns, run_of(frame), "the GPU", NULL, "%.0f MHz",
			  cap->value / MHZ);
		return;
	}
	if (isnan(slowdown))
		slowdown = least_slowdown(inquiry, i);
	if (isnan(slowdown) ? is_lone_spike(inquiry, i) :
			     slowdown - 1 < fmin(SAME_SPEED, (1 - MOST) * grown_ns / usual_ns))
		blame_load(blame, inquiry, frame, grown_ns);
	else
		blame_add(blame, CAUSE_UNKNOWN, grown_ns, run_of(frame), "the frame's GPU time was ",
			  NULL, AGAINST_USUAL ", from more work%s or a slower clock",
			  to_ms(frame_gpu_work_ns(frame)), to_ms(usual_ns),
			  frame->first ? "" : ", a wait");
}

static void blame_part(struct blame *blame, const struct inquiry *inquiry, size_t i,
		       const struct frame_path *path, enum path_part part)
{
	const struct frame *frame = &inquiry->surface->frames[i];
	double ns = path->ns[part] - inquiry->usual_ns[part], ms = to_ms(path->ns[part]);
	struct witness witness = { .span = path->longest[part].span };

	if (part == PATH_ACTIVE) {
		ns -= blame_clock(blame, inquiry, frame, ns);
		if (gpu_hz_during(inquiry->timeline, frame) && inquiry->usual_hz)
			blame_load(blame, inquiry, frame, ns);
		else if (ns > 0)
			split_by_other_work(blame, inquiry, i, ns);
	} else if (part == PATH_FENCE && path->wait) {
		char *what = wait_describe(path->wait, inquiry->waits, inquiry->timeline,
					   &witness.holder);

		blame_add(blame, CAUSE_FENCE, ns, witness, "the frame", what, "%.1f ms for %s", ms,
			  what);
		free(what);
	} else if (part == PATH_WAKE) {
		blame_add(blame, CAUSE_GPU_WAKE, ns, witness, "the GPU", NULL, "%.1f ms", ms);
	} else if (part == PATH_OTHERS && path->holder) {
		witness.span = holder_span(inquiry->timeline, path->holder, witness.span);
		witness.holder = path->holder;
		blame_add(blame, CAUSE_PREEMPTED, ns, witness, path->holder->title,
			  path->holder->title, "%.1f ms", to_ms(path->longest[part].ns));
	} else if (part == PATH_STALLED) {
		blame_add(blame, CAUSE_UNKNOWN, ns, witness,
			  "the frame was queued but not running for ", NULL, AGAINST_USUAL, ms,
			  to_ms(inquiry->usual_ns[part]));
	}
}

void gpu_causes_blame(struct blame *blame, const struct inquiry *inquiry, size_t i,
		      const struct frame_path *path)
{
	for (int part = 0; part < PATH_PARTS; part++)
		if (path->ns[part] > inquiry->usual_ns[part] + inquiry->noise_ns[part])
			blame_part(blame, inquiry, i, path, part);
}

bool gpu_causes_blame_budget(struct blame *blame, const struct inquiry *inquiry, size_t i,
			     double ns)
{
	const struct frame *frame = &inquiry->surface->frames[i];
	const struct kept_point *cap = cap_during(inquiry->timeline, frame);
	double work_ns = inquiry->usual_ns[PATH_ACTIVE], hz = mean_hz(inquiry->timeline, frame);
	double room_ns = inquiry->budget_ns - inquiry->usual_ns[PATH_ROUTINE];
	char *fit;

	if (work_ns <= room_ns)
		return false;
	fit = xasprintf("each takes %.1f ms, in a budget of %.1f", to_ms(work_ns),
			to_ms(inquiry->budget_ns));
	if (work_ns * hz < room_ns * inquiry->top_hz)
		blame_add(blame, cap && cap->value < AT_CAP * hz ? CAUSE_THERMAL : CAUSE_LOW_CLOCK,
			  ns, run_of(frame), "the GPU", NULL,
			  "%.0f MHz of %.0f, too slow for its frames: %s", hz / MHZ,
			  inquiry->top_hz / MHZ, fit);
	else
		blame_add(blame, CAUSE_GPU_LOAD, ns, run_of(frame), "the frames", NULL, "%s", fit);
	free(fit);
	return true;
}
