/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Folding
 *
 * Under GMU scheduling, one function of KGSL's fires sync and then submitted, for the
 * same batch and with the same ticks. Once that has been seen several times, the tap
 * "folds" the two: it queues the sync as both events, and skips submitted. That saves
 * KGSL one event a batch.
 *
 * The software dispatcher's sync may name another batch, so it is never folded.
 */
#ifndef TSYNC_FOLD_H
#define TSYNC_FOLD_H

#include "core/event.h"

/* Forget the evidence, while no probe or hook can run. */
void tsync_fold_reset(void);

/* Context ids may have changed hands unseen. Call it before events start to come. */
void tsync_fold_forget_contexts(void);

/* These four are called under the queue's lock. This returns whether @sync stands for both. */
bool tsync_fold_sync(struct tsync_event *sync);
void tsync_fold_submitted(const struct tsync_event *submitted);
void tsync_fold_retired(const struct tsync_event *retired);
void tsync_fold_new_context(u32 ctx);

/* Whether the submitted event with these ticks has been given already, by its sync */
bool tsync_fold_covers(u64 ticks);

#endif /* TSYNC_FOLD_H */
