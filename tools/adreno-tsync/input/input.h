/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Any trace, told by its content, as one stream. input_open() reads and checks all
 * of it, so names and totals are known before the first callback. It can then be
 * replayed any number of times, in bounded memory.
 */
#ifndef TOOL_INPUT_H
#define TOOL_INPUT_H

#include <stdio.h>

#include "core/core.h"
#include "trace/item.h"
#include "util/macros.h"

struct input;

enum input_format {
	INPUT_CAPTURE,
	INPUT_PERFETTO,
	INPUT_TEXT,
	INPUT_TRACE_DAT
};

/**
 * struct input_options - how to read; all zeroes will do
 * @sched: keep scheduling events
 * @copies_perfetto: but not those of a Perfetto trace, which the caller will copy whole
 * @from_kgsl: work from KGSL's events even if the module's records are there
 * @clock: the trace's clock, for formats that do not say
 */
struct input_options {
	bool sched;
	bool copies_perfetto;
	bool from_kgsl;
	enum trace_clock clock;
};

/* For a command's struct option list, its switch and its --help */
enum { INPUT_OPTION_CLOCK = 0x1000, INPUT_OPTION_FROM_KGSL };
#define INPUT_LONG_OPTIONS							\
	SEVERAL({ "trace-clock", required_argument, NULL, INPUT_OPTION_CLOCK },	\
		{ "from-kgsl", no_argument, NULL, INPUT_OPTION_FROM_KGSL })
#define INPUT_OPTIONS_HELP								\
	"      --trace-clock NAME  the clock of a text or trace.dat input: boot, mono,\n"	\
	"                          mono_raw, local or global\n"				\
	"      --from-kgsl         use KGSL's events even if the module's are there too\n"
void input_option(struct input_options *options, int option, const char *value);

/**
 * struct input_info - what input_open() found
 * @name: the file, for messages
 * @format: what it is
 * @from_module: batches are the module's records, not worked out from KGSL's events
 * @no_ticks: KGSL's events carry no GPU ticks, so no batch has GPU times
 * @cut_short: the file ends early; a warning was given
 * @unrecorded: how many more batches KGSL retired than the module recorded, if that is many
 * @trace_clock: the clock of the trace's own stamps
 * @record_clock: the clock of batches as recorded: MONO_RAW from the module, else the trace's
 * @timeline_clock: the one clock that a replay puts everything in: BOOT where possible
 * @stamp_early_ns: how early rounding can have made a stamp
 * @items: how many it holds of each enum item_type
 * @kgsl: how many it holds of each enum kgsl_kind
 */
struct input_info {
	const char *name;
	enum input_format format;
	bool from_module;
	bool no_ticks;
	bool cut_short;
	u64 unrecorded;
	enum trace_clock trace_clock;
	enum trace_clock record_clock;
	enum trace_clock timeline_clock;
	u32 stamp_early_ns;
	u64 items[ITEM_TYPES];
	u64 kgsl[KGSL_KINDS];
};

/**
 * struct input_sink - where a replay goes. Any callback may be NULL.
 * @batch: each batch once, about in order of retirement, up to a second behind the others
 * @clock: the fit or the verdict changed
 * @lost: a hole
 * @sample: a clock sample lay late_ns above the fit; never from the module's records
 * @counter: frequency, power state or busy time
 * @sched: an ITEM_SWITCH or ITEM_WAKING, if the options asked for them
 * @stage: a render stage that began at ns
 * @as_recorded: leave all times in the clock that they were recorded in
 * @data: the first argument of each
 */
struct input_sink {
	void (*batch)(void *data, const struct adreno_tsync_batch *batch);
	void (*clock)(void *data, const struct adreno_tsync_clock *clock);
	void (*lost)(void *data, const struct adreno_tsync_lost *lost);
	void (*sample)(void *data, u64 ns, s64 late_ns);
	void (*counter)(void *data, u64 ns, const struct item_counter *counter);
	void (*sched)(void *data, const struct item *item);
	void (*stage)(void *data, u64 ns, const struct item_stage *stage);
	bool as_recorded;
	void *data;
};

/**
 * struct input_totals - the outcome of a replay
 * @stats: the core's. From the module's records, only what can be counted in them.
 * @placed: batches with GPU times
 * @unlocked: those of them that are doubtful
 * @holes: calls of the lost callback
 * @has_clock: false for module records with no clock record among them
 * @clock: the last fit and verdict
 */
struct input_totals {
	struct tsync_stats stats;
	u64 placed;
	u64 unlocked;
	u64 holes;
	bool has_clock;
	struct adreno_tsync_clock clock;
};

/* @path may be "-". Returns NULL after reporting why it cannot be used. */
struct input *input_open(const char *path, const struct input_options *options);
void input_close(struct input *input);

const struct input_info *input_info(const struct input *input);

/* These are "" if unknown, and as the trace gave them: see text_printable(). */
const char *input_process_name(const struct input *input, s32 pid);
const char *input_thread_name(const struct input *input, s32 tid);
/* 0 if unknown */
s32 input_thread_pid(const struct input *input, s32 tid);

/* @totals may be NULL. */
void input_replay(struct input *input, const struct input_sink *sink, struct input_totals *totals);

/* An ITEM_NAME for each process, then for each thread */
void input_names(const struct input *input, void (*take)(void *data, const struct item *item),
		 void *data);

/* Every other item as it was read, in order of time */
void input_items(struct input *input, void (*take)(void *data, const struct item *item),
		 void *data);

#endif /* TOOL_INPUT_H */
