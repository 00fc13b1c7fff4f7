// SPDX-License-Identifier: GPL-2.0
#include "report/holders.h"
#include "report/order.h"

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
			} else if (batch->active_inferred && batch_timed(batch)) {
				batch->active = batch->end - batch->start;
			}
		}
	}
	SORT(runs, *count, by_start);
	return runs;
}

static void add_hold(struct timeline *timeline, const struct run *run, u64 from, u64 to)
{
	size_t count = timeline->holds.count;

	if (run->batch->active_inferred)
		run->batch->active += to - from;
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

static void credit(struct holders *holders, const struct context *context, u64 ns)
{
	size_t i = 0;

	while (i < holders->count && holders->all[i].context != context)
		i++;
	if (i == holders->count) {
		holders->all = array_grow(holders->all, holders->count++, sizeof(*holders->all));
		holders->all[i].ns = 0;
	}
	for (ns += holders->all[i].ns; i && holders->all[i - 1].ns < ns; i--)
		holders->all[i] = holders->all[i - 1];
	holders->all[i] = (struct holder){ context, ns };
}

void holders_tally(struct holders *holders, const struct timeline *timeline, struct span span,
		   const struct context *except)
{
	const struct spans *holds = &timeline->holds;

	for (size_t i = spans_first_reaching(holds, span.from);
	     i < holds->count && holds->all[i].from < span.to; i++) {
		u64 ns = elapsed(max_t(u64, holds->all[i].from, span.from),
				 min_t(u64, holds->all[i].to, span.to));

		if (ns && timeline->holders[i] != except)
			credit(holders, timeline->holders[i], ns);
	}
}
