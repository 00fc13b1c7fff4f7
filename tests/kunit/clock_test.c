// SPDX-License-Identifier: GPL-2.0
/* Mostly the ways in which a clock of this kind has been seen to go wrong. */
#include "core/fit.h"
#include "harness.h"

static void large_rate_error_is_corrected(struct kunit *test)
{
	struct harness *h = test->priv;

	h->drift_ppb = 100000;
	frames_for(h, 1300 * MS);
	KUNIT_EXPECT_LE(test, abs(clock_of(h).rate_ppb - 100000), 100);
	expect_accurate(test, 200);
}

static void long_baseline_resolves_less_than_a_hertz(struct kunit *test)
{
	struct harness *h = test->priv;

	h->drift_ppb = 26;
	frames_for(h, 90 * SECOND);
	KUNIT_EXPECT_LE(test, abs(clock_of(h).rate_ppb - 26), 2);
}

static void schedule_doubles_stays_and_restarts(struct kunit *test)
{
	static const u32 expected_ms[] = { 20, 40, 80, 160, 320, 640, 1280, 2560, 5120, 10240,
					   20480, 40960, 60000, 60000, 60000, 20, 40 };
	struct harness *h = test->priv;
	size_t i;

	frames_for(h, 210 * SECOND);
	h->offset_ticks += 1000000;
	frames_for(h, 4 * FRAME);
	KUNIT_ASSERT_EQ(test, h->period_count, ARRAY_SIZE(expected_ms));
	for (i = 0; i < ARRAY_SIZE(expected_ms); i++)
		KUNIT_EXPECT_EQ(test, h->periods_ms[i], expected_ms[i]);
}

static void counter_of_any_age_and_origin(struct kunit *test)
{
	struct harness *h = test->priv;

	h->offset_ticks = 3650ULL * 86400 * TSYNC_DEFAULT_HZ;
	h->drift_ppb = -150000;
	frames_for(h, 3 * SECOND);
	expect_accurate(test, 200);
}

static void narrow_counter_keeps_its_epoch_through_idle_wraps(struct kunit *test)
{
	struct harness *h = test->priv;

	h->tick_mask = U32_MAX;
	frames_for(h, SECOND);
	pass(h, 600 * SECOND);
	frames_for(h, 10 * FRAME);
	KUNIT_EXPECT_EQ(test, clock_of(h).width, 32);
	KUNIT_EXPECT_EQ(test, clock_of(h).epoch, 1);
	expect_accurate(test, 200);
}

static void conversion_is_pure_and_wide(struct kunit *test)
{
	const struct tsync_point anchor = { 1ULL << 50, 1ULL << 55 };
	struct tsync_fit fit = {}, before;
	s64 seconds;

	tsync_fit_set(&fit, anchor, tsync_slope_of_hz(TSYNC_DEFAULT_HZ));
	memcpy(&before, &fit, sizeof(fit));
	/* Either side of the timecounter's 223 s. The slope is good to 0.15 ppb. */
	for (seconds = -100000; seconds <= 100000; seconds += abs(seconds) < 300 ? 1 : 100) {
		u64 ns = tsync_fit_ns(&fit, anchor.ticks + seconds * TSYNC_DEFAULT_HZ);

		KUNIT_ASSERT_LE(test, abs((s64)(ns - anchor.ns) - seconds * SECOND),
				1 + abs(seconds) / 6);
	}
	KUNIT_EXPECT_EQ(test, memcmp(&before, &fit, sizeof(fit)), 0);
}

static void late_samples_bend_neither_rate_nor_offset(struct kunit *test)
{
	struct harness *h = test->priv;
	int i;

	for (i = 0; i < 300; i++) {
		frame(h, i % 3 ? 1000 + i * 7919 % 4000 : 0);
		KUNIT_ASSERT_EQ(test, clock_of(h).rate_ppb, 0);
	}
	frame(h, 100 * US);
	expect_accurate(test, 60);
	KUNIT_EXPECT_EQ(test, clock_of(h).epoch, 1);
}

static void prompt_stamp_after_stalled_first_ones_is_no_step(struct kunit *test)
{
	struct harness *h = test->priv;
	int i;

	for (i = 0; i < 3; i++)
		frame(h, 300 * US);
	frames_for(h, 40 * FRAME);
	KUNIT_EXPECT_EQ(test, clock_of(h).epoch, 1);
	KUNIT_EXPECT_EQ(test, tsync_core_stats(h->core)->outliers, 0);
	expect_accurate(test, 200);
}

