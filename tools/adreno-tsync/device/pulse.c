// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/rhythm.h"
#include "analysis/summary.h"
#include "device/pulse.h"
#include "device/review.h"
#include "device/session.h"
#include "util/units.h"

/* For so long, late frames can turn out to begin a steady slowness, which is one hitch. */
#define SETTLE_NS	(SHORTEST_PHASE_NS + NSEC_PER_SEC / 4)
/* Until then, those that come within this of each other count as one. */
#define SAME_SLOWNESS_NS (NSEC_PER_SEC / 5)
#define FPS_NS		NSEC_PER_SEC

u64 pulses_keep_ns(const struct pulses *pulses)
{
	return elapsed(REVIEW_CONTEXT_NS, pulses->resume_ns);
}

static struct pulse *pulse_of(struct pulses *pulses, s32 pid)
{
	struct pulse *found = pulses->all;

	for_each_in(pulse, pulses->all, pulses->count) {
		if (pulse->pid == pid)
			return pulse;
		if (pulse->seen_ns < found->seen_ns)
			found = pulse;
	}
	if (pulses->count < MAX_PULSES)
		found = &pulses->all[pulses->count++];
	*found = (struct pulse){ .pid = pid, .fps = NAN, .hitches = NAN };
	return found;
}

/* Those of @app's laps that ended in @span */
static struct laps laps_in(const struct app *app, struct span span)
{
	struct laps laps = app->laps;

	while (laps.count && laps.all[laps.count - 1].span.to > span.to)
		laps.count--;
	for (; laps.count && laps.all->span.to < span.from; laps.count--)
		laps.all++;
	return laps;
}

/* By whole frame times if they fill @span, so that it does not matter where that cuts them */
static double frames_a_second(struct laps laps, struct span span)
{
	double frame_ns = laps.count < 2 ? 0 :
		elapsed(laps.all->span.to, laps.all[laps.count - 1].span.to) / (laps.count - 1.0);

	/* They cover one frame time less than their count, and each end can lack a long one. */
	if (frame_ns * (laps.count + 2) >= span_length(span))
		return NSEC_PER_SEC / frame_ns;
	return laps.count / to_seconds(span_length(span));
}

/* A steady slowness goes on through many reviews, so it counts where it began. */
static void count_hitches(struct pulse *pulse, const struct context_summary *context,
			  const struct review *review, struct span fresh, u64 counted_ns)
{
	u64 last_ns = 0;

	for_each_in(hitch, context->hitches, context->hitch_count) {
		struct span span = review_in_window(review, (hitch->parts ?: hitch)->span);

		if (span.to + REVIEW_JITTER_NS < fresh.from ||
		    (span.from + span.to) / 2 < counted_ns)
			continue;
		if (span.to <= fresh.to) {
			pulse->settled++;
			pulse->settled_ns = max_t(u64, pulse->settled_ns, span.to);
		}
		pulse->hitches += span.to <= fresh.to || span.from > last_ns + SAME_SLOWNESS_NS;
		last_ns = span.to;
	}
}

static void take_app(struct pulse *pulse, const struct app *app, const struct summary *summary,
		     const struct review *review, struct span fresh)
{
	struct span recorded = review->timeline.totals.recorded, second;
	u64 counted_ns = pulse->settled_ns;
	struct laps laps;

	/* Frames are incomplete at both ends of what was recorded. */
	second.to = elapsed(SESSION_SETTLE_NS, recorded.to);
	second.from = max_t(u64, elapsed(FPS_NS, second.to), recorded.from + SESSION_SETTLE_NS);
	laps = laps_in(app, second);
	pulse->seen_ns = review->span.to;
	if (laps.kind == LAPS_FRAMES && app->surface->ends && span_length(second))
		pulse->fps = frames_a_second(laps, second);
	/* A phase would be slow to show a change. An app that has stopped has no limit. */
	if (laps.count >= RHYTHM_MIN_INTERVALS)
		pulse->limit = standing_of(laps).limit;
	else if (laps.count)
		pulse->limit = app->phases.all[app->phases.count - 1].standing.limit;
	for_each_in(context, summary->contexts, summary->context_count) {
		if (context->app != app || !context->judged)
			continue;
		if (isnan(pulse->hitches))
			pulse->hitches = 0;
		count_hitches(pulse, context, review, fresh, counted_ns);
	}
}

/* All but the settled hitches, which no later review will see */
static void forget_latest(struct pulses *pulses)
{
	for_each_in(pulse, pulses->all, pulses->count) {
		pulse->fps = NAN;
		pulse->limit = LIMIT_UNKNOWN;
		if (!isnan(pulse->hitches))
			pulse->hitches = pulse->settled;
	}
}

void pulses_skip(struct pulses *pulses, u64 now_ns)
{
	forget_latest(pulses);
	pulses->horizon_ns = now_ns;
	pulses->resume_ns = now_ns;
}

void pulses_review(struct pulses *pulses, const struct window *window, u64 now_ns)
{
	struct span fresh = { pulses->horizon_ns, elapsed(SETTLE_NS, now_ns) };
	struct summary summary;
	struct review review;

	forget_latest(pulses);
	review_open(&review, window, (struct span){ pulses_keep_ns(pulses), now_ns }, NULL, 0);
	die_on(summary_make(&summary, &review.timeline, &(struct summary_options){}));
	for_each_in(app, summary.apps.all, summary.apps.count)
		if (app->pid)
			take_app(pulse_of(pulses, app->pid), app, &summary, &review, fresh);
	pulses->horizon_ns = fresh.to;
	pulses->resume_ns = review_resume_ns(&review, &summary.pacing, fresh.to);
	summary_free(&summary);
	review_close(&review);
}
