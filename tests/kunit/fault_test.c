// SPDX-License-Identifier: GPL-2.0
#include "harness.h"

#define EMPTIED	(Q(FAULTED) | Q(REPLAYED) | Q(NO_GPU_TIME))
/* A fault's start is dated by ticks. This is one, rounded up. */
#define TICK_NS	53

/* Returns when the GPU was back. */
static u64 reset(struct harness *h)
{
	struct tsync_event event;

	pass(h, 300 * MS);
	event = event_of(h, TSYNC_POWER, 0, 0);
	event.power_state = TSYNC_KGSL_ACTIVE;
	tsync_core_event(h->core, &event);
	pass(h, US);
	return event.ns;
}

static void recover(struct harness *h, u32 ctx, u32 timestamp, u32 action)
{
	struct tsync_event event = event_of(h, TSYNC_RECOVERY, ctx, timestamp);

	event.action = action;
	tsync_core_event(h->core, &event);
	pass(h, US);
}

static void retire_with(struct harness *h, u32 ctx, u32 timestamp, u32 recovery, u32 flags)
{
	struct tsync_event event = event_of(h, TSYNC_RETIRED, ctx, timestamp);

	event.retired.recovery = recovery;
	event.flags = flags;
	tsync_core_event(h->core, &event);
}

static void three_events_are_one_fault(struct kunit *test)
{
	struct harness *h = test->priv;
	u64 began_ns, fault_ns, resumed_ns;

	launch(h, 2, 7);
	launch(h, 1, 1);
	began_ns = h->now_ns;
	retire(h, 2, 7);
	fault_ns = h->now_ns;
	send(h, TSYNC_FAULT, 1, 1);
	send(h, TSYNC_GPU_FAULT, 1, 1);
	resumed_ns = reset(h);
	recover(h, 1, 1, TSYNC_KGSL_SKIPCMD);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->faults, 1);
	KUNIT_EXPECT_EQ(test, h->fault.pid, 101);
	KUNIT_EXPECT_LE(test, began_ns - h->fault.began_ns, TICK_NS);
	KUNIT_EXPECT_EQ(test, h->fault.fault_ns, fault_ns);
	KUNIT_EXPECT_EQ(test, h->fault.resumed_ns, resumed_ns);
}

/* Send an event that carries the present ticks 3 ms from now. Returns the present time. */
static u64 send_late(struct harness *h, enum tsync_event_type type, u32 ctx, u32 timestamp)
{
	struct tsync_event event = event_of(h, type, ctx, timestamp);
	u64 true_ns = h->now_ns;

	pass(h, 3 * MS);
	event.ns = h->now_ns;
	tsync_core_event(h->core, &event);
	return true_ns;
}

static void expect_hang_from(struct kunit *test, u32 ctx, u32 timestamp, u64 began_ns)
{
	struct harness *h = test->priv;

	send(h, TSYNC_GPU_FAULT, ctx, timestamp);
	reset(h);
	KUNIT_EXPECT_LE(test, abs((s64)(h->fault.began_ns - began_ns)), TICK_NS);
}

static void a_late_retired_event_does_not_shorten_it(struct kunit *test)
{
	struct harness *h = test->priv;

	frames_for(h, SECOND);
	launch(h, 2, 1);
	launch(h, 2, 2);
	pass(h, MS);
	expect_hang_from(test, 2, 2, send_late(h, TSYNC_RETIRED, 2, 1));
}

static void a_late_submitted_event_does_not_shorten_it(struct kunit *test)
{
	struct harness *h = test->priv;
	struct tsync_event sync;

	frames_for(h, SECOND);
	send(h, TSYNC_QUEUED, 2, 1);
	sync = event_of(h, TSYNC_SYNC, 2, 1);
	tsync_core_event(h->core, &sync);
	expect_hang_from(test, 2, 1, send_late(h, TSYNC_SUBMITTED, 2, 1));
}

static void ticks_from_before_a_sleep_do_not_date_it(struct kunit *test)
{
	struct harness *h = test->priv;
	u64 began_ns;

	frames_for(h, SECOND);
	pass(h, SECOND);
	/* The counter comes back so that the last batch's end would read as 1 ms from now. */
	h->offset_ticks = ticks_at(h, h->now_ns - SECOND - 8 * MS) - ticks_at(h, h->now_ns);
	send(h, TSYNC_GMU_SYNC, 0, 0);
	send(h, TSYNC_QUEUED, 2, 1);
	began_ns = h->now_ns;
	send(h, TSYNC_SUBMITTED, 2, 1);
	pass(h, 3 * MS);
	expect_hang_from(test, 2, 1, began_ns);
}

