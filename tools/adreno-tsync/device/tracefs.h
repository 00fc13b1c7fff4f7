/* SPDX-License-Identifier: GPL-2.0 */
/*
 * KGSL's events, from a tracefs instance of this process's own, so that no other
 * tracer's buffer or settings are touched. An exit removes the instance.
 */
#ifndef TOOL_TRACEFS_H
#define TOOL_TRACEFS_H

#include "trace/item.h"

/* Where tracefs is mounted, or NULL */
const char *tracefs_root(void);

/* Why KGSL's events cannot be recorded here, or NULL if they seem to be there */
const char *tracefs_obstacle(void);

/*
 * Starts recording the counter events, and with @batches the batch events too.
 * Returns NULL, or why it cannot.
 */
const char *tracefs_start(enum trace_clock clock, bool batches);

/* Hands over the events that are waiting. Returns 0, or -1 after reporting an error. */
int tracefs_read(void (*take)(void *data, const struct item *item), void *data);

/* Hands over the last events and removes the instance. Returns as tracefs_read() does. */
int tracefs_stop(void (*take)(void *data, const struct item *item), void *data);

#endif /* TOOL_TRACEFS_H */
