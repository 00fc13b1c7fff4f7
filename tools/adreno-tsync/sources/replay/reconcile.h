/* SPDX-License-Identifier: GPL-2.0 */
/* Compares the module's records in an input with its other events, by means of a ledger */
#ifndef SOURCES_REPLAY_RECONCILE_H
#define SOURCES_REPLAY_RECONCILE_H

#include "sources/input.h"

/*
 * Once the clocks are settled: adds a hole for the batches that have no record, and an untimed
 * record for each that is overdue at the end.
 */
void reconcile_records(struct input *input);

/* After that: whether the input has a hole in or near @span, which is in the trace's clock */
bool reconcile_has_hole(const struct input *input, struct span span);

#endif /* SOURCES_REPLAY_RECONCILE_H */
