/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's events, from a tracefs instance of this process's own, so that no other
 * tracer's buffer or settings are touched. An exit removes the instance.
 */
#ifndef DEVICE_TRACEFS_H
#define DEVICE_TRACEFS_H

#include "formats/item.h"
#include "util/message.h"

/* Where tracefs is mounted, or NULL */
const char *tracefs_root(void);

/* Formats why something cannot be done. The text lasts until the next call. */
const char *tracefs_reason(const char *format, ...) PRINTF_LIKE(1, 2);

/* Why KGSL's events cannot be recorded here, or NULL if they seem to be there */
const char *tracefs_obstacle(void);

/* Starts recording the events of @groups: see event_lists.h. Returns NULL, or why it cannot. */
const char *tracefs_start(enum trace_clock clock, u32 groups);

/* Whether an event of the series with this id is being recorded */
bool tracefs_has_series(u32 id);

/* As trace_pipe_read() */
int tracefs_read(void (*take)(void *data, const struct item *item), void *data);

/* Hands over the last events and removes the instance. Returns 0, or -1 after an error. */
int tracefs_stop(void (*take)(void *data, const struct item *item), void *data);

#endif /* DEVICE_TRACEFS_H */
