/* SPDX-License-Identifier: GPL-2.0 */
/*
 * KGSL's perfcounter switch. Off, nobody can read the counters. On, any app can, and so watch
 * what others draw. Each change power-cycles the GPU.
 *
 * While it is on because of us a marker file exists, and each run that relies on that holds a
 * shared lock on the marker. Whoever can lock it alone turns the switch off: the last run to end
 * or, if that was killed, the next to start.
 */
#ifndef DEVICE_COUNTERS_SWITCH_H
#define DEVICE_COUNTERS_SWITCH_H

#include "device/counters/gpu.h"

#define SWITCH_FILE	GPU_SYSFS "/perfcounter"
#define SWITCH_OPTION	"--enable-perfcounter"

/* An old KGSL has no switch, and lets anyone read. */
enum switch_state { SWITCH_ABSENT, SWITCH_OFF, SWITCH_ON, SWITCH_UNREADABLE };

enum switch_state switch_state(void);

/* If a run that was killed left the switch on, turns it off and says so. */
void switch_clean_up(void);

/* Returns 0, or -1 after reporting that the switch is off and @may_change is not set. */
int switch_check(bool may_change);

/*
 * Keeps the switch on until switch_release(), an exit, or any signal that ends the process and can
 * be caught. Returns 0, or -1 after reporting why it cannot.
 */
int switch_hold(bool may_change);
int switch_release(void);

#endif /* DEVICE_COUNTERS_SWITCH_H */
