/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A series is anything that a trace says over time, other than batches and scheduling:
 * a frequency, a process's memory, an app's markers, waits for fences. Each is one row
 * of the table in series.c. Parsing, the capture's records, tracks, tables, the lists
 * of events to record and redaction all follow from that row.
 */
#ifndef FORMATS_SERIES_H
#define FORMATS_SERIES_H

#include "formats/event.h"

#define SERIES_IDS		128
#define SERIES_MAX_EVENTS	4

/*
 * The ids that code refers to. Any other row can give its id as a plain number.
 * Captures store ids, so one is never changed or used again.
 */
enum series_id {
	SERIES_FREQUENCY = 1,
	SERIES_POWER = 2,
	SERIES_BUSY = 3,
	SERIES_MEMORY = 4,
	SERIES_FREQUENCY_CAP = 5,
	SERIES_BUS = 6,
	SERIES_THROTTLING = 9,
	SERIES_TEMPERATURE = 11,
	SERIES_CPU_FREQUENCY = 13,
	SERIES_CPU_IDLE = 14,
	SERIES_CPU_CAPACITY = 16,
	SERIES_GPU_WORK = 17,
	SERIES_MARKER = 20,
	SERIES_APP_VALUE = 21,
	SERIES_APP_INSTANT = 22,
	SERIES_APP_TASK = 23,
	SERIES_VSYNC = 24,
	SERIES_FRAME_PLANNED = 25,
	SERIES_FRAME_ACTUAL = 26,
	SERIES_VSYNC_SIGNAL = 27,
	SERIES_VSYNC_PANEL = 28,
	SERIES_FENCE_WAIT = 30,
	SERIES_BATCH_WAIT = 31,
	SERIES_THREAD_WAIT = 32,
	SERIES_QUEUE_FULL = 33,
	SERIES_HARDWARE_FENCE = 34,
	SERIES_PREEMPTION = 35,
	SERIES_FENCE_SIGNAL = 36,
	SERIES_FENCE_MADE = 37,
	SERIES_TRIGGER = 38,
	SERIES_COUNTER_GAP = 62,
	SERIES_RAW_COUNTER = 63,
};

/* The further numbers of SERIES_FREQUENCY and of SERIES_BUS; 0 where the event lacks them */
enum { FREQUENCY_BEFORE = 1, FREQUENCY_LEVEL, FREQUENCY_LEVEL_BEFORE };
enum { BUS_POWER_LEVEL = 1 };

/* The numbers of SERIES_BUSY */
enum { BUSY_US, TOTAL_US, BUS_BEATS, BUS_STALLS };
/* kgsl_gpubusy sums up the governor's polls until they come to this much. */
#define BUSY_SUM_NS NSEC_PER_SEC

/*
 * The numbers of SERIES_GPU_WORK. Drivers differ in the clock of the two ends, so only their
 * distance is used. Its pid, or else its text, names the uid's app where the trace says which.
 */
enum { WORK_ACTIVE_NS, WORK_START_NS, WORK_END_NS };

/* What the numbers of SERIES_FRAME_PLANNED and _ACTUAL hold. A display frame has no text. */
enum { FRAME_TOKEN, FRAME_DISPLAY_TOKEN, FRAME_PRESENT_TYPE, FRAME_JANK_TYPE };

/* FRAME_PRESENT_TYPE has FrameTimeline's present type in its low bits, and flags above them. */
#define FRAME_PRESENT_MASK	0xff
#define FRAME_NO_BUFFER		0x100	/* a window moved or faded, and the app drew nothing */
#define FRAME_FINISHED_LATE	0x200	/* its work ended after the deadline */
#define FRAME_PLAN_EXPIRED	0x400	/* SurfaceFlinger had no plan to judge it by */

/* The numbers of SERIES_FENCE_MADE and SERIES_FENCE_SIGNAL, whose text is the fence's timeline */
enum { FENCE_SEQNO, FENCE_CONTEXT, FENCE_DRIVER };
enum fence_driver { FENCE_OF_OTHER, FENCE_OF_KGSL, FENCE_OF_DISPLAY };

enum series_shape {
	SHAPE_VALUE,	/* holds until the next one with the same key */
	SHAPE_SPAN,	/* from an EDGE_BEGIN to the EDGE_END with the same key */
	SHAPE_MARK,	/* a moment */
	SHAPE_INTERVAL	/* a hardware counter: holds for its own length, and is unknown after */
};

/*
 * What the numbers of a SHAPE_INTERVAL hold. The item's time is the interval's start, and
 * both ends are right to within INTERVAL_ERROR_NS. A ratio has its divisor as INTERVAL_WEIGHT,
 * by which a mean must weigh it; where that is 0, weigh by length.
 *
 * The value is the whole GPU's, so the pid is no key: it names the process that had the GPU
 * alone throughout, or is 0. A metric's text is COUNTER_DOUBTED if its formula is, or else "".
 */
