/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells text whose lines were cut off at one width, as by a pager. A number that has lost its
 * last digits still parses, so the sign is in the values: KGSL's retired event is the longest
 * line, and ends in numbers whose size its earlier ones foretell.
 */
#ifndef SOURCES_TEXT_WIDTHS_H
#define SOURCES_TEXT_WIDTHS_H

#include "formats/ftrace_line.h"

struct width_count {
	u64 lines;
	u64 too_small;
};

/**
 * struct widths - what the lines so far have shown. All zeroes is none.
 * @widest: the length of the longest event
 * @at_widest: the retired events of that length, and how many end in too small a number
 * @narrower: the same of the others
 * @gpu_end: the ticks at which the latest batch ended
 */
struct widths {
	size_t widest;
	struct width_count at_widest;
	struct width_count narrower;
	u64 gpu_end;
};

/* Give it each line that is an event, of any kind. */
void widths_note(struct widths *widths, const struct ftrace_line *line, size_t length);
bool widths_are_cut(const struct widths *widths);

/* Whether @line is a retired event, and its last number cannot have lost a digit */
bool widths_ends_whole(const struct ftrace_line *line);

/* Forgets what a cut may have changed in @kgsl. Unless that is its end, it can still be timed. */
void widths_drop_ends(struct item_kgsl *kgsl);

#endif /* SOURCES_TEXT_WIDTHS_H */
