// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "model/points.h"
#include "util/memory.h"

/* Android's own tools nest markers no deeper. Any that are have no parent. */
#define MAX_DEPTH 128

struct kept_text {
	UT_hash_handle hh;
	const char *stem;
	u32 roles;
	char text[];
};

struct span_key {
	const char *text;
	u32 id;
	s32 pid;
	s32 tid;
	u32 key;
};

/* The spans with one key that have not ended, as indexes into their list. The last ends first. */
struct open_spans {
	struct span_key key;
	size_t *stack;
	size_t depth;
	UT_hash_handle hh;
};

static const char *keep_text(struct points *points, const char *text);

static void classify(struct points *points, struct kept_text *kept)
{
	const struct known_marker *known = known_marker(kept->text, U32_MAX);
	char stem[ITEM_TEXT_LEN + 1];

	marker_stem(stem, kept->text, ITEM_TEXT_LEN);
	kept->stem = keep_text(points, stem);
	kept->roles = known ? known->roles : 0;
}

static const char *keep_text(struct points *points, const char *text)
{
	size_t length = strnlen(text, ITEM_TEXT_LEN);
	struct kept_text *kept;

	if (!length)
		return "";
	HASH_FIND(hh, points->texts, text, length, kept);
	if (!kept) {
		kept = xcalloc(1, sizeof(*kept) + length + 1);
		memcpy(kept->text, text, length);
		HASH_ADD(hh, points->texts, text, length, kept);
		classify(points, kept);
	}
	return kept->text;
}

static const struct kept_text *kept_text_of(const struct kept_point *point)
{
	return (const void *)(point->text - offsetof(struct kept_text, text));
}

u32 point_roles(const struct kept_point *point)
{
	return *point->text ? kept_text_of(point)->roles : 0;
}

const char *point_stem(const struct kept_point *point)
{
	return *point->text ? kept_text_of(point)->stem : point->text;
}

const struct kept_point *marker_within(const struct kept_point *marker, u32 roles)
{
	while (marker && !(point_roles(marker) & roles))
		marker = marker_outer(marker);
	return marker;
}

static struct open_spans *open_spans_of(struct points *points, const struct point *point)
{
	const struct item_series *item = point->item;
	u32 keys = point->series->keys;
	struct open_spans *open;
	/* A thread's end marker need not name its process. */
	struct span_key key = {
		.text = keys & KEY_TEXT ? keep_text(points, item->text) : NULL,
		.id = point->series->id,
		.pid = keys & KEY_TID ? 0 : item->pid,
		.tid = item->tid,
		.key = item->key,
	};

	HASH_FIND(hh, points->open, &key, sizeof(key), open);
	if (!open) {
		open = xcalloc(1, sizeof(*open));
		open->key = key;
		HASH_ADD(hh, points->open, key, sizeof(key), open);
	}
	return open;
}

static void forget(struct points *points, struct open_spans *open)
{
	HASH_DEL(points->open, open);
	free(open->stack);
	free(open);
}

void points_add(struct points *points, const struct point *point)
{
	struct point_list *list = &points->of[point->series->id % SERIES_IDS];
	const struct item_series *item = point->item;
	bool is_span = point->series->shape == SHAPE_SPAN;
	struct open_spans *open = is_span ? open_spans_of(points, point) : NULL;
	/* A change of clock offset can put a point slightly before the last. */
	u64 ns = max_t(u64, point->ns, list->count ? list->all[list->count - 1].span.from : 0);

	if (item->remark == REMARK_REPEAT)
		return;
	if (is_span && item->edge == EDGE_END) {
		if (open->depth)
			list->all[open->stack[--open->depth]].span.to = ns;
		if (!open->depth)
			forget(points, open);
		return;
	}
	if (is_span) {
		open->stack = array_grow(open->stack, open->depth, sizeof(*open->stack));
		open->stack[open->depth++] = list->count;
	}
	list->all = array_grow(list->all, list->count, sizeof(*list->all));
	list->all[list->count++] = (struct kept_point){
		.span = { ns, is_span ? TSYNC_NEVER : max_t(u64, ns, point_end_ns(point)) },
		.value = point->value,
		.text = keep_text(points, item->text),
		.pid = item->pid,
		.tid = item->tid,
		.key = item->key,
		.numbers = { item->numbers[1], item->numbers[2], item->numbers[3] },
	};
	if (point->series->id != SERIES_MARKER)
		return;
	list->all[list->count - 1].outer_back = 0;
	if (open->depth > 1 && open->depth <= MAX_DEPTH)
		list->all[list->count - 1].outer_back =
			list->count - 1 - open->stack[open->depth - 2];
}

void points_free(struct points *points)
{
	struct kept_text *text, *next;

	while (points->open)
		forget(points, points->open);
	HASH_ITER(hh, points->texts, text, next) {
		HASH_DEL(points->texts, text);
		free(text);
	}
	for (int id = 0; id < SERIES_IDS; id++)
		free(points->of[id].all);
}

size_t points_first_from(const struct point_list *list, u64 ns)
{
	return FIRST_FROM(list->all, list->count, ns);
}

const struct kept_point *points_value_at(const struct point_list *list, u64 ns)
{
	size_t after = points_first_from(list, ns + 1);

	return after ? &list->all[after - 1] : NULL;
}

double points_mean(const struct point_list *list, struct span span, bool *whole)
{
	size_t i = points_first_from(list, span.from + 1);
	double sum = 0, known_ns = 0;

	span.to = max_t(u64, span.to, span.from + 1);
	for (i -= !!i; i < list->count && list->all[i].span.from < span.to; i++) {
		u64 until = i + 1 < list->count ? list->all[i + 1].span.from : span.to;
		u64 ns = span_overlap(span, (struct span){ list->all[i].span.from, until });

		if (list->all[i].value > 0) {
			sum += list->all[i].value * ns;
			known_ns += ns;
		}
	}
	*whole = known_ns == span.to - span.from;
	return known_ns ? sum / known_ns : NAN;
}
