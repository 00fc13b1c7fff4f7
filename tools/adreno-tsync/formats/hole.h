/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hole is a stretch of a trace from which events are missing. These are the reasons for one, and
 * their cures. Warnings and reports both quote this.
 */
#ifndef FORMATS_HOLE_H
#define FORMATS_HOLE_H

#include "formats/item.h"

/* Captures store these numbers. The first five are those of enum adreno_tsync_where. */
enum hole_cause {
	HOLE_QUEUE = ADRENO_TSYNC_LOST_QUEUE,
	HOLE_READER = ADRENO_TSYNC_LOST_READER,
	HOLE_BLIND = ADRENO_TSYNC_LOST_BLIND,
	HOLE_DETACHED = ADRENO_TSYNC_LOST_DETACHED,
	HOLE_OVERFLOW = ADRENO_TSYNC_LOST_TRACE,
	HOLE_WRAPPED = 16,
	HOLE_FILLED = 17,
	HOLE_UNFLUSHED = 18,
	HOLE_DROPPED = 19,
	HOLE_UNPARSED = 20,
	HOLE_FRAMES_LOST = 21,
	HOLE_UNLOADED = 22,
	HOLE_LINES_MISSING = 23,
	HOLE_LINES_CUT = 24,
	HOLE_UNREADABLE = 25,
	HOLE_EVENTS_SKIP = 26,
	HOLE_RECORDS_SKIP = 27,
	HOLE_UNRECORDED = 28,
	HOLE_CAUSES
};

/**
 * struct hole_meaning - one cause, in words
 * @name: for scripts
 * @label: "inferred" if the trace does not tell of it, and otherwise the word for its `where`
 * @what: what happened, as a clause
 * @cure: what to do next time, as a sentence with no full stop
 */
struct hole_meaning {
	const char *name;
	const char *label;
	const char *what;
	const char *cure;
};

/* Always one that has a meaning: a cause that is not known here is taken for HOLE_OVERFLOW. */
enum hole_cause hole_cause(const struct item_hole *hole);
const struct hole_meaning *hole_meaning(enum hole_cause cause);
/* 0 if none has that name */
enum hole_cause hole_cause_named(const char *name, size_t length);

/* A hole in all that a trace recorded. Either time may be 0 for unknown. */
static inline struct item_hole hole_in_trace(enum hole_cause cause, u64 from_ns, u64 to_ns)
{
	return (struct item_hole){
		.lost = { from_ns, to_ns, .where = ADRENO_TSYNC_LOST_TRACE, .cpu = -1 },
		.cause = cause,
	};
}

#endif /* FORMATS_HOLE_H */
