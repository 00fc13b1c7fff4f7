// SPDX-License-Identifier: GPL-2.0
#include "core/core.h"
#include "formats/event.h"
#include "sources/text/widths.h"

/* A number that has lost a digit is at most a tenth of what it was. This allows for slack. */
#define CUT_FACTOR 9
/* Some drivers give 32 bits of the counter, which can wrap in a batch of up to a second. */
#define WRAP_TICKS TSYNC_DEFAULT_HZ

#define ENDS_IN(line, member) \
	((line)->last_field->offset == offsetof(struct item, kgsl.retired.member))

enum ending { ENDING_UNKNOWN, ENDING_WHOLE, ENDING_TOO_SMALL };

static enum ending compare(u64 value, u64 expected)
{
	return value && value <= expected / CUT_FACTOR ? ENDING_TOO_SMALL : ENDING_WHOLE;
}

static enum ending judge_end_ticks(const struct item_kgsl *kgsl)
{
	u64 start = kgsl->retired.start, end = kgsl->retired.end;

	return start <= U32_MAX && (u32)(end - start) < WRAP_TICKS ? ENDING_WHOLE :
								     compare(end, start);
}

static enum ending judge_ending(const struct ftrace_line *line)
{
	const struct item_kgsl *kgsl = &line->item.kgsl;

	if (!line->event || !line->last_field || line->item.type != ITEM_KGSL ||
	    kgsl->kind != KGSL_RETIRED)
		return ENDING_UNKNOWN;
	if (ENDS_IN(line, active))
		return compare(kgsl->retired.active, kgsl->retired.end - kgsl->retired.start);
	if (ENDS_IN(line, gmu))
		return compare(kgsl->retired.gmu, kgsl->retired.end);
	if (ENDS_IN(line, ring))
		return compare(kgsl->retired.ring, kgsl->retired.start);
	if (ENDS_IN(line, end))
		return judge_end_ticks(kgsl);
	return ENDING_UNKNOWN;
}

bool widths_ends_whole(const struct ftrace_line *line)
{
	return judge_ending(line) == ENDING_WHOLE;
}

void widths_note(struct widths *widths, const struct ftrace_line *line, size_t length)
{
	const struct item_kgsl *kgsl = &line->item.kgsl;
	enum ending ending = judge_ending(line);
	struct width_count *count;
	bool preempted;

	if (length > widths->widest) {
		widths->narrower.lines += widths->at_widest.lines;
		widths->narrower.too_small += widths->at_widest.too_small;
		widths->at_widest = (struct width_count){};
		widths->widest = length;
	}
	if (ending == ENDING_UNKNOWN)
		return;
	/* Another batch ended inside this one, which may then have been active only briefly. */
	preempted = ENDS_IN(line, active) && widths->gpu_end > kgsl->retired.start;
	widths->gpu_end = kgsl->retired.end;
	count = length == widths->widest ? &widths->at_widest : &widths->narrower;
	count->lines++;
	count->too_small += ending == ENDING_TOO_SMALL && !preempted;
}

/* In whole text a small number makes its line narrower, so the widest have the fewest. */
bool widths_are_cut(const struct widths *widths)
{
	const struct width_count *wide = &widths->at_widest, *narrow = &widths->narrower;

	return (double)wide->too_small * (narrow->lines ?: 1) >
	       (double)narrow->too_small * wide->lines;
}

void widths_drop_ends(struct item_kgsl *kgsl)
{
	if (kgsl->kind != KGSL_RETIRED)
		return;
	if (judge_end_ticks(kgsl) == ENDING_TOO_SMALL) {
		kgsl->retired.start = 0;
		kgsl->retired.end = 0;
	}
	kgsl->retired.ring = 0;
	kgsl->retired.gmu = 0;
	kgsl->retired.active = 0;
}
