// SPDX-License-Identifier: GPL-2.0
#include "analysis/causes/waits.h"
#include "analysis/sentences.h"
#include "util/order.h"

/* How many of a context's latest waits can belong to one batch. A sync object has up to 32. */
#define LOOK_BACK 64
/* Quest 2 cuts a fence's name at this length, and so may cut the batch's number at its end. */
#define CUT_NAME_LENGTH	73
/* KGSL tells of a merged fence's members one straight after another. */
#define TOGETHER_NS	(50 * NSEC_PER_USEC)

static int by_context_then_time(const void *first, const void *second)
{
	const struct kept_point *a = ((const struct gpu_wait *)first)->point;
	const struct kept_point *b = ((const struct gpu_wait *)second)->point;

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
			waits.all[waits.count++] = (struct gpu_wait){ &list->all[i], kinds[kind] };
		}
	}
	SORT(waits.all, waits.count, by_context_then_time);
	return waits;
}

static size_t first_after(const struct waits *waits, u32 id, u64 ns)
{
	const struct gpu_wait key = { .point = &(struct kept_point){ .span.from = ns, .key = id } };

	return SORTED_AFTER(waits->all, waits->count, &key, by_context_then_time);
}

/* When @wait let @batch go, or 0 if it did not hold that one */
static u64 release_of(const struct gpu_wait *wait, const struct batch *batch, u64 previous_arrival)
{
	struct span span = wait->point->span;

	if (wait->series != SERIES_HARDWARE_FENCE)
		return span.to <= (batch->submit ?: batch->start) ? span.to : 0;
	/* The GMU waits for these after the submit, and only then puts the batch on a ring. */
	if (span.from < previous_arrival)
		return 0;
	return min_t(u64, span.to, batch->ring ?: batch->start);
}

const struct gpu_wait *waits_last_for(const struct waits *waits, const struct context *context,
				      const struct batch *batch, u64 *end_ns)
{
	u32 id = context->key.id;
	size_t end = first_after(waits, id, batch->submit ?: batch->start);
	const struct gpu_wait *found = NULL;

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

static char *name_batch(const struct timeline *timeline, u32 id, u32 timestamp,
			const struct context **holder)
{
	for (size_t i = FIRST_FROM(timeline->by_id, timeline->context_count, id);
	     i < timeline->context_count && timeline->by_id[i].id == id; i++) {
		const struct context *context = timeline->by_id[i].context;
		u32 first = context->batches[0].timestamp;

		if (timestamp - first <= context->batches[context->count - 1].timestamp - first) {
			*holder = context;
			return xasprintf("batch %u of %s", timestamp, context->title);
		}
	}
	return xasprintf("batch %u of ctx %u", timestamp, id);
}

static char *name_wait(const struct gpu_wait *wait, const struct timeline *timeline,
		       const struct context **holder)
{
	const struct kept_point *point = wait->point;
	u32 id, timestamp;
	char *batch, *text;

	*holder = NULL;
	if (wait->series == SERIES_HARDWARE_FENCE)
		return xasprintf("a hardware fence, in the GMU");
	if (wait->series == SERIES_BATCH_WAIT)
		return name_batch(timeline, point_number(point, 1), (s64)point->value, holder);
	if (strlen(point->text) == CUT_NAME_LENGTH || !fence_is_batch(point->text, &id, &timestamp))
		return xasprintf("fence '%s'", point->text);
	batch = name_batch(timeline, id, timestamp, holder);
	text = xasprintf("fence '%s', which is %s", point->text, batch);
	free(batch);
	return text;
}

static bool near(u64 a, u64 b)
{
	return elapsed(a, b) + elapsed(b, a) <= TOGETHER_NS;
}

/* KGSL begins and ends its waits for all the members of a merged fence together. */
static bool merged_with(const struct gpu_wait *a, const struct gpu_wait *b)
{
	return a->series == SERIES_FENCE_WAIT && b->series == a->series &&
	       a->point->key == b->point->key && near(a->point->span.from, b->point->span.from) &&
	       near(a->point->span.to, b->point->span.to);
}

/* When the fence that is named "DRIVER TIMELINE: SEQNO" was signalled during its wait, or 0 */
static u64 signalled_ns(const struct kept_point *fence, const struct timeline *timeline)
{
	const struct point_list *signals = &timeline->points.of[SERIES_FENCE_SIGNAL];

	for (size_t i = points_first_from(signals, fence->span.from);
	     i < signals->count && signals->all[i].span.from <= fence->span.to; i++) {
		char ending[ITEM_TEXT_LEN + 32];
		size_t length = snprintf(ending, sizeof(ending), " %s: %.0f", signals->all[i].text,
					 signals->all[i].value);

		if (strlen(fence->text) >= length &&
		    !strcmp(fence->text + strlen(fence->text) - length, ending))
			return signals->all[i].span.from;
	}
	return 0;
}

char *wait_describe(const struct gpu_wait *wait, const struct waits *waits,
		    const struct timeline *timeline, const struct context **holder)
{
	const struct gpu_wait *first = wait, *last = wait;
	char *text = NULL;

	while (first > waits->all && merged_with(first - 1, wait))
		first--;
	while (last + 1 < waits->all + waits->count && merged_with(last + 1, wait))
		last++;
	/* The member that held the batch is the one whose signal ended the wait. */
	for (const struct gpu_wait *member = first; first < last && member <= last; member++)
		if (near(signalled_ns(member->point, timeline), member->point->span.to))
			return name_wait(member, timeline, holder);
	for (const struct gpu_wait *member = first; member <= last; member++) {
		const struct context *own;
		char *name = name_wait(member, timeline, &own);

		*holder = member == first || own == *holder ? own : NULL;
		sentence_extend(&text, "%s%s", text ? " or " : "", name);
		free(name);
	}
	return text;
}
