/* SPDX-License-Identifier: GPL-2.0 */
/* The ring as files: /dev/adreno_tsync, and adreno_tsync/records in debugfs. */
#ifndef TSYNC_DEVICE_H
#define TSYNC_DEVICE_H

int tsync_device_init(void);
void tsync_device_exit(void);

#endif /* TSYNC_DEVICE_H */
