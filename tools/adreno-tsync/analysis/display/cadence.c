// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/cadence.h"
#include "analysis/frames/rhythm.h"

/* A frame is late only if its end is further off than jitter explains, by this many deviations. */
#define DEVIATIONS	5
/* The most slack that a frame is credited with, as a share of a refresh */
#define MOST_SLACK	0.75
/*
 * An app slips by a part of its period only on a display that is faster than it, and no faster than
 * this.
 */
#define SHORTEST_SLIP_NS	(NSEC_PER_SEC / 150.0)
/* To tell a slip of half a period from one of a third, it must be known to this share. */
#define MOST_SLIP_ERROR	0.125
/* Intervals within this many standard deviations of the period keep the beat. */
#define STEADY_DEVIATIONS 3
/* The beat moves by this share of each on-time frame's distance from it. */
#define FOLLOW		0.125

/**
 * struct beat - an app's usual frame
 * @period_ns: from one frame to the next
 * @latency_ns: from its first arrival to its end
 * @steady_ns: intervals and latencies within this of the usual are jitter
 * @slack_ns: how much later than usual it may end and still be shown on time
 */
struct beat {
	double period_ns;
	double latency_ns;
	double steady_ns;
	double slack_ns;
};

static double steady_ns(double jitter_ns, double period_ns)
{
	return STEADY_DEVIATIONS * jitter_ns + NEGLIGIBLE / 2 * period_ns;
}

static bool arrived_on_beat(const struct frame *frame, double period_ns, double within_ns)
{
	return fabs(elapsed(frame[-1].span.from, frame->span.from) - period_ns) <= within_ns;
}

/* Whether @frame and the two after it each arrived @interval_ns after the one before */
static bool keeps_interval(const struct frame *frame, double interval_ns, double within_ns)
{
	return arrived_on_beat(frame, interval_ns, within_ns) &&
	       arrived_on_beat(frame + 1, interval_ns, within_ns) &&
	       arrived_on_beat(frame + 2, interval_ns, within_ns);
}

double cadence_refresh_ns(const struct surface *surface)
{
	double period_ns = NSEC_PER_SEC / surface->hz;
	double within_ns =
		fmin(steady_ns(surface->jitter_ns, period_ns), MOST_SLIP_ERROR * period_ns);
	size_t halves = 0, thirds = 0, others = 0;
	const struct frame *last = NULL;

	for (size_t i = 1; i + 2 < surface->frame_count; i++) {
		const struct frame *frame = &surface->frames[i];
		double slip_ns;

		/* An app that cannot keep its rate waits for one more refresh in every frame. */
		if (keeps_interval(frame, 1.5 * period_ns, within_ns / 2))
			halves++;
		if (!keeps_interval(frame, period_ns, within_ns))
			continue;
		slip_ns = last ? elapsed(last->span.from, frame->span.from) : 0;
		slip_ns = fabs(remainder(slip_ns, period_ns));
		last = frame;
		if (fabs(slip_ns - period_ns / 2) <= within_ns)
			halves++;
		else if (fabs(slip_ns - period_ns / 3) <= within_ns)
			thirds++;
		else if (slip_ns > 2 * within_ns)
			others++;
	}
	if (halves > 2 * (thirds + others) + 1 && period_ns / 2 > SHORTEST_SLIP_NS)
		return period_ns / 2;
	if (thirds > 2 * (halves + others) + 1 && period_ns / 3 > SHORTEST_SLIP_NS)
		return period_ns / 3;
	return period_ns;
}

static struct beat beat_of(const struct surface *surface)
{
	struct beat beat = { .period_ns = NSEC_PER_SEC / surface->hz };
	struct figures latencies = {}, intervals = {};
	double refresh_ns = surface->frames->refresh_ns, jitter_ns;

