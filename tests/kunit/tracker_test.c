// SPDX-License-Identifier: GPL-2.0
#include "core/hole.h"
#include "harness.h"

#define ABANDONED	(Q(NEVER_RETIRED) | Q(NO_GPU_TIME))

static void equal_timestamps_in_two_contexts(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 5);
	launch(h, 2, 5);
	retire(h, 2, 5);
	retire(h, 1, 5);
	KUNIT_EXPECT_EQ(test, h->records, 2);
	KUNIT_EXPECT_EQ(test, h->previous.pid, 102);
	KUNIT_EXPECT_EQ(test, h->last.pid, 101);
}

static void reused_id_is_another_context(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	send(h, TSYNC_CONTEXT_DETACH, 1, 0);
	KUNIT_EXPECT_EQ(test, h->records, 0);
	send(h, TSYNC_CONTEXT_DESTROY, 1, 0);
	KUNIT_EXPECT_EQ(test, h->last.quality, ABANDONED | Q(DETACHED));

	/* And again with no context events at all */
	launch(h, 1, 1);
	launch(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->last.quality, ABANDONED);
	retire(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->records, 3);
	KUNIT_EXPECT_FALSE(test, h->last.quality & (Q(REPLAYED) | Q(NO_SUBMIT)));
}

static void replay_gives_one_record_of_the_last_run(struct kunit *test)
{
	struct harness *h = test->priv;
	u64 replayed_ns;

	launch(h, 1, 1);
	send(h, TSYNC_FAULT, 1, 1);
	pass(h, FRAME);
	replayed_ns = h->now_ns;
	send(h, TSYNC_SUBMITTED, 1, 1);
	retire(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->records, 1);
	KUNIT_EXPECT_EQ(test, h->last.quality & ~Q(UNLOCKED), Q(REPLAYED) | Q(FAULTED));
	KUNIT_EXPECT_LE(test, abs((s64)(h->last.submit_ns - replayed_ns)), 100);
}

static void expired_marker_overtakes_nothing(struct kunit *test)
{
	struct harness *h = test->priv;
	struct tsync_event marker = { .ns = h->now_ns, .type = TSYNC_RETIRED, .ctx = 1,
				      .timestamp = 2, .retired.inflight = -1 };

	launch(h, 1, 1);
	send(h, TSYNC_QUEUED, 1, 2);
	tsync_core_event(h->core, &marker);
	retire(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->records, 2);
	KUNIT_EXPECT_EQ(test, h->previous.quality, Q(SKIPPED) | Q(NO_GPU_TIME));
	KUNIT_EXPECT_NE(test, h->last.start_ns, 0);
}

static void later_retire_abandons_across_the_wrap(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, U32_MAX);
	send(h, TSYNC_QUEUED, 1, 0);
	launch(h, 1, 1);
	retire(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->records, 2);
	KUNIT_EXPECT_EQ(test, h->previous.timestamp, U32_MAX);
	KUNIT_EXPECT_EQ(test, h->previous.quality, ABANDONED);
	KUNIT_EXPECT_EQ(test, tsync_core_stats(h->core)->never_submitted, 1);
}

static void sync_object_disturbs_nothing(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 7);
	send(h, TSYNC_QUEUED, 1, 0);
	retire(h, 1, 7);
	KUNIT_EXPECT_EQ(test, h->records, 1);
	KUNIT_EXPECT_EQ(test, h->last.tid, 207);
}

static void flushed_timestamps_do_not_haunt_the_next_owner(struct kunit *test)
{
	struct harness *h = test->priv;
	u32 timestamp;

	launch(h, 1, 100);
	tsync_core_flush(h->core);
	launch(h, 1, 99);
	launch(h, 1, 100);
	retire(h, 1, 99);
	retire(h, 1, 100);
	KUNIT_EXPECT_EQ(test, h->records, 3);

	/* And on a KGSL with no queued events */
	launch(h, 2, 100);
	tsync_core_flush(h->core);
	for (timestamp = 99; timestamp <= 100; timestamp++) {
		send(h, TSYNC_SUBMITTED, 2, timestamp);
		retire(h, 2, timestamp);
	}
	KUNIT_EXPECT_EQ(test, h->records, 6);
}

static void batch_given_up_behind_an_unseen_one_has_one_record(struct kunit *test)
{
	struct harness *h = test->priv;

	/* An earlier spell of tracking ended with a batch in flight. */
	launch(h, 1, 100);
	tsync_core_flush(h->core);
	launch(h, 1, 200);
	pass(h, 2 * HANG_NS);
	KUNIT_EXPECT_EQ(test, h->records, 2);
	retire(h, 1, 199);
	KUNIT_EXPECT_EQ(test, h->records, 3);
	retire(h, 1, 200);
	KUNIT_EXPECT_EQ(test, h->records, 3);
	KUNIT_EXPECT_EQ(test, h->last.timestamp, 199);
}

