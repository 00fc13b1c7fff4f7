/* SPDX-License-Identifier: GPL-2.0 */
/* A trace's series in memory, for looking up by time */
#ifndef MODEL_POINTS_H
#define MODEL_POINTS_H

#include "core/core.h"
#include "formats/known_markers.h"
#include "formats/series.h"
#include "util/spans.h"

/**
 * struct kept_point - a point of a series, with a span's two edges joined
 * @span: its time. A value or a mark has no length; a span that never ended reaches TSYNC_NEVER.
 * @value: in the series' unit, or NAN for unknown
 * @text: its name, or "". Equal texts are the same pointer. It is as the trace gave it.
 * @pid: for a series that has KEY_PID
 * @tid: for one that has KEY_TID
 * @key: for one that has KEY_NUMBER
 * @numbers: the item's second, third and fourth, cut to 32 bits
 * @outer_back: in their place for a marker: how far back in the list its parent is, or 0
 */
struct kept_point {
	struct span span;
	double value;
	const char *text;
	s32 pid;
	s32 tid;
	u32 key;
	union {
		u32 numbers[3];
		u32 outer_back;
	};
};

/* In the order of span.from */
struct point_list {
	struct kept_point *all;
	size_t count;
};

/**
 * struct points - all zeroes is empty
 * @of: by the id of the series
 * @texts: each different name, once
 * @open: while loading, the spans that have begun and not ended
 */
struct points {
	struct point_list of[SERIES_IDS];
	struct kept_text *texts;
	struct open_spans *open;
};

/* The item's number @n, which counts from 0 and must not be 0: that one made the value. */
static inline u32 point_number(const struct kept_point *point, int n)
{
	return point->numbers[n - 1];
}

/* The marker that @marker is inside, or NULL. One whose end was lost holds nothing. */
static inline const struct kept_point *marker_outer(const struct kept_point *marker)
{
	const struct kept_point *outer = marker - marker->outer_back;

	return outer != marker && outer->span.to != TSYNC_NEVER ? outer : NULL;
}

/* The innermost of @marker and those around it that has any of @roles, or NULL */
const struct kept_point *marker_within(const struct kept_point *marker, u32 roles);

/* The enum marker_role of its text */
u32 point_roles(const struct kept_point *point);

/* Its text without digits, since names carry ids and sizes. Equal stems are the same pointer. */
const char *point_stem(const struct kept_point *point);

/* Points must come in order of time. */
void points_add(struct points *points, const struct point *point);
void points_free(struct points *points);

/* The index of the first that begins at or after @ns */
size_t points_first_from(const struct point_list *list, u64 ns);

/* For a value with no keys: the one in force at @ns, or NULL before the first */
const struct kept_point *points_value_at(const struct point_list *list, u64 ns);

/*
 * For a value with no keys: its mean over the part of @span in which it is known and above 0,
 * or NAN. @whole tells whether that is all of it.
 */
double points_mean(const struct point_list *list, struct span span, bool *whole);

#endif /* MODEL_POINTS_H */
