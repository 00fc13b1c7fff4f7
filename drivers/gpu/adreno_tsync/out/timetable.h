/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The timetable
 *
 * The timetable is one page from which lib/ finds the time of a GPU timestamp query,
 * with no system call. A query is written by a batch, so the page sums up the batch
 * records, leaving out who ran what. Batches with good times are merged into "spans",
 * each a line from ticks to time. Any other batch, and any loss, becomes a "doubt": an
 * interval for which the library gives no answer.
 *
 * The worker is its only writer. While no one has it open, each call here costs one
 * test.
 */
#ifndef TSYNC_TIMETABLE_H
#define TSYNC_TIMETABLE_H

#include <linux/compiler.h>
#include <linux/mm_types.h>

#include "core/core.h"

/* For readers */
int tsync_timetable_join(void);
void tsync_timetable_leave(void);
int tsync_timetable_mmap(struct vm_area_struct *vma);

/* Only for the wrapper below */
extern unsigned int tsync_timetable_readers;
void __tsync_timetable_batch(const struct adreno_tsync_batch *batch);

/* For the worker, which passes on every record */
static inline void tsync_timetable_batch(const struct adreno_tsync_batch *batch)
{
	if (unlikely(READ_ONCE(tsync_timetable_readers)))
		__tsync_timetable_batch(batch);
}

void tsync_timetable_clock(const struct adreno_tsync_clock *clock);
void tsync_timetable_lost(const struct adreno_tsync_lost *lost);

/*
 * @core has had every event before @now_ns. If @worker_asleep, the next event will call
 * tsync_timetable_note_activity().
 */
void tsync_timetable_settle(const struct tsync_core *core, u64 now_ns, bool worker_asleep);

/* From any context: there are events that the worker has yet to see. */
void tsync_timetable_note_activity(void);

#endif /* TSYNC_TIMETABLE_H */
