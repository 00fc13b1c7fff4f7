/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The ring
 *
 * The ring holds the latest records for the device's readers, in memory that they can
 * map. It has one writer, the worker, which never waits for a reader: it overwrites the
 * oldest slot. A reader that was too slow finds out from the slot's sequence number,
 * and gets a lost record with exact counts.
 */
#ifndef TSYNC_RING_H
#define TSYNC_RING_H

#include <linux/mm_types.h>
#include <linux/wait.h>
#include <uapi/linux/adreno_tsync.h>

/**
 * struct tsync_cursor - a reader's place
 * @seq: the next record
 * @batches: batches delivered or reported lost before it
 * @ns: when the reader was last in step
 */
struct tsync_cursor {
	u64 seq;
	u64 batches;
	u64 ns;
};

extern wait_queue_head_t tsync_ring_wait;

int tsync_ring_init(void);
void tsync_ring_exit(void);

/* For the writer. Records are only kept while there is a reader. */
bool tsync_ring_has_readers(void);
void tsync_ring_write(enum adreno_tsync_type type, const void *body, size_t size);
/* Update the mapping's fit and wake the readers. */
void tsync_ring_publish(const struct adreno_tsync_clock *clock);

/* For readers */
void tsync_ring_join(void);
void tsync_ring_leave(void);
void tsync_ring_seek_end(struct tsync_cursor *cursor);
bool tsync_ring_readable(const struct tsync_cursor *cursor);
/* Only if readable. Gives the next record, or one that says how many were missed. */
void tsync_ring_read(struct tsync_cursor *cursor, struct adreno_tsync_record *record);
int tsync_ring_mmap(struct vm_area_struct *vma);

#endif /* TSYNC_RING_H */
