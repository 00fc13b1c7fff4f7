// SPDX-License-Identifier: GPL-2.0
#include "sources/replay/caps.h"
#include "sources/replay/settled.h"

/* A governor that a cap held back raises the clock within a few of its polls. */
#define PROMPT_NS (50 * NSEC_PER_MSEC)

static void give(struct caps *caps, const struct item *item)
{
	caps->held_hz = item->series.numbers[0];
	add_settled(caps->input, item);
}

static void believe_raises(struct caps *caps)
{
	for (size_t i = 0; i < caps->raise_count; i++)
		give(caps, &caps->raises[i]);
	caps->raise_count = 0;
}

/* The first @count raises lifted nothing. */
static void dismiss_raises(struct caps *caps, size_t count)
{
	if (!count)
		return;
	caps->other_hz = caps->raises[count - 1].series.numbers[0];
	caps->raise_count -= count;
	memmove(caps->raises, caps->raises + count, caps->raise_count * sizeof(*caps->raises));
}

static void limit(struct item *cap, s64 hz)
{
	cap->series.numbers[0] = min_t(s64, cap->series.numbers[0], hz);
}

static bool is_above(double hz, double limit_hz)
{
	return hz > limit_hz && !same_level(hz, limit_hz);
}

void caps_take_cap(struct caps *caps, const struct item *item)
{
	bool reading = is_reading(caps->input, item);
	s64 hz = item->series.numbers[0];

	caps->said_hz = hz;
	if (reading && same_level(hz, caps->held_hz))
		dismiss_raises(caps, caps->raise_count);
	/* No raise can have lifted the cap above what sysfs gives after it. */
	for (size_t i = 0; reading && i < caps->raise_count; i++)
		limit(&caps->raises[i], hz);
	if (reading || caps->held_hz <= 0 || hz <= caps->held_hz) {
		believe_raises(caps);
		give(caps, item);
		return;
	}
	if (caps->raise_count == MAX_RAISES)
		believe_raises(caps);
	caps->raises[caps->raise_count++] = *item;
}

/* The clock has risen to @hz, above the cap that was in force. */
static void lift(struct caps *caps, u64 ns, double hz, bool was_pinned)
{
	struct item *last = &caps->raises[caps->raise_count - 1];

	if (was_pinned && ns - last->ns <= PROMPT_NS)
		dismiss_raises(caps, caps->raise_count - 1);
	last = &caps->raises[caps->raise_count - 1];
	if (same_level(hz, caps->other_hz))
		limit(last, caps->other_hz);
	caps->other_hz = 0;
	believe_raises(caps);
}

void caps_take_frequency(struct caps *caps, const struct item *item)
{
	double hz = 1e3 * item->series.numbers[0];
	double before_hz = 1e3 * item->series.numbers[FREQUENCY_BEFORE];

	if (hz <= 0)
		return;
	before_hz = before_hz ?: caps->clock_hz;
	caps->clock_hz = hz;
	if (!caps->raise_count) {
		/* What was taken for the other limiter's cap has gone too. */
		if (caps->said_hz > caps->held_hz && is_above(hz, caps->held_hz))
			give(caps, &(struct item){ item->ns, .series = {
				.id = SERIES_FREQUENCY_CAP, .numbers = { caps->said_hz } } });
	} else if (is_above(hz, caps->held_hz)) {
		lift(caps, item->ns, hz, same_level(before_hz, caps->held_hz));
	} else if (!same_level(hz, caps->held_hz)) {
		believe_raises(caps);
	} else if (is_above(before_hz, hz)) {
		/* KGSL has only now applied the lower cap. */
		dismiss_raises(caps, caps->raise_count);
	}
}

void caps_end(struct caps *caps)
{
	believe_raises(caps);
}
