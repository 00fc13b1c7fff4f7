/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One thing that a trace says, whatever its format. Readers make items, and a
 * capture file stores them as laid out here: see Documentation/capture-format.md.
 * So numbers and layouts never change; members and types are only appended.
 * Clear an item before filling it in. What is not known stays 0.
 */
#ifndef FORMATS_ITEM_H
#define FORMATS_ITEM_H

#include <kernel_shim.h>
#include <uapi/linux/adreno_tsync.h>

#define ITEM_NAME_LEN		128
#define ITEM_STAGE_NAME_LEN	48
#define ITEM_TEXT_LEN		96
#define ITEM_MODULE_NAME_LEN	56
/* The longest name that a thread can have */
#define COMM_MAX		(ADRENO_TSYNC_COMM_LEN - 1)
#define OUR_MODULE		"adreno_tsync"

/*
 * Perfetto's redactor gives other processes the first two ids. CPU n's thread is the second
 * plus n. From the third on, each stands for one thread.
 */
#define REDACTED_PID		((1 << 22) + 1)
#define REDACTED_FIRST_TID	((1 << 22) + 2)
#define REDACTED_OWN_TID	((1 << 22) + 10000)

/* Below 64 these are Perfetto's numbers. */
enum trace_clock {
	TRACE_CLOCK_UNKNOWN = 0,
	TRACE_CLOCK_MONO = 3,
	TRACE_CLOCK_MONO_RAW = 5,
	TRACE_CLOCK_BOOT = 6,
	TRACE_CLOCK_LOCAL = 64,
	TRACE_CLOCK_GLOBAL = 65,
	TRACE_CLOCK_IDS
};

enum item_type {
	ITEM_BATCH = 1,		/* batch: the module's finished record */
	ITEM_CLOCK = 2,		/* clock: the module's fit */
	ITEM_LOST = 3,		/* hole, which begins with lost */
	ITEM_SUBMIT = 4,	/* batch: the module's CPU-side record */
	ITEM_KGSL = 5,		/* kgsl */
	ITEM_SERIES = 6,	/* series */
	ITEM_NAME = 7,		/* name */
	ITEM_SWITCH = 8,	/* sched_switch */
	ITEM_WAKING = 9,	/* waking */
	ITEM_STAGE = 10,	/* stage */
	ITEM_SNAPSHOT = 11,	/* snapshot */
	ITEM_UNLOAD = 12,	/* unload */
	ITEM_LEFT_OUT = 13,	/* left_out */
	ITEM_FAULT = 14,	/* fault: the module's record of one */
	ITEM_TYPES,
	/* These are worked out from the others, and never stored. */
	ITEM_SETTLED = 256,	/* series: see sources/replay/settle.h */
	ITEM_UNRECORDED,	/* hole: see sources/replay/reconcile.h */
	ITEM_OVERDUE		/* batch: likewise */
};

enum kgsl_kind {
	KGSL_QUEUED = 1,		/* task */
	KGSL_READY = 2,
	KGSL_SYNC = 3,			/* ticks */
	KGSL_SUBMITTED = 4,		/* ticks, and when KGSL says that it read them */
	KGSL_RETIRED = 5,		/* retired */
	KGSL_FAULT = 6,
	KGSL_GMU_SYNC = 7,		/* ticks */
	KGSL_POWER = 8,			/* power_state */
	KGSL_CONTEXT_CREATE = 9,	/* task */
	KGSL_CONTEXT_DETACH = 10,
	KGSL_CONTEXT_DESTROY = 11,
	KGSL_CONTEXT_SWITCH = 12,
	KGSL_GPU_FAULT = 13,
	KGSL_RECOVERY = 14,		/* action */
	KGSL_KINDS
};

static inline bool kgsl_tells_of_fault(u32 kind)
{
	return kind == KGSL_FAULT || kind == KGSL_GPU_FAULT || kind == KGSL_RECOVERY;
}

/**
 * struct item_hole - something that is missing
 * @lost: as the module would tell of it
 * @cause: enum hole_cause, or 0 if @lost's `where` says all that is known
 * @ctx: the one context whose batches it took, or 0 if that may be any
 * @written: how many events there were in all, with those that were lost; or 0
 */
struct item_hole {
	struct adreno_tsync_lost lost;
	u32 cause;
	u32 ctx;
	u64 written;
};

struct item_task {
	s32 pid;
	s32 tid;
	char comm[ADRENO_TSYNC_COMM_LEN];
};

/* One of KGSL's own events. The members are those of struct tsync_event. */
struct item_kgsl {
	u32 kind;
	u32 ctx;
	u32 timestamp;
	u32 flags;
	s32 prio;
	s32 rb;
	union {
		struct item_task task;
		struct {
			u64 ticks;
			u64 secs;
			u32 usecs;
			u32 nsecs;	/* in place of usecs, on the first Quest */
			s32 inflight;	/* of a submitted event, with its own batch; 0 if unknown */
		};
		u32 power_state;
		u32 action;
		struct {
			u64 start;
			u64 end;
			u32 recovery;
			s32 inflight;
			u64 ring;
			u64 gmu;
			u64 active;
		} retired;
	};
};

enum edge { EDGE_NONE, EDGE_BEGIN, EDGE_END };

