/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace can hold times in several clocks: that of its own stamps, the module's
 * MONOTONIC_RAW, and BOOTTIME. A replay puts them all in one, the timeline's.
 *
 * An offset is the one in force at the event's own time: the module's if it gave one, and else
 * that of the trace's snapshots and clock pairs. If those do not show on which side of a suspend a
 * batch ran, it is flagged unlocked and near_suspend, and its bound covers the sleep.
 */
#ifndef SOURCES_CLOCKS_H
#define SOURCES_CLOCKS_H

#include "formats/item.h"
#include "sources/offsets.h"

struct input;

/**
 * struct clocks - what an input says of its clocks
 * @to_boot: from each enum trace_clock to BOOTTIME, by the trace's snapshots
 * @by_module: from MONOTONIC_RAW, by the module's records
 * @raw_to_boot: from MONOTONIC_RAW, by the module where it has a word, else by snapshots
 * @has_lag: the following two are known
 * @raw_lag_ns: the least by which a module's event was stamped after the time in it
 * @boot_lag_ns: the same, with that time in BOOTTIME
 */
struct clocks {
	struct offsets to_boot[TRACE_CLOCK_IDS];
	struct offsets by_module;
	struct offsets raw_to_boot;
	bool has_lag;
	s64 raw_lag_ns;
	s64 boot_lag_ns;
};

/* While reading: an ITEM_SNAPSHOT, and an ITEM_BATCH or ITEM_SUBMIT */
void clocks_note_snapshot(struct input *input, const struct item *item);
void clocks_note_record(struct input *input, const struct item *item);

/* Puts in order what has been noted so far, so that clocks_to_boot() can be used. */
void clocks_sort(struct input *input);

/* The best offsets from @clock to BOOTTIME. There are none for BOOTTIME itself. */
const struct offsets *clocks_to_boot(const struct input *input, enum trace_clock clock);

/* After reading: chooses the clocks of struct input_info. */
void clocks_settle(struct input *input);
void clocks_free(struct clocks *clocks);

/* What to add to a stamp of the trace's own */
s64 clocks_trace_shift(const struct input *input, u64 ns);

/* What to add to a time in a record, which may bring its own @offset_ns */
s64 clocks_record_shift(const struct input *input, u64 ns, s64 offset_ns);

/* What to add to a time in @lost, whose clock depends on where the loss was */
s64 clocks_loss_shift(const struct input *input, const struct adreno_tsync_lost *lost, u64 ns);

/* By how much a suspend may have made clocks_record_shift() wrong; usually 0 */
u64 clocks_record_doubt(const struct input *input, u64 ns, s64 offset_ns);

/* BOOTTIME minus the trace's clock, or ADRENO_TSYNC_NO_OFFSET */
s64 clocks_boot_offset(const struct input *input, u64 ns);

/* Whether only the stamps of the module's events tie the trace's clock to the module's */
bool clocks_aligned_by_lag(const struct input *input);

#endif /* SOURCES_CLOCKS_H */
