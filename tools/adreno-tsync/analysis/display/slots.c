// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/slots.h"
#include "analysis/frames/pace.h"
#include "analysis/frames/rhythm.h"

/* With more than this share of its usual frames just after a refresh, an app aims at the next. */
#define STRADDLING	0.02
/* A frame that ends within this share of a period before a refresh has only just made it. */
#define NEAR_REFRESH	0.3
/* How many finished frames can wait in a BufferQueue, behind the one that is due */
#define SPARE_BUFFERS	2

/**
 * struct slotting - the frames of one stretch, and what they are judged against
 * @surface: whose
 * @frames: the first
 * @count: how many
 * @refreshes: the display's
 */
struct slotting {
	const struct surface *surface;
	struct frame *frames;
	size_t count;
	const struct refreshes *refreshes;
};

/* The first refresh that can take @frame up, if its end was as early as its error bound allows */
static s64 slot_of(const struct slotting *slotting, const struct frame *frame)
{
	return refreshes_first_from(slotting->refreshes,
				    elapsed(frame->last ? frame->last->error : 0, frame->ready_ns));
}

/* The same, if SurfaceFlinger latches a frame whose GPU work goes on, as it may from Android 13 */
static s64 unfinished_slot_of(const struct slotting *slotting, const struct frame *frame)
{
	const struct refreshes *refreshes = slotting->refreshes;

	return refreshes_first_from(refreshes,
				    max_t(u64, frame->handed_ns,
					  elapsed(refreshes->gpu_grace_ns, frame->ready_ns)));
}

static bool has_slot(const struct frame *frame, const struct refreshes *refreshes)
{
	return frame->placed && frame->budget_ns && refreshes_known_at(refreshes, frame->ready_ns);
}

static double slack_of(const struct slotting *slotting, const struct frame *frame)
{
	return (s64)(refreshes_time(slotting->refreshes, slot_of(slotting, frame)) -
		     frame->ready_ns);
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

static struct ending ending_of(const struct slotting *slotting)
{
	double refresh_ns = slotting->frames->refresh_ns, usual_ns, deviation_ns, x = 0, y = 0;
	struct figures slacks = {}, latencies = {};
	struct ending ending = {};
	size_t sides[2] = {};

	for (size_t i = 0; i < slotting->count; i++) {
		const struct frame *frame = &slotting->frames[i];

		if (!has_slot(frame, slotting->refreshes))
			continue;
		figures_add(&slacks, slack_of(slotting, frame));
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
	ending.spread_ns = fmin(JITTER_DEVIATIONS * deviation_ns + fabs(usual_ns),
				NEAR_REFRESH / 2 * refresh_ns);
	for (size_t i = 0; i < slacks.count; i++)
		if (fabs(slacks.all[i] - usual_ns) <
		    fmin(JITTER_DEVIATIONS * deviation_ns, NEAR_REFRESH * refresh_ns))
			sides[slacks.all[i] > 0]++;
	ending.just_after = usual_ns < 0;
	ending.straddles = sides[1] && sides[0] > STRADDLING * ending.count + 1;
	figures_clear(&slacks);
	return ending;
}

/* Whether @frame waits for the refresh after the first that it could make. @due may be unknown. */
static bool waits_for_next(const struct slotting *slotting, const struct frame *frame,
			   const struct ending *ending, const s64 *due)
{
	double slack_ns = slack_of(slotting, frame);

	if (due && slot_of(slotting, frame) <= *due)
		return slot_of(slotting, frame) < *due &&
		       (ending->straddles || ending->just_after) &&
		       slack_ns < NEAR_REFRESH * frame->refresh_ns;
	/* The first frame, or the first after a hitch, has no beat to keep. Is it a usual one? */
	return ending->straddles && slack_ns < ending->spread_ns &&
	       fabs(span_length(frame->span) - ending->latency_ns) < ending->spread_ns;
}

/*
 * Gives each frame its slot, with the first one @depth refreshes after it was ready. Returns the
 * most refreshes by which any frame was ready early.
 */
static s64 assign(const struct slotting *slotting, const struct ending *ending, s64 depth)
{
	const struct refreshes *refreshes = slotting->refreshes;
	s64 last_slot = 0, deepest = 0;
	bool follows = false;

	for_each_in(frame, slotting->frames, slotting->count) {
		s64 ready, slot, stride = round(frame->budget_ns / frame->refresh_ns);
		s64 due = last_slot + stride;

		follows &= frame_judgeable(frame) && has_slot(frame, refreshes);
		if (!has_slot(frame, refreshes))
			continue;
		ready = slot_of(slotting, frame);
		if (follows && ready > due && slotting->surface->latches_unfinished)
			ready = clamp_t(s64, unfinished_slot_of(slotting, frame), due, ready);
		slot = ready + waits_for_next(slotting, frame, ending, follows ? &due : NULL);
		if (slotting->surface->showing != SHOWS_NEWEST)
			slot = max_t(s64, slot,
				     follows ? min_t(s64, due, ready + SPARE_BUFFERS * stride) :
					       ready + depth);
		deepest = max_t(s64, deepest, slot - ready);
		due = min_t(s64, due, slot);
		frame->missed = follows ? min_t(s64, slot - due, U32_MAX) : 0;
		frame->due_ns = follows ? refreshes_time(refreshes, due) : 0;
		frame->shown_ns = refreshes_time(refreshes, slot);
		follows = true;
		last_slot = slot;
	}
	return deepest;
}

bool slots_judge(struct surface *surface, const struct refreshes *refreshes)
{
	size_t covered = 0;

	for (size_t i = 0; refreshes->count && i < surface->frame_count; i++)
		covered += has_slot(&surface->frames[i], refreshes);
	if (!covered || 2 * covered < surface->frame_count)
		return false;
	for (size_t first = 0, end; first < surface->frame_count; first = end) {
		struct slotting slotting = { surface, surface->frames + first, 0, refreshes };
		struct ending ending;
		s64 depth;

		end = pace_stretch_end(surface, first);
		slotting.count = end - first;
		ending = ending_of(&slotting);
		depth = assign(&slotting, &ending, 0);
		/* A queue that is always full was as deep at the start as it is ever seen to be. */
		if (depth && surface->showing == SHOWS_ALL_FROM_FULL_QUEUE)
			assign(&slotting, &ending, depth);
	}
	surface->due = refreshes->from;
	return true;
}