enum series_remark {
	REMARK_NONE,
	REMARK_FROM_TRACK,	/* from a counter track of ours; used if there is no better */
	REMARK_UNKNOWN,		/* the value is not known from here on */
	REMARK_REPEAT		/* it sums up a time that shorter samples cover too */
};

/**
 * struct item_series - one event of a series
 * @id: which; see series.h
 * @edge: enum edge, for a span
 * @numbers: as the event gave them; the series' row says what they mean
 * @pid: the process, for a series that has KEY_PID
 * @tid: the thread, for one that has KEY_TID or that an app wrote
 * @key: the CPU, context, uid or cookie, for one that has KEY_NUMBER. A thread's markers nest
 *	among those with the same key: 0 for atrace's, and another for each track of Perfetto's.
 * @remark: enum series_remark; 0 in a capture
 * @text: a name
 * @no_text: 0, where @ticks is used
 * @ticks: for a series that is settled: when the GMU logged the event, or 0
 */
struct item_series {
	u32 id;
	u32 edge;
	s64 numbers[4];
	s32 pid;
	s32 tid;
	u32 key;
	u32 remark;
	union {
		char text[ITEM_TEXT_LEN];
		struct {
			u64 no_text;
			u64 ticks;
		};
	};
};

/*
 * With a tid, names that thread and says whose it is. With none, names the process.
 * With a parent, tells of the thread's birth, when it still has the parent's name.
 */
struct item_name {
	s32 pid;
	s32 tid;
	char name[ITEM_NAME_LEN];
	s32 parent_tid;
	u32 clone_flags;
};

/* prev_state has the bits of Linux 4.14 and later. */
struct item_switch {
	s32 prev_tid;
	s32 prev_prio;
	s32 next_tid;
	s32 next_prio;
	u64 prev_state;
	char prev_comm[ADRENO_TSYNC_COMM_LEN];
	char next_comm[ADRENO_TSYNC_COMM_LEN];
};

/* sched_waking, or sched_wakeup if @woken. If @in_interrupt, the waker only happened to run. */
struct item_waking {
	s32 waker_tid;
	s32 tid;
	s32 prio;
	s32 target_cpu;
	char comm[ADRENO_TSYNC_COMM_LEN];
	u32 woken;
	u32 in_interrupt;
};

/* A slice from Perfetto's gpu.renderstages. The item's time is its start, in BOOTTIME. */
struct item_stage {
	u64 duration_ns;
	u64 context;
	u32 submission_id;
	s32 pid;
	char name[ITEM_STAGE_NAME_LEN];
	char queue[ITEM_STAGE_NAME_LEN];
};

/* When @clock read the item's time, CLOCK_BOOTTIME read @boot_ns. */
struct item_snapshot {
	u64 boot_ns;
	u32 clock;
	u32 reserved;
};

/* A kernel module was unloaded. Readers pass over any but OUR_MODULE. */
struct item_unload {
	char module[ITEM_MODULE_NAME_LEN];
};

/* The trace had @count events of a kind that nothing reads. */
struct item_left_out {
	u64 count;
	char event[ITEM_MODULE_NAME_LEN];
};

/**
 * struct item - a timed thing
 * @ns: when, in the clock of its trace; 0 for a name
 * @type: enum item_type, which says which member of the union is meant
 * @cpu: where, or -1
 */
struct item {
	u64 ns;
	u32 type;
	s32 cpu;
	union {
		struct adreno_tsync_batch batch;
		struct adreno_tsync_clock clock;
		struct adreno_tsync_lost lost;
		struct item_hole hole;
		struct adreno_tsync_fault fault;
		struct item_kgsl kgsl;
		struct item_series series;
		struct item_name name;
		struct item_switch sched_switch;
		struct item_waking waking;
		struct item_stage stage;
		struct item_snapshot snapshot;
		struct item_unload unload;
		struct item_left_out left_out;
		u64 words[sizeof(struct adreno_tsync_batch) / sizeof(u64)];
	};
};

extern const struct item blank_item;

/* A copy, because gcc turns a memset() of this size into x86's slow-starting "rep stos" */
static inline void item_clear_body(struct item *item)
{
	memcpy(item->words, blank_item.words, sizeof(item->words));
}

/* When the batch of a module's record was queued, in the clock of the item's own stamp */
static inline u64 item_queued_ns(const struct item *item)
{
	u64 last_ns = item->batch.retired_ns ?: item->batch.submit_ns;
	u64 first_ns = min_t(u64, item->batch.queued_ns ?: last_ns, last_ns);

	return item->ns - min_t(u64, item->ns, last_ns - first_ns);
}

/* The bits of sched_switch's prev_state that ftrace prints as X and Z */
#define STATE_DEAD 0x30

/* Whether it is the last switch of its prev_tid */
static inline bool item_is_death(const struct item *item)
{
	return item->type == ITEM_SWITCH && item->sched_switch.prev_state & STATE_DEAD;
}

/* The words of the body that matter: all after them are zero. */
static inline size_t item_words(const struct item *item)
{
	size_t count = ARRAY_SIZE(item->words);

	/* Most items use under half of the room. */
	while (count >= 4 && !(item->words[count - 1] | item->words[count - 2] |
			       item->words[count - 3] | item->words[count - 4]))
		count -= 4;
	while (count && !item->words[count - 1])
		count--;
	return count;
}

#endif /* FORMATS_ITEM_H */
