// SPDX-License-Identifier: GPL-2.0
/*
 * The stakes before a tick value and those after it are weighed separately, and the
 * bound covers what either side says. So it holds even if the counter took a step
 * between them that was too small to begin an epoch.
 */
#include "bound.h"

/* Stands for "no limit", with room to add to it without overflow */
#define UNBOUNDED	(S64_MAX / 4)
/*
 * Stamps up to this far above the fit are taken to be merely late, and the estimate
 * stays on the fit. Beyond it the fit is taken to be wrong.
 */
#define SLOW_CORE_NS	(TSYNC_SUBMITTED_FLOOR_NS + TSYNC_SYNC_FLOOR_NS)

/* A stamp: how far it is above the fit, and how long before the ticks in question */
struct stamp {
	s64 late;
	s64 distance;
};

/**
 * struct side - the nearest stakes on one side of the ticks
 * @stamps: theirs, nearest first
 * @count: how many
 * @least: the least late of @stamps
 * @holdup_ns: the suspected delay of @least's event; usually 0
 * @earliest: the least offset that the nearest lower stake allows the ticks
 */
struct side {
	struct stamp stamps[TSYNC_NEIGHBOURS];
	u32 count;
	struct stamp least;
	u32 holdup_ns;
	s64 earliest;
};

/**
 * struct survey - what the stakes say of one tick value
 * @evidence: where they come from
 * @epoch: its epoch
 * @ns: the fit's time for it
 * @left: the stakes before it
 * @right: those after it
 * @latest: the greatest offset that all their stamps together allow it
 * @lowest: the least offset that it can have if any one of their stamps was not late at all
 * @highest: the greatest offset of the stamps next to it, any of which may show a step
 * @nearest: the offset of the stamp from which the truth can fall least
 * @fall: by how much it can
 * @proved: the offset of the stamp whose lower stake is tightest
 * @slack: how far below @proved that stake lets the truth be
 * @cold_fall: the least fall from a cold stamp
 * @warm_falls: the falls from the first few warm ones
 * @syncs: stakes from sync events, less those from submitted events
 * @cold: stakes from the first samples after a break
 * @warm: entries in @warm_falls
 */
struct survey {
	const struct tsync_evidence *evidence;
	const struct tsync_epoch *epoch;
	s64 ns;
	struct side left;
	struct side right;
	s64 latest;
	s64 lowest;
	s64 highest;
	s64 nearest;
	s64 fall;
	s64 proved;
	s64 slack;
	s64 cold_fall;
	s64 warm_falls[2 * TSYNC_NEIGHBOURS];
	int syncs;
	u32 cold;
	u32 warm;
};

static struct stamp stamp_of(const struct survey *survey, struct tsync_point point)
{
	s64 late = tsync_above_fit(survey->epoch, point);

	return (struct stamp){ late, survey->ns - (point.ns - late) };
}

/* Add @stake to the survey. @side is NULL if it is within the guard, and so on neither side. */
static void survey_stake(struct survey *survey, struct side *side, const struct tsync_stake *stake)
{
	const struct tsync_epoch *epoch = survey->epoch;
	struct stamp stamp = stamp_of(survey, stake->upper);
	s64 fall = tsync_epoch_fall(epoch, stamp.distance), earliest = -UNBOUNDED;
	bool nearest = side && !side->count;

	/* Beyond the nearest, a lower stake can help only while none is as tight as the floor. */
	if (stake->lower.ns && (nearest || survey->slack > TSYNC_SYNC_FLOOR_NS)) {
		struct stamp lower = stamp_of(survey, stake->lower);

		earliest = lower.late - tsync_epoch_fall(epoch, lower.distance);
		if (stamp.late - earliest < survey->slack) {
			survey->slack = stamp.late - earliest;
			survey->proved = stamp.late;
		}
	}
	if (stamp.late < survey->latest)
		survey->latest = min_t(s64, survey->latest,
				       stamp.late + tsync_epoch_rise(epoch, stamp.distance));
	survey->lowest = min_t(s64, survey->lowest, stamp.late - fall);
	if (fall < survey->fall) {
		survey->fall = fall;
		survey->nearest = stamp.late;
	}
	survey->syncs += stake->from_sync ? 1 : -1;
	if (stake->run <= TSYNC_COLD_SAMPLES) {
		survey->cold++;
		survey->cold_fall = min_t(s64, survey->cold_fall, fall);
	} else if (survey->warm < ARRAY_SIZE(survey->warm_falls)) {
		survey->warm_falls[survey->warm++] = fall;
	}
	if (!side || nearest)
		survey->highest = max_t(s64, survey->highest, stamp.late - stake->holdup_ns);
	if (!side)
		return;

	side->stamps[side->count++] = stamp;
	if (side->count == 1 || stamp.late < side->least.late) {
		side->least = stamp;
		side->holdup_ns = stake->holdup_ns;
	}
	if (nearest)
		side->earliest = earliest;
}

/*
 * Survey the stakes before @number, back to the last break. Those that end after
 * @clear_ticks are within the guard.
 */