static void batch_that_outlives_two_flushes_has_one_record(struct kunit *test)
{
	struct harness *h = test->priv;
	u32 timestamp;

	for (timestamp = 5; timestamp <= 6; timestamp++) {
		launch(h, 1, timestamp);
		tsync_core_flush(h->core);
	}
	for (timestamp = 4; timestamp <= 6; timestamp++)
		retire(h, 1, timestamp);
	KUNIT_EXPECT_EQ(test, h->records, 3);
	KUNIT_EXPECT_EQ(test, tsync_core_stats(h->core)->repeated, 2);
}

static void lapped_profiling_slot_is_not_believed(struct kunit *test)
{
	struct harness *h = test->priv;
	u64 submit_ns;

	frames_for(h, SECOND);
	submit_ns = h->now_ns;
	launch(h, 2, 1);
	launch(h, 2, 2);
	frames_for(h, 90 * FRAME);
	retire(h, 2, 1);
	KUNIT_EXPECT_EQ(test, h->last.quality, 0);
	frames_for(h, 40 * FRAME);
	retire(h, 2, 2);
	KUNIT_EXPECT_EQ(test, h->last.quality, Q(UNLOCKED) | Q(TICKS_DOUBTED));
	KUNIT_EXPECT_LE(test, h->last.start_ns - h->last.error_ns, submit_ns + 10 * US);
}

static void hang_is_reported_once(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	KUNIT_EXPECT_NE(test, tsync_core_advance(h->core, h->now_ns), TSYNC_NEVER);
	pass(h, HANG_NS - MS);
	KUNIT_EXPECT_EQ(test, h->records, 0);
	pass(h, 2 * MS);
	KUNIT_EXPECT_EQ(test, h->last.quality, ABANDONED);
	KUNIT_EXPECT_EQ(test, tsync_core_advance(h->core, h->now_ns), TSYNC_NEVER);
	retire(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->records, 1);
	KUNIT_EXPECT_EQ(test, tsync_core_stats(h->core)->repeated, 1);
}

static void backlog_that_moves_is_no_hang(struct kunit *test)
{
	struct harness *h = test->priv;
	u32 timestamp;

	for (timestamp = 1; timestamp <= 4; timestamp++)
		launch(h, 1, timestamp);
	for (timestamp = 1; timestamp <= 4; timestamp++) {
		pass(h, HANG_NS * 3 / 4);
		retire(h, 1, timestamp);
	}
	KUNIT_EXPECT_EQ(test, h->records, 4);
	KUNIT_EXPECT_EQ(test, tsync_core_stats(h->core)->never_retired, 0);
}

static void duplicates_give_no_second_record(struct kunit *test)
{
	struct harness *h = test->priv;
	struct tsync_event submitted = event_of(h, TSYNC_SUBMITTED, 1, 1);
	struct tsync_event retired = event_of(h, TSYNC_RETIRED, 1, 1);

	tsync_core_event(h->core, &submitted);
	tsync_core_event(h->core, &submitted);
	tsync_core_event(h->core, &retired);
	tsync_core_event(h->core, &retired);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->records, 1);
	KUNIT_EXPECT_FALSE(test, h->last.quality & Q(REPLAYED));
}

static void runaway_context_evicts_only_itself(struct kunit *test)
{
	struct harness *h = test->priv;
	u32 timestamp;

	launch(h, 2, 1);
	for (timestamp = 1; timestamp <= 10 * MAX_BATCHES; timestamp++)
		launch(h, 3, timestamp);
	KUNIT_EXPECT_EQ(test, h->last.quality, ABANDONED | Q(CUT_SHORT));
	retire(h, 2, 1);
	KUNIT_EXPECT_EQ(test, h->last.tid, 201);
	KUNIT_EXPECT_NE(test, h->last.start_ns, 0);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->records, 1 + 10 * MAX_BATCHES);
}

static void owner_is_forgotten_when_the_id_may_have_changed_hands(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 5);
	retire(h, 1, 5);
	send(h, TSYNC_SUBMITTED, 1, 6);
	retire(h, 1, 6);
	KUNIT_EXPECT_EQ(test, h->last.pid, 101);
	send(h, TSYNC_SUBMITTED, 1, 1);
	retire(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->last.pid, 0);

	launch(h, 2, 1);
	tsync_core_flush(h->core);
	retire(h, 2, 2);
	KUNIT_EXPECT_EQ(test, h->last.pid, 0);
}

static void ids_that_share_a_slot_keep_their_own_batches(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	launch(h, 1 + TSYNC_CONTEXTS, 2);
	retire(h, 1 + TSYNC_CONTEXTS, 2);
	retire(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->records, 2);
	KUNIT_EXPECT_EQ(test, h->previous.pid, 101 + TSYNC_CONTEXTS);
	KUNIT_EXPECT_EQ(test, h->last.pid, 101);
}

