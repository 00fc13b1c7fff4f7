/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Infers loss that a trace does not own up to, as when grep has removed the line that
 * told of it. KGSL queues, submits and retires each context's batches in order, so an
 * event that is missing from that order was lost. Each rule leaves alone what can happen
 * with no loss: at either end of a recording, after a fault, or when an id changes hands.
 */
#ifndef SOURCES_REPLAY_GAPS_H
#define SOURCES_REPLAY_GAPS_H

#include "sources/input.h"

struct gaps;

struct gaps *gaps_new(const struct input *input);
void gaps_free(struct gaps *gaps);

/* A hole that the trace told of, which explains what is missing from it */
void gaps_note_hole(struct gaps *gaps, const struct adreno_tsync_lost *hole);

/*
 * Give it each record, KGSL event and series, in order of time. Returns true, and
 * fills in @hole, if @item shows that earlier events are missing. Holes can overlap.
 */
bool gaps_check(struct gaps *gaps, const struct item *item, struct item_hole *hole);

/* After the last item: whether batches stopped being told of while the work went on */
bool gaps_check_end(struct gaps *gaps, struct item_hole *hole);

#endif /* SOURCES_REPLAY_GAPS_H */
