// SPDX-License-Identifier: GPL-2.0
/* Through dropped events, each batch either has a record or is counted lost, never both. */
#include "core/hole.h"
#include "harness.h"

struct dropped {
	enum tsync_event_type type;
	u32 timestamp;
};

/* One run of dropped events of context 1 */
#define DROP(test, ...) do { \
	static const struct dropped list[] = { __VA_ARGS__ }; \
	drop(test, list, ARRAY_SIZE(list)); \
} while (0)

static void drop(struct kunit *test, const struct dropped *list, size_t count)
{
	struct tsync_hole *hole = kunit_kzalloc(test, sizeof(*hole), GFP_KERNEL);
	struct harness *h = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, hole);
	for (; count; count--, list++) {
		struct tsync_event event = event_of(h, list->type, 1, list->timestamp);

		tsync_hole_add(hole, &event);
	}
	tsync_core_lost(h->core, &(struct adreno_tsync_lost){}, hole);
}

static void hole_is_counted_exactly(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	launch(h, 1, 2);
	DROP(test, { TSYNC_RETIRED, 1 }, { TSYNC_SUBMITTED, 3 }, { TSYNC_SUBMITTED, 4 });
	KUNIT_EXPECT_EQ(test, h->lost_batches, 1);

	retire(h, 1, 2);
	KUNIT_EXPECT_TRUE(test, h->last.quality & Q(EVENTS_LOST));
	retire(h, 1, 3);
	send(h, TSYNC_CONTEXT_DESTROY, 1, 0);
	KUNIT_EXPECT_EQ(test, h->records, 2);
	KUNIT_EXPECT_EQ(test, h->lost_batches, 2);

	/* The end of the context can be dropped too. */
	launch(h, 1, 1);
	DROP(test, { TSYNC_CONTEXT_DESTROY });
	KUNIT_EXPECT_EQ(test, h->lost_batches, 3);
}

static void batch_that_was_given_up_is_not_also_lost(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	launch(h, 1, 2);
	pass(h, 2 * HANG_NS);
	DROP(test, { TSYNC_RETIRED, 1 }, { TSYNC_SUBMITTED, 3 });
	KUNIT_EXPECT_EQ(test, h->lost_batches, 0);
	DROP(test, { TSYNC_SUBMITTED, 4 }, { TSYNC_RETIRED, 2 }, { TSYNC_RETIRED, 3 });
	KUNIT_EXPECT_EQ(test, h->lost_batches, 1);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->records, 2);
	KUNIT_EXPECT_EQ(test, h->lost_batches, 2);
}

static void dropped_replay_is_no_new_batch(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	DROP(test, { TSYNC_SUBMITTED, 1 }, { TSYNC_SUBMITTED, 2 }, { TSYNC_SUBMITTED, 2 });
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->records, 1);
	KUNIT_EXPECT_EQ(test, h->lost_batches, 1);
}

/* A folded sync stands for its submitted event, which comes too if another CPU's sync cuts in. */
static void repeat_before_a_dropped_end_is_no_new_batch(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	DROP(test, { TSYNC_SUBMITTED, 1 }, { TSYNC_RETIRED, 1 }, { TSYNC_CONTEXT_DESTROY });
	KUNIT_EXPECT_EQ(test, h->lost_batches, 1);

	/* Nor is a batch lost that has had its record. */
	launch(h, 1, 1);
	pass(h, 2 * HANG_NS);
	DROP(test, { TSYNC_RETIRED, 1 }, { TSYNC_CONTEXT_DESTROY });
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->records, 1);
	KUNIT_EXPECT_EQ(test, h->lost_batches, 1);
}

static void each_owner_of_an_id_is_counted_apart(struct kunit *test)
{
	struct harness *h = test->priv;

	DROP(test, { TSYNC_SUBMITTED, 1 });
	DROP(test, { TSYNC_CONTEXT_DESTROY },
	     { TSYNC_CONTEXT_CREATE }, { TSYNC_SUBMITTED, 1 }, { TSYNC_CONTEXT_DESTROY },
	     { TSYNC_CONTEXT_CREATE }, { TSYNC_SUBMITTED, 1 }, { TSYNC_SUBMITTED, 2 });
	KUNIT_EXPECT_EQ(test, h->lost_batches, 2);
	retire(h, 1, 1);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->records, 1);
	KUNIT_EXPECT_EQ(test, h->lost_batches, 3);
}

static struct kunit_case hole_cases[] = {
	KUNIT_CASE(hole_is_counted_exactly),
	KUNIT_CASE(batch_that_was_given_up_is_not_also_lost),
	KUNIT_CASE(dropped_replay_is_no_new_batch),
	KUNIT_CASE(repeat_before_a_dropped_end_is_no_new_batch),
	KUNIT_CASE(each_owner_of_an_id_is_counted_apart),
	{}
};

static struct kunit_suite hole_suite = {
	.name = "adreno_tsync_hole",
	.init = harness_init,
	.exit = harness_exit,
	.test_cases = hole_cases,
};

kunit_test_suite(hole_suite);
