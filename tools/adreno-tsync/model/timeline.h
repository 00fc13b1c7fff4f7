/* SPDX-License-Identifier: GPL-2.0 */
/* All that the report needs of a trace, in memory and in the input's timeline clock */
#ifndef MODEL_TIMELINE_H
#define MODEL_TIMELINE_H

#include "formats/fault.h"
#include "model/tasks.h"
#include "model/threads.h"
#include "sources/input.h"
#include "util/memory.h"
#include "util/spans.h"

#define REPORT_MAX_BATCHES	20000000
/* For a page, each takes a clock sample too, and is gone through for every attempt to fit it. */
#define PLOT_MAX_BATCHES	5000000
/* KGSL has a few hundred at a time. Each takes a kilobyte, and rows of every table. */
#define REPORT_MAX_CONTEXTS	100000

/**
 * struct batch - what is kept of a record. A time of 0 is unknown.
 * @queued: as in struct adreno_tsync_batch
 * @ready: likewise
 * @submit: likewise
 * @ring: likewise
 * @start: likewise; without GPU times, some moment at which the batch was seen
 * @end: likewise; without GPU times, @start
 * @active: KGSL's figure, or if @active_inferred the time that no other batch was inside it
 * @timestamp: its number in its context
 * @error: the bound on @start and @end
 * @quality: ADRENO_TSYNC_Q_* flags
 * @tid: the thread that queued it, or 0
 * @ends_frame: it has KGSL's EOF flag
 * @concurrent: it ran on the compute ring, beside other batches and not instead of them
 * @active_inferred: KGSL gave no active time
 */
struct batch {
	u64 queued;
	u64 ready;
	u64 submit;
	u64 ring;
	u64 start;
	u64 end;
	u64 active;
	u32 timestamp;
	u32 error;
	u32 quality;
	s32 tid;
	bool ends_frame;
	bool concurrent;
	bool active_inferred;
};

/* KGSL reuses an id at once, so only an id and its owner together tell contexts apart. */
struct context_key {
	s32 pid;
	u32 id;
};

/**
 * struct context - the batches of one process on one KGSL context
 * @key: which
 * @row: its place in the timeline's list
 * @process_name: its owner's bare name, or ""
 * @process: how to name its owner
 * @label: how to name it under that
 * @title: how to name it in a sentence, such as "game (pid 4300) ctx 7"
 * @thread: the name of the thread that queued its work, or ""
 * @batches: in the order in which they retired
 * @count: how many
 * @prio: its priority, of which 0 is the highest, or -1 if that is unknown
 * @gpu_ns: their active time, which can be known even where their place is not
 * @process_gpu_ns: the same over all of its owner's contexts
 * @hh: for finding it by @key
 */
struct context {
	struct context_key key;
	size_t row;
	char *process_name;
	char *process;
	char *label;
	char *title;
	char thread[ADRENO_TSYNC_COMM_LEN + 1];
	struct batch *batches;
	size_t count;
	s32 prio;
	u64 gpu_ns;
	u64 process_gpu_ns;
	UT_hash_handle hh;
};

/**
 * struct fault - one hang or reset of the GPU. Its texts may quote the trace.
 * @span: as much of the stop as is known
 * @record: see formats/fault.h
 * @context: the guilty one, or NULL if it is unknown or has no batch in the trace
 * @process: its owner's bare name, or ""
 * @culprit: how to name it in a sentence; NULL if KGSL named none
 */
struct fault {
	struct span span;
	struct adreno_tsync_fault record;
	const struct context *context;
	const char *process;
	char *culprit;
};

struct context_id {
	u64 id;
	const struct context *context;
};

struct residual {
	u64 ns;
	s64 value;
};

struct stage {
	struct span span;
	s32 pid;
};

