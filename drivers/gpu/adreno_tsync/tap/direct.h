/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Direct reads
 *
 * Optionally, the module reads the counter's register itself, between two reads of the
 * CPU's clock. That limits the sample's time on both sides, where a stamp limits only
 * one. It is off unless the user or an overlay asks for it.
 *
 * Reads are trusted only once they have agreed with KGSL's own ticks. They assume that
 * the GPU is powered, which is certain only inside KGSL's sync events. So no timer or
 * worker touches the GPU.
 */
#ifndef TSYNC_DIRECT_H
#define TSYNC_DIRECT_H

#include "core/event.h"

/* A refusal is no error: the module stays passive and says why. */
void tsync_direct_init(void);
void tsync_direct_exit(void);

/* The overlay's frequency if it gives one, else the parameter's */
u32 tsync_direct_nominal_hz(void);

/*
 * Call this only from inside adreno_cmdbatch_sync or gmu_ao_sync. KGSL has just
 * read the same register there and holds the GPU awake; anywhere else it may be
 * unclocked, and a read reboots the board. If a read is due and agrees with
 * @event, which is being pushed, it replaces @event's sample.
 */
void tsync_direct_sample(struct tsync_event *event);

/* Log a fall back to passive, which the tracepoint had no time for. */
void tsync_direct_report(void);

ssize_t tsync_direct_show(char *page);

#endif /* TSYNC_DIRECT_H */
