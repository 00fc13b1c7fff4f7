/* SPDX-License-Identifier: GPL-2.0 */
/* The offset from one clock to another. As in Perfetto, each holds until the next. */
#ifndef SOURCES_OFFSETS_H
#define SOURCES_OFFSETS_H

#include <kernel_shim.h>

/* Readings of one offset can lie this far apart, if the reader was held up between two clocks. */
#define OFFSET_NOISE_NS (2 * NSEC_PER_MSEC)

/* The offset was first seen at @ns, and last at @until_ns. */
struct offset_point {
	u64 ns;
	u64 until_ns;
	s64 offset_ns;
};

struct offsets {
	struct offset_point *points;
	size_t count;
};

/* Points may come in any order. False if there are too many. */
bool offsets_add(struct offsets *offsets, u64 ns, s64 offset_ns);
void offsets_sort(struct offsets *offsets);

/* The point in force at @ns. The first serves for earlier times too. NULL if there is none. */
const struct offset_point *offsets_find(const struct offsets *offsets, u64 ns);

/* That point's offset, or 0 */
s64 offsets_at(const struct offsets *offsets, u64 ns);

/* The time that becomes @shifted_ns once its offset is added */
u64 offsets_undo(const struct offsets *offsets, u64 shifted_ns);

/*
 * Most clocks stop during a suspend, so their offset to BOOTTIME jumps. Returns the size
 * of the jump if @ns lies between the readings before and after one, and otherwise 0.
 */
u64 offsets_doubt(const struct offsets *offsets, u64 ns);

#endif /* SOURCES_OFFSETS_H */
