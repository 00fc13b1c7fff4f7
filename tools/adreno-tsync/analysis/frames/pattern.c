// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/pattern.h"
#include "analysis/frames/rhythm.h"

/* No frame is looked for that has more batches. */
#define MAX_LENGTH	16
#define AMBIGUOUS_LENGTH (MAX_LENGTH + 1)
/*
 * The usual batches are learned from this many frames in a row, and the mean gap from runs as long.
 */
#define LEARNED_FRAMES	16
/* Cutting at gaps is preferred to a pattern only if it puts this share more on the beat. */
#define CLEARLY_STEADIER 0.05
/* An interval that is within this share of the period is on the beat. */
#define ON_BEAT		0.15
/*
 * The gaps that are tried as the end of a frame grow by this factor, from the mean over MAX_LENGTH.
 */
#define GAP_STEP	1.2
/* The pattern is chosen on this many batches from the middle of the trace. */
#define SAMPLE		4096
/* No display is faster, so batches that come more often than this share frames. */
#define SHORTEST_FRAME_NS	(NSEC_PER_SEC / 170.0)
/* Evenly spaced batches that come less often than this are frames, whatever their durations. */
#define SURELY_FRAME_NS	(NSEC_PER_SEC / 100.0)
/*
 * A short frame fits as well as a longer one if its batches differ by no more than this many times
 * as much: among many lengths, some fit better by chance.
 */
#define AS_GOOD		1.6
/* Leaving the pattern costs as much as this many batches that do not fit it at all. */
#define SLIP_COST	2.5

enum feature {
	GAP,		/* since the batch before arrived, in units of the mean gap */
	GROWTH,		/* the log of its duration over that batch's: a change of clock keeps it */
	FEATURES
};

/* A difference that means nothing, however steady the batches */
static const double least_mismatch[FEATURES] = { [GAP] = 0.03, [GROWTH] = 0.1 };

/* A batch that ran */
struct step {
	size_t index;
	u64 arrival;
	double feature[FEATURES];
};

struct steps {
	struct step *all;
	size_t count;
	double gap_ns;
};

/* What each batch of a usual frame is like */
struct pattern {
	size_t length;
	double usual[MAX_LENGTH][FEATURES];
	double tolerance[FEATURES];
};

/* Freezes are left out by taking the median of many short stretches. */
static double mean_gap_ns(const struct steps *steps)
{
	size_t stretch = min_t(size_t, LEARNED_FRAMES, steps->count - 1);
	struct figures lengths = {};

	for (size_t i = stretch; i < steps->count; i++)
		figures_add(&lengths,
			    elapsed(steps->all[i - stretch].arrival, steps->all[i].arrival));
	return fmax((double)take_median(&lengths) / stretch, 1);
}

static struct steps list_steps(const struct context *context)
{
	struct steps steps = { .all = xcalloc(context->count, sizeof(*steps.all)) };

	for (size_t i = 0; i < context->count; i++)
		if (!batch_skipped(&context->batches[i]))
			steps.all[steps.count++] = (struct step){
				.index = i, .arrival = batch_arrival(&context->batches[i])
			};
	if (steps.count > 1)
		steps.gap_ns = mean_gap_ns(&steps);
	for (size_t i = 1; i < steps.count; i++) {
		struct step *step = &steps.all[i];
		double active = context->batches[step->index].active;
		double before = context->batches[step[-1].index].active;

		step->feature[GAP] = elapsed(step[-1].arrival, step->arrival) / steps.gap_ns;
		step->feature[GROWTH] = active && before ? log(active / before) : 0;
	}
	return steps;
}

static struct steps sample_of(const struct steps *steps)
{
	size_t count = min_t(size_t, steps->count - 1, SAMPLE);

	return (struct steps){ steps->all + 1 + (steps->count - 1 - count) / 2, count,
			       steps->gap_ns };
}

static double difference(const struct step *step, size_t lag, enum feature feature)
{
	return fabs(step->feature[feature] - (step - lag)->feature[feature]);
}

/* How much batches that are @lag apart differ, in the @share that differ least */
static double mismatch(const struct steps *steps, size_t lag, enum feature feature, double share)
{
	struct figures millionths = {};

	for (size_t i = lag; i < steps->count; i++)
		figures_add(&millionths, 1e6 * fmin(difference(&steps->all[i], lag, feature), 1e6));
	return take_percentile(millionths, 100 * share) / 1e6;
}

