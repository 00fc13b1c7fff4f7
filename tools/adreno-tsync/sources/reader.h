/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the readers of each format share. Commands use input.h.
 *
 * Calls run one way: input.c runs a reader; the reader gives items to gather.c; that
 * tells names.c and clocks.c; and any of them reports through problems.c.
 */
#ifndef SOURCES_READER_H
#define SOURCES_READER_H

#include "sources/bytes/source.h"
#include "sources/clocks.h"
#include "sources/input.h"
#include "sources/limits.h"
#include "sources/lives.h"
#include "sources/perfetto/perfetto.h"
#include "util/memory.h"

/**
 * struct task_name - a thread or a process
 * @id: its own
 * @history: whose the id was, and when
 * @company: for a process, when its threads other than the main one were seen
 * @track: in a Perfetto input
 * @hh: for uthash
 */
struct task_name {
	s32 id;
	struct history history;
	struct spans company;
	struct perfetto_track track;
	UT_hash_handle hh;
};

struct cpu_items {
	u64 first_ns;
	u64 count;
};

/**
 * struct input - a trace that has been read
 * @info: what commands may know
 * @options: the caller's
 * @fd: the file, or a copy of it if it cannot be read twice
 * @size: of the file
 * @budget: see struct source
 * @source: the file's bytes, decoded
 * @failed: an error has been reported
 * @line: the line being read, or 0 in a binary format
 * @now_ns: how far reading has come, in the trace's clock
 * @total: items so far
 * @spool: all of them but names
 * @unsettled: copies of those that settle_series() needs, until it has run
 * @has_frequency: some of them give the GPU's frequency
 * @has_logged: some carry ticks
 * @threads: by tid
 * @processes: by pid
 * @sightings: how many their histories hold
 * @untimed_names: how many names came with no time
 * @has_births: it tells of the creation of threads
 * @has_ticks: some retired event has GPU ticks
 * @has_blamed: some record of a batch is flagged as faulted
 * @submitted_ns: the time of the last submitted event to be read
 * @rewind_ns: the furthest that one of those has gone back from the one before
 * @rewind_line: where it did
 * @overwritten: see input_note_overwritten()
 * @causes: a bit for each enum hole_cause that has been met, and warned of
 * @holes: when those of the spool are, in the timeline's clock; see reconcile.h
 * @cpus: when each one's items begin, and how many it has
 * @last_submit_ns: the latest of KGSL's submitted events
 * @clocks: how its clocks relate
 * @warned_of_alignment: the user knows that clocks were aligned by the module's delay
 * @hint: a likely reason why the trace has no batches, or NULL
 * @left_out: the kinds of event that were passed over
 * @left_out_unnamed: how many more events were, once there were too many kinds to name
 * @perfetto: for Perfetto input
 */
struct input {
	struct input_info info;
	struct input_options options;
	int fd;
	u64 size;
	u64 budget;
	struct source *source;
	bool failed;
	u64 line;
	u64 now_ns;
	u64 total;
	struct spool *spool;
	struct spool *unsettled;
	bool has_frequency;
	bool has_logged;
	struct task_name *threads;
	struct task_name *processes;
	u64 sightings;
	u64 untimed_names;
	bool has_births;
	bool has_ticks;
	bool has_blamed;
	u64 submitted_ns;
	s64 rewind_ns;
	u64 rewind_line;
	struct item_hole overwritten;
	u32 causes;
	struct spans holes;
	struct cpu_items cpus[MAX_CPUS];
	u64 last_submit_ns;
	struct clocks clocks;
	bool warned_of_alignment;
	char *hint;
	struct left_out *left_out;
	u64 left_out_unnamed;
	struct perfetto_facts perfetto;
};

/* Reports the first error, with the place that reading has reached. Readers then stop. */
void input_fail(struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);

/* Warns that the file ends early, unless that is because it could not be read. */
void input_cut_short(struct input *input, const char *how);

void input_add(struct input *input, const struct item *item);

/* The recording was running at @ns. input_add() says so for each event that it is given. */
static inline void input_note_time(struct input *input, u64 ns)
{
	if (ns < MAX_NS)
		span_extend(&input->info.recorded, ns);
}

/* Says what happened and the cure, once for each cause. */
void input_warn_of_hole(struct input *input, enum hole_cause cause);

/* One whose start is unknown is taken to start at its end. */
void input_add_hole(struct input *input, struct item_hole hole);
/* The kernel's buffer for @cpu overflowed. */
void input_add_overflow(struct input *input, s32 cpu, u64 from_ns, u64 to_ns, u64 events);
/* So many events that may have mattered were skipped, at times that are not known. */
void input_add_unreadable(struct input *input, u64 events);

/* The header says that the oldest @events of @written were overwritten, but not on which CPUs. */
void input_note_overwritten(struct input *input, u64 events, u64 written);
/* After reading: makes a hole of that. */
void input_settle_overwritten(struct input *input);

/* Counts events of a kind that nothing reads. */
void input_left_out(struct input *input, const char *name, size_t length, u64 count);
bool input_left_out_any(const struct input *input, const char *part);
void input_free_left_out(struct input *input);

/* These tell of the moment now_ns. A @pid of 0 or an empty name says nothing. */
void input_name_thread(struct input *input, s32 tid, s32 pid, const char *name, size_t length);
void input_name_process(struct input *input, s32 pid, const char *name, size_t length);
void input_thread_claims(struct input *input, s32 tid, s32 pid);
void input_thread_died(struct input *input, s32 tid);

void input_add_name(struct input *input, const struct item *item);
void input_settle_names(struct input *input);
void input_set_task_track(struct input *input, s32 id, bool thread, struct perfetto_track track);
void input_free_names(struct input *input);

void read_capture(struct input *input);
void read_text(struct input *input);
void read_trace_dat(struct input *input);
bool looks_like_perfetto(struct source *source);
void read_perfetto(struct input *input);

#endif /* SOURCES_READER_H */
