// SPDX-License-Identifier: GPL-2.0
#ifdef __KERNEL__
#include <linux/module.h>
#include <linux/vmalloc.h>
#endif

#include "harness.h"

static void on_batch(void *data, const struct adreno_tsync_batch *batch)
{
	struct harness *h = data;

	h->previous = h->last;
	h->last = *batch;
	h->records++;
}

static void on_clock(void *data, const struct adreno_tsync_clock *clock)
{
	struct harness *h = data;

	if (clock->cause != ADRENO_TSYNC_CAUSE_VERDICT && h->period_count < MAX_PERIODS)
		h->periods_ms[h->period_count++] = clock->period_ms;
}

static void on_lost(void *data, const struct adreno_tsync_lost *lost)
{
	((struct harness *)data)->lost_batches += lost->batches;
}

static void on_fault(void *data, const struct adreno_tsync_fault *fault)
{
	struct harness *h = data;

	h->fault = *fault;
	h->faults++;
}

int harness_init(struct kunit *test)
{
	const struct tsync_config config = {
		.nominal_hz = TSYNC_DEFAULT_HZ,
		.max_batches = MAX_BATCHES,
		.max_held = 8,
		.hold_ns = 16 * MS,
		.hang_ns = HANG_NS,
	};
	struct harness *h = kunit_kzalloc(test, sizeof(*h), GFP_KERNEL);
	struct tsync_sink sink = {
		.batch = on_batch, .clock = on_clock, .lost = on_lost, .fault = on_fault, .data = h
	};
	void *memory = h ? vzalloc(tsync_core_size(&config)) : NULL;

	if (!memory)
		return -ENOMEM;
	h->core = tsync_core_init(memory, &config, &sink);
	h->now_ns = 5 * SECOND;
	h->tick_mask = U64_MAX;
	test->priv = h;
	return 0;
}

void harness_exit(struct kunit *test)
{
	struct harness *h = test->priv;

	if (h)
		vfree(h->core);
}

u64 ticks_at(const struct harness *h, u64 ns)
{
	s64 drift_ns = (s64)(ns / US) * h->drift_ppb / MS;

	return ((ns + drift_ns) * 192 / 10000 + h->offset_ticks) & h->tick_mask;
}

struct adreno_tsync_clock clock_of(const struct harness *h)
{
	struct adreno_tsync_clock clock;

	tsync_core_clock(h->core, &clock);
	return clock;
}

struct tsync_event event_of(const struct harness *h, enum tsync_event_type type, u32 ctx, u32 ts)
{
	struct tsync_event event = { .ns = h->now_ns, .type = type, .ctx = ctx, .timestamp = ts };

	if (type == TSYNC_QUEUED) {
		event.task = (struct tsync_task){ 100 + ctx, 200 + ts, "thread" };
	} else if (type == TSYNC_RETIRED) {
		event.retired.start = ticks_at(h, h->now_ns);
		event.retired.end = event.retired.start;
	} else if (type != TSYNC_CONTEXT_CREATE) {
		event.sample.ticks = ticks_at(h, h->now_ns);
	}
	return event;
}

void send(struct harness *h, enum tsync_event_type type, u32 ctx, u32 timestamp)
{
	struct tsync_event event = event_of(h, type, ctx, timestamp);

	tsync_core_event(h->core, &event);
	pass(h, US);
}

void pass(struct harness *h, u64 ns)
{
	h->now_ns += ns;
	tsync_core_advance(h->core, h->now_ns);
}

void launch(struct harness *h, u32 ctx, u32 timestamp)
{
	send(h, TSYNC_QUEUED, ctx, timestamp);
	send(h, TSYNC_SUBMITTED, ctx, timestamp);
}

void retire(struct harness *h, u32 ctx, u32 timestamp)
{
	send(h, TSYNC_RETIRED, ctx, timestamp);
	pass(h, 2 * FRAME);
}

u64 frame(struct harness *h, u64 sample_late_ns)
{
	struct tsync_event event = event_of(h, TSYNC_SYNC, 1, ++h->timestamp);
	u64 start_ns = h->now_ns + MS;

	event.ns += sample_late_ns;
	tsync_core_event(h->core, &event);
	event.type = TSYNC_SUBMITTED;
	tsync_core_event(h->core, &event);

	pass(h, 3 * MS + 60 * US);
	event = event_of(h, TSYNC_RETIRED, 1, h->timestamp);
	event.retired.start = ticks_at(h, start_ns);
	event.retired.end = ticks_at(h, start_ns + 2 * MS);
	tsync_core_event(h->core, &event);
	/* The odd nanoseconds walk the samples through the phases of a tick. */
	pass(h, FRAME - 3 * MS - 60 * US + 7);
	return start_ns;
}

void frames_for(struct harness *h, u64 ns)
{
	u64 until_ns = h->now_ns + ns;

	while (h->now_ns < until_ns)
		frame(h, 0);
}

void expect_accurate(struct kunit *test, u64 ns)
{
	struct harness *h = test->priv;
	u64 start_ns = frame(h, 0);

	pass(h, 2 * FRAME);
	KUNIT_EXPECT_EQ(test, h->last.timestamp, h->timestamp);
	KUNIT_EXPECT_EQ(test, h->last.quality, 0);
	KUNIT_EXPECT_LE(test, abs((s64)(h->last.start_ns - start_ns)),
			min_t(u64, ns, h->last.error_ns));
}

MODULE_DESCRIPTION("KUnit tests of adreno_tsync's core");
MODULE_LICENSE("GPL");
