/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Infers loss that a trace does not own up to, as when grep has removed the line that
 * told of it. KGSL queues, submits and retires each context's batches in order, so an
 * event that is missing from that order was lost. Each rule leaves alone what can happen
 * with no loss: at either end of a recording, after a fault, or when an id changes hands.
 */
#ifndef SOURCES_REPLAY_HOLE_FINDER_H
#define SOURCES_REPLAY_HOLE_FINDER_H

#include "sources/input.h"

struct hole_finder;

struct hole_finder *hole_finder_new(const struct input *input);
void hole_finder_free(struct hole_finder *finder);

/* A hole that the trace told of, which explains what is missing from it */
void hole_finder_excuse(struct hole_finder *finder, const struct adreno_tsync_lost *hole);

/*
 * Give it each record, KGSL event and series, in order of time. Returns true, and
 * fills in @hole, if @item shows that earlier events are missing. Holes can overlap.
 */
bool hole_finder_check(struct hole_finder *finder, const struct item *item, struct item_hole *hole);

/* After the last item: whether batches stopped being told of while the work went on */
bool hole_finder_check_end(struct hole_finder *finder, struct item_hole *hole);

#endif /* SOURCES_REPLAY_HOLE_FINDER_H */
