/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/kgsl-sim. The simulator is mechanical: its users choose every delay and mishap. */
#ifndef KGSL_SIM_IOCTL_H
#define KGSL_SIM_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KGSL_MARKER		0x002
#define KGSL_END_OF_FRAME	0x100
#define KGSL_SYNC		0x400

/* No saved tile memory, a preamble, and timestamps of its own: what every GL driver asks for */
#define KGSL_USUAL_CONTEXT	0x52

#define SIM_TOP_MHZ		690

enum sim_mishap {
	SIM_NONE,
	SIM_FAULT,		/* hangs the GPU as it ends, and the GPU is reset */
	SIM_SILENT_FAULT,	/* the same, with no fault or power event */
	SIM_VANISH,		/* runs, but has no retired event */
	SIM_BAD_SAMPLE,		/* sync and submitted report ticks that are off by .ticks */
	SIM_STEP,		/* the counter steps by .ticks while it runs */
	SIM_ZERO_START,
	SIM_STALE_START,	/* start is that of a batch a second ago */
	SIM_LOSE_SYNC,
	SIM_LOSE_SUBMIT,	/* sync and submitted are both lost */
	SIM_TIMEOUT,		/* never ends. KGSL resets the GPU, and invalidates its context */
};

struct sim_job {
	__u64 duration_ns;	/* on the GPU at SIM_TOP_MHZ; for KGSL_SYNC, until it is met */
	__s64 ticks;
	__u32 flags;
	__u32 mishap;
	__u32 sync_delay_ns;	/* from the counter's latch to the sync tracepoint */
	__u32 wake_delay_ns;	/* the same for gmu_ao_sync, should this job wake the GPU */
	__u32 submitted_delay_ns; /* from sync to submitted */
	__u32 ring_delay_ns;	/* from there until it is on a ring */
	__u32 retire_delay_ns;	/* from its end to the retired event */
	__u32 timestamp;	/* out */
	__u32 bus_percent;	/* of its cycles, those in which the bus moves 32 bytes */
	__u32 stall_percent;	/* and those in which the bus is kept waiting */
};

enum sim_event_type {
	SIM_QUEUED,
	SIM_READY,
	SIM_SYNC,
	SIM_SUBMITTED,
	SIM_RETIRED,
	SIM_DONE,
	SIM_FAULTED,
	SIM_RECOVERY,
	SIM_GPU_FAULT,
	SIM_GMU_SYNC,
	SIM_SET_STATE,
	SIM_REQUEST_STATE,
	SIM_CONTEXT_CREATE,
	SIM_CONTEXT_DETACH,
	SIM_CONTEXT_DESTROY,
	SIM_PWRLEVEL,
	SIM_GPUBUSY,
	SIM_CONTEXT_SWITCH,
	SIM_INVALIDATE,
};

/* One tracepoint's arguments */
struct sim_event {
	__u64 at_ns;		/* SIM_IOC_FIRE: in, the raw time to wait for; out, when it fired */
	__u64 ticks;
	__u64 start;
	__u64 end;
	__u64 ring;
	__u64 gmu;
	__u64 active;
	__u32 type;
	__u32 ctx;
	__u32 timestamp;
	__u32 flags;
	__s32 prio;
	__s32 rb;
	__s32 inflight;
	__u32 value;		/* recovery, fault, state, frequency, busy time or old context */
};

/* Whole batches at a steady rate, with none of the GPU model's cost */
struct sim_flood {
	__u32 batches;
	__u32 per_second;
	__u32 contexts;
	__u32 first_context;
	__u32 in_flight;
	__u32 vanish_every;	/* 0 for never */
	__u32 burst;		/* batches in a row with preemption off */
	__u32 reserved;
};

#define SIM_IOC_CREATE	_IO('K', 1)	/* the file becomes a context of that priority */
#define SIM_IOC_QUEUE	_IOWR('K', 2, struct sim_job)	/* EDEADLK once it is invalidated */
#define SIM_IOC_WAIT	_IO('K', 3)	/* until all that it queued has finished */
#define SIM_IOC_FIRE	_IOWR('K', 4, struct sim_event)
#define SIM_IOC_FLOOD	_IOW('K', 5, struct sim_flood)
#define SIM_IOC_MAP	_IO('K', 6)	/* the context now has that many bytes of GPU memory */

#endif /* KGSL_SIM_IOCTL_H */
