/* SPDX-License-Identifier: GPL-2.0 */
/* Decides when the tap is on KGSL, as modules and the user's switch come and go. */
#ifndef TSYNC_ATTACH_H
#define TSYNC_ATTACH_H

#include <linux/types.h>

int tsync_attach_init(void);
void tsync_attach_exit(void);

/* The user's switch. Fails only if a KGSL is there and cannot be tapped. */
int tsync_attach_allow(bool allow);
bool tsync_attach_allowed(void);

ssize_t tsync_attach_show(char *page);

/* From any context: have tsync_tap_tend() called soon. The second waits for that. */
void tsync_attach_tend(void);
void tsync_attach_wait_tended(void);

#endif /* TSYNC_ATTACH_H */
