// SPDX-License-Identifier: GPL-2.0
#include "formats/core_event.h"

void core_event_from(struct tsync_event *event, u64 ns, const struct item_kgsl *kgsl)
{
	static const u8 types[KGSL_KINDS] = {
		[KGSL_QUEUED] = TSYNC_QUEUED,
		[KGSL_READY] = TSYNC_READY,
		[KGSL_SYNC] = TSYNC_SYNC,
		[KGSL_SUBMITTED] = TSYNC_SUBMITTED,
		[KGSL_RETIRED] = TSYNC_RETIRED,
		[KGSL_FAULT] = TSYNC_FAULT,
		[KGSL_GPU_FAULT] = TSYNC_GPU_FAULT,
		[KGSL_RECOVERY] = TSYNC_RECOVERY,
		[KGSL_GMU_SYNC] = TSYNC_GMU_SYNC,
		[KGSL_POWER] = TSYNC_POWER,
		[KGSL_CONTEXT_CREATE] = TSYNC_CONTEXT_CREATE,
		[KGSL_CONTEXT_DETACH] = TSYNC_CONTEXT_DETACH,
		[KGSL_CONTEXT_DESTROY] = TSYNC_CONTEXT_DESTROY,
		[KGSL_CONTEXT_SWITCH] = TSYNC_CONTEXT_SWITCH,
	};

	memset(event, 0, sizeof(*event));
	event->ns = ns;
	event->type = types[kgsl->kind];
	event->ctx = kgsl->ctx;
	event->timestamp = kgsl->timestamp;
	event->flags = kgsl->flags;
	event->prio = kgsl->prio;
	event->rb = kgsl->rb;
	switch (kgsl->kind) {
	case KGSL_QUEUED:
	case KGSL_CONTEXT_CREATE:
		event->task.pid = kgsl->task.pid;
		event->task.tid = kgsl->task.tid;
		memcpy(event->task.comm, kgsl->task.comm, sizeof(event->task.comm));
		break;
	case KGSL_SUBMITTED:
	case KGSL_SYNC:
	case KGSL_GMU_SYNC:
		event->sample.ticks = kgsl->ticks;
		event->sample.boot_offset_ns = ADRENO_TSYNC_NO_OFFSET;
		event->sample.kgsl_ns =
			kgsl->secs * NSEC_PER_SEC + kgsl->usecs * NSEC_PER_USEC + kgsl->nsecs;
		break;
	case KGSL_RETIRED:
		event->retired.start = kgsl->retired.start;
		event->retired.end = kgsl->retired.end;
		event->retired.ring = kgsl->retired.ring;
		event->retired.gmu = kgsl->retired.gmu;
		event->retired.active = kgsl->retired.active;
		event->retired.recovery = kgsl->retired.recovery;
		event->retired.inflight = kgsl->retired.inflight;
		break;
	case KGSL_RECOVERY:
		event->action = kgsl->action;
		break;
	case KGSL_POWER:
		event->power_state = kgsl->power_state;
		break;
	}
}
