/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Consumers
 *
 * A consumer is an enabled tracepoint of ours, or an open file of either device. The
 * first one switches the tap on, and the last one switches it off and flushes the
 * worker. With none, no timer or work runs, and KGSL pays only for the idle hooks on
 * its tracepoints.
 */
#ifndef TSYNC_CONSUMER_H
#define TSYNC_CONSUMER_H

#include <linux/types.h>

/* Always returns 0. These are also tracepoint hooks, so they run under event_mutex. */
int tsync_consumer_get(void);
void tsync_consumer_put(void);

/* Consumers are only counted until this is set: they can come before init, and stay after exit. */
void tsync_consumer_serve(bool serve);

unsigned int tsync_consumer_count(void);

#endif /* TSYNC_CONSUMER_H */
