/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From Linux 6.6, PM QoS and the cooling device each report their own cap through one event,
 * which does not say whose it is, and the lower holds. So a higher cap may lift the one in
 * force, or be the other limiter's. It is believed unless the frequency, or sysfs, shows that
 * the lower one still held.
 */
#ifndef SOURCES_REPLAY_CAPS_H
#define SOURCES_REPLAY_CAPS_H

#include "sources/input.h"

/* Beyond this many that the frequency has not answered, they are taken at their word. */
#define MAX_RAISES 8

/**
 * struct caps - all zeroes but for @input is the start
 * @input: gets the settled items
 * @held_hz: the cap in force, or 0
 * @said_hz: the one last reported
 * @other_hz: one that proved to be the other limiter's, or 0
 * @clock_hz: the frequency, or 0
 * @raises: caps above @held_hz that have yet to be judged
 * @raise_count: how many
 */
struct caps {
	struct input *input;
	s64 held_hz;
	s64 said_hz;
	s64 other_hz;
	double clock_hz;
	struct item raises[MAX_RAISES];
	size_t raise_count;
};

/* Items of the cap and of the frequency, in the order in which they were printed */
void caps_take_cap(struct caps *caps, const struct item *item);
void caps_take_frequency(struct caps *caps, const struct item *item);
void caps_end(struct caps *caps);

#endif /* SOURCES_REPLAY_CAPS_H */
