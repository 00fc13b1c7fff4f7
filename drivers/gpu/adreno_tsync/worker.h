/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The worker
 *
 * The worker takes events from the queue, runs the core on them, and passes the core's
 * records to the tracepoints, the ring and the timetable. That cannot be done where the
 * events arrive: KGSL has interrupts off there, and perf drops a tracepoint that is
 * fired inside its own handler.
 *
 * It is a work item. While events flow, a timer runs it every 16 ms, so that KGSL does
 * not pay for a wake-up. Once the queue stays empty it sleeps, and the next event wakes
 * it. Every function here may sleep.
 */
#ifndef TSYNC_WORKER_H
#define TSYNC_WORKER_H

#include "core/core.h"

int tsync_worker_init(void);
void tsync_worker_exit(void);

/* Send a clock record shortly, so that a new consumer starts with the present fit. */
void tsync_worker_request_snapshot(void);

/* Report that events may have been missed from @from_ns until now. @cpu may be -1. */
void tsync_worker_lost(enum adreno_tsync_where where, int cpu, u64 from_ns);

/* The tap has stopped: give a record for every batch in flight, and stop the timer. */
void tsync_worker_flush(void);

void tsync_worker_status(struct adreno_tsync_clock *clock, struct tsync_stats *stats);

#endif /* TSYNC_WORKER_H */
