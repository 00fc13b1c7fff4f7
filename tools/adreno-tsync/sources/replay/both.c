// SPDX-License-Identifier: GPL-2.0
/* Gives one replay to two sinks */
#include "sources/input.h"

#define CALLBACKS 8

_Static_assert(offsetof(struct input_sink, as_recorded) == CALLBACKS * sizeof(void (*)(void)),
	       "input_replay_both() must pass on every callback");

#define PASS_ON(sinks, callback, ...)						\
	do {									\
		const struct input_sink *sink = (sinks), *end = sink + 2;	\
										\
		for (; sink < end; sink++)					\
			if (sink->callback)					\
				sink->callback(sink->data, __VA_ARGS__);	\
	} while (0)

static void pass_batch(void *sinks, const struct adreno_tsync_batch *batch)
{
	PASS_ON(sinks, batch, batch);
}

static void pass_clock(void *sinks, const struct adreno_tsync_clock *clock)
{
	PASS_ON(sinks, clock, clock);
}

static void pass_lost(void *sinks, const struct item_hole *hole)
{
	PASS_ON(sinks, lost, hole);
}

static void pass_fault(void *sinks, const struct adreno_tsync_fault *fault)
{
	PASS_ON(sinks, fault, fault);
}

static void pass_sample(void *sinks, u64 ns, s64 late_ns)
{
	PASS_ON(sinks, sample, ns, late_ns);
}

static void pass_point(void *sinks, const struct point *point)
{
	PASS_ON(sinks, point, point);
}

static void pass_sched(void *sinks, const struct item *item)
{
	PASS_ON(sinks, sched, item);
}

static void pass_stage(void *sinks, u64 ns, const struct item_stage *stage)
{
	PASS_ON(sinks, stage, ns, stage);
}

void input_replay_both(struct input *input, const struct input_sink *a, const struct input_sink *b,
		       struct input_totals *totals)
{
	struct input_sink sinks[] = { *a, *b };
	const struct input_sink both = {
		.batch = a->batch || b->batch ? pass_batch : NULL,
		.clock = a->clock || b->clock ? pass_clock : NULL,
		.lost = a->lost || b->lost ? pass_lost : NULL,
		.fault = a->fault || b->fault ? pass_fault : NULL,
		.sample = a->sample || b->sample ? pass_sample : NULL,
		.point = a->point || b->point ? pass_point : NULL,
		.sched = a->sched || b->sched ? pass_sched : NULL,
		.stage = a->stage || b->stage ? pass_stage : NULL,
		.as_recorded = a->as_recorded,
		.data = sinks,
	};

	input_replay(input, &both, totals);
}
