/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The floor
 *
 * The floor is the delay that even the promptest of a few stamps has. No sample can show
 * it, but the order of events can: a stamp is no later than its bracket, which is the time
 * from the reading's lower stake to the stamp.
 *
 * Where the events give brackets, each bound rests on those beside it. A narrow bracket
 * from some other time cannot stand in for them, as it may come from a faster core. It
 * only shows how prompt the device can be, which limits the bound of batches that waited
 * and so have wide brackets. Where the events give none, sample.h's floors are assumed.
 */
#ifndef TSYNC_FLOOR_H
#define TSYNC_FLOOR_H

#include "sample.h"

/**
 * struct tsync_floor - what the order of events has shown. Zeroed, it has shown nothing.
 * @bracket_ns: the narrowest bracket around any reading, direct ones too; 0 before the first
 * @shown_ns: the narrowest from events that come with every batch. It is 0 until one is
 *	narrower than a stall, and so proves something.
 */
struct tsync_floor {
	u32 bracket_ns;
	u32 shown_ns;
};

/*
 * A reading lay within @width_ns. If @routine, the events that say so come with every
 * batch. Returns true if this is the first that the device has shown of its floor.
 */
static inline bool tsync_floor_note(struct tsync_floor *floor, u64 width_ns, bool routine)
{
	bool first = !floor->shown_ns;

	if (width_ns <= (floor->bracket_ns ?: U32_MAX))
		floor->bracket_ns = width_ns ?: 1;
	if (!routine || width_ns >= (floor->shown_ns ?: (u64)TSYNC_STALL_NS))
		return false;
	floor->shown_ns = width_ns ?: 1;
	return first;
}

/*
 * How late the promptest of a few stamps is believed to be at most, where their own
 * brackets are wider. It is as late as a cold stamp may be. That figure allows for the
 * assumed floor, so a device that has not shown so low a floor gets the excess on top,
 * doubled for the sake of a slower core. 0 means that sample.h's floors apply.
 */
static inline u32 tsync_floor_believed_ns(const struct tsync_floor *floor)
{
	if (!floor->shown_ns)
		return 0;
	return TSYNC_COLD_NS + 2 * max_t(s32, floor->shown_ns - TSYNC_SYNC_FLOOR_NS, 0);
}

#endif /* TSYNC_FLOOR_H */