static double shortest_frame_ns(double refresh_ns)
{
	return refresh_ns ? MOST * refresh_ns : SHORTEST_FRAME_NS;
}

/* Whether frames that take @ns on average skip a refresh every few, which upsets their gaps */
static bool skips_refreshes(double ns, double refresh_ns)
{
	return ns > (1 + SAME_RATE) * refresh_ns && ns < 2 * MOST * refresh_ns;
}

/* Whether batches that are @lag apart come about as evenly, and last as alike, as any do */
static bool fits_lag(double found[][FEATURES], const double best[FEATURES], size_t lag,
		     enum feature feature)
{
	return found[lag][feature] <= (feature == GAP ? 1 : 2) * AS_GOOD * best[feature] +
				      least_mismatch[feature];
}

/* How many batches a frame has, or 0 if no number fits better than the others */
static size_t find_length(const struct steps *sample, double refresh_ns, double *tolerance)
{
	size_t longest = min_t(size_t, MAX_LENGTH, sample->count / RHYTHM_MIN_INTERVALS);
	double found[MAX_LENGTH + 1][FEATURES], best[FEATURES] = { INFINITY, INFINITY };

	for (size_t lag = 1; lag <= longest; lag++) {
		for (int feature = 0; feature < FEATURES; feature++) {
			found[lag][feature] = mismatch(sample, lag, feature, MOST);
			best[feature] = fmin(best[feature], found[lag][feature]);
		}
	}
	for (size_t lag = 1; lag <= longest; lag++) {
		double ns = lag * sample->gap_ns;
		bool one_refresh = refresh_ns ? about(ns, refresh_ns, 1 - MOST) :
						ns > SURELY_FRAME_NS;
		bool even = fits_lag(found, best, lag, GAP),
		     alike = fits_lag(found, best, lag, GROWTH);

		/*
		 * With no display to go by, what repeats faster than any may be a frame or part of
		 * one.
		 */
		if (!refresh_ns && ns < SHORTEST_FRAME_NS && even && alike)
			return AMBIGUOUS_LENGTH;
		even |= alike && skips_refreshes(ns, refresh_ns) &&
			mismatch(sample, lag, GAP, 0.5) < ON_BEAT;
		if (ns < shortest_frame_ns(refresh_ns) || !even)
			continue;
		/* Some apps do more on every other frame. Such frames still come on the beat. */
		if (alike || (one_refresh && found[lag][GAP] < ON_BEAT)) {
			for (int feature = 0; feature < FEATURES; feature++)
				tolerance[feature] = JITTER_DEVIATIONS * found[lag][feature] +
						     least_mismatch[feature];
			return lag;
		}
	}
	return 0;
}

/* Takes the usual batches from the stretch of the trace that repeats best. */
static void learn(struct pattern *pattern, const struct steps *sample)
{
	size_t length = pattern->length,
	       frames = min_t(size_t, LEARNED_FRAMES, sample->count / length - 1);
	size_t window = frames * length, best = 0;
	double sum = 0, least = INFINITY;

	for (size_t i = length; i < sample->count; i++) {
		for (int feature = 0; feature < FEATURES; feature++) {
			sum += difference(&sample->all[i], length, feature);
			if (i >= length + window)
				sum -= difference(&sample->all[i - window], length, feature);
		}
		if (i + 1 >= length + window && sum < least) {
			least = sum;
			best = i + 1 - window;
		}
	}
	for (size_t i = 0; i < window; i++)
		for (int feature = 0; feature < FEATURES; feature++)
			pattern->usual[i % length][feature] +=
				sample->all[best + i].feature[feature] / frames;
}

static double misfit(const struct pattern *pattern, size_t place, const struct step *step)
{
	double sum = 0;

	for (int feature = 0; feature < FEATURES; feature++)
		sum += fmin(1, fabs(step->feature[feature] - pattern->usual[place][feature]) /
			       pattern->tolerance[feature]);
	return sum / FEATURES;
}

/*
 * Gives each batch its place in the pattern, so that an extra or missing batch shifts no
 * later frame. This is Viterbi's algorithm: the cheapest path, found forwards and read backwards.
 */
