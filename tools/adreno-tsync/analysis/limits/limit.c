// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/rhythm.h"
#include "analysis/limits/laps.h"
#include "analysis/limits/limit.h"

/* Laps are averaged in groups of this many, since many apps alternate heavy and light ones. */
#define GROUP		4
/* A rate that is within this share of the display's is held by it. */
#define LOCKED		0.005
/* A rate that is further than this many refreshes from a whole number of them is felt to judder. */
#define OFF_STEP	0.12
/* Most patterns of skipped refreshes repeat within this many frames, and need a few such runs. */
#define JUDDER_RUN	12
#define JUDDER_LAPS	(4 * JUDDER_RUN)
#define NEARLY_ALL	90
/* Frames that a timer begins keep its period to within this share, and fill less than this. */
#define TIMER_JITTER	0.15
#define TIMER_LOAD	0.9
/* A governor that follows the load keeps the GPU busy for more than this share of the time. */
#define GOVERNED_LOAD	0.6
/* An app with two buffers can idle for this many refreshes a frame, and not by choice. */
#define SPARE		1.5
/* The fastest display that an app of unknown display may be running at half of */
#define SHORTEST_REFRESH_NS (NSEC_PER_SEC / 145.0)

/* The median of the means of small groups. NAN unless most laps have the figure. */
static double usual_of(struct laps laps, enum lap_figure figure, size_t group)
{
	struct figures means = {};
	size_t known = 0;
	double sum = 0;

	for_each_in(lap, laps.all, laps.count) {
		if (isnan(lap->of[figure]))
			continue;
		sum += lap->of[figure];
		if (++known % group)
			continue;
		figures_add(&means, fmin(sum, 1e18));
		sum = 0;
	}
	sum = means.count ? (double)take_median(&means) / group : sum / known;
	return 2 * known > laps.count ? sum : NAN;
}

static double mean_time_ns(struct laps laps, double usual_ns)
{
	double count = 0, ns = 0;

	for_each_in(lap, laps.all, laps.count) {
		if (lap->of[LAP_TIME] < PAUSE_NS + 2 * usual_ns) {
			ns += lap->of[LAP_TIME];
			count++;
		}
	}
	return ns / count;
}

/**
 * struct symptoms - what the rules go by
 * @time_ns: of a usual lap
 * @middle_ns: the median lap's, which a hitch in every few frames does not move
 * @refresh_ns: the display's period, or NAN
 * @due_ns: the budget that the app is known to choose, or else that period
 * @work_ns: the slower side's, of those that are known, with what others cost it
 * @slower: which side that is
 * @least_gpu_ns: the GPU's side, had a governor run it as fast as was allowed
 * @cpu_ns: the CPU's side
 * @knows_both: neither side is unknown
 * @drift: see rhythm_drift()
 * @begins_evenly: laps begin one usual time apart, and not at whichever refresh comes next
 */
struct symptoms {
	double time_ns;
	double middle_ns;
	double refresh_ns;
	double due_ns;
	double work_ns;
	enum limit slower;
	double least_gpu_ns;
	double cpu_ns;
	bool knows_both;
	double drift;
	bool begins_evenly;
};

static void observe_beat(struct symptoms *seen, struct laps laps)
{
	struct figures starts = {};
	size_t even = 0;

	for_each_in(lap, laps.all, laps.count) {
		figures_add(&starts, lap->span.from);
		even += lap > laps.all && about(elapsed(lap[-1].span.from, lap->span.from),
						seen->time_ns, TIMER_JITTER);
	}
	seen->drift = rhythm_drift(&starts);
	seen->begins_evenly = even > MOST * laps.count;
	figures_clear(&starts);
}

static struct symptoms observe(const double *usual, struct laps laps)
{
	double gpu_ns = fmax(usual[LAP_GPU], usual[LAP_HELD]);
	double cpu_ns = usual[LAP_CPU] + fmax(usual[LAP_STARVED] - WAKE_UPS_NS, 0);
	double hz = NSEC_PER_SEC * usual[LAP_CYCLES] / usual[LAP_GPU];
	struct symptoms seen = {
		.time_ns = usual[LAP_TIME],
		.middle_ns = usual_of(laps, LAP_TIME, 1),
		.refresh_ns = usual[LAP_REFRESH],
		.due_ns = usual[usual[LAP_TIME] > (1 - SAME_RATE) * usual[LAP_CHOSEN] ?
				LAP_CHOSEN : LAP_REFRESH],
		.work_ns = fmax(gpu_ns, cpu_ns),
		.least_gpu_ns = gpu_ns > GOVERNED_LOAD * usual[LAP_TIME] ?
				gpu_ns * fmin(hz / usual[LAP_ALLOWED], 1) : gpu_ns,
		.cpu_ns = cpu_ns,
		.knows_both = !isnan(gpu_ns + cpu_ns),
	};

