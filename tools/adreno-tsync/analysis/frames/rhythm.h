/* SPDX-License-Identifier: GPL-2.0 */
/* The period of something that mostly repeats, such as an app's frames or a display's vsyncs */
#ifndef ANALYSIS_FRAMES_RHYTHM_H
#define ANALYSIS_FRAMES_RHYTHM_H

#include "util/order.h"

/* With fewer intervals than this, a few that agree could be chance. */
#define RHYTHM_MIN_INTERVALS 5

/* What repeats more slowly is a blinking cursor or a chore, and not an animation. */
#define SLOWEST_HZ	12
/* Two measurements of one rate agree this well. */
#define SAME_RATE	0.05
/* The share that counts as nearly all of something, and as clearly more than half */
#define MOST		0.8
#define MAJORITY	0.6
/* What is busy for this share of the time has no more to give. */
#define SATURATED	0.97
/* With no work to do, a frame still loses this much to interrupts and to waking its threads. */
#define WAKE_UPS_NS	(350 * NSEC_PER_USEC)
/* A difference of less than this share of a refresh means nothing, however steady the app. */
#define NEGLIGIBLE	0.03
/* Jitter alone moves a figure by no more than this many standard deviations. */
#define JITTER_DEVIATIONS 4
/* So many frames, spread over a stretch, show what is usual in it. */
#define USUAL_SAMPLES	256

/**
 * struct rhythm - all zeroes if there is none
 * @period_ns: the usual interval
 * @jitter_ns: the standard deviation of the intervals that are about that long
 * @share: which part of all intervals those are, from 0 to 1
 */
struct rhythm {
	double period_ns;
	double jitter_ns;
	double share;
};

/*
 * @times are in order. If they keep several rhythms for a good part of the time, this is
 * the fastest: an app that falls from 60 to 30 frames a second is an app of 60.
 */
struct rhythm rhythm_of(const struct figures *times);

/* What keeps to a clock drifts by less than this, and what times itself by more. */
#define MOST_DRIFT 1.4

/*
 * How much more @times scatter over several intervals than over one. A clock makes up for each
 * delay, which gives about 1. A loop that times itself adds them up, which gives about 2.
 * NAN if they are too few or too even to tell.
 */
double rhythm_drift(const struct figures *times);

/* Whether what is idle for @idle_ns in every @period_ns works flat out */
static inline bool hardly_rests(double idle_ns, double period_ns)
{
	return idle_ns < (1 - SATURATED) * period_ns + WAKE_UPS_NS;
}

/* Whether displays run at @hz, or apps at a part of such a rate */
bool is_display_rate(double hz);

/* Whether @a is within @share of @b */
bool about(double a, double b, double share);

/* 0 if there are none. Clears @figures. */
s64 take_median(struct figures *figures);

/* NAN if there are none. Frees @figures. */
double take_percentile(struct figures figures, unsigned int percent);

/* The median, and a standard deviation that a few wild figures do not move. Clears @figures. */
s64 take_median_and_deviation(struct figures *figures, double *deviation);

#endif /* ANALYSIS_FRAMES_RHYTHM_H */