static u8 *find_places(const struct pattern *pattern, const struct steps *steps)
{
	u16 *slipped = xcalloc(steps->count, sizeof(*slipped));
	u8 *places = xcalloc(steps->count, sizeof(*places));
	size_t length = pattern->length;
	double cost[MAX_LENGTH] = {};

	/* On the way forwards, places[i] is the cheapest place to have reached with batch i. */
	for (size_t i = 1; i < steps->count; i++) {
		double next[MAX_LENGTH], slip = cost[places[i - 1]] + SLIP_COST;

		for (size_t place = 0; place < length; place++) {
			double stay = cost[(place + length - 1) % length];

			slipped[i] |= (slip < stay) << place;
			next[place] = fmin(stay, slip) + misfit(pattern, place, &steps->all[i]);
			if (next[place] < next[places[i]])
				places[i] = place;
		}
		memcpy(cost, next, length * sizeof(*cost));
	}
	for (size_t i = steps->count - 1; i; i--)
		if (!(slipped[i] & 1 << places[i]))
			places[i - 1] = (places[i] + length - 1) % length;
	free(slipped);
	return places;
}

static double place_jitter(const struct steps *steps, const u8 *places, size_t place)
{
	struct figures times = {};
	struct rhythm rhythm;

	for (size_t i = 0; i < steps->count && times.count < SAMPLE; i++)
		if (places[i] == place)
			figures_add(&times, steps->all[i].arrival);
	rhythm = rhythm_of(&times);
	figures_clear(&times);
	return rhythm.period_ns ? rhythm.jitter_ns : INFINITY;
}

/*
 * A frame begins after the longest gap. If another is nearly as long, it begins with the
 * batch that keeps the beat best, as each later one adds the jitter of its own CPU work.
 */
static size_t first_place(const struct pattern *pattern, const struct steps *steps,
			  const u8 *places)
{
	size_t longest = 0, first;
	double least;

	for (size_t place = 1; place < pattern->length; place++)
		if (pattern->usual[place][GAP] > pattern->usual[longest][GAP])
			longest = place;
	first = longest;
	least = place_jitter(steps, places, longest) * MOST;
	for (size_t place = 0; place < pattern->length; place++) {
		double jitter = INFINITY;

		if (2 * pattern->usual[place][GAP] > pattern->usual[longest][GAP])
			jitter = place_jitter(steps, places, place);
		if (jitter < least) {
			least = jitter;
			first = place;
		}
	}
	return first;
}

/* A frame's extra batch, such as an upload, belongs on the nearer side of the gap between two. */
static void move_extra_batches(bool *closes, const struct steps *steps, size_t length)
{
	size_t count = 0;

	for (size_t i = 0; i + 1 < steps->count; i++) {
		const struct step *step = &steps->all[i];

		count++;
		if (!closes[step->index])
			continue;
		if (count > length && step->feature[GAP] > step[1].feature[GAP]) {
			closes[step[-1].index] = true;
			closes[step->index] = false;
		}
		count = !closes[step->index];
	}
}

static void cut_by_pattern(bool *closes, const struct steps *steps, struct pattern *pattern)
{
	struct steps sample = sample_of(steps);
	size_t length = pattern->length, first;
	u8 *places;

	learn(pattern, &sample);
	places = find_places(pattern, steps);
	first = first_place(pattern, steps, places);
	for (size_t i = 0; i < steps->count; i++) {
		size_t place = (places[i] + length - first) % length, next = (place + 1) % length;
		bool long_gap = true;

		if (i + 1 < steps->count) {
			next = (places[i + 1] + length - first) % length;
			long_gap = steps->all[i + 1].feature[GAP] > MAJORITY * length;
		}
		closes[steps->all[i].index] = next < place ||
					      (next == place && (length == 1 || long_gap));
	}
	move_extra_batches(closes, steps, length);
	free(places);
}

void pattern_cut_at_gaps(bool *closes, const struct context *context, u64 gap_ns)
{
	u64 next_arrival = TSYNC_NEVER;

	for (size_t i = context->count; i--;) {
		const struct batch *batch = &context->batches[i];

		closes[i] = !batch_skipped(batch) &&
			    elapsed(batch_arrival(batch), next_arrival) >= gap_ns;
		if (!batch_skipped(batch))
			next_arrival = batch_arrival(batch);
	}
}

