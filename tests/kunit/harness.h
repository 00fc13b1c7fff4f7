/* SPDX-License-Identifier: GPL-2.0 */
/* The core, fed by a noiseless GPU whose time the test advances. */
#ifndef TSYNC_HARNESS_H
#define TSYNC_HARNESS_H

#include <kunit/test.h>

#include "core/core.h"

#define US	1000LL
#define MS	(1000 * US)
#define SECOND	(1000 * MS)
#define FRAME	(10 * MS)
#define MAX_BATCHES	64
#define MAX_PERIODS	32
#define HANG_NS		SECOND
#define Q(name)		ADRENO_TSYNC_Q_##name

struct harness {
	struct tsync_core *core;
	u64 now_ns;
	s64 drift_ppb;
	u64 offset_ticks;
	u64 tick_mask;
	u32 timestamp;

	u32 records;
	struct adreno_tsync_batch last, previous;
	u32 periods_ms[MAX_PERIODS];
	u32 period_count;
	u64 lost_batches;
	u32 faults;
	struct adreno_tsync_fault fault;
};

int harness_init(struct kunit *test);
void harness_exit(struct kunit *test);

u64 ticks_at(const struct harness *h, u64 ns);
struct adreno_tsync_clock clock_of(const struct harness *h);

/* An event at the present time, with the counter's present value in every tick field */
struct tsync_event event_of(const struct harness *h, enum tsync_event_type type, u32 ctx, u32 ts);
void send(struct harness *h, enum tsync_event_type type, u32 ctx, u32 timestamp);
void pass(struct harness *h, u64 ns);

/* Queue and submit a batch; retire it and wait for its record. */
void launch(struct harness *h, u32 ctx, u32 timestamp);
void retire(struct harness *h, u32 ctx, u32 timestamp);

/* A batch in context 1, from 1 ms to 3 ms after its submission. Returns its true start. */
u64 frame(struct harness *h, u64 sample_late_ns);
void frames_for(struct harness *h, u64 ns);

/* Run one more frame and expect its record to be unflagged and within @ns of the truth. */
void expect_accurate(struct kunit *test, u64 ns);

#endif /* TSYNC_HARNESS_H */
