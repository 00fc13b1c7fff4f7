// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/slots.h"
#include "analysis/frames/rhythm.h"

/* With more than this share of its usual frames just after a refresh, an app aims at the next. */
#define STRADDLING	0.02
/* How many finished frames can wait in a BufferQueue, behind the one that is due */
#define SPARE_BUFFERS	2

/* The first refresh that can take @frame up. One that it may just have made, it has made. */
static s64 slot_of(const struct frame *frame, const struct refreshes *refreshes)
{
	if (refreshes->from == DUE_FRAME_TIMELINE)
		return refreshes_first_from(refreshes,
					    elapsed(refreshes->period_ns / 2, frame->shown_ns));
	return refreshes_first_from(refreshes, elapsed(frame->last->error, frame->span.to));
}

static bool has_slot(const struct frame *frame, const struct refreshes *refreshes)
{
	if (refreshes->from == DUE_FRAME_TIMELINE)
		return frame->shown_ns;
	return frame->placed && refreshes_known_at(refreshes, frame->span.to);
}

static double slack_of(const struct frame *frame, const struct refreshes *refreshes)
{
	return (s64)(refreshes_time(refreshes, slot_of(frame, refreshes)) - frame->span.to);
}

/**
 * struct ending - how an app's usual frames end, against the refreshes
 * @count: how many frames have a refresh at all
 * @latency_ns: from the first arrival to the end
 * @spread_ns: how far jitter moves the end
 * @just_after: they end in the first half of the time between two refreshes
 * @straddles: they end now just before a refresh, and now just after. No app aims at that. This
 *	one aims at the refresh after, and a frame that is early waits for it.
 */
struct ending {
	size_t count;
	double latency_ns;
	double spread_ns;
	bool just_after;
	bool straddles;
};

static struct ending ending_of(const struct drawing *drawing, const struct refreshes *refreshes)
{
	double refresh_ns = refreshes->period_ns, usual_ns, deviation_ns, x = 0, y = 0;
	struct figures slacks = {}, latencies = {};
	struct ending ending = {};
	size_t sides[2] = {};

	for (size_t i = 0; i < drawing->frame_count; i++) {
		const struct frame *frame = &drawing->frames[i];

		if (!has_slot(frame, refreshes))
			continue;
		figures_add(&slacks, slack_of(frame, refreshes));
		figures_add(&latencies, frame->span.to - frame->span.from);
	}
	ending.count = slacks.count;
	ending.latency_ns = take_median(&latencies);
	/* Slack wraps around at each refresh, so its middle is found as that of angles. */
	for (size_t i = 0; i < slacks.count; i++) {
		x += cos(2 * M_PI * slacks.all[i] / refresh_ns);
		y += sin(2 * M_PI * slacks.all[i] / refresh_ns);
	}
	usual_ns = atan2(y, x) / (2 * M_PI) * refresh_ns;
	for (size_t i = 0; i < slacks.count; i++) {
		slacks.all[i] = usual_ns + remainder(slacks.all[i] - usual_ns, refresh_ns);
		figures_add(&latencies, slacks.all[i]);
	}
	usual_ns = take_median_and_deviation(&latencies, &deviation_ns);
	ending.spread_ns = fmin(4 * deviation_ns + fabs(usual_ns), refresh_ns / 8);
	for (size_t i = 0; i < slacks.count; i++)
		if (fabs(slacks.all[i] - usual_ns) < fmin(4 * deviation_ns, refresh_ns / 4))
			sides[slacks.all[i] > 0]++;
	ending.just_after = usual_ns < 0;
	ending.straddles = sides[1] && sides[0] > STRADDLING * ending.count + 1;
	figures_clear(&slacks);
	return ending;
}

/* Whether @frame waits for the refresh after the first that it could make. @due may be unknown. */
static bool waits_for_next(const struct frame *frame, const struct refreshes *refreshes,
			   const struct ending *ending, const s64 *due)
{
	double slack_ns = slack_of(frame, refreshes);

	if (due && slot_of(frame, refreshes) <= *due)
		return slot_of(frame, refreshes) < *due &&
		       (ending->straddles || ending->just_after) &&
		       slack_ns < refreshes->period_ns / 3;
	/* The first frame, or the first after a hitch, has no beat to keep. Is it a usual one? */
	return ending->straddles && slack_ns < ending->spread_ns &&
	       fabs(frame->span.to - frame->span.from - ending->latency_ns) < ending->spread_ns;
}

/* For how many refreshes the app means each frame to stay */
static u32 stride_of(const struct drawing *drawing, const struct refreshes *refreshes)
{
	double period_ns = NSEC_PER_SEC / drawing->hz, ratio = period_ns / refreshes->period_ns;

	/* An app that the GPU holds back did not choose its rate. A film at 24 on 60 Hz did. */
	if (drawing->usual_gpu_ns > 0.8 * period_ns)
		return fmax(floor(ratio + 0.1), 1);
	return fmax(ceil(ratio - 0.1), 1);
}

/*
 * Gives each frame its slot, with the first one @depth refreshes after it was ready. Returns the
 * most refreshes by which any frame was ready early.
 */
static s64 assign(struct drawing *drawing, const struct refreshes *refreshes,
		  const struct ending *ending, s64 depth)
{
	bool measured = refreshes->from == DUE_FRAME_TIMELINE, follows = false;
	s64 stride = stride_of(drawing, refreshes), last_slot = 0, deepest = 0;

	for (size_t i = 0; i < drawing->frame_count; i++) {
		struct frame *frame = &drawing->frames[i];
		s64 ready, slot, due = last_slot + stride;

		follows &= frame_judgeable(frame);
		if (!has_slot(frame, refreshes)) {
			/* FrameTimeline's dropped frames have none, and the wait goes on. */
			follows &= measured;
			continue;
		}
		ready = slot_of(frame, refreshes);
		slot = ready;
		if (!measured)
			slot += waits_for_next(frame, refreshes, ending, follows ? &due : NULL);
		if (!measured && drawing->showing != SHOWS_NEWEST)
			slot = max_t(s64, slot,
				     follows ? min_t(s64, due, ready + SPARE_BUFFERS * stride) :
					       ready + depth);
		deepest = max_t(s64, deepest, slot - ready);
		due = follows ? min_t(s64, due, slot) : slot;
		frame->missed = min_t(s64, slot - due, U32_MAX);
		frame->due_ns = refreshes_time(refreshes, due);
		frame->shown_ns = refreshes_time(refreshes, slot);
		follows = true;
		last_slot = slot;
	}
	return deepest;
}

bool slots_judge(struct drawing *drawing, const struct refreshes *refreshes)
{
	struct ending ending;
	s64 depth;

	if (!refreshes->count)
		return false;
	ending = ending_of(drawing, refreshes);
	if (2 * ending.count < drawing->frame_count)
		return false;
	depth = assign(drawing, refreshes, &ending, 0);
	/* A queue that is always full was as deep at the trace's start as it is ever seen to be. */
	if (depth && drawing->showing == SHOWS_ALL_FROM_FULL_QUEUE)
		assign(drawing, refreshes, &ending, depth);
	drawing->due = refreshes->from;
	drawing->refresh_ns = refreshes->period_ns;
	return true;
}
