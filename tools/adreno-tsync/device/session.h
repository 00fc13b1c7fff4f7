/* SPDX-License-Identifier: GPL-2.0 */
/* Watching the GPU live, until a deadline, the end of a command or a signal */
#ifndef TOOL_SESSION_H
#define TOOL_SESSION_H

#include <sys/types.h>

#include "trace/item.h"

/**
 * struct session - what to watch, and how it went
 * @duration_ns: stop after this long; 0 for no limit
 * @command: run this, and stop when it ends; may be NULL
 * @command_to_stderr: keep its standard output off ours
 * @counters: also take frequency, power and busy events
 * @kgsl: take KGSL's batch events even if the module is there
 * @outlive_terminal: a hang-up is no reason to stop
 * @take: gets each item; a process's ITEM_NAME comes before its first batch
 * @tick: called at least twenty times a second, between items; false stops the session
 * @data: the first argument of both
 * @from_module: set by session_open(): batches come as the module's records
 * @clock: set by session_open(): the clock of all items' times
 * @began_ns: when session_run() began, in that clock
 * @ended_ns: when it was told to stop, or 0
 * @command_status: the command's exit status as a shell gives it; 0 if we ended it
 * @ring: the module's device, or -1
 * @child: the command's pid, or 0
 */
struct session {
	u64 duration_ns;
	char **command;
	bool command_to_stderr;
	bool counters;
	bool kgsl;
	bool outlive_terminal;
	void (*take)(void *data, const struct item *item);
	bool (*tick)(void *data, u64 now_ns);
	void *data;

	bool from_module;
	enum trace_clock clock;
	u64 began_ns;
	u64 ended_ns;
	int command_status;

	int ring;
	pid_t child;
};

/*
 * Turns to the module, or failing that says so and turns to KGSL's events. From
 * here on SIGINT and SIGTERM only stop the session, and SIGPIPE is ignored.
 * Returns 0, or -1 after reporting that neither is to be had.
 */
int session_open(struct session *session);

/*
 * Runs and closes it. Returns 0, or -1 after reporting an error that ended it early.
 * Exits with 126 or 127 if the command cannot be started.
 */
int session_run(struct session *session);

#endif /* TOOL_SESSION_H */