	/* A thread can spin while it waits, so a GPU that never rests is the limit in any case. */
	seen.slower = gpu_ns == seen.work_ns || gpu_ns > SATURATED * seen.time_ns ? LIMIT_GPU :
										    LIMIT_CPU;
	observe_beat(&seen, laps);
	return seen;
}

static bool is_flat_out(const struct symptoms *seen, const double *usual, enum lap_kind kind)
{
	if (seen->work_ns > SATURATED * seen->time_ns)
		return true;
	/* Sides that overlap can leave no idle moment under a limiter too, but that keeps time. */
	return seen->knows_both &&
	       hardly_rests(usual[LAP_IDLE], seen->time_ns) &&
	       (kind != LAPS_FRAMES || !(seen->drift < MOST_DRIFT) ||
		seen->time_ns < (1 - SAME_RATE) * fmax(seen->refresh_ns, SHORTEST_REFRESH_NS));
}

static void set_limit(struct standing *standing, enum limit limit, double budget_ns)
{
	standing->limit = limit;
	standing->budget_ns = budget_ns;
}

/*
 * For frames that do not fit @faster_ns. A governor slows a GPU until it is nearly busy, so the
 * GPU's time at a low clock may be the result of their rate, and not its cause.
 */
static void judge_overrun(struct standing *standing, const struct symptoms *seen, double faster_ns)
{
	if (seen->cpu_ns > faster_ns && !(seen->least_gpu_ns > seen->cpu_ns))
		set_limit(standing, LIMIT_CPU, seen->due_ns);
	else if (seen->least_gpu_ns > faster_ns || standing->usual[LAP_MISSED] > 0)
		set_limit(standing, LIMIT_GPU, seen->due_ns);
	else
		standing->may_be_governed = true;
}

static bool has_timer(const struct symptoms *seen)
{
	return seen->begins_evenly && !(seen->drift > MOST_DRIFT) &&
	       !(seen->work_ns > TIMER_LOAD * seen->time_ns);
}

/* For frames that wait for something, and at less than the rate that is due */
static void judge_by_display(struct standing *standing, const struct symptoms *seen)
{
	const double *usual = standing->usual;
	double refreshes = seen->time_ns / seen->refresh_ns;
	bool in_step = about(refreshes, round(refreshes), SAME_RATE);
	double faster_ns = (in_step ? round(refreshes) - 1 : floor(refreshes)) * seen->refresh_ns;
	/* With one side after the other, it could not skip a refresh's wait. */
	bool is_full = usual[LAP_IDLE] < seen->time_ns - faster_ns;

	if (!in_step && has_timer(seen)) {
		if (seen->knows_both)
			set_limit(standing, LIMIT_PACED, seen->time_ns);
	} else if (!faster_ns || (!in_step && !seen->knows_both)) {
		/* The display does not set that pace, so the side that is unknown may. */
	} else if (seen->work_ns > faster_ns) {
		judge_overrun(standing, seen, faster_ns);
	} else if (is_full && seen->work_ns > seen->due_ns) {
		judge_overrun(standing, seen, seen->due_ns);
	} else if (is_full && seen->knows_both &&
		   (!in_step || usual[LAP_AWAITED] > WAKE_UPS_NS)) {
		set_limit(standing, seen->slower, seen->due_ns);
	} else if (in_step && seen->knows_both && !(usual[LAP_MISSED] > MAJORITY) &&
		   (seen->work_ns < seen->due_ns || usual[LAP_IDLE] > SPARE * seen->refresh_ns)) {
		set_limit(standing, LIMIT_PACED, round(refreshes) * seen->refresh_ns);
	}
}

/* An app that keeps time may do so at half the rate of a display that the trace does not show. */
static void judge_by_beat(struct standing *standing, const struct symptoms *seen)
{
	bool is_usual_rate = is_display_rate(NSEC_PER_SEC / seen->time_ns);

	if (is_usual_rate ? seen->work_ns > TIMER_LOAD * seen->time_ns : !has_timer(seen))
		return;
	if (seen->time_ns > 2 * SHORTEST_REFRESH_NS ?
	    seen->knows_both && standing->usual[LAP_IDLE] > seen->time_ns / 2 :
	    seen->knows_both || (is_usual_rate && seen->drift < MOST_DRIFT))
		set_limit(standing, LIMIT_PACED, seen->time_ns);
}