static void survey_left(struct survey *survey, const struct tsync_evidence *evidence, u64 number,
			u64 clear_ticks)
{
	u64 oldest = tsync_stake_oldest(evidence->stakes, evidence->epoch);

	while (number-- > oldest && survey->left.count < TSYNC_NEIGHBOURS) {
		const struct tsync_stake *stake = tsync_stake_at(evidence->stakes, number);
		bool first = number == oldest || tsync_stake_follows_break(stake);
		bool clear = first || (s64)(stake->last_ticks - clear_ticks) <= 0;

		survey_stake(survey, clear ? &survey->left : NULL, stake);
		if (first)
			return;
	}
}

/* Survey the stakes from @number on, up to the next break. */
static void survey_right(struct survey *survey, const struct tsync_evidence *evidence, u64 number)
{
	u64 end = min_t(u64, evidence->epoch->end_stake, number + TSYNC_NEIGHBOURS);

	for (; number < end; number++) {
		const struct tsync_stake *stake = tsync_stake_at(evidence->stakes, number);

		if (tsync_stake_follows_break(stake) && survey->left.count + survey->right.count)
			return;
		survey_stake(survey, &survey->right, stake);
	}
}

static bool floor_applies(const struct survey *survey)
{
	return survey->warm >= TSYNC_NEIGHBOURS;
}

static s64 assumed_floor(const struct survey *survey)
{
	return survey->syncs >= 0 ? TSYNC_SYNC_FLOOR_NS : TSYNC_SUBMITTED_FLOOR_NS;
}

/*
 * On a raw clock: how far the truth can fall from the stamp that is assumed to be prompt.
 * That is any cold one, or one of the nearest TSYNC_NEIGHBOURS warm ones, and so at worst
 * the furthest of those.
 */
static s64 prompt_fall(const struct survey *survey)
{
	s64 least = UNBOUNDED;
	u32 first, i;

	if (!floor_applies(survey))
		return survey->cold_fall;
	for (first = 0; first < survey->warm; first++) {
		s64 fall = survey->warm_falls[first];
		u32 within = 0;

		for (i = 0; i < survey->warm; i++)
			within += survey->warm_falls[i] <= fall;
		if (within >= TSYNC_NEIGHBOURS)
			least = min_t(s64, least, fall);
	}
	return least;
}

/* The least and the most that some stamps give for the ticks */
struct scatter {
	s64 least;
	s64 most;
};

/* Widen @scatter by the stamps of @side, taking them to lie on a slope of @rise / @run. */
static void along_slope(const struct side *side, s64 rise, s64 run, struct scatter *scatter)
{
	u32 i;

	for (i = 0; i < side->count; i++) {
		s64 offset = side->stamps[i].late;

		if (rise)
			offset += div64_s64(rise * side->stamps[i].distance, run);
		scatter->least = min_t(s64, scatter->least, offset);
		scatter->most = max_t(s64, scatter->most, offset);
	}
}

/*
 * On a slewed clock the possible drift is too great to allow for in full, so this is a
 * heuristic. It estimates how far above the fit a prompt stamp would be at these very
 * ticks: it carries each stamp there along a slope, and takes the least. With a full set
 * of warm stamps on both sides, the slope joins each side's least late stamp, and so
 * follows the slew. Otherwise it is the fit's.
 *
 * If the slope is wrong, a late stamp can pass for a prompt one, and the result is too
 * high. *@sag allows for that. It starts as the likely drift as far as the furthest stamp.
 * A wrong slope would also spread the carried stamps apart, so *@sag is cut to about their
 * spread. The fit's slope gets a wider margin there than the stamps' own, and no cut at
 * all if samples have lately left the fit.
 */
static s64 slewed_offset(const struct survey *survey, s64 *sag)
{
	const struct side *left = &survey->left, *right = &survey->right;
	s64 rise = right->least.late - left->least.late, width;
	s64 run = left->least.distance - right->least.distance;
	u64 reach = max_t(u64, tsync_abs(left->stamps[(left->count ?: 1) - 1].distance),
			  tsync_abs(right->stamps[(right->count ?: 1) - 1].distance));
	struct scatter scatter = { UNBOUNDED, -UNBOUNDED };
	bool own_slope = left->count + right->count == 2 * TSYNC_NEIGHBOURS && !survey->cold &&
			 run > 0 && reach <= NSEC_PER_SEC && tsync_abs(rise) <= NSEC_PER_SEC;

	if (!own_slope)
		rise = 0;
	along_slope(left, rise, run, &scatter);
	along_slope(right, rise, run, &scatter);
	*sag = floor_applies(survey) ? tsync_drift_ns(reach, survey->epoch->noise_ppb) : 0;
	width = scatter.most - scatter.least;
	if (own_slope)
		*sag = min_t(s64, *sag, width - assumed_floor(survey) / 3);
	else if (!survey->epoch->left_fit)
		*sag = min_t(s64, *sag, width + assumed_floor(survey) / 3 + survey->fall);
	return scatter.least;
}

