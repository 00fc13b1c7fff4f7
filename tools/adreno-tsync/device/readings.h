/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Series read from sysfs: the GPU's frequency, its cap, each process's GPU memory, and CPU
 * frequencies. Their trace events fire only on a change, so each is read once for its
 * starting value. One whose event this kernel lacks is polled. No reading wakes the GPU.
 */
#ifndef DEVICE_READINGS_H
#define DEVICE_READINGS_H

#include "formats/item.h"

/*
 * Call once tracing has started, and then often. Hands over an ITEM_SERIES for each value
 * of the event @groups that is due to be read and is new.
 */
void readings_take(enum trace_clock clock, u32 groups,
		   void (*take)(void *data, const struct item *item), void *data);

/* Trace events were lost, which may have told of a change: give every value again. */
void readings_repeat(void);

#endif /* DEVICE_READINGS_H */
