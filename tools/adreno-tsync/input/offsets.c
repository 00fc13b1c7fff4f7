// SPDX-License-Identifier: GPL-2.0
#include "input/limits.h"
#include "input/offsets.h"
#include "util/memory.h"

bool offsets_add(struct offsets *offsets, u64 ns, s64 offset_ns)
{
	if (offsets->count == MAX_CLOCK_POINTS)
		return false;
	offsets->points = array_grow(offsets->points, offsets->count, sizeof(*offsets->points));
	offsets->points[offsets->count++] = (struct offset_point){ ns, offset_ns };
	return true;
}

static int compare_points(const void *left, const void *right)
{
	const struct offset_point *a = left, *b = right;

	return a->ns < b->ns ? -1 : a->ns > b->ns;
}

void offsets_sort(struct offsets *offsets)
{
	if (offsets->count)
		qsort(offsets->points, offsets->count, sizeof(*offsets->points), compare_points);
}

s64 offsets_at(const struct offsets *offsets, u64 ns)
{
	size_t low = 0, high = offsets->count;

	if (!high)
		return 0;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (offsets->points[middle].ns <= ns)
			low = middle;
		else
			high = middle;
	}
	return offsets->points[low].offset_ns;
}
