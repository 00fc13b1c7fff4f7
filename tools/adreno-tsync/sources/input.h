/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Any trace, told by its content, as one stream. input_open() reads and checks all
 * of it, so names and totals are known before the first callback. It can then be
 * replayed any number of times, in bounded memory.
 */
#ifndef SOURCES_INPUT_H
#define SOURCES_INPUT_H

#include <stdio.h>

#include "core/core.h"
#include "formats/hole.h"
#include "formats/quality.h"
#include "formats/series.h"
#include "util/macros.h"
#include "util/spans.h"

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
 * @has_batches: it has the module's records or KGSL's batch events
 * @has_markers: it has apps' markers or counters, or FrameTimeline, which may show frames
 * @from_module: batches are finished records, not worked out from KGSL's events
 * @from_timeline: and those were read back from the slices of a timeline that we wrote
 * @is_timeline: we wrote the file, or added tracks to it
 * @no_ticks: KGSL's events carry no GPU ticks, so no batch has GPU times
 * @cut_short: the file ends early; a warning was given
 * @has_intervals: some series in it is of SHAPE_INTERVAL
 * @recorded: from its first event of any kind to when the recording ended, in @trace_clock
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
	bool has_batches;
	bool has_markers;
	bool from_module;
	bool from_timeline;
	bool is_timeline;
	bool no_ticks;
	bool cut_short;
	bool has_intervals;
	struct span recorded;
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
 * @fault: each fault once, after all else; see formats/fault.h. Not with @as_recorded.
 * @sample: a clock sample lay late_ns above the fit; never from the module's records
 * @point: what a series says at one moment
 * @sched: an ITEM_SWITCH or ITEM_WAKING, if the options asked for them
 * @stage: a render stage that began at ns
 * @as_recorded: leave all times in the clock that they were recorded in
 * @data: the first argument of each
 */
struct input_sink {
	void (*batch)(void *data, const struct adreno_tsync_batch *batch);
	void (*clock)(void *data, const struct adreno_tsync_clock *clock);
	void (*lost)(void *data, const struct item_hole *hole);
	void (*fault)(void *data, const struct adreno_tsync_fault *fault);
	void (*sample)(void *data, u64 ns, s64 late_ns);
	void (*point)(void *data, const struct point *point);
	void (*sched)(void *data, const struct item *item);
	void (*stage)(void *data, u64 ns, const struct item_stage *stage);
	bool as_recorded;
	void *data;
};

/**
 * struct input_totals - the outcome of a replay
 * @stats: the core's. From the module's records, only what can be counted in them.
 * @batches: how many there were of each class
 * @retires_lost: batches whose retired event fell into a hole of the trace
 * @holes: calls of the lost callback
 * @recorded: as in struct input_info, but in the clock of the replay
 * @has_clock: false for module records with no clock record among them
 * @clock: the last fit and verdict
 */
struct input_totals {
	struct tsync_stats stats;
	struct tally batches;
	u64 retires_lost;
	u64 holes;
	struct span recorded;
	bool has_clock;
	struct adreno_tsync_clock clock;
};

/* @path may be "-". Returns NULL after reporting why it cannot be used. */
struct input *input_open(const char *path, const struct input_options *options);
void input_close(struct input *input);

/*
 * The same for the items of a capture that is not in a file. input_take() gets each of them, and
 * input_end() when the recording ended. That returns as input_open() does.
 */
struct input *input_begin(const char *name, enum trace_clock clock, u32 stamp_early_ns);
void input_take(void *input, const struct item *item);
struct input *input_end(struct input *input, u64 ns);

/* Where a replay puts one of the trace's own stamps */
u64 input_on_timeline(const struct input *input, u64 ns);

const struct input_info *input_info(const struct input *input);

/* For a trace without batches: the likely reason, or what to record. A sentence with no stop. */
const char *input_why_no_batches(const struct input *input);

/* For a trace that has markers and no batches: says what is coarser, and what would mend that. */
void input_say_coarser(const struct input *input);

static inline bool input_is_coarse(const struct input_info *info)
{
	return info->has_markers && !info->has_batches;
}

/* Says in one line which kinds of event were passed over, if any were. */
void input_say_left_out(struct input *input);

/**
 * struct life - a thread or a process, for as long as it had its id
 * @from_ns: from when, in the clock of the trace's own stamps
 * @name: its last, or "". It is as the trace gave it: see text_printable().
 * @pid: a thread's process, or 0. It means nothing for a process.
 * @sibling: the thread of its process that made it, itself if it began a process, or 0
 */
struct life {
	u64 from_ns;
	const char *name;
	s32 pid;
	s32 sibling;
};

/* Who had the id at @ns. Never NULL, and the same pointer throughout one life. */
const struct life *input_thread_at(const struct input *input, s32 tid, u64 ns);
const struct life *input_process_at(const struct input *input, s32 pid, u64 ns);
void input_lives(const struct input *input, bool threads,
		 void (*take)(void *data, s32 id, const struct life *life), void *data);

/* Of the last to have had the id */
const char *input_process_name(const struct input *input, s32 pid);
const char *input_thread_name(const struct input *input, s32 tid);
s32 input_thread_pid(const struct input *input, s32 tid);

/* The name of the process that queued @batch, whose times a replay has moved by @shift_ns */
const char *input_batch_process(const struct input *input, const struct adreno_tsync_batch *batch,
				s64 shift_ns);

/* @totals may be NULL. */
void input_replay(struct input *input, const struct input_sink *sink, struct input_totals *totals);
/* One replay for two sinks, which must agree on as_recorded */
void input_replay_both(struct input *input, const struct input_sink *a, const struct input_sink *b,
		       struct input_totals *totals);

/* Every item but names, as it was read, in order of time. Pass over any from ITEM_TYPES on. */
void input_items(struct input *input, void (*take)(void *data, const struct item *item),
		 void *data);

#endif /* SOURCES_INPUT_H */
