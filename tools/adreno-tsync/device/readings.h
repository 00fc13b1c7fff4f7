/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Series read from sysfs: the GPU's frequency, its cap, each process's GPU memory, and each CPU's
 * frequency and capacity. Trace events fire only on a change, so each is read once for its
 * starting value, and again when an event may hide a change. One that can change, and whose
 * event this kernel lacks, is polled. No reading wakes the GPU.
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

/* Call with each item of the trace. A wake, a cap or a loss makes a reading due at once. */
void readings_notice(const struct item *item);

#endif /* DEVICE_READINGS_H */
