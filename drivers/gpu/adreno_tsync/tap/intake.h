/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Intake
 *
 * Intake is the code that runs inside KGSL's tracepoints, by either route. It stamps an
 * event, adds what only that moment can give (the current task, the BOOTTIME offset, a
 * direct read), and queues it. It may run in any context but NMI, often with interrupts
 * off, so it must be short and cannot sleep.
 */
#ifndef TSYNC_INTAKE_H
#define TSYNC_INTAKE_H

#include <linux/perf_event.h>
#include <linux/sched.h>

#include "tap/audit.h"
#include "tap/direct.h"
#include "tap/fold.h"
#include "tap/queue.h"

/* The handler of every perf hook. The hook's context is the event's struct tsync_binding. */
void tsync_intake_record(struct perf_event *hook, struct perf_sample_data *data,
			 struct pt_regs *regs);

/* Take a typed probe's guarded reading: note it for the audit, queue it, or both. */
void tsync_intake_reading(const struct tsync_reading *reading);

/* BOOTTIME less MONOTONIC_RAW, under the queue's lock */
s64 tsync_intake_boot_offset(u64 now_ns);
void tsync_intake_forget_boot_offset(void);

static __always_inline void tsync_intake_task(struct tsync_event *event)
{
	event->task.pid = current->tgid;
	event->task.tid = current->pid;
	memcpy(event->task.comm, current->comm, sizeof(event->task.comm));
}

/* Push what tsync_queue_begin() returned, once KGSL's own fields are filled in. */
static __always_inline void tsync_intake_finish(struct tsync_event *event, u32 type)
	__releases(&tsync_queue.lock)
{
	switch (type) {
	case TSYNC_QUEUED:
		tsync_intake_task(event);
		break;
	case TSYNC_CONTEXT_CREATE:
		tsync_intake_task(event);
		tsync_fold_new_context(event->ctx);
		break;
	case TSYNC_SYNC:
		if (tsync_fold_sync(event)) {
			event->type = TSYNC_SYNC_AND_SUBMITTED;
			event->sample.boot_offset_ns = tsync_intake_boot_offset(event->ns);
		}
		tsync_direct_sample(event);
		break;
	case TSYNC_GMU_SYNC:
		tsync_direct_sample(event);
		break;
	case TSYNC_SUBMITTED:
		if (tsync_fold_covers(event->sample.ticks)) {
			tsync_queue_cancel();
			return;
		}
		tsync_fold_submitted(event);
		event->sample.boot_offset_ns = tsync_intake_boot_offset(event->ns);
		break;
	case TSYNC_RETIRED:
		tsync_fold_retired(event);
		break;
	case TSYNC_POWER:
		tsync_intake_forget_boot_offset();
		break;
	}
	tsync_queue_push(event);
}

#endif /* TSYNC_INTAKE_H */
