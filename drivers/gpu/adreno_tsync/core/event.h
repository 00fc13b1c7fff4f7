/* SPDX-License-Identifier: GPL-2.0 */
/*
 * KGSL's events as the core takes them, whichever driver or trace they came from.
 *
 * A batch is one submission of commands to the GPU. A context is KGSL's queue of batches for one
 * client. The GMU is the GPU's management processor, which on newer GPUs schedules the batches;
 * on the others KGSL's software dispatcher does. A record is our finished account of one batch,
 * clock fit, loss or fault.
 */
#ifndef TSYNC_EVENT_H
#define TSYNC_EVENT_H

#include "platform.h"

enum tsync_event_type {
	TSYNC_QUEUED,		/* adreno_cmdbatch_queued: batch, task */
	TSYNC_READY,		/* adreno_cmdbatch_ready: ctx, timestamp */
	TSYNC_SYNC,		/* adreno_cmdbatch_sync: sample */
	TSYNC_SUBMITTED,	/* adreno_cmdbatch_submitted: batch, sample */
	TSYNC_RETIRED,		/* adreno_cmdbatch_retired: batch, retired */
	TSYNC_FAULT,		/* adreno_cmdbatch_fault: ctx, timestamp */
	TSYNC_GPU_FAULT,	/* adreno_gpu_fault: ctx, timestamp, rb */
	TSYNC_RECOVERY,		/* adreno_cmdbatch_recovery: ctx, timestamp, action */
	TSYNC_GMU_SYNC,		/* gmu_ao_sync: sample */
	TSYNC_POWER,		/* kgsl_pwr_set_state: power_state */
	TSYNC_CONTEXT_CREATE,	/* kgsl_context_create: ctx, task */
	TSYNC_CONTEXT_DETACH,	/* kgsl_context_detach: ctx */
	TSYNC_CONTEXT_DESTROY,	/* kgsl_context_destroy: ctx */
	TSYNC_CONTEXT_SWITCH,	/* adreno_drawctxt_switch: only its time */
	TSYNC_EVENT_TYPES
};

/* KGSL's own constants */
#define TSYNC_KGSL_END_OF_FRAME	0x100
#define TSYNC_KGSL_ACTIVE	0x002
#define TSYNC_KGSL_NAP		0x004
#define TSYNC_KGSL_AWARE	0x020
/* Its recoveries: run the batch again, without one of its buffers, or empty */
#define TSYNC_KGSL_REPLAY	0x002
#define TSYNC_KGSL_SKIPIB	0x004
#define TSYNC_KGSL_SKIPFRAME	0x008	/* with the rest of its frame empty too */
#define TSYNC_KGSL_SKIPCMD	0x080

/**
 * struct tsync_task - the thread that an event fired in
 * @pid: its process, or 0
 * @tid: its id, or 0
 * @comm: its name, NUL-terminated
 */
struct tsync_task {
	s32 pid;
	s32 tid;
	char comm[ADRENO_TSYNC_COMM_LEN];
};

/**
 * struct tsync_event - one event of KGSL's. What it lacks is 0, unless said otherwise.
 * @ns: when it fired
 * @type: enum tsync_event_type, which lists the members that each type uses
 * @ctx: the context's id
 * @timestamp: the batch's number in its context
 * @flags: the batch's flags
 * @prio: the context's priority, or -1
 * @rb: the batch's ring, or -1
 * @task: the thread that it fired in
 * @sample: a reading of the counter
 * @sample.ticks: the value, read no later than @ns
 * @sample.before_ns: for a direct read, a time no later than the read
 * @sample.sync_ticks: for a direct read, the ticks of the event that it was made in
 * @sample.boot_offset_ns: for submitted, BOOTTIME minus @ns, or ADRENO_TSYNC_NO_OFFSET
 * @sample.kgsl_ns: for submitted, KGSL's own stamp of the read, in some other clock
 * @retired: KGSL's account of a finished batch
 * @retired.start: ticks at its start
 * @retired.end: ticks at its end
 * @retired.ring: ticks when the GMU put it on a ring
 * @retired.gmu: ticks when the GMU saw it finished
 * @retired.active: ticks spent running
 * @retired.recovery: recoveries applied to it; but TSYNC_KGSL_SKIPCMD is of the batch before
 * @retired.inflight: negative if it never went to the GPU
 * @power_state: the KGSL_STATE_* that was entered
 * @action: the recovery that KGSL chose
 */
struct tsync_event {
	u64 ns;
	u32 type;
	u32 ctx;
	u32 timestamp;
	u32 flags;
	s32 prio;
	s32 rb;
	union {
		struct tsync_task task;
		struct {
			u64 ticks;
			u64 before_ns;
			u64 sync_ticks;
			s64 boot_offset_ns;
			u64 kgsl_ns;
		} sample;
		struct {
			u64 start;
			u64 end;
			u64 ring;
			u64 gmu;
			u64 active;
			u32 recovery;
			s32 inflight;
		} retired;
		u32 power_state;
		u32 action;
	};
};

/* This sets members one by one. A struct initialiser becomes memset(), at three times the cost. */
static inline void tsync_event_init(struct tsync_event *event, enum tsync_event_type type, u64 ns)
{
	event->ns = ns;
	event->type = type;
	event->ctx = 0;
	event->timestamp = 0;
	event->flags = 0;
	event->prio = -1;
	event->rb = -1;
	event->retired = (typeof(event->retired)){};	/* the largest of the union */
}

/* Timestamps wrap, so compare them as serial numbers. */
static inline bool tsync_timestamp_before(u32 a, u32 b)
{
	return (s32)(a - b) < 0;
}

#endif /* TSYNC_EVENT_H */
