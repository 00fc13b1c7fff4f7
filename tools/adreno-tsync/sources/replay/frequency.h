/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out the GPU's frequency where no event gives it, or says that it is unknown.
 *
 * With a GMU, each wake and reset sets the default clock and fires no frequency event, and a
 * hole in the trace may hide any change. The frequency from there on is that of the power level
 * in the wake's bus vote, or the next event's prev_freq, or a reading from sysfs. A prev_freq
 * that is not the frequency last reported shows that changes went unrecorded: that frequency
 * is then believed for one poll of the governor, and is unknown after.
 *
 * A wake is known by kgsl_pwr_set_state, kgsl_buslevel, gmu_ao_sync or a restart of the counter.
 * In a trace that Perfetto recorded, its own frequency track still shows only the events.
 */
#ifndef SOURCES_REPLAY_FREQUENCY_H
#define SOURCES_REPLAY_FREQUENCY_H

#include "sources/bytes/spool.h"
#include "sources/input.h"

/*
 * @evidence has the items of the frequency and the bus, with the time at which each was printed
 * in place of its ticks; power states and the GMU's boots; holes; and an ITEM_CLOCK for each
 * restart of the counter that nothing else may tell of.
 */
void frequency_settle(struct input *input, struct spool *evidence);

#endif /* SOURCES_REPLAY_FREQUENCY_H */
