/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the core on queued events and emits its records. That cannot be done in
 * the tap: perf drops a tracepoint fired inside its own handler, and KGSL has
 * interrupts off there.
 */
#ifndef TSYNC_PUMP_H
#define TSYNC_PUMP_H

#include "core/core.h"

int tsync_pump_init(void);
void tsync_pump_exit(void);

/* From any context */
void tsync_pump_wake(void);

/* The rest may sleep. This sends a clock record shortly, for a consumer that is arriving. */
void tsync_pump_greet(void);

/* Report that events may have been missed from @from_ns until now. @cpu may be -1. */
void tsync_pump_lost(enum adreno_tsync_where where, int cpu, u64 from_ns);

/* The tap has stopped: give a record for every batch in flight, and stop the timer. */
void tsync_pump_flush(void);

void tsync_pump_status(struct adreno_tsync_clock *clock, struct tsync_stats *stats);

#endif /* TSYNC_PUMP_H */