/**
 * struct timeline - one trace. It owns all that it points to.
 * @info: what kind
 * @process_names: see timeline_process_name()
 * @thread_names: see timeline_thread_name()
 * @totals: what reading it came to
 * @batches: those that were kept, by class
 * @extent: from the first time of any batch or fault to the last; with none, the recording
 * @contexts: the busiest process's first, and its busiest first
 * @context_count: how many
 * @by_id: the same, in order of KGSL's id
 * @holds: when the GPU ran a timed batch, in order
 * @holders: whose batch, for each of @holds
 * @unplaced: when a doubtful or untimed batch was in flight
 * @losses: when events or records were lost
 * @holes: each loss, with its cause
 * @hole_count: how many
 * @faults: in order of the end of their spans
 * @fault_count: how many
 * @epochs: when the counter was seen to have stepped
 * @condemned_for: a bit for each reason for which the device was ever called unreliable
 * @residuals: for the clock plot, if there is to be one
 * @residual_count: how many
 * @stages: the slices of gpu.renderstages, by process
 * @stage_count: how many
 * @points: every series
 * @threads: scheduling, if the input was opened for it, and markers by thread
 */
struct timeline {
	const struct input_info *info;
	struct tasks process_names;
	struct tasks thread_names;
	struct input_totals totals;
	struct tally batches;
	struct span extent;
	struct context **contexts;
	size_t context_count;
	struct context_id *by_id;
	struct spans holds;
	const struct context **holders;
	struct spans unplaced;
	struct spans losses;
	struct item_hole *holes;
	size_t hole_count;
	struct fault *faults;
	size_t fault_count;
	struct spans epochs;
	u32 condemned_for;
	struct residual *residuals;
	size_t residual_count;
	struct stage *stages;
	size_t stage_count;
	struct points points;
	struct threads threads;
};

/**
 * struct timeline_request - what to load; all zeroes will do
 * @for_plots: keep the clock's samples too
 * @also: another sink for the same replay, or NULL
 */
struct timeline_request {
	bool for_plots;
	const struct input_sink *also;
};

static inline bool batch_timed(const struct batch *batch)
{
	return batch_class(batch->quality) == BATCH_TIMED;
}

static inline bool batch_skipped(const struct batch *batch)
{
	return batch_class(batch->quality) == BATCH_SKIPPED;
}

/* The first that is known of it */
static inline u64 batch_arrival(const struct batch *batch)
{
	return batch->queued ?: batch->submit ?: batch->start;
}

/* These three are of the last to have had the id. Unknown is "" or 0. */
static inline const char *timeline_process_name(const struct timeline *timeline, s32 pid)
{
	return tasks_find(&timeline->process_names, pid)->name;
}

static inline const char *timeline_thread_name(const struct timeline *timeline, s32 tid)
{
	return tasks_find(&timeline->thread_names, tid)->name;
}

static inline s32 timeline_thread_pid(const struct timeline *timeline, s32 tid)
{
	return tasks_find(&timeline->thread_names, tid)->pid;
}

/* Whether @pid is the process that the user named by @wanted, a name or a pid. NULL names all. */
bool timeline_process_is(const struct timeline *timeline, s32 pid, const char *wanted);

/*
 * Returns NULL, after which @input may be closed. If the trace has too many batches, contexts or
 * other things to hold, returns a text that says so, which is then all that there is to free.
 */
char *timeline_load(struct timeline *timeline, struct input *input,
		    const struct timeline_request *request) MUST_CHECK;
void timeline_free(struct timeline *timeline);

/* The index of the first fault whose span ends at or after @ns */
size_t timeline_first_fault_to(const struct timeline *timeline, u64 ns);
bool timeline_fault_during(const struct timeline *timeline, struct span span);

/* Stands for a process that draws with no recorded batches. It is not among @timeline's own. */
struct context *context_without_batches(const struct timeline *timeline, s32 pid, size_t row);
void context_free(struct context *context);

const char *timeline_clock_name(const struct timeline *timeline);

#endif /* MODEL_TIMELINE_H */
