/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The audit
 *
 * KGSL_SRC may not be the source of the KGSL that is running, and then the typed probes
 * would read the wrong memory. So at first each probe only notes what it reads. The
 * same tracepoint next calls our perf hook, which compares the note with KGSL's own
 * record. After enough matches the probes take over; one mismatch rules them out.
 *
 * It assumes that a probe runs before the perf hook of the same event, on the same
 * task.
 */
#ifndef TSYNC_AUDIT_H
#define TSYNC_AUDIT_H

#include "core/event.h"

/**
 * struct tsync_reading - what a typed probe made of its arguments
 * @event: the result
 * @deliver: the probes have taken over, so it is stamped and is to be queued
 * @faulted: a pointer led nowhere
 * @ticks_only: it is a sync, and only its ticks were read
 */
struct tsync_reading {
	struct tsync_event event;
	bool deliver;
	bool faulted;
	bool ticks_only;
};

/* Forget all agreement, while no probe or hook can run. */
void tsync_audit_reset(void);

/* Forget the notes. Call it before probes or hooks start, as a note may be left from earlier. */
void tsync_audit_restart(void);

/* From a probe. @delivered says that it has queued the event itself. */
void tsync_audit_note(const struct tsync_reading *reading, bool delivered);

/* From perf's handler during the handover: whether the probe has queued this event already */
bool tsync_audit_delivered(enum tsync_event_type type);

/* From perf's handler before that, under the queue's lock. This may decide the route. */
void tsync_audit_compare(const struct tsync_event *record);

#endif /* TSYNC_AUDIT_H */
