/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The record stream of /dev/adreno_tsync and of adreno_tsync/records in debugfs.
 *
 * Times are nanoseconds of CLOCK_MONOTONIC_RAW. A time, duration, bound, epoch,
 * pid or tid of 0 is unknown. Later releases only append members, record types
 * and constants: step through the stream by the header's size, and skip types
 * that you do not know.
 */
#ifndef _UAPI_LINUX_ADRENO_TSYNC_H
#define _UAPI_LINUX_ADRENO_TSYNC_H

#include <linux/types.h>

#define ADRENO_TSYNC_VERSION		1
#define ADRENO_TSYNC_COMM_LEN		16

/* A boot_offset_ns that is unknown. Only converted KGSL traces have these. */
#define ADRENO_TSYNC_NO_OFFSET		((__s64)((__u64)1 << 63))

/* The clock had too few samples: the times are a best effort and error_ns is wide. */
#define ADRENO_TSYNC_Q_UNLOCKED		0x0001
/* The counter stepped, or may have, while the batch was in flight. */
#define ADRENO_TSYNC_Q_DISJOINT		0x0002
/* A time was moved to keep cause before effect. error_ns includes the move. */
#define ADRENO_TSYNC_Q_CLAMPED		0x0004
/* Submitted more than once. The times are those of the last run. */
#define ADRENO_TSYNC_Q_REPLAYED		0x0008
/* KGSL blamed this batch for a fault, or applied a recovery to it. */
#define ADRENO_TSYNC_Q_FAULTED		0x0010
/* Submitted, but no retired event came. */
#define ADRENO_TSYNC_Q_NEVER_RETIRED	0x0020
/* start_ns and end_ns are unknown. Another flag says why, unless the ticks were 0. */
#define ADRENO_TSYNC_Q_NO_GPU_TIME	0x0040
/* The ticks break submit <= start <= end <= the retired event. */
#define ADRENO_TSYNC_Q_IMPLAUSIBLE	0x0080
/* Retired with no submitted event. */
#define ADRENO_TSYNC_Q_NO_SUBMIT	0x0100
/* A marker or similar object that KGSL retired without running it. */
#define ADRENO_TSYNC_Q_SKIPPED		0x0200
/* Its context was detached or destroyed first. */
#define ADRENO_TSYNC_Q_DETACHED		0x0400
/* The device's verdict was "unreliable". */
#define ADRENO_TSYNC_Q_UNRELIABLE	0x0800
/* Events were lost while it was in flight. */
#define ADRENO_TSYNC_Q_EVENTS_LOST	0x1000
/* Given up early, for want of memory or because the input ended: it may have retired since. */
#define ADRENO_TSYNC_Q_CUT_SHORT	0x2000

/* With none of these set, the GPU times can be relied on to within error_ns. */
#define ADRENO_TSYNC_Q_DOUBTFUL		(ADRENO_TSYNC_Q_UNLOCKED | ADRENO_TSYNC_Q_NO_GPU_TIME)

/**
 * struct adreno_tsync_batch - the life of one command batch
 * @queued_ns: the application queued it
 * @ready_ns: its dependencies were met
 * @submit_ns: KGSL sent it to the GPU; from its ticks, else the event's own time
 * @ring_ns: the GMU put it on a ring
 * @start_ns: the GPU began it
 * @end_ns: the GPU finished it
 * @gmu_retire_ns: the GMU saw it finished
 * @retired_ns: KGSL's retired event fired
 * @active_ns: time on the GPU, less preemption
 * @start_ticks: the counter at the start, as KGSL gave it
 * @end_ticks: the counter at the end, as KGSL gave it
 * @boot_offset_ns: CLOCK_BOOTTIME minus CLOCK_MONOTONIC_RAW at its submission
 * @ctx: KGSL's context id
 * @timestamp: KGSL's sequence number within the context
 * @prio: the context's priority, or -1
 * @rb: the ring that it ran on, or -1
 * @flags: KGSL's batch flags
 * @pid: the process that queued it
 * @tid: the thread that queued it
 * @epoch: the life of the counter that the ticks belong to
 * @error_ns: the true start and end lie within this of @start_ns and @end_ns
 * @quality: ADRENO_TSYNC_Q_* flags
 * @thread: the name of @tid, NUL-terminated
 */