/* Runs of frames that keep a pattern differ by one refresh at most. Chance hitches give two. */
static bool keeps_pattern(struct laps laps, double refresh_ns)
{
	struct figures runs = {};
	double shortest_ns;

	if (laps.count < JUDDER_LAPS)
		return false;
	for (size_t i = JUDDER_RUN; i < laps.count; i++)
		figures_add(&runs,
			    elapsed(laps.all[i - JUDDER_RUN].span.from, laps.all[i].span.from));
	shortest_ns = figures_percentile(&runs, 100 - NEARLY_ALL);
	return take_percentile(runs, NEARLY_ALL) - shortest_ns < 1.5 * refresh_ns;
}

/* Frames that are begun at refreshes keep such a rate by skipping one now and then, while idle. */
static void judge_judder(struct standing *standing, const struct symptoms *seen, struct laps laps)
{
	double time_ns = usual_of(laps, LAP_TIME, JUDDER_RUN);
	double refreshes = time_ns / seen->refresh_ns;

	standing->judders = !limit_binds(standing->limit) &&
			    (seen->knows_both || has_timer(seen)) && refreshes > 1 &&
			    fabs(refreshes - round(refreshes)) > OFF_STEP &&
			    laps_slower_side_ns(laps, NEARLY_ALL) <
				    (has_timer(seen) ? time_ns : seen->refresh_ns) &&
			    take_percentile(laps_figures(laps, LAP_TIME), NEARLY_ALL + 5) <
				    time_ns + seen->refresh_ns &&
			    keeps_pattern(laps, seen->refresh_ns);
	if (standing->judders && seen->knows_both && !(seen->drift > MOST_DRIFT))
		set_limit(standing, LIMIT_PACED, time_ns);
}

/* Whether most frames come when they are due, and the rest are hitches and no steady overrun */
static bool mostly_keeps_up(const struct symptoms *seen, const struct standing *standing,
			    bool is_guess)
{
	/* A GPU that is a little too slow lets the app go at full rate, until its queue is full. */
	if (isnan(standing->usual[LAP_GPU]) && standing->mean_ns > (1 + NEGLIGIBLE) * seen->due_ns)
		return false;
	if (about(seen->time_ns, seen->due_ns, LOCKED))
		return true;
	if (seen->work_ns > seen->due_ns || is_flat_out(seen, standing->usual, LAPS_FRAMES))
		return false;
	return seen->knows_both ? about(seen->middle_ns, seen->due_ns, SAME_RATE) :
	       !is_guess && about(seen->time_ns, seen->due_ns, SAME_RATE) &&
	       !(seen->drift > MOST_DRIFT);
}

static void judge(struct standing *standing, const struct symptoms *seen, struct laps laps)
{
	if (mostly_keeps_up(seen, standing, laps.are_guessed)) {
		/* Batches that never let up can be grouped to fit any rate. */
		if (!laps.are_guessed || seen->work_ns < SATURATED * seen->time_ns)
			set_limit(standing, LIMIT_PACED, seen->due_ns);
	} else if (is_flat_out(seen, standing->usual, laps.kind)) {
		set_limit(standing, seen->slower, seen->due_ns);
	} else if (laps.kind == LAPS_FRAMES && isnan(seen->refresh_ns)) {
		judge_by_beat(standing, seen);
	} else if (laps.kind == LAPS_FRAMES) {
		judge_by_display(standing, seen);
	}
}

struct standing standing_of(struct laps laps)
{
	struct standing standing = { .budget_ns = NAN };
	/* A run has no usual batch, so it is all one group. */
	size_t group = laps.kind == LAPS_RUN ? laps.count + 1 : GROUP;
	struct symptoms seen;

	for (int figure = 0; figure < LAP_FIGURES; figure++)
		standing.usual[figure] = usual_of(laps, figure, figure < LAP_REFRESH ? group : 1);
	standing.mean_ns = mean_time_ns(laps, standing.usual[LAP_TIME]);
	seen = observe(standing.usual, laps);
	if (laps.count < RHYTHM_MIN_INTERVALS || isnan(seen.time_ns))
		return standing;

	judge(&standing, &seen, laps);
	judge_judder(&standing, &seen, laps);
	/* With no beat to go by, a guess at frames can be out by any factor. */
	if (laps.are_guessed && limit_binds(standing.limit))
		standing.budget_ns = NAN;
	standing.takes_turns = limit_binds(standing.limit) && seen.work_ns < standing.budget_ns &&
			       seen.time_ns > standing.budget_ns;
	return standing;
}
