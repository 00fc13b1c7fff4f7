/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring of records. The writer never looks at the readers: it overwrites the
 * oldest slot, and a reader finds out from the slot's own sequence number.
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

/* The writer's. Records are only kept while there is a reader. */
bool tsync_ring_has_readers(void);
void tsync_ring_write(enum adreno_tsync_type type, const void *body, size_t size);
/* Update the mapping's fit and wake the readers. */
void tsync_ring_publish(const struct adreno_tsync_clock *clock);

/* The readers' */
void tsync_ring_join(void);
void tsync_ring_leave(void);
void tsync_ring_seek_end(struct tsync_cursor *cursor);
bool tsync_ring_readable(const struct tsync_cursor *cursor);
/* Only if readable. Gives the next record, or one that says how many were missed. */
void tsync_ring_read(struct tsync_cursor *cursor, struct adreno_tsync_record *record);
int tsync_ring_mmap(struct vm_area_struct *vma);

#endif /* TSYNC_RING_H */