struct adreno_tsync_batch {
	__u64 queued_ns;
	__u64 ready_ns;
	__u64 submit_ns;
	__u64 ring_ns;
	__u64 start_ns;
	__u64 end_ns;
	__u64 gmu_retire_ns;
	__u64 retired_ns;
	__u64 active_ns;
	__u64 start_ticks;
	__u64 end_ticks;
	__s64 boot_offset_ns;
	__u32 ctx;
	__u32 timestamp;
	__s32 prio;
	__s32 rb;
	__u32 flags;
	__s32 pid;
	__s32 tid;
	__u32 epoch;
	__u32 error_ns;
	__u32 quality;
	char thread[ADRENO_TSYNC_COMM_LEN];
};

enum adreno_tsync_state {
	ADRENO_TSYNC_STATE_CONVERGING = 0,
	ADRENO_TSYNC_STATE_LOCKED = 1,
	ADRENO_TSYNC_STATE_UNRELIABLE = 2
};

/* Why the state is not "locked" */
enum adreno_tsync_reason {
	ADRENO_TSYNC_REASON_NONE = 0,
	ADRENO_TSYNC_REASON_NO_SAMPLES = 1,
	ADRENO_TSYNC_REASON_FEW_SAMPLES = 2,
	ADRENO_TSYNC_REASON_RATE_UNKNOWN = 3,
	ADRENO_TSYNC_REASON_START_BEFORE_SUBMIT = 4,
	ADRENO_TSYNC_REASON_END_BEFORE_START = 5,
	ADRENO_TSYNC_REASON_END_AFTER_RETIRED = 6,
	ADRENO_TSYNC_REASON_END_LONG_BEFORE_RETIRED = 7,
	ADRENO_TSYNC_REASON_SAMPLES_SCATTERED = 8
};

/* Why a clock record was sent */
enum adreno_tsync_cause {
	ADRENO_TSYNC_CAUSE_SNAPSHOT = 0,	/* a consumer arrived; or the mapping's copy */
	ADRENO_TSYNC_CAUSE_FIRST_SAMPLE = 1,
	ADRENO_TSYNC_CAUSE_STEP = 2,		/* new epoch: the counter stepped while awake */
	ADRENO_TSYNC_CAUSE_WAKE = 3,		/* new epoch: it stepped in a sleep or reset */
	ADRENO_TSYNC_CAUSE_RESYNC = 4,		/* the schedule renewed the rate */
	ADRENO_TSYNC_CAUSE_RATE_CHANGE = 5,	/* the samples left the fit before that was due */
	ADRENO_TSYNC_CAUSE_VERDICT = 6		/* the state or its reason changed */
};

enum adreno_tsync_source {
	ADRENO_TSYNC_SOURCE_NONE = 0,
	ADRENO_TSYNC_SOURCE_SUBMITTED = 1,	/* the ticks in KGSL's submitted event */
	ADRENO_TSYNC_SOURCE_SYNC = 2,		/* the ticks in KGSL's sync events */
	ADRENO_TSYNC_SOURCE_DIRECT = 3		/* bracketed reads of the register */
};

/**
 * struct adreno_tsync_clock - the mapping from ticks to time
 * @sample_ns: when the newest sample was taken. Once the GPU has been idle
 *	since then for long enough to sleep, the counter may have stepped.
 * @anchor_ticks: a counter value
 * @anchor_ns: its time. Any other is anchor_ns + ((ticks - anchor_ticks) * mult >> shift),
 *	with a signed difference of @width bits and a 128-bit product.
 * @step_ns: how much later than predicted the epoch's first sample was
 * @boot_offset_ns: CLOCK_BOOTTIME minus CLOCK_MONOTONIC_RAW
 * @mult: see @anchor_ns
 * @shift: see @anchor_ns
 * @width: 64, or 32 while the epoch has shown no higher bit
 * @epoch: the counter's life; 0 if there is no mapping yet
 * @error_ns: the bound on a time near @sample_ns
 * @error_ppb: how fast the bound grows with distance from @sample_ns
 * @nominal_hz: the counter's nominal frequency
 * @rate_ppb: how much faster than that it runs
 * @period_ms: the present interval of the resync schedule
 * @spread_ns: the samples' mean lateness above the fit
 * @state: enum adreno_tsync_state
 * @reason: enum adreno_tsync_reason
 * @cause: enum adreno_tsync_cause
 * @source: enum adreno_tsync_source
 */
