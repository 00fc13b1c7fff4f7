/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of each format share. Commands use input.h. */
#ifndef TOOL_READER_H
#define TOOL_READER_H

#include "input/input.h"
#include "input/limits.h"
#include "input/offsets.h"
#include "input/perfetto.h"
#include "input/source.h"
#include "util/memory.h"

/**
 * struct task_name - a thread or a process
 * @id: its own
 * @pid: a thread's process, or 0
 * @sibling: the thread of the same process that created it, or 0
 * @name: or NULL
 * @track: in a Perfetto input
 * @hh: for uthash
 */
struct task_name {
	s32 id;
	s32 pid;
	s32 sibling;
	char *name;
	struct perfetto_track track;
	UT_hash_handle hh;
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
 * @total: items so far
 * @spool: all of them but names
 * @threads: by tid
 * @processes: by pid
 * @has_ticks: some retired event has GPU ticks
 * @to_boot: from each enum trace_clock to BOOTTIME, by the trace's snapshots
 * @raw_to_boot: from MONOTONIC_RAW, by the module's records
 * @has_lag: the following two are known
 * @raw_lag_ns: the least by which a module's event was stamped after the time in it
 * @boot_lag_ns: the same, with that time in BOOTTIME
 * @warned_of_alignment: the user knows that clocks were aligned by those
 * @hint: a likely reason why the trace has no batches, or NULL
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
	u64 total;
	struct spool *spool;
	struct task_name *threads;
	struct task_name *processes;
	bool has_ticks;
	struct offsets to_boot[TRACE_CLOCK_IDS];
	struct offsets raw_to_boot;
	bool has_lag;
	s64 raw_lag_ns;
	s64 boot_lag_ns;
	bool warned_of_alignment;
	char *hint;
	struct perfetto_facts perfetto;
};

/* Reports the first error, with the place that reading has reached. Readers then stop. */
void input_fail(struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);

/* Warns that the file ends early, unless that is because it could not be read. */
void input_cut_short(struct input *input, const char *how);

void input_add(struct input *input, const struct item *item);

/* A hole in what @cpu recorded, or all did for -1. @from_ns may be 0 for unknown. */
void input_add_hole(struct input *input, s32 cpu, u64 from_ns, u64 to_ns, u64 events);

/* A @pid of 0 or an empty name leaves what is known as it is. */
void input_name_thread(struct input *input, s32 tid, s32 pid, const char *name, size_t length);
void input_name_process(struct input *input, s32 pid, const char *name, size_t length);
void input_add_name(struct input *input, const struct item_name *name);
void input_settle_names(struct input *input);
void input_set_task_track(struct input *input, s32 id, bool thread, struct perfetto_track track);
void input_free_names(struct input *input);

void read_capture(struct input *input);
void read_text(struct input *input);
void read_trace_dat(struct input *input);
bool looks_like_perfetto(struct source *source);
void read_perfetto(struct input *input);

#endif /* TOOL_READER_H */
