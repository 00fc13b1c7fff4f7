/* SPDX-License-Identifier: GPL-2.0 */
/* One app or context in the runs of both sides. Each array of two is A's, then B's. */
#ifndef ANALYSIS_COMPARE_PAIR_H
#define ANALYSIS_COMPARE_PAIR_H

#include "analysis/compare/entrant.h"
#include "analysis/compare/estimate.h"

/* The chance that any one of the intervals that are shown misses the truth */
#define COMPARISON_RISK 0.01

/* In order of precedence: the worst of the apps' is the whole comparison's. */
enum outcome { OUTCOME_PASS, OUTCOME_CANNOT_JUDGE, OUTCOME_WORSE, OUTCOMES };

/* Why the gate held back, where the figures alone would have decided */
enum caution {
	CAUTION_NONE,
	CAUTION_GUESS,	/* it turns on where frames end */
	CAUTION_MIX,	/* it turns on how the parts of the run are weighed */
	CAUTION_CLOCK,	/* the GPU's frequency could explain it */
	CAUTION_MOVED,	/* the work may have come from another context of the same app */
	CAUTION_ABSENT,	/* some of B's runs lack the app */
	CAUTIONS
};

/* A marker's CPU or GPU time for a frame, an iteration or a run */
struct marker_shift {
	const char *name;
	bool on_gpu;
	double ns[2];
};

#define CHANGED_MARKERS 3

/**
 * struct pair - the same app or context, wherever it is
 * @sides: it in each run that has it. One side may have none.
 * @of: each measure on each side
 * @change: B less A. For the means it is a share of A.
 * @outcome: of the gate, for this app or the context's
 * @work: which measure the gate took for work; MEASURES if none
 * @worse_work: work is why it is worse
 * @worse_time: frame time is
 * @caution: why it cannot be judged, other than for noise
 * @is_major: it can keep the gate from passing
 * @markers: those that changed most
 * @marker_count: how many
 * @sentence: what changed, and why
 */
struct pair {
	struct entrants sides[2];
	struct estimate of[MEASURES][2];
	struct estimate change[MEASURES];
	enum outcome outcome;
	enum measure work;
	bool worse_work;
	bool worse_time;
	enum caution caution;
	bool is_major;
	struct marker_shift markers[CHANGED_MARKERS];
	size_t marker_count;
	char *sentence;
};

/* Those of A's first run in its order, and then the others as they are first seen */
struct pairs {
	struct pair *all;
	size_t count;
};

static inline bool pair_is_whole(const struct pair *pair)
{
	return pair->sides[0].count && pair->sides[1].count;
}

static inline const struct entrant *pair_first(const struct pair *pair)
{
	return pair->sides[!pair->sides[0].count].all;
}

/* Fills in @pair's of and change. @risk is that of the change in the means. */
void pair_measure(struct pair *pair, double risk);

/* The mean of @figure over those of a side's runs for which it is not NAN; or NAN */
double side_mean(const struct entrants *side, double (*figure)(const struct entrant *entrant));

/* The GPU's mean frequency for that side, or NAN */
double side_gpu_hz(const struct entrants *side);

/* B's frequency over A's, or NAN */
double pair_clock_ratio(const struct pair *pair);

/* B's mean over A's */
double pair_ratio(const struct pair *pair, double (*figure)(const struct entrant *entrant));

/* Whether any of the side's runs, or of the pair's, @has something */
bool side_any(const struct entrants *side, bool (*has)(const struct entrant *entrant));
bool pair_any(const struct pair *pair, bool (*has)(const struct entrant *entrant));

#endif /* ANALYSIS_COMPARE_PAIR_H */
