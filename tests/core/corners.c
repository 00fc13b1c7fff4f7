// SPDX-License-Identifier: GPL-2.0
/*
 * Coincidences at the edge of the assumptions, which random worlds seldom meet.
 * The fit here says that tick n is at n * 50 ns, and each scene knows the truth.
 */
#include "core/rate.h"
#include "core/bound_cache.h"
#include "corners.h"
#include "device.h"

#define TICK_NS		50
#define BEGIN_NS	SECOND

struct scene {
	struct tsync_stakes stakes;
	struct tsync_epoch epoch;
	struct tsync_bound_cache bounds;
};

static void begin(struct scene *scene, u32 drift_ppb)
{
	*scene = (struct scene){ .epoch = { .faster_ppb = drift_ppb, .slower_ppb = drift_ppb } };
	tsync_fit_set(&scene->epoch.fit, (struct tsync_point){ BEGIN_NS / TICK_NS, BEGIN_NS },
		      tsync_slope_of_hz(SECOND / TICK_NS));
}

/* What the fit puts at @ns is stamped @late_ns after that. If @exact, it was read just then. */
static void sample(struct scene *scene, s64 ns, s64 late_ns, bool exact)
{
	const struct tsync_sample sample = {
		.point = { (BEGIN_NS + ns) / TICK_NS, BEGIN_NS + ns + late_ns },
		.before_ns = exact ? BEGIN_NS + ns + late_ns : 0,
		.source = ADRENO_TSYNC_SOURCE_SYNC,
	};

	tsync_stake_add(&scene->stakes, &scene->epoch, &sample);
}

/* Whether a record would be wrong, for ticks that truly are @true_ns after the fit's @ns */
static bool violated(struct scene *scene, s64 ns, s64 true_ns)
{
	const struct tsync_evidence evidence = { .stakes = &scene->stakes, .epoch = &scene->epoch };
	struct tsync_bound bound;

	tsync_bound_cached(&scene->bounds, &evidence, (BEGIN_NS + ns) / TICK_NS, &bound);
	return true_ns < bound.low || true_ns > bound.high;
}

/* The counter steps back 60 us just after a sample, so the batch's end seems to precede that. */
static bool step_back_past_a_sample(struct scene *scene)
{
	begin(scene, 0);
	for (int i = 0; i < 14; i++)
		sample(scene, i * 10 * MS, i > 10 ? 60 * US : 0, false);
	return violated(scene, 100 * MS - 40 * US, 60 * US);
}

/* The fit stands on stamps at the floor, and then all are a little later than is assumed. */
static bool slower_than_the_floor(struct scene *scene)
{
	begin(scene, 0);
	for (int i = 0; i < 14; i++)
		sample(scene, i * 10 * MS, 5 * US, false);
	return violated(scene, 85 * MS, -15 * US);
}

/* Four cold stamps are followed by the three late ones that the floor allows, and no more. */
static bool cold_and_then_late(struct scene *scene)
{
	begin(scene, 0);
	for (int i = 0; i < 7; i++)
		sample(scene, i * 10 * MS, 0, false);
	return violated(scene, 65 * MS, -40 * US);
}

/* The last reading is 60 us too low, which puts its lower stake after the others' stamps. */
static bool misread_lower_stake(struct scene *scene)
{
	begin(scene, 0);
	for (int i = 0; i < 14; i++)
		sample(scene, i * 10 * MS, i == 13 ? 60 * US : 0, i == 13);
	return violated(scene, 135 * MS, 0);
}

/* Only the furthest of four stamps is prompt, and the counter has since gained all that it can. */
static bool prompt_stamp_is_the_furthest(struct scene *scene)
{
	begin(scene, 200000);
	for (int i = 0; i < 14; i++)
		sample(scene, i * 30 * MS, 0, false);
	return violated(scene, 400 * MS, -15 * US - 20 * US);
}

/* The same at the far end of a span, which shares the bound of its near end */
static bool prompt_stamp_is_spans_away(struct scene *scene)
{
	begin(scene, 200000);
	for (int i = 0; i < 14; i++)
		sample(scene, i * 4 * MS, 0, false);
	return violated(scene, 51800 * US, -15 * US - 2 * US - 2360);
}

/* The samples are @delay_ns late. Midway between two, skew and drift both go the way of @sign. */
static bool drift_within_a_span(struct scene *scene, s64 delay_ns, int sign)
{
	begin(scene, 200000);
	for (int i = 0; i < 14; i++)
		sample(scene, i * 4 * MS, 0, !delay_ns);
	return violated(scene, 34 * MS, sign * (2 * US + 400) - delay_ns);
}

/* The rate is measured well, and then wanders for an hour with no sample. */
static bool wander_while_idle(void)
{
	struct tsync_rate rate = {};
	struct tsync_epoch epoch;

	tsync_rate_init(&rate, SECOND / TICK_NS, TSYNC_CRYSTAL_PPB);
	for (u64 ns = BEGIN_NS; ns < 100 * SECOND; ns += 10 * MS) {
		const struct tsync_sample sample = { .point = { ns / TICK_NS, ns } };

		if (!tsync_rate_add(&rate, &sample))
			continue;
		tsync_rate_measure(&rate, ns, US);
		tsync_rate_next_period(&rate, ns);
	}
	tsync_rate_limit(&rate, 3700 * SECOND, &epoch);
	return epoch.faster_ppb < 3600 * 20 || epoch.slower_ppb < 3600 * 20;
}

int violated_corners(void)
{
	static struct scene scene;

	return step_back_past_a_sample(&scene) + slower_than_the_floor(&scene) +
	       drift_within_a_span(&scene, 0, 1) + drift_within_a_span(&scene, 15 * US, -1) +
	       prompt_stamp_is_spans_away(&scene) + misread_lower_stake(&scene) +
	       prompt_stamp_is_the_furthest(&scene) + cold_and_then_late(&scene) +
	       wander_while_idle();
}