enum { INTERVAL_THOUSANDTHS, INTERVAL_LENGTH_NS, INTERVAL_ERROR_NS, INTERVAL_WEIGHT };
#define COUNTER_DOUBTED "doubted"

/* What tells the lines of a series apart. A series can have several of these. */
enum series_key {
	KEY_NONE = 0,
	KEY_PID = 1 << 0,
	KEY_TID = 1 << 1,	/* the thread that the event fired in */
	KEY_TEXT = 1 << 2,
	KEY_NUMBER = 1 << 3	/* a CPU, a context or a cookie */
};

/* What redaction lets through. A row that does not say is left out. */
enum series_sharing {
	SHARED_NEVER,
	SHARED_NUMBERS,			/* it is the device's; any text goes */
	SHARED_WITH_TEXT,		/* the same, and its text can name nobody */
	SHARED_WITH_ALIAS,		/* the same, but its text can, and is replaced */
	SHARED_IF_KEPT,			/* it is a process's or a thread's */
	SHARED_IF_KEPT_OR_DEVICE	/* the same, but pid 0 is the device's own figure */
};

/**
 * struct series - a row of the table
 * @name: in tables and JSON
 * @title: for people
 * @unit: of the value; "" for none
 * @description: one sentence on what it means
 * @number_name: what KEY_NUMBER counts, such as "cpu"
 * @id: as stored in captures
 * @shape: enum series_shape
 * @keys: enum series_key
 * @from: the series whose items this one is worked out from, or 0 if it has its own
 * @roles: with @from, only items whose name has one of these roles count; see known_markers.h
 * @inferred: what the value means was inferred from KGSL's source, and never seen on a device
 * @shared: enum series_sharing
 * @settled: sources/replay/settle.c corrects its items, which have ticks in place of a text
 * @scale: the value is the item's first number times this; 0 stands for 1
 * @compute: or else this gives the value; NAN leaves the point out
 * @events: where it comes from; the unused ones have no name
 *
 * An item's numbers must not identify a process: those go in its pid and tid.
 */
struct series {
	const char *name;
	const char *title;
	const char *unit;
	const char *description;
	const char *number_name;
	u8 id;
	u8 shape;
	u8 keys;
	u8 from;
	u32 roles;
	bool inferred;
	u8 shared;
	bool settled;
	double scale;
	double (*compute)(const s64 *numbers);
	struct event events[SERIES_MAX_EVENTS];
};

/**
 * struct point - what a series says at one moment
 * @series: its row
 * @ns: when
 * @value: in the row's unit; NAN if it is unknown from here on
 * @item: its keys, edge and raw numbers
 * @cpu: where its event fired, or -1
 */
struct point {
	const struct series *series;
	u64 ns;
	double value;
	const struct item_series *item;
	s32 cpu;
};

/* Where a SHAPE_INTERVAL ends; for any other shape, the point's own time */
static inline u64 point_end_ns(const struct point *point)
{
	s64 length_ns = point->item->numbers[INTERVAL_LENGTH_NS];

	return point->ns +
	       (point->series->shape == SHAPE_INTERVAL && length_ns > 0 ? length_ns : 0);
}

/* Whether each value sums up the time before it, as the governor's figures do */
static inline bool series_looks_back(const struct series *series)
{
	return (series->from ?: series->id) == SERIES_BUSY || series->id == SERIES_GPU_WORK;
}

/* For such a series, how long a time that is; otherwise 0 */
u64 point_looks_back_ns(const struct point *point);

/* For one of KGSL's power states */
bool power_is_asleep(u32 state);

/* Whether it is a state of the system, which stays in force however long ago it was set */
static inline bool series_holds(const struct series *series)
{
	return series->shape == SHAPE_VALUE && !series_looks_back(series) &&
	       (series->events[0].name || series->id == SERIES_POWER);
}

/* Whether it tells of the hardware's state, and so is worth summing up. The rest are evidence. */
bool series_is_of_hardware(const struct series *series);

/* Ends with a row that has no name. */
extern const struct series series_table[];

/* NULL for an id that only a later release knows */
const struct series *series_by_id(u32 id);

static inline bool series_is_settled(u32 id)
{
	const struct series *series = series_by_id(id);

	return series && series->settled;
}

/* For a @series that has roles: the name by which @item is known to have one, or NULL */
const char *series_pick_text(const struct series *series, const struct item_series *item);

/* From the name of a fence's driver, and back. FENCE_OF_OTHER has the name "". */
enum fence_driver fence_driver_named(const char *name, size_t length);
const char *fence_driver_name(u64 driver);

/* KGSL names the fence of a batch "kgsl-3d0_CONTEXT-...: TIMESTAMP". */
#define KGSL_FENCE_PREFIX "kgsl-3d0_"
bool fence_is_batch(const char *name, u32 *ctx, u32 *timestamp);

/* Gives @item's own point, and one for each series that is worked out from it. */
void series_points(u64 ns, s32 cpu, const struct item_series *item,
		   void (*take)(void *data, const struct point *point), void *data);

#endif /* FORMATS_SERIES_H */