static void contexts_beyond_the_table_have_one_record_each(struct kunit *test)
{
	struct harness *h = test->priv;
	const struct tsync_stats *stats = tsync_core_stats(h->core);
	u32 ctx;

	for (ctx = 1; ctx <= 3 * TSYNC_CONTEXTS; ctx++)
		launch(h, ctx, 1);
	for (ctx = 1; ctx <= 3 * TSYNC_CONTEXTS; ctx++)
		send(h, TSYNC_RETIRED, ctx, 1);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->records, 3 * TSYNC_CONTEXTS);
	KUNIT_EXPECT_GE(test, stats->no_submit, 2 * TSYNC_CONTEXTS);
	KUNIT_EXPECT_EQ(test, stats->lost_events, stats->no_submit);
}

static void dropped_events_are_tallied_by_id_and_not_by_slot(struct kunit *test)
{
	struct tsync_hole *hole = kunit_kzalloc(test, sizeof(*hole), GFP_KERNEL);
	struct harness *h = test->priv;
	struct tsync_event retired = event_of(h, TSYNC_RETIRED, 1 + TSYNC_CONTEXTS, 1);

	KUNIT_ASSERT_NOT_NULL(test, hole);
	launch(h, 1, 1);
	launch(h, 1 + TSYNC_CONTEXTS, 1);
	tsync_hole_add(hole, &retired);
	tsync_core_lost(h->core, &(struct adreno_tsync_lost){}, hole);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->lost_batches, 1);
	KUNIT_EXPECT_EQ(test, h->records, 1);
	KUNIT_EXPECT_EQ(test, h->last.ctx, 1);
}

static void short_hole_does_not_end_a_longer_one(struct kunit *test)
{
	struct harness *h = test->priv;
	struct adreno_tsync_lost hole = { .where = ADRENO_TSYNC_LOST_TRACE };

	/* Two CPUs' data begin late, at different times. */
	hole.to_ns = h->now_ns + 20 * FRAME;
	tsync_core_lost(h->core, &hole, NULL);
	hole.to_ns = h->now_ns + FRAME;
	hole.cpu = 1;
	tsync_core_lost(h->core, &hole, NULL);
	pass(h, 10 * FRAME);
	launch(h, 1, 1);
	pass(h, 20 * FRAME);
	launch(h, 1, 2);
	send(h, TSYNC_CONTEXT_CREATE, 1, 0);
	pass(h, FRAME);
	KUNIT_EXPECT_EQ(test, h->previous.quality & ~Q(DETACHED),
			Q(RETIRE_LOST) | Q(EVENTS_LOST) | Q(NO_GPU_TIME));
	KUNIT_EXPECT_EQ(test, h->last.quality & ~Q(DETACHED), ABANDONED);
}

static void recovery_alone_marks_a_fault(struct kunit *test)
{
	struct harness *h = test->priv;
	struct tsync_event retired;

	launch(h, 1, 1);
	retired = event_of(h, TSYNC_RETIRED, 1, 1);
	retired.retired.recovery = 2;
	tsync_core_event(h->core, &retired);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_TRUE(test, h->last.quality & Q(FAULTED));
}

static void garbled_ids_keep_no_real_context_out(struct kunit *test)
{
	struct harness *h = test->priv;
	u32 id;

	for (id = 0x10000; id < 0x12000; id++) {
		launch(h, id, 1);
		pass(h, 10 * NSEC_PER_USEC);
	}
	tsync_core_flush(h->core);
	frames_for(h, NSEC_PER_SEC);
	expect_accurate(test, 1000);
}

static struct kunit_case tracker_cases[] = {
	KUNIT_CASE(equal_timestamps_in_two_contexts),
	KUNIT_CASE(reused_id_is_another_context),
	KUNIT_CASE(replay_gives_one_record_of_the_last_run),
	KUNIT_CASE(expired_marker_overtakes_nothing),
	KUNIT_CASE(later_retire_abandons_across_the_wrap),
	KUNIT_CASE(sync_object_disturbs_nothing),
	KUNIT_CASE(flushed_timestamps_do_not_haunt_the_next_owner),
	KUNIT_CASE(batch_given_up_behind_an_unseen_one_has_one_record),
	KUNIT_CASE(batch_that_outlives_two_flushes_has_one_record),
	KUNIT_CASE(lapped_profiling_slot_is_not_believed),
	KUNIT_CASE(hang_is_reported_once),
	KUNIT_CASE(backlog_that_moves_is_no_hang),
	KUNIT_CASE(duplicates_give_no_second_record),
	KUNIT_CASE(runaway_context_evicts_only_itself),
	KUNIT_CASE(owner_is_forgotten_when_the_id_may_have_changed_hands),
	KUNIT_CASE(ids_that_share_a_slot_keep_their_own_batches),
	KUNIT_CASE(contexts_beyond_the_table_have_one_record_each),
	KUNIT_CASE(garbled_ids_keep_no_real_context_out),
	KUNIT_CASE(dropped_events_are_tallied_by_id_and_not_by_slot),
	KUNIT_CASE(short_hole_does_not_end_a_longer_one),
	KUNIT_CASE(recovery_alone_marks_a_fault),
	{}
};

static struct kunit_suite tracker_suite = {
	.name = "adreno_tsync_tracker",
	.init = harness_init,
	.exit = harness_exit,
	.test_cases = tracker_cases,
};

kunit_test_suite(tracker_suite);