static void small_step_is_an_epoch_and_keeps_the_rate(struct kunit *test)
{
	struct harness *h = test->priv;
	s32 rate_ppb;

	h->drift_ppb = 50000;
	frames_for(h, 3 * SECOND);
	rate_ppb = clock_of(h).rate_ppb;
	h->offset_ticks -= 200 * 192 / 10;
	frames_for(h, 8 * FRAME);
	KUNIT_EXPECT_EQ(test, clock_of(h).epoch, 2);
	KUNIT_EXPECT_LE(test, abs(clock_of(h).step_ns - 200 * US), 200);
	KUNIT_EXPECT_LE(test, abs(clock_of(h).rate_ppb - rate_ppb), 50);
	expect_accurate(test, 200);
}

static void held_batch_keeps_its_own_epoch(struct kunit *test)
{
	struct harness *h = test->priv;
	u64 start_ns;

	frames_for(h, SECOND);
	start_ns = frame(h, 0);
	h->offset_ticks -= 19200000;
	frame(h, 0);
	KUNIT_EXPECT_EQ(test, h->last.epoch, 1);
	KUNIT_EXPECT_EQ(test, h->last.quality, 0);
	KUNIT_EXPECT_LE(test, abs((s64)(h->last.start_ns - start_ns)), 60);
}

static void future_outlier_flattens_nothing(struct kunit *test)
{
	struct harness *h = test->priv;

	frames_for(h, SECOND);
	h->offset_ticks += 1ULL << 32;
	frame(h, 0);
	h->offset_ticks = 0;
	frame(h, 0);
	KUNIT_EXPECT_EQ(test, h->last.quality, Q(IMPLAUSIBLE) | Q(NO_GPU_TIME));
	KUNIT_EXPECT_GT(test, h->last.start_ticks, 1ULL << 32);
	expect_accurate(test, 60);
	KUNIT_EXPECT_EQ(test, tsync_core_stats(h->core)->outliers, 1);
}

static void no_fit_gives_no_time(struct kunit *test)
{
	struct harness *h = test->priv;

	KUNIT_EXPECT_EQ(test, clock_of(h).reason, ADRENO_TSYNC_REASON_NO_SAMPLES);
	send(h, TSYNC_RETIRED, 1, 1);
	pass(h, SECOND);
	KUNIT_EXPECT_EQ(test, h->last.quality,
			Q(UNLOCKED) | Q(FEW_SAMPLES) | Q(NO_GPU_TIME) | Q(NO_SUBMIT));
	KUNIT_EXPECT_EQ(test, h->last.start_ns | h->last.end_ns | h->last.error_ns, 0);
}

static void lone_sample_may_be_cold(struct kunit *test)
{
	struct harness *h = test->priv;
	u64 start_ns;

	frames_for(h, SECOND);
	pass(h, SECOND);
	h->offset_ticks -= 19200000;
	start_ns = frame(h, 79 * US);
	pass(h, SECOND);
	KUNIT_EXPECT_FALSE(test, h->last.quality & ADRENO_TSYNC_Q_DOUBTFUL);
	KUNIT_EXPECT_LE(test, h->last.start_ns - start_ns, h->last.error_ns);
}

static void better_fit_does_not_reorder_a_ring(struct kunit *test)
{
	struct harness *h = test->priv;
	struct tsync_event retired;
	int i;

	for (i = 0; i < 100; i++)
		frame(h, 900);
	h->offset_ticks -= 17;	/* 900 ns late, like those before */
	send(h, TSYNC_SUBMITTED, 2, 1);
	send(h, TSYNC_SUBMITTED, 2, 2);
	pass(h, MS);
	retired = event_of(h, TSYNC_RETIRED, 2, 1);
	retired.ns += 50 * US;
	tsync_core_event(h->core, &retired);
	pass(h, 2 * FRAME);

	h->offset_ticks = 0;
	send(h, TSYNC_SYNC, 0, 0);
	retired.timestamp = 2;
	retired.ns = h->now_ns;
	retired.retired.end = ticks_at(h, h->now_ns - 50 * US);
	tsync_core_event(h->core, &retired);
	pass(h, 2 * FRAME);
	KUNIT_EXPECT_EQ(test, h->last.quality, Q(CLAMPED));
	KUNIT_EXPECT_EQ(test, h->last.start_ns, h->previous.end_ns);
}

