// SPDX-License-Identifier: GPL-2.0
#include "sources/limits.h"
#include "sources/offsets.h"
#include "util/memory.h"
#include "util/order.h"

/* NTP slews a clock by at most one part in this many. */
#define MAX_SLEW	2000
/* Perfetto takes a new snapshot before slewing has moved a clock this far. */
#define MAX_DRIFT_NS	(15 * NSEC_PER_MSEC)

bool offsets_add(struct offsets *offsets, u64 ns, s64 offset_ns)
{
	if (offsets->count == MAX_CLOCK_POINTS)
		return false;
	offsets->points = array_grow(offsets->points, offsets->count, sizeof(*offsets->points));
	offsets->points[offsets->count++] = (struct offset_point){ ns, ns, offset_ns };
	return true;
}

static int compare_points(const void *left, const void *right)
{
	const struct offset_point *a = left, *b = right;

	return ORDER(a->ns, b->ns);
}

void offsets_sort(struct offsets *offsets)
{
	SORT(offsets->points, offsets->count, compare_points);
}

static const struct offset_point *search(const struct offsets *offsets, u64 ns, bool shifted)
{
	size_t low = 0, high = offsets->count;

	if (!high)
		return NULL;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		const struct offset_point *point = &offsets->points[middle];

		if (point->ns + (shifted ? point->offset_ns : 0) <= ns)
			low = middle;
		else
			high = middle;
	}
	return &offsets->points[low];
}

const struct offset_point *offsets_find(const struct offsets *offsets, u64 ns)
{
	return search(offsets, ns, false);
}

s64 offsets_at(const struct offsets *offsets, u64 ns)
{
	const struct offset_point *point = search(offsets, ns, false);

	return point ? point->offset_ns : 0;
}

u64 offsets_undo(const struct offsets *offsets, u64 shifted_ns)
{
	const struct offset_point *point = search(offsets, shifted_ns, true);
	u64 ns;

	if (!point)
		return shifted_ns;
	ns = shifted_ns - point->offset_ns;
	/* A time that the clock slept through gets the last moment before the sleep. */
	if (point + 1 < offsets->points + offsets->count && (s64)ns >= (s64)point[1].ns)
		return point[1].ns - 1;
	return ns;
}

u64 offsets_doubt(const struct offsets *offsets, u64 ns)
{
	const struct offset_point *point = search(offsets, ns, false);
	u64 jump_ns, drift_ns;

	if (!point || point + 1 == offsets->points + offsets->count || ns <= point->until_ns)
		return 0;
	jump_ns = llabs(point[1].offset_ns - point->offset_ns);
	drift_ns = min_t(u64, (point[1].ns - point->until_ns) / MAX_SLEW, MAX_DRIFT_NS);
	return jump_ns > OFFSET_NOISE_NS + drift_ns ? jump_ns : 0;
}
