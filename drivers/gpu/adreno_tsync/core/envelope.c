// SPDX-License-Identifier: GPL-2.0
#include "envelope.h"

#define BLOCK_NS	(50 * NSEC_PER_MSEC)
#define BLOCK_SAMPLES	8
#define WINDOW_NS	(8ULL * NSEC_PER_SEC)
/* What is kept of it at a break, where the counter may have stepped slightly */
#define BREAK_WINDOW_NS	(3ULL * NSEC_PER_SEC)
/* Merging the window anew is the costly step, so old blocks leave it this many at a time. */
#define REBUILD_BLOCKS	8
/* A block with fewer samples borrows from the one before. */
#define EVIDENCE_SAMPLES 16
/* Two sets of 12 from one distribution fail to overlap once in 1.4 million. */
#define TILT_BLOCKS	12
/* A tick: less than this is not worth a new schedule. */
#define TILT_NS		52

static const struct tsync_block *block_at(const struct tsync_envelope *envelope, u64 number)
{
	return &envelope->blocks[number % TSYNC_BLOCKS];
}

static u64 oldest_kept(const struct tsync_envelope *envelope)
{
	return envelope->made > TSYNC_BLOCKS ? envelope->made - TSYNC_BLOCKS : 0;
}

/* Whether @new lies further than @old in the direction of @sign, once @old has aged. */
static inline bool outdoes(const struct tsync_envelope *envelope, struct tsync_point new,
			   struct tsync_point old, int sign)
{
	s64 aged_ns = tsync_drift_ns(tsync_abs(new.ns - old.ns), envelope->aging_ppb);

	return sign * tsync_lateness(new, old, envelope->slope) + aged_ns >= 0;
}

static void merge(const struct tsync_envelope *envelope, struct tsync_block *into,
		  const struct tsync_block *newer)
{
	if (!into->count) {
		*into = *newer;
		return;
	}
	if (outdoes(envelope, newer->upper, into->upper, -1))
		into->upper = newer->upper;
	if (newer->lower.ns && (!into->lower.ns || outdoes(envelope, newer->lower, into->lower, 1)))
		into->lower = newer->lower;
	into->last_ns = newer->last_ns;
	into->count += newer->count;
	into->sync_count += newer->sync_count;
}

static void rebuild_window(struct tsync_envelope *envelope)
{
	const struct tsync_block *newest = block_at(envelope, envelope->made - 1);
	u64 reach_ns = newest->after_break ? BREAK_WINDOW_NS : WINDOW_NS, now_ns = newest->last_ns;
	u64 number = max_t(u64, envelope->window_from, oldest_kept(envelope));

	while (number < envelope->made && block_at(envelope, number)->last_ns + reach_ns < now_ns)
		number++;
	envelope->window_from = number;
	envelope->window.count = 0;
	for (; number < envelope->made; number++)
		merge(envelope, &envelope->window, block_at(envelope, number));
}

void tsync_envelope_restart(struct tsync_envelope *envelope)
{
	envelope->window_from = envelope->made;
	envelope->window.count = 0;
}

void tsync_envelope_retract(struct tsync_envelope *envelope)
{
	/* Its slot would now pass for the oldest block: no epoch is numbered 0. */
	envelope->blocks[--envelope->made % TSYNC_BLOCKS].epoch = 0;
}

void tsync_envelope_set_rate(struct tsync_envelope *envelope, struct tsync_slope slope,
			     u32 aging_ppb)
{
	envelope->slope = slope;
	envelope->aging_ppb = aging_ppb;
	rebuild_window(envelope);
}

bool tsync_envelope_add(struct tsync_envelope *envelope, const struct tsync_sample *sample,
			u32 epoch)
{
	struct tsync_block *open = &envelope->blocks[(envelope->made - 1) % TSYNC_BLOCKS];
	const struct tsync_block lone = {
		.upper = sample->point,
		.lower = { sample->point.ticks, sample->before_ns },
		.first_ns = sample->point.ns,
		.last_ns = sample->point.ns,
		.count = 1,
		.sync_count = sample->source != ADRENO_TSYNC_SOURCE_SUBMITTED,
		.epoch = epoch,
		.after_break = sample->after_break || !envelope->window.count,
	};

	merge(envelope, &envelope->window, &lone);
	if (!lone.after_break &&
	    (open->count < BLOCK_SAMPLES || lone.first_ns < open->first_ns + BLOCK_NS)) {
		merge(envelope, open, &lone);
		return false;
	}

	envelope->blocks[envelope->made++ % TSYNC_BLOCKS] = lone;
	if (lone.after_break || envelope->made % REBUILD_BLOCKS == 0)
		rebuild_window(envelope);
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

struct span {
	s64 low;
	s64 high;
};

static struct span span_of(const struct tsync_envelope *envelope, u64 first)
{
	struct span span = { S64_MAX, -S64_MAX };
	u64 number;

	for (number = first; number < first + TILT_BLOCKS; number++) {
		s64 late = tsync_lateness(block_at(envelope, number)->upper,
					  envelope->window.upper, envelope->slope);

		span.low = min_t(s64, span.low, late);
		span.high = max_t(s64, span.high, late);
	}
	return span;
}

u32 tsync_envelope_shed_tilt(struct tsync_envelope *envelope)
{
	u64 oldest = envelope->window_from, newest = envelope->made - 1 - TILT_BLOCKS;
	struct span old, new;
	u64 rise_ns, run_ns;

	if (envelope->made % REBUILD_BLOCKS || envelope->made - oldest <= 2 * TILT_BLOCKS)
		return 0;
	old = span_of(envelope, oldest);
	new = span_of(envelope, newest);
	if (new.low < old.high + TILT_NS && old.low < new.high + TILT_NS)
		return 0;

	rise_ns = min_t(u64, tsync_abs(new.low - old.low), NSEC_PER_SEC);
	run_ns = max_t(u64, block_at(envelope, newest)->first_ns -
			    block_at(envelope, oldest)->first_ns, BLOCK_NS);
	envelope->window_from = newest;
	rebuild_window(envelope);
	return clamp_t(u64, div64_u64(rise_ns * NSEC_PER_SEC, run_ns), 1, U32_MAX);
}

bool tsync_envelope_evidence(const struct tsync_envelope *envelope, u32 epoch, u64 ns,
			     struct tsync_block *evidence)
{
	u64 oldest = oldest_kept(envelope), number = envelope->made;
	const struct tsync_block *own = NULL;

	/* The block around @ns, or that ended just before it; else the next; else the last. */
	for (; number > oldest; number--) {
		const struct tsync_block *block = block_at(envelope, number - 1);

		if (block->epoch < epoch ||
		    (own && (own->first_ns <= ns || block->last_ns + TSYNC_STALL_NS < ns)))
			break;
		if (block->epoch == epoch)
			own = block;
	}
	if (!own)
		return false;

	if (own->count >= EVIDENCE_SAMPLES || own->after_break || number == oldest) {
		*evidence = *own;
	} else {
		*evidence = *block_at(envelope, number - 1);
		merge(envelope, evidence, own);
	}
	return true;
}