static void erratic_counter_is_unreliable_until_it_mends(struct kunit *test)
{
	struct harness *h = test->priv;
	int i;

	frames_for(h, SECOND);
	for (i = 0; i < 20; i++) {
		h->offset_ticks = i % 2 * 100000 * i;
		frame(h, 0);
	}
	KUNIT_EXPECT_EQ(test, clock_of(h).state, ADRENO_TSYNC_STATE_UNRELIABLE);
	h->offset_ticks = 0;
	frames_for(h, 5 * FRAME);
	KUNIT_EXPECT_EQ(test, h->last.quality, Q(UNRELIABLE) | Q(NO_GPU_TIME));
	frames_for(h, SECOND);
	KUNIT_EXPECT_EQ(test, clock_of(h).state, ADRENO_TSYNC_STATE_LOCKED);
}

static void announced_steps_do_not_count_against_the_device(struct kunit *test)
{
	static const enum tsync_event_type warnings[] = { TSYNC_POWER, TSYNC_FAULT,
							  TSYNC_GMU_SYNC };
	struct harness *h = test->priv;
	int i;

	frames_for(h, SECOND);
	for (i = 0; i < 16 * ARRAY_SIZE(warnings); i++) {
		/* A power state of 0 is none in which the counter is known to run. */
		tsync_core_event(h->core, &(struct tsync_event){ .ns = h->now_ns,
								 .type = warnings[i / 16] });
		h->offset_ticks += 1000000;
		frames_for(h, 2 * FRAME);
		KUNIT_ASSERT_NE(test, clock_of(h).state, ADRENO_TSYNC_STATE_UNRELIABLE);
	}
	KUNIT_EXPECT_EQ(test, clock_of(h).epoch, 1 + i);
}

static void sync_that_comes_by_two_routes_is_one_sample(struct kunit *test)
{
	struct harness *h = test->priv;
	struct tsync_event sync = event_of(h, TSYNC_SYNC, 1, 1);

	tsync_core_event(h->core, &sync);
	sync.ns += 500;
	tsync_core_event(h->core, &sync);
	KUNIT_EXPECT_EQ(test, tsync_core_stats(h->core)->samples, 1);
}

static void sudden_change_of_rate_restarts_the_schedule(struct kunit *test)
{
	struct harness *h = test->priv;
	u64 ticks;

	frames_for(h, 45 * SECOND);
	ticks = ticks_at(h, h->now_ns);
	h->drift_ppb = 500;
	h->offset_ticks = ticks - ticks_at(h, h->now_ns);
	frames_for(h, 15 * SECOND);
	KUNIT_EXPECT_EQ(test, clock_of(h).epoch, 1);
	KUNIT_EXPECT_LE(test, abs(clock_of(h).rate_ppb - 500), 50);
}

static struct kunit_case clock_cases[] = {
	KUNIT_CASE(large_rate_error_is_corrected),
	KUNIT_CASE(long_baseline_resolves_less_than_a_hertz),
	KUNIT_CASE(schedule_doubles_stays_and_restarts),
	KUNIT_CASE(counter_of_any_age_and_origin),
	KUNIT_CASE(narrow_counter_keeps_its_epoch_through_idle_wraps),
	KUNIT_CASE(conversion_is_pure_and_wide),
	KUNIT_CASE(late_samples_bend_neither_rate_nor_offset),
	KUNIT_CASE(prompt_stamp_after_stalled_first_ones_is_no_step),
	KUNIT_CASE(small_step_is_an_epoch_and_keeps_the_rate),
	KUNIT_CASE(held_batch_keeps_its_own_epoch),
	KUNIT_CASE(future_outlier_flattens_nothing),
	KUNIT_CASE(no_fit_gives_no_time),
	KUNIT_CASE(lone_sample_may_be_cold),
	KUNIT_CASE(better_fit_does_not_reorder_a_ring),
	KUNIT_CASE(erratic_counter_is_unreliable_until_it_mends),
	KUNIT_CASE(announced_steps_do_not_count_against_the_device),
	KUNIT_CASE(sync_that_comes_by_two_routes_is_one_sample),
	KUNIT_CASE(sudden_change_of_rate_restarts_the_schedule),
	{}
};

static struct kunit_suite clock_suite = {
	.name = "adreno_tsync_clock",
	.init = harness_init,
	.exit = harness_exit,
	.test_cases = clock_cases,
};

kunit_test_suite(clock_suite);
