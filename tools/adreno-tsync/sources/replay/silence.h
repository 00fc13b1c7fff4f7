/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that tell of a batch's end can stop, or start late, while others show that the
 * work went on: an app queues batch after batch, or KGSL says that the GPU was busy.
 */
#ifndef SOURCES_REPLAY_SILENCE_H
#define SOURCES_REPLAY_SILENCE_H

#include "formats/item.h"
#include "util/spans.h"

/**
 * struct backlog - the batches of one context that were seen since one of them last finished
 * @count: how many. All zeroes is none.
 * @first: the first one's timestamp
 * @last: the last one's
 * @seen: when those two were
 */
struct backlog {
	u32 count;
	u32 first;
	u32 last;
	struct span seen;
};

void backlog_add(struct backlog *backlog, u64 ns, u32 timestamp);

/* Batch @timestamp has finished. Empties @backlog, and returns the time of any that it skips. */
struct span backlog_finish(struct backlog *backlog, u32 timestamp);

/* At the end: the time of batches that must have finished. With a GPU that @hung, more can wait. */
struct span backlog_left(const struct backlog *backlog, bool hung);

/**
 * struct silence - the time since any batch last finished
 * @from_ns: when that was, or when the recording began
 * @worked_ns: when KGSL first told, since then, of work that must have finished; or 0
 * @busy_ns: the same of any work, which could be one long batch
 */
struct silence {
	u64 from_ns;
	u64 worked_ns;
	u64 busy_ns;
};

void silence_take_busy(struct silence *silence, u64 ns, const struct item_series *busy);

/*
 * The silence ends at @ns. Returns it if batches are missing from it, or else all zeroes.
 * @explained is whether a batch is known that may have run all that time.
 */
struct span silence_end(struct silence *silence, u64 ns, bool explained);

#endif /* SOURCES_REPLAY_SILENCE_H */
