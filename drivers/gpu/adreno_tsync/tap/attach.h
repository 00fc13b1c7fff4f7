/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Attaching
 *
 * This decides when the tap is on KGSL. It watches modules come and go, obeys the
 * "attach" file in sysfs, and keeps the words of the "state" file. Its lock serialises
 * all of the tap's calls that create or release something. KGSL may load before or
 * after us, or be built in.
 */
#ifndef TSYNC_ATTACH_H
#define TSYNC_ATTACH_H

#include <linux/types.h>

int tsync_attach_init(void);
void tsync_attach_exit(void);

/* Let go of KGSL for good, and tell the consumers. */
void tsync_attach_leave(void);

/* The user's switch. Fails only if a KGSL is there and cannot be tapped. */
int tsync_attach_allow(bool allow);
bool tsync_attach_allowed(void);

ssize_t tsync_attach_show(char *page);

/* Have tsync_tap_update() called soon, from a work item. The request is for any context. */
void tsync_attach_request_update(void);
void tsync_attach_wait_for_update(void);

#endif /* TSYNC_ATTACH_H */
