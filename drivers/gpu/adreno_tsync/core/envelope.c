// SPDX-License-Identifier: GPL-2.0
#include "envelope.h"

#define BLOCK_NS	(50 * NSEC_PER_MSEC)
/*
 * At a break the counter may have stepped by too little to notice. So the window then
 * drops blocks that are older than the first of these, or whose age penalty exceeds the
 * second.
 */
#define BREAK_WINDOW_NS	(3ULL * NSEC_PER_SEC)
#define BREAK_AGED_NS	250ULL
/*
 * Blocks are tested for tilt, and leave the window, in groups of this many. With no
 * real tilt, the chance that three groups lie wholly one above another is one in eight
 * million.
 */
#define GROUP_BLOCKS	6

static const struct tsync_block *block_at(const struct tsync_envelope *envelope, u64 number)
{
	return &envelope->blocks[number % TSYNC_BLOCKS];
}

/*
 * Whether @new is later (@sign 1) or earlier (-1) than @old against the slope, after
 * @old's penalty
 */
static inline bool outdoes(const struct tsync_envelope *envelope, struct tsync_point new,
			   struct tsync_point old, int sign)
{
	s64 aged_ns = tsync_drift_ns(tsync_abs(new.ns - old.ns), envelope->aging_ppb);

	return sign * tsync_lateness(new, old, envelope->slope) + aged_ns >= 0;
}

/* Returns whether @newer had anything better. */
static inline bool merge(const struct tsync_envelope *envelope, struct tsync_block *into,
			 const struct tsync_block *newer)
{
	bool upper = !into->upper.ticks || outdoes(envelope, newer->upper, into->upper, -1);
	bool lower = newer->lower.ns &&
		     (!into->lower.ns || outdoes(envelope, newer->lower, into->lower, 1));

	if (upper)
		into->upper = newer->upper;
	if (lower)
		into->lower = newer->lower;
	return upper || lower;
}

/* Merge anew the blocks that are kept, leaving out those from before @from_ns. */
static void rebuild_window(struct tsync_envelope *envelope, s64 from_ns)
{
	u64 number = max_t(s64, envelope->window_from, envelope->made - TSYNC_BLOCKS);

	while (number + 1 < envelope->made && (s64)block_at(envelope, number)->upper.ns < from_ns)
		number++;
	envelope->window_from = number;
	envelope->window = (struct tsync_block){};
	for (; number < envelope->made; number++)
		merge(envelope, &envelope->window, block_at(envelope, number));
}

void tsync_envelope_restart(struct tsync_envelope *envelope, u64 now_ns)
{
	envelope->window_from = envelope->made;
	envelope->window = (struct tsync_block){};
	envelope->since_ns = now_ns;
}

void tsync_envelope_set_rate(struct tsync_envelope *envelope, struct tsync_slope slope,
			     u32 aging_ppb)
{
	envelope->slope = slope;
	envelope->aging_ppb = aging_ppb;
	rebuild_window(envelope, 0);
}

bool tsync_envelope_add(struct tsync_envelope *envelope, const struct tsync_sample *sample)
{
	const struct tsync_block lone = {
		.upper = sample->point,
		.lower = { sample->point.ticks, sample->before_ns },
	};
	u64 now_ns = sample->point.ns;

	if (!sample->after_break && envelope->window_from < envelope->made &&
	    now_ns < envelope->opened_ns + BLOCK_NS) {
		/* The window holds the block, so what cannot better that cannot better it. */
		if (merge(envelope, &envelope->blocks[(envelope->made - 1) % TSYNC_BLOCKS], &lone))
			merge(envelope, &envelope->window, &lone);
		return false;
	}

	merge(envelope, &envelope->window, &lone);
	envelope->blocks[envelope->made++ % TSYNC_BLOCKS] = lone;
	envelope->opened_ns = now_ns;
	if (sample->after_break) {
		u64 fresh_ns = div64_u64(BREAK_AGED_NS * NSEC_PER_SEC, envelope->aging_ppb);

		envelope->since_ns = now_ns;
		rebuild_window(envelope, now_ns - min_t(u64, fresh_ns, BREAK_WINDOW_NS));
	} else if (envelope->made % GROUP_BLOCKS == 0) {
		rebuild_window(envelope, 0);
	}
	return true;
}

struct tsync_point tsync_envelope_anchor(const struct tsync_envelope *envelope)
{
	const struct tsync_block *window = &envelope->window;
	struct tsync_point anchor = window->upper;

	if (window->lower.ns)
		anchor.ns += tsync_lateness(window->lower, anchor, envelope->slope) / 2;
	return anchor;
}

/* The least and the most that the blocks of a group lie above the anchor */
struct extent {
	s64 low;
	s64 high;
};

static struct extent extent_of(const struct tsync_envelope *envelope, u64 first)
{
	struct extent extent = { S64_MAX, -S64_MAX };
	u64 number;

	for (number = first; number < first + GROUP_BLOCKS; number++) {
		s64 late = tsync_lateness(block_at(envelope, number)->upper,
					  envelope->window.upper, envelope->slope);

		extent.low = min_t(s64, extent.low, late);
		extent.high = max_t(s64, extent.high, late);
	}
	return extent;
}

/*
 * Compare three evenly spaced groups, at ever wider spacings. Two would not do:
 * a move to a slower core lifts the stamps once, and is no change of rate.
 */
u32 tsync_envelope_shed_tilt(struct tsync_envelope *envelope)
{
	u64 newest = envelope->made - 1 - GROUP_BLOCKS, spacing, rise_ns, run_ns;
	struct extent old, middle, new;

	if (envelope->made % GROUP_BLOCKS)
		return 0;
	for (spacing = 2 * GROUP_BLOCKS;
	     2 * spacing + GROUP_BLOCKS < envelope->made - envelope->window_from; spacing *= 2) {
		old = extent_of(envelope, newest - 2 * spacing);
		middle = extent_of(envelope, newest - spacing);
		new = extent_of(envelope, newest);
		if ((old.high >= middle.low || middle.high >= new.low) &&
		    (old.low <= middle.high || middle.low <= new.high))
			continue;

		rise_ns = min_t(u64, tsync_abs(new.low - middle.low), NSEC_PER_SEC);
		run_ns = max_t(s64, block_at(envelope, newest)->upper.ns -
				    block_at(envelope, newest - spacing)->upper.ns, BLOCK_NS);
		envelope->window_from = newest;
		envelope->since_ns = envelope->opened_ns;
		rebuild_window(envelope, 0);
		return clamp_t(u64, div64_u64(rise_ns * NSEC_PER_SEC, run_ns), 1, U32_MAX);
	}
	return 0;
}