static void a_replay_that_faults_is_a_second_fault(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	send(h, TSYNC_FAULT, 1, 1);
	recover(h, 1, 1, TSYNC_KGSL_REPLAY);
	send(h, TSYNC_SUBMITTED, 1, 1);
	/* Of the second, only the recovery is heard. */
	recover(h, 1, 1, TSYNC_KGSL_SKIPCMD);
	send(h, TSYNC_SUBMITTED, 1, 1);
	retire(h, 1, 1);
	KUNIT_EXPECT_EQ(test, h->faults, 2);
	KUNIT_EXPECT_EQ(test, h->last.quality, EMPTIED);
}

static void skipcmd_alone_blames_the_batch_before(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	launch(h, 1, 2);
	send(h, TSYNC_SUBMITTED, 1, 1);
	send(h, TSYNC_SUBMITTED, 1, 2);
	retire_with(h, 1, 1, 0, 0);
	retire_with(h, 1, 2, TSYNC_KGSL_SKIPCMD, 0);
	tsync_core_flush(h->core);
	KUNIT_EXPECT_EQ(test, h->previous.quality, EMPTIED);
	KUNIT_EXPECT_EQ(test, h->last.quality & EMPTIED, Q(REPLAYED));
}

static void skipframe_ends_with_the_frame(struct kunit *test)
{
	struct harness *h = test->priv;

	launch(h, 1, 1);
	retire_with(h, 1, 1, TSYNC_KGSL_SKIPFRAME, 0);
	launch(h, 1, 2);
	retire_with(h, 1, 2, 0, TSYNC_KGSL_END_OF_FRAME);
	launch(h, 1, 3);
	retire(h, 1, 3);
	KUNIT_EXPECT_EQ(test, h->previous.quality, Q(SKIPPED) | Q(NO_GPU_TIME));
	KUNIT_EXPECT_FALSE(test, h->last.quality & (Q(SKIPPED) | Q(NO_GPU_TIME)));
}

static void a_fault_may_name_no_context_or_two(struct kunit *test)
{
	struct harness *h = test->priv;

	send(h, TSYNC_GPU_FAULT, 0, 0);
	reset(h);
	KUNIT_EXPECT_EQ(test, h->faults, 1);
	KUNIT_EXPECT_FALSE(test, h->fault.ctx || h->fault.began_ns);

	send(h, TSYNC_GPU_FAULT, 0, 0);
	send(h, TSYNC_GPU_FAULT, 4, 1);
	reset(h);
	KUNIT_EXPECT_EQ(test, h->faults, 2);
	KUNIT_EXPECT_EQ(test, h->fault.ctx, 4);

	send(h, TSYNC_GPU_FAULT, 1, 1);
	send(h, TSYNC_GPU_FAULT, 4, 2);
	reset(h);
	KUNIT_EXPECT_EQ(test, h->faults, 4);
}

static void a_gpu_that_stays_dead_is_reported(struct kunit *test)
{
	struct harness *h = test->priv;

	send(h, TSYNC_GPU_FAULT, 1, 1);
	KUNIT_EXPECT_LE(test, tsync_core_advance(h->core, h->now_ns), h->now_ns + 5 * SECOND);
	KUNIT_EXPECT_EQ(test, h->faults, 0);
	pass(h, 5 * SECOND);
	KUNIT_EXPECT_EQ(test, h->faults, 1);
	KUNIT_EXPECT_EQ(test, h->fault.resumed_ns, 0);
}

static void lost_events_leave_its_length_unknown(struct kunit *test)
{
	const struct adreno_tsync_lost lost = { .where = ADRENO_TSYNC_LOST_TRACE };
	struct harness *h = test->priv;

	launch(h, 1, 1);
	tsync_core_lost(h->core, &lost, NULL);
	send(h, TSYNC_GPU_FAULT, 1, 1);
	tsync_core_lost(h->core, &lost, NULL);
	reset(h);
	KUNIT_EXPECT_EQ(test, h->faults, 1);
	KUNIT_EXPECT_FALSE(test, h->fault.began_ns || h->fault.resumed_ns);
}

static struct kunit_case fault_cases[] = {
	KUNIT_CASE(three_events_are_one_fault),
	KUNIT_CASE(a_late_retired_event_does_not_shorten_it),
	KUNIT_CASE(a_late_submitted_event_does_not_shorten_it),
	KUNIT_CASE(ticks_from_before_a_sleep_do_not_date_it),
	KUNIT_CASE(a_replay_that_faults_is_a_second_fault),
	KUNIT_CASE(skipcmd_alone_blames_the_batch_before),
	KUNIT_CASE(skipframe_ends_with_the_frame),
	KUNIT_CASE(a_fault_may_name_no_context_or_two),
	KUNIT_CASE(a_gpu_that_stays_dead_is_reported),
	KUNIT_CASE(lost_events_leave_its_length_unknown),
	{}
};

static struct kunit_suite fault_suite = {
	.name = "adreno_tsync_fault",
	.init = harness_init,
	.exit = harness_exit,
	.test_cases = fault_cases,
};

kunit_test_suite(fault_suite);