/* How late the least late of the stamps is assumed to be, at most */
static s64 assumed_delay(const struct survey *survey)
{
	s64 floor = assumed_floor(survey);
	s64 held = survey->left.least.late <= survey->right.least.late ? survey->left.holdup_ns :
									   survey->right.holdup_ns;

	/* The assumed delay already covers a short holdup. */
	if (held <= TSYNC_SUBMITTED_FLOOR_NS)
		held = 0;
	if (!floor_applies(survey))
		return TSYNC_COLD_NS + held;
	return held ? held + TSYNC_SYNC_FLOOR_NS : floor;
}

static u32 largest_part(s64 delay, s64 drift, s64 disagreement)
{
	if (drift >= delay && drift >= disagreement)
		return ADRENO_TSYNC_Q_FAR_SAMPLE;
	return disagreement > delay ? ADRENO_TSYNC_Q_SAMPLES_DISAGREE : ADRENO_TSYNC_Q_FEW_SAMPLES;
}

/* The least offset that the lower stakes allow; hugely negative if there are none */
static s64 proved_earliest(const struct survey *survey, s64 margin)
{
	s64 nearest = min_t(s64, survey->left.earliest, survey->right.earliest);
	/*
	 * The tightest may be further off, with a small step of the counter between. A stamp
	 * below its own would show that step. A late stamp could hide it, so the stake is not
	 * taken to prove less than the assumed floor.
	 */
	s64 tightest = min_t(s64, survey->proved, survey->latest) -
		       max_t(s64, survey->slack, assumed_floor(survey) + survey->fall);

	/* A lower stake that is later than an upper one must be false, so ignore it. */
	if (nearest > survey->latest + margin)
		return tightest;
	return max_t(s64, nearest, tightest);
}

/* Turn the survey into a bound. @margin covers skew, and the rounding of ticks and of stamps. */
static void conclude(const struct survey *survey, s64 margin, struct tsync_bound *bound)
{
	s64 delay = max_t(s64, assumed_delay(survey), survey->evidence->believed_ns);
	s64 local = min_t(s64, survey->left.least.late, survey->right.least.late);
	s64 earliest = proved_earliest(survey, margin), sag = 0, believed;

	if (survey->evidence->slewed)
		local = slewed_offset(survey, &sag);
	local = min_t(s64, local, min_t(s64, survey->nearest, survey->latest));

	/* The truth is near the fit if the stamps are merely late, and else near the stamps. */
	if (local >= -margin && local <= SLOW_CORE_NS)
		bound->best = min_t(s64, survey->latest, 0);
	else
		bound->best = local;

	believed = min_t(s64, local - delay, bound->best - assumed_floor(survey));
	if (believed > earliest) {
		if (!survey->evidence->slewed)
			sag = prompt_fall(survey);
		/* Whichever stamp is the prompt one, the truth cannot fall below the lowest. */
		sag = min_t(s64, sag, local - survey->lowest);
		believed -= max_t(s64, survey->fall, sag);
	}
	bound->best = max_t(s64, bound->best, min_t(s64, earliest, survey->latest));
	bound->low = max_t(s64, believed, earliest) - margin;
	bound->high = max_t(s64, survey->latest, survey->highest) + margin;
	bound->cause = largest_part(min_t(s64, delay, survey->slack - survey->fall),
				    max_t(s64, survey->fall, survey->latest - local),
				    survey->highest - bound->best);
}

void tsync_bound(const struct tsync_evidence *evidence, u64 ticks, struct tsync_bound *bound)
{
	u32 guard_ticks = tsync_guard_ticks(evidence->epoch);
	u64 number = tsync_stake_after(evidence->stakes, evidence->epoch, ticks + guard_ticks);
	struct survey survey = {
		.evidence = evidence,
		.epoch = evidence->epoch,
		.ns = tsync_fit_ns(&evidence->epoch->fit, ticks),
		.latest = UNBOUNDED,
		.lowest = UNBOUNDED,
		.highest = -UNBOUNDED,
		.fall = UNBOUNDED,
		.slack = UNBOUNDED,
		.cold_fall = UNBOUNDED,
	};

	survey_left(&survey, evidence, number, ticks - guard_ticks);
	survey_right(&survey, evidence, number);
	bound->followed = survey.right.count;

	/*
	 * A long batch's start may be older than all kept stakes. Use the batch's own sample
	 * then.
	 */
	if (!survey.left.count && evidence->own.ns && evidence->epoch->first_stake != number) {
		const struct tsync_stake own = { .upper = evidence->own };

		survey_stake(&survey, &survey.left, &own);
		survey.warm = 0;
	}

	/* If one side has no stake, let the other speak for it. */
	if (!survey.left.count) {
		survey.left = survey.right;
		survey.left.count = 0;
	} else if (!survey.right.count) {
		survey.right = survey.left;
		survey.right.count = 0;
	}
	conclude(&survey,
		 TSYNC_SKEW_NS + tsync_epoch_tick_ns(evidence->epoch) + evidence->stamp_error_ns,
		 bound);
}