struct adreno_tsync_clock {
	__u64 sample_ns;
	__u64 anchor_ticks;
	__u64 anchor_ns;
	__s64 step_ns;
	__s64 boot_offset_ns;
	__u32 mult;
	__u32 shift;
	__u32 width;
	__u32 epoch;
	__u32 error_ns;
	__u32 error_ppb;
	__u32 nominal_hz;
	__s32 rate_ppb;
	__u32 period_ms;
	__u32 spread_ns;
	__u32 state;
	__u32 reason;
	__u32 cause;
	__u32 source;
};

enum adreno_tsync_where {
	ADRENO_TSYNC_LOST_QUEUE = 1,	/* KGSL's events outran the module */
	ADRENO_TSYNC_LOST_READER = 2,	/* the ring lapped this reader */
	ADRENO_TSYNC_LOST_BLIND = 3,	/* a CPU was online and unwatched; the count is unknown */
	ADRENO_TSYNC_LOST_DETACHED = 4,	/* the module let go of KGSL */
	ADRENO_TSYNC_LOST_TRACE = 5	/* a recorded trace says that it has a hole */
};

/**
 * struct adreno_tsync_lost - a hole in the stream
 * @from_ns: when it began
 * @to_ns: when it ended
 * @events: KGSL events, or for a reader ring records, that were lost
 * @batches: batches that will have no record because of it
 * @where: enum adreno_tsync_where
 * @cpu: the CPU concerned, or -1
 */
struct adreno_tsync_lost {
	__u64 from_ns;
	__u64 to_ns;
	__u64 events;
	__u64 batches;
	__u32 where;
	__s32 cpu;
};

enum adreno_tsync_type {
	ADRENO_TSYNC_RECORD_BATCH = 1,
	ADRENO_TSYNC_RECORD_CLOCK = 2,
	ADRENO_TSYNC_RECORD_LOST = 3
};

/**
 * struct adreno_tsync_header - the start of every record
 * @type: enum adreno_tsync_type
 * @size: bytes in the record, with this header; a multiple of 8
 * @version: ADRENO_TSYNC_VERSION
 * @seq: records written to the ring before this one
 * @batches: batches recorded or reported lost before this one
 */
struct adreno_tsync_header {
	__u16 type;
	__u16 size;
	__u32 version;
	__u64 seq;
	__u64 batches;
};

/**
 * struct adreno_tsync_record - what read() returns, and a slot of the mapping
 * @header: says which member of @body is meant
 * @body: the contents, padded with zeroes
 */
struct adreno_tsync_record {
	struct adreno_tsync_header header;
	union {
		struct adreno_tsync_batch batch;
		struct adreno_tsync_clock clock;
		struct adreno_tsync_lost lost;
	} body;
};

/**
 * struct adreno_tsync_page - the start of the read-only mapping
 * @version: ADRENO_TSYNC_VERSION
 * @record_size: bytes in a slot
 * @record_count: slots, a power of two. Record n is in slot n % record_count.
 * @data_offset: where slot 0 is in the mapping
 * @head: records written so far. Load it with acquire semantics.
 * @clock_seq: odd while @clock is being rewritten
 * @reserved: zero
 * @clock: the present fit
 *
 * To take record n < head: load its header.seq with acquire semantics, copy the
 * slot, issue a read barrier and load header.seq again. The copy is whole if
 * both loads gave n; otherwise the writer has lapped you. Take @clock in the
 * same way, retrying until both loads of @clock_seq give one even number.
 */
struct adreno_tsync_page {
	__u32 version;
	__u32 record_size;
	__u32 record_count;
	__u32 data_offset;
	__u64 head;
	__u32 clock_seq;
	__u32 reserved;
	struct adreno_tsync_clock clock;
};

#endif /* _UAPI_LINUX_ADRENO_TSYNC_H */
