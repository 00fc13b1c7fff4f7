/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In newer KGSLs, sync and ready pass plain numbers, and a probe of our own takes
 * them for a quarter of the cost of a perf counter. Nothing publishes a
 * tracepoint's prototype, so each probe is registered only where calling it
 * cannot trap, and believed only once its arguments have matched perf's records.
 */
#ifndef TSYNC_SCALAR_H
#define TSYNC_SCALAR_H

#include "tap.h"

/* Ahead of every probe at the default priority of 10, so that none delays the stamp */
#define TSYNC_SCALAR_PRIO	1000

/* Serialised by the caller, who does not hold event_mutex. Both can be repeated. */
void tsync_scalar_attach(const struct tsync_kgsl *kgsl);
void tsync_scalar_detach(void);

void tsync_scalar_enable(bool enable);

/* From the perf handler: compare its @event with what the probe has just seen. */
void tsync_scalar_compare(const struct tsync_event *event);

/* A bit for each event type that a probe now delivers */
unsigned long tsync_scalar_trusted(void);

#endif /* TSYNC_SCALAR_H */
