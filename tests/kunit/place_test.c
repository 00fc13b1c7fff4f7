// SPDX-License-Identifier: GPL-2.0
/* With a locked clock, ticks that cannot be right get no time. */
#include "core/preemption.h"
#include "harness.h"

static int locked_init(struct kunit *test)
{
	int err = harness_init(test);

	if (!err)
		frames_for(test->priv, SECOND);
	return err;
}

/* The retired event, now, of a batch that ran between those times before it */
static struct tsync_event ran(struct harness *h, u32 timestamp, u64 start_ago_ns, u64 end_ago_ns)
{
	struct tsync_event event = event_of(h, TSYNC_RETIRED, 2, timestamp);

	event.retired.start = ticks_at(h, h->now_ns - start_ago_ns);
	event.retired.end = ticks_at(h, h->now_ns - end_ago_ns);
	return event;
}

static u32 quality_of(struct harness *h, struct tsync_event retired)
{
	tsync_core_event(h->core, &retired);
	pass(h, 2 * FRAME);
	return h->last.quality;
}

static void unseen_batch_needs_a_prompt_retire(struct kunit *test)
{
	struct harness *h = test->priv;

	pass(h, 3 * FRAME);
	KUNIT_EXPECT_EQ(test, quality_of(h, ran(h, 1, 2 * FRAME, FRAME)),
			Q(NO_SUBMIT) | Q(DISJOINT) | Q(NO_GPU_TIME));
	KUNIT_EXPECT_FALSE(test, quality_of(h, ran(h, 2, MS, 50 * US)) & Q(NO_GPU_TIME));
}

static void unseen_batch_cannot_start_before_its_ring_was_free(struct kunit *test)
{
	struct harness *h = test->priv;

	KUNIT_EXPECT_EQ(test, quality_of(h, ran(h, 1, 500 * MS, 50 * US)),
			Q(NO_SUBMIT) | Q(IMPLAUSIBLE) | Q(NO_GPU_TIME));
}

static void impossible_optional_ticks_are_left_unknown(struct kunit *test)
{
	struct harness *h = test->priv;
	struct tsync_event retired;

	launch(h, 2, 1);
	pass(h, 2 * MS);
	retired = ran(h, 1, MS, 50 * US);
	retired.retired.ring = retired.retired.end;
	retired.retired.gmu = retired.retired.start;
	retired.retired.active = 2 * (retired.retired.end - retired.retired.start);
	KUNIT_EXPECT_EQ(test, quality_of(h, retired), 0);
	KUNIT_EXPECT_EQ(test, h->last.ring_ns, 0);
	KUNIT_EXPECT_EQ(test, h->last.gmu_retire_ns, 0);
	KUNIT_EXPECT_EQ(test, h->last.active_ns, 0);
}

static void step_back_in_the_last_batch_widens_its_bound(struct kunit *test)
{
	struct harness *h = test->priv;
	u64 end_ns;

	launch(h, 2, 1);
	pass(h, 5 * MS);
	end_ns = h->now_ns - 50 * US;
	KUNIT_EXPECT_EQ(test, quality_of(h, ran(h, 1, 4 * MS, 50 * US + 210 * US)),
			Q(UNLOCKED) | Q(LATE_RETIRE));
	KUNIT_EXPECT_LE(test, end_ns - h->last.end_ns, h->last.error_ns);
}

static u64 own_ns(struct tsync_runs *runs, s32 rb, u64 start_ns, u64 end_ns)
{
	const struct adreno_tsync_batch batch = {
		.rb = rb, .start_ns = start_ns, .end_ns = end_ns
	};

	return tsync_runs_add(runs, &batch);
}

static void batches_inside_another_are_taken_off_it_once(struct kunit *test)
{
	struct tsync_runs *runs = kunit_kzalloc(test, sizeof(*runs), GFP_KERNEL);

	KUNIT_EXPECT_EQ(test, own_ns(runs, 0, 1, 5), 4);
	KUNIT_EXPECT_EQ(test, own_ns(runs, 0, 30, 40), 10);
	KUNIT_EXPECT_EQ(test, own_ns(runs, 1, 20, 50), 20);
	KUNIT_EXPECT_EQ(test, own_ns(runs, TSYNC_COMPUTE_RING, 15, 60), 45);
	KUNIT_EXPECT_EQ(test, own_ns(runs, 2, 10, 110), 70);
}

static void too_many_batches_to_remember_are_admitted(struct kunit *test)
{
	struct tsync_runs *runs = kunit_kzalloc(test, sizeof(*runs), GFP_KERNEL);

	for (u64 ns = 10; ns <= 10 * TSYNC_RECENT_RUNS; ns += 10)
		own_ns(runs, 0, ns, ns + 1);
	KUNIT_EXPECT_EQ(test, runs->whole_from_ns, 0);
	own_ns(runs, 0, MS, MS + 1);
	KUNIT_EXPECT_EQ(test, runs->whole_from_ns, 10);
	KUNIT_EXPECT_EQ(test, own_ns(runs, 2, 15, 2 * MS + 15), 2 * MS - TSYNC_RECENT_RUNS);
}

static struct kunit_case place_cases[] = {
	KUNIT_CASE(unseen_batch_needs_a_prompt_retire),
	KUNIT_CASE(unseen_batch_cannot_start_before_its_ring_was_free),
	KUNIT_CASE(impossible_optional_ticks_are_left_unknown),
	KUNIT_CASE(step_back_in_the_last_batch_widens_its_bound),
	KUNIT_CASE(batches_inside_another_are_taken_off_it_once),
	KUNIT_CASE(too_many_batches_to_remember_are_admitted),
	{}
};

static struct kunit_suite place_suite = {
	.name = "adreno_tsync_place",
	.init = locked_init,
	.exit = harness_exit,
	.test_cases = place_cases,
};

kunit_test_suite(place_suite);
