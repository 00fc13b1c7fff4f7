/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The tracker
 *
 * The tracker matches the queued, ready, submitted and retired events of each batch,
 * and hands the batch on exactly once: when it retires, or when it is clear that it
 * will not. A batch is known by its context's id and its "timestamp", which is KGSL's
 * word for a sequence number. KGSL reuses context ids, with or without an event.
 *
 * It assumes that a context's batches are submitted and retired in order. So each
 * context has a list in that order, and an event's batch is found at its head, its tail
 * or its cursor.
 */
#ifndef TSYNC_TRACKER_H
#define TSYNC_TRACKER_H

#include "core.h"
#include "hole.h"

/**
 * struct tsync_batch - the CPU side of a batch. Times are 0 until their event is seen.
 * @queued_ns: its queued event
 * @ready_ns: its first ready event
 * @submitted_ns: its last submitted event
 * @submit_ticks: the ticks in that
 * @boot_offset_ns: BOOTTIME less the events' clock, then
 * @task: who queued it
 * @timestamp: its number in its context
 * @flags: KGSL's
 * @next: the next in its context or on the free list; 0 ends either
 * @quality: ADRENO_TSYNC_Q_* flags so far
 * @prio: its context's priority, or -1
 * @rb: its ring, or -1
 */
struct tsync_batch {
	u64 queued_ns;
	u64 ready_ns;
	u64 submitted_ns;
	u64 submit_ticks;
	s64 boot_offset_ns;
	struct tsync_task task;
	u32 timestamp;
	u32 flags;
	u32 next;
	u16 quality;
	s8 prio;
	s8 rb;
};

/**
 * struct tsync_context - one lifetime of a context id
 * @progress_ns: when it last retired a batch, or began to wait for one
 * @retired_end: the end ticks of @retired
 * @id: KGSL's
 * @pid: its owner, or 0
 * @head: its oldest batch
 * @tail: its newest
 * @cursor: the one last looked up, or 0
 * @count: its batches
 * @in_flight: those of them that are submitted
 * @unseen: how many more are in flight, whose submitted events were lost
 * @unseen_last: none of those has a later timestamp
 * @retired: the last timestamp to retire, if @has_retired
 * @given_up_first: the first timestamp that was given up on, if @has_given_up
 * @given_up_last: the last. Batches from the first to this have had their record, and get no
 *	other if they retire after all.
 * @has_retired: see @retired
 * @has_given_up: see @given_up_first
 * @flushed: tracking has paused since the last was given up, so the id may have changed hands
 * @detached: KGSL has detached it
 * @recovery: the recovery that applies to its next batch to retire, or 0
 */
struct tsync_context {
	u64 progress_ns;
	u64 retired_end;
	u32 id;
	s32 pid;
	u32 head;
	u32 tail;
	u32 cursor;
	u32 count;
	u32 in_flight;
	u32 unseen;
	u32 unseen_last;
	u32 retired;
	u32 given_up_first;
	u32 given_up_last;
	bool has_retired;
	bool has_given_up;
	bool flushed;
	bool detached;
	u8 recovery;
};

/**
 * struct tsync_tracker - all batches between queued and retired
 * @config: the core's
 * @stats: the core's
 * @finished: takes each batch that is due a record, with its retired event or NULL
 * @pool: max_batches + 1 entries; the first is unused, so that 0 means none
 * @touched: entries ever used
 * @free: the free list
 * @in_flight: submitted batches
 * @check_ns: no batch can have hung before this
 * @written_off: unseen batches now known never to retire; the core reports and clears it
 * @ignored: submitted events whose context found no slot; likewise
 * @slots: entries in @contexts, a power of two
 * @contexts: by tsync_context_slot()
 * @untracked: stands in for a batch that is first heard of as it retires
 * @unfollowed: and for a context that found no slot. On the stack, a hardened kernel would
 *	clear both at every retired event.
 */
struct tsync_tracker {
	const struct tsync_config *config;
	struct tsync_stats *stats;
	void (*finished)(struct tsync_tracker *tracker, u32 ctx, const struct tsync_batch *batch,
			 const struct tsync_event *retired);
	struct tsync_batch *pool;
	u32 touched;
	u32 free;
	u32 in_flight;
	u64 check_ns;
	u64 written_off;
	u64 ignored;
	u32 slots;
	struct tsync_context *contexts;
	struct tsync_batch untracked;
	struct tsync_context unfollowed;
};

/*
 * One for each kind of event. Any may be missing, repeated or nonsense: a batch
 * is made by the first that names it, and any of these may finish others.
 */
void tsync_tracker_queued(struct tsync_tracker *tracker, const struct tsync_event *event);
void tsync_tracker_ready(struct tsync_tracker *tracker, const struct tsync_event *event);
void tsync_tracker_retired(struct tsync_tracker *tracker, const struct tsync_event *event);
void tsync_tracker_context(struct tsync_tracker *tracker, const struct tsync_event *event);

/*
 * The same. @reset_ns is the latest sign that the GPU may have been reset. Returns
 * the batch, or NULL if the event repeats itself or the batch is not followed.
 */
const struct tsync_batch *tsync_tracker_submitted(struct tsync_tracker *tracker,
						  const struct tsync_event *event, u64 now_ns,
						  u64 reset_ns);

/* The same, for a fault or a recovery. Returns the batch that it blames, or NULL. */
const struct tsync_batch *tsync_tracker_fault(struct tsync_tracker *tracker,
					      const struct tsync_event *event);

/* Forget the batches whose retired events fell into @hole. Returns how many get no record. */
u64 tsync_tracker_hole(struct tsync_tracker *tracker, const struct tsync_hole *hole);

/* Give up on hung batches. Returns when to call again, or TSYNC_NEVER. */
u64 tsync_tracker_expire(struct tsync_tracker *tracker, u64 now_ns);

/* When the oldest batch in flight was first heard of, or TSYNC_NEVER */
u64 tsync_tracker_oldest_ns(const struct tsync_tracker *tracker);

/* Give up on every batch, as no events will come for a while. */
void tsync_tracker_flush(struct tsync_tracker *tracker);

#endif /* TSYNC_TRACKER_H */
