/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The clock device
 *
 * /dev/adreno_tsync_clock lets a program map the timetable, and nothing else. It is
 * apart from the record device so that an integrator can open it to apps.
 */
#ifndef TSYNC_CLOCK_DEVICE_H
#define TSYNC_CLOCK_DEVICE_H

int tsync_clock_device_init(void);
void tsync_clock_device_exit(void);

#endif /* TSYNC_CLOCK_DEVICE_H */