/* The share of batches that are in frames of a steady rate, and not too fast a one */
static double steadiness(const bool *closes, const struct steps *sample, double refresh_ns)
{
	struct figures starts = {};
	size_t on_beat = 0, first = 0;
	struct rhythm rhythm;

	for (size_t i = 1; i < sample->count; i++)
		if (closes[sample->all[i - 1].index])
			figures_add(&starts, sample->all[i].arrival);
	rhythm = rhythm_of(&starts);
	figures_clear(&starts);
	if (rhythm.period_ns < shortest_frame_ns(refresh_ns) ||
	    rhythm.period_ns > NSEC_PER_SEC / SLOWEST_HZ)
		return 0;
	for (size_t i = 1; i < sample->count; i++) {
		if (!closes[sample->all[i - 1].index])
			continue;
		if (about(elapsed(sample->all[first].arrival, sample->all[i].arrival),
			  rhythm.period_ns, ON_BEAT))
			on_beat += i - first;
		first = i;
	}
	return (double)on_beat / sample->count;
}

/*
 * An app with a varying number of batches a frame has no pattern, but may still gap
 * between frames. Returns the length of gap that gives the steadiest frames, if those
 * are clearly steadier than @to_beat; otherwise 0.
 */
static u64 best_gap_ns(const struct context *context, const struct steps *sample,
			 double refresh_ns, double to_beat)
{
	bool *closes = xcalloc(context->count, sizeof(*closes));
	u64 best_ns = 0;

	/* With fewer than half of the batches on the beat, there are no frames. */
	to_beat = fmax(to_beat + CLEARLY_STEADIER, 1 / 2.0);
	for (double gap = 1.0 / MAX_LENGTH; gap < 2 * MAX_LENGTH && to_beat < 1; gap *= GAP_STEP) {
		double found;

		for (size_t i = 1; i < sample->count; i++)
			closes[sample->all[i - 1].index] = sample->all[i].feature[GAP] >= gap;
		found = steadiness(closes, sample, refresh_ns);
		if (found > to_beat) {
			to_beat = found;
			best_ns = gap * sample->gap_ns;
		}
	}
	free(closes);
	return best_ns;
}

/*
 * Where a frame is one batch, an upload would pass for a frame, and seem to fill the app's queue.
 * It takes a small part of either neighbour's time, and comes off the beat. It joins the nearer.
 */
static void join_uploads(bool *closes, const struct steps *steps)
{
	for (size_t i = 1; i + 1 < steps->count; i++) {
		const struct step *step = &steps->all[i];
		double before = step->feature[GAP], after = step[1].feature[GAP];

		if (closes[step[-1].index] && closes[step->index] &&
		    fmin(before, after) < MAJORITY &&
		    fmax(step->feature[GROWTH], -step[1].feature[GROWTH]) < log(1 - MOST))
			closes[before < after ? step[-1].index : step->index] = false;
	}
}

enum pattern_outcome pattern_find(bool *closes, const struct context *context, double refresh_ns)
{
	struct steps steps = list_steps(context), sample;
	struct pattern pattern = {};
	double steady = 0;
	u64 gap_ns = 0;

	if (steps.count > RHYTHM_MIN_INTERVALS) {
		sample = sample_of(&steps);
		pattern.length = find_length(&sample, refresh_ns, pattern.tolerance);
		if (pattern.length && pattern.length != AMBIGUOUS_LENGTH) {
			cut_by_pattern(closes, &steps, &pattern);
			steady = steadiness(closes, &sample, refresh_ns);
		}
		/* Those skips are steady too, and would pass for the ends of frames. */
		if (!steady || !skips_refreshes(pattern.length * sample.gap_ns, refresh_ns))
			gap_ns = best_gap_ns(context, &sample, refresh_ns, steady);
	}
	if (gap_ns)
		pattern_cut_at_gaps(closes, context, gap_ns);
	join_uploads(closes, &steps);
	free(steps.all);
	if (gap_ns || steady)
		return PATTERN_FOUND;
	return pattern.length == AMBIGUOUS_LENGTH ? PATTERN_AMBIGUOUS : PATTERN_NONE;
}
