/* SPDX-License-Identifier: GPL-2.0 */
/* The offset from one clock to another. As in Perfetto, each holds until the next. */
#ifndef TOOL_OFFSETS_H
#define TOOL_OFFSETS_H

#include <kernel_shim.h>

struct offset_point {
	u64 ns;
	s64 offset_ns;
};

struct offsets {
	struct offset_point *points;
	size_t count;
};

/* Points may come in any order. False if there are too many. */
bool offsets_add(struct offsets *offsets, u64 ns, s64 offset_ns);
void offsets_sort(struct offsets *offsets);

/* The first offset serves for earlier times too. 0 if there is none. */
s64 offsets_at(const struct offsets *offsets, u64 ns);

#endif /* TOOL_OFFSETS_H */