	for (size_t i = 1; i < surface->frame_count; i++) {
		const struct frame *frame = &surface->frames[i];

		if (!frame_judgeable(frame) ||
		    !arrived_on_beat(frame, beat.period_ns, beat.period_ns / 2))
			continue;
		figures_add(&latencies, frame->span.to - frame->span.from);
		figures_add(&intervals, elapsed(frame[-1].span.to, frame->span.to));
	}
	beat.latency_ns = take_median(&latencies);
	take_median_and_deviation(&intervals, &jitter_ns);
	beat.steady_ns = steady_ns(fmax(jitter_ns, surface->jitter_ns), beat.period_ns);
	/*
	 * An app begins a frame at about a refresh, so the frame is due a whole number of refreshes
	 * after that. An interval has the jitter of two ends, hence the root.
	 */
	beat.slack_ns = refresh_ns - fmod(beat.latency_ns, refresh_ns);
	beat.slack_ns = fmin(beat.slack_ns, MOST_SLACK * refresh_ns);
	beat.slack_ns =
		fmax(beat.slack_ns, DEVIATIONS * jitter_ns / M_SQRT2 + NEGLIGIBLE * refresh_ns);
	return beat;
}

/* Whether this frame and the one before came on the beat, and this one took its usual time */
static bool settled(const struct surface *surface, size_t i, const struct beat *beat)
{
	const struct frame *frame = &surface->frames[i];

	return i > 1 && arrived_on_beat(frame, beat->period_ns, beat->steady_ns) &&
	       arrived_on_beat(frame - 1, beat->period_ns, beat->steady_ns) &&
	       fabs(frame->span.to - frame->span.from - beat->latency_ns) <= beat->steady_ns;
}

/*
 * Sets what each frame missed, given @beat's slack. A queue of frames adds to that, at first
 * by @queued_ns. Returns the most that it ever added.
 */
static double judge(struct surface *surface, struct beat beat, double queued_ns)
{
	double usual_slack_ns = beat.slack_ns, most_ns = queued_ns;
	double refresh_ns = surface->frames->refresh_ns;
	/* How much later than usual the last frame ended, for the refresh that showed it */
	double late_ns = 0;

	for (size_t i = 0; i < surface->frame_count; i++) {
		struct frame *frame = &surface->frames[i];
		double longer_ns = 0, missed = 0, gained_ns;

		beat.slack_ns = usual_slack_ns + queued_ns;
		if (frame_has_path(surface, i)) {
			longer_ns = elapsed(frame[-1].span.to, frame->span.to) - beat.period_ns;
			late_ns += longer_ns;
		} else {
			late_ns = 0;
		}
		if (late_ns > beat.slack_ns + (frame->last ? frame->last->error : 0)) {
			/*
			 * Jitter alone never makes a hitch. It shows that the beat was misplaced.
			 */
			if (longer_ns > beat.steady_ns / 2)
				missed = ceil((late_ns - beat.slack_ns) / refresh_ns);
			late_ns = missed ? late_ns - missed * refresh_ns : beat.slack_ns;
		}
		/*
		 * An app that catches up is back on an earlier refresh, or else lengthens its
		 * queue.
		 */
		gained_ns = refresh_ns *
			    floor(fmax(usual_slack_ns - beat.steady_ns - late_ns, 0) / refresh_ns);
		late_ns += gained_ns;
		if (surface->showing != SHOWS_NEWEST)
			queued_ns = fmin(queued_ns + gained_ns, beat.period_ns);
		most_ns = fmax(most_ns, queued_ns);

		if (frame->placed) {
			frame->missed = fmin(missed, U32_MAX);
			frame->shown_ns = frame->span.to + (u64)fmax(beat.slack_ns - late_ns, 0);
			if (frame_has_path(surface, i))
				frame->due_ns = elapsed(missed * refresh_ns, frame->shown_ns);
		}
		if (!settled(surface, i, &beat))
			continue;
		/* An app that has fallen back by a refresh has used up a frame of its queue. */
		if (late_ns > refresh_ns / 2 && surface->showing != SHOWS_ALL_FROM_FULL_QUEUE)
			queued_ns = fmax(queued_ns - refresh_ns, 0);
		late_ns = fabs(late_ns) > beat.steady_ns ? 0 : (1 - FOLLOW) * late_ns;
	}
	return most_ns;
}

void cadence_judge(struct surface *surface)
{
	struct beat beat = beat_of(surface);
	double queued_ns = judge(surface, beat, 0);

	/* A queue that is always full was as deep at the trace's start as it is ever seen to be. */
	if (queued_ns && surface->showing == SHOWS_ALL_FROM_FULL_QUEUE)
		judge(surface, beat, queued_ns);
}
