// SPDX-License-Identifier: GPL-2.0
#include "analysis/causes/waits.h"
#include "util/order.h"

/* How many of a context's latest waits can belong to one batch. A sync object has up to 32. */
#define LOOK_BACK 64

static int by_context_then_time(const void *first, const void *second)
{
	const struct kept_point *a = ((const struct wait *)first)->point;
	const struct kept_point *b = ((const struct wait *)second)->point;

	return ORDER(a->key, b->key) ?: ORDER(a->span.from, b->span.from);
}

struct waits waits_list(const struct timeline *timeline)
{
	static const enum series_id kinds[] = {
		SERIES_FENCE_WAIT, SERIES_BATCH_WAIT, SERIES_HARDWARE_FENCE
	};
	struct waits waits = {};

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		const struct point_list *list = &timeline->points.of[kinds[kind]];

		for (size_t i = 0; i < list->count; i++) {
			waits.all = array_grow(waits.all, waits.count, sizeof(*waits.all));
			waits.all[waits.count++] = (struct wait){ &list->all[i], kinds[kind] };
		}
	}
	SORT(waits.all, waits.count, by_context_then_time);
	return waits;
}

static size_t first_after(const struct waits *waits, u32 id, u64 ns)
{
	const struct wait key = { .point = &(struct kept_point){ .span.from = ns, .key = id } };
	size_t low = 0, high = waits->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (by_context_then_time(&waits->all[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* When @wait let @batch go, or 0 if it did not hold that one */
static u64 release_of(const struct wait *wait, const struct batch *batch, u64 previous_arrival)
{
	struct span span = wait->point->span;

	if (wait->series != SERIES_HARDWARE_FENCE)
		return span.to <= (batch->submit ?: batch->start) ? span.to : 0;
	/* The GMU waits for these after the submit, and only then puts the batch on a ring. */
	if (span.from < previous_arrival)
		return 0;
	return min_t(u64, span.to, batch->ring ?: batch->start);
}

const struct wait *waits_last_for(const struct waits *waits, const struct context *context,
				  const struct batch *batch, u64 *end_ns)
{
	u32 id = context->key.id;
	size_t end = first_after(waits, id, batch->submit ?: batch->start);
	const struct wait *found = NULL;

	*end_ns = 0;
	for (size_t i = end; i && end - i < LOOK_BACK && waits->all[i - 1].point->key == id; i--) {
		u64 ns = release_of(&waits->all[i - 1], batch,
				    batch > context->batches ? batch_arrival(batch - 1) : 0);

		if (ns > *end_ns) {
			*end_ns = ns;
			found = &waits->all[i - 1];
		}
	}
	return found;
}

static char *name_batch(const struct timeline *timeline, u32 id, u32 timestamp)
{
	for (size_t i = FIRST_FROM(timeline->by_id, timeline->context_count, id);
	     i < timeline->context_count && timeline->by_id[i].id == id; i++) {
		const struct context *context = timeline->by_id[i].context;
		u32 first = context->batches[0].timestamp;

		if (timestamp - first <= context->batches[context->count - 1].timestamp - first)
			return xasprintf("batch %u of %s", timestamp, context->title);
	}
	return xasprintf("batch %u of ctx %u", timestamp, id);
}

char *wait_describe(const struct wait *wait, const struct timeline *timeline)
{
	const struct kept_point *point = wait->point;
	u32 id, timestamp;
	char *batch, *text;

	if (wait->series == SERIES_HARDWARE_FENCE)
		return xasprintf("a hardware fence, in the GMU");
	if (wait->series == SERIES_BATCH_WAIT)
		return name_batch(timeline, point_number(point, 1), (s64)point->value);
	if (!fence_is_batch(point->text, &id, &timestamp))
		return xasprintf("fence '%s'", point->text);
	batch = name_batch(timeline, id, timestamp);
	text = xasprintf("fence '%s', which is %s", point->text, batch);
	free(batch);
	return text;
}
