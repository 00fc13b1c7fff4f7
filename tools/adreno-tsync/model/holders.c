// SPDX-License-Identifier: GPL-2.0
#include "model/holders.h"
#include "util/order.h"

struct run {
	struct batch *batch;
	const struct context *context;
};

static int by_start(const void *first, const void *second)
{
	const struct batch *a = ((const struct run *)first)->batch;
	const struct batch *b = ((const struct run *)second)->batch;

	return ORDER(a->start, b->start) ?: ORDER(b->end, a->end);
}

static struct run *list_runs(const struct timeline *timeline, size_t *count)
{
	struct run *runs = NULL;

	*count = 0;
	for (size_t row = 0; row < timeline->context_count; row++) {
		const struct context *context = timeline->contexts[row];

		for (size_t i = 0; i < context->count; i++) {
			struct batch *batch = &context->batches[i];

			if (batch_timed(batch) && !batch->concurrent) {
				runs = array_grow(runs, *count, sizeof(*runs));
				runs[(*count)++] = (struct run){ batch, context };
			} else if (batch->active_inferred) {
				batch->active = batch->end - batch->start;
			}
		}
	}
	SORT(runs, *count, by_start);
	return runs;
}

/*
 * The time that the GPU spent changing rings as @batch was put aside or resumed.
 * It falls between the batch's start and end, but is not the batch's own work.
 */
static u64 switching_ns(const struct timeline *timeline, const struct batch *batch,
			struct span hold)
{
	const struct point_list *switches = &timeline->points.of[SERIES_PREEMPTION];
	size_t i = points_first_from(switches, hold.from);
	u64 ns = 0;

	if (hold.from == batch->start && hold.to == batch->end)
		return 0;
	for (i -= !!i; i < switches->count && switches->all[i].span.from < hold.to; i++)
		if (switches->all[i].span.from > batch->start &&
		    switches->all[i].span.to < batch->end)
			ns += span_overlap(hold, switches->all[i].span);
	return min_t(u64, ns, hold.to - hold.from);
}

static void add_hold(struct timeline *timeline, const struct run *run, u64 from, u64 to)
{
	size_t count = timeline->holds.count;

	if (run->batch->active_inferred)
		run->batch->active += to - from -
				      switching_ns(timeline, run->batch, (struct span){ from, to });
	timeline->holders = array_grow(timeline->holders, count, sizeof(*timeline->holders));
	timeline->holders[count] = run->context;
	spans_add(&timeline->holds, from, to);
}

void holders_find(struct timeline *timeline)
{
	size_t count, depth = 0;
	struct run *runs = list_runs(timeline, &count);
	u64 now = 0;

	/* The unfinished runs are a stack, kept in the part of the list that is done with. */
	for (size_t next = 0; next <= count; next++) {
		u64 next_start = next < count ? runs[next].batch->start : TSYNC_NEVER;

		while (depth && now < next_start) {
			const struct run *top = &runs[depth - 1];
			u64 until = min_t(u64, top->batch->end, next_start);

			if (until > now) {
				add_hold(timeline, top, now, until);
				now = until;
			}
			if (top->batch->end <= now)
				depth--;
		}
		now = next_start;
		if (next < count)
			runs[depth++] = runs[next];
	}
	free(runs);
}

static int by_context(const void *a, const void *b)
{
	return ORDER(((const struct holder *)a)->context->row,
		     ((const struct holder *)b)->context->row);
}

static int by_longest(const void *a, const void *b)
{
	return ORDER(((const struct holder *)b)->ns, ((const struct holder *)a)->ns) ?:
	       by_context(a, b);
}

static void sum_by_context(struct holders *holders)
{
	size_t kept = 0;

	SORT(holders->all, holders->count, by_context);
	for (size_t i = 0; i < holders->count; i++) {
		if (kept && holders->all[kept - 1].context == holders->all[i].context)
			holders->all[kept - 1].ns += holders->all[i].ns;
		else
			holders->all[kept++] = holders->all[i];
	}
	holders->count = kept;
	SORT(holders->all, holders->count, by_longest);
}

void holders_tally(struct holders *holders, const struct timeline *timeline, struct span span,
		   const struct context *except)
{
	const struct spans *holds = &timeline->holds;
	size_t before = holders->count;

	for (size_t i = spans_first_reaching(holds, span.from);
	     i < holds->count && holds->all[i].from < span.to; i++) {
		u64 ns = span_overlap(holds->all[i], span);

		if (!ns || timeline->holders[i] == except)
			continue;
		holders->all = array_grow(holders->all, holders->count, sizeof(*holders->all));
		holders->all[holders->count++] = (struct holder){ timeline->holders[i], ns };
	}
	if (holders->count > before)
		sum_by_context(holders);
}

struct span holder_span(const struct timeline *timeline, const struct context *context,
			struct span span)
{
	const struct spans *holds = &timeline->holds;
	struct cluster held = {};

	for (size_t i = spans_first_reaching(holds, span.from);
	     i < holds->count && holds->all[i].from < span.to; i++)
		if (timeline->holders[i] == context)
			cluster_add(&held, span_common(holds->all[i], span));
	return held.span;
}
