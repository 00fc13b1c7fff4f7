/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The markers that apps write to trace_marker. The kernel puts those in its main trace buffer
 * and in no instance, so that buffer is borrowed: see main_buffer.h.
 */
#ifndef DEVICE_MARKERS_H
#define DEVICE_MARKERS_H

#include "formats/item.h"

/*
 * On Android, also tells the graphics stack to write its markers, and @apps theirs: package
 * names joined by commas, or NULL. Warns if there will be none. With @yields they end as soon as
 * another run wants them.
 */
void markers_start(enum trace_clock clock, const char *apps, bool yields);
bool markers_are_coming(void);

/* As trace_pipe_read() */
int markers_read(void (*take)(void *data, const struct item *item), void *data);

/* Hands over the last markers and gives the buffer back. Returns 0, or -1 after an error. */
int markers_stop(void (*take)(void *data, const struct item *item), void *data);

#endif /* DEVICE_MARKERS_H */
