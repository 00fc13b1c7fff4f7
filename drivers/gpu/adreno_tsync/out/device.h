/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The record device
 *
 * /dev/adreno_tsync, and adreno_tsync/records in debugfs, let root read, poll and map
 * the ring. Each open file is a consumer with its own place in the ring. The sysfs
 * files and the clock's device are registered along with it.
 */
#ifndef TSYNC_DEVICE_H
#define TSYNC_DEVICE_H

int tsync_device_init(void);
void tsync_device_exit(void);

#endif /* TSYNC_DEVICE_H */
