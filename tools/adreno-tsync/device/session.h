/* SPDX-License-Identifier: GPL-2.0 */
/* Watching the GPU live, until a deadline, the end of a command or a signal */
#ifndef DEVICE_SESSION_H
#define DEVICE_SESSION_H

#include <sys/types.h>

#include "device/counters/sampler.h"

/* The module hands a record over up to 20 ms after the batch retires, and a tick takes 50. */
#define SESSION_SETTLE_NS (100 * NSEC_PER_MSEC)

/**
 * struct session - what to watch, and how it went
 * @duration_ns: stop after this long; 0 for no limit
 * @command: run this, and stop when it ends; may be NULL
 * @command_to_stderr: keep its standard output off ours
 * @events: the groups of trace events to take (see event_lists.h). KGSL's batch events
 *	are added where the module is missing.
 * @apps: with EVENTS_MARKERS, the Android apps whose own markers are wanted, or NULL
 * @yields_markers: a recording that wants them may take them away
 * @counters: the hardware counters to sample, if any
 * @outlive_terminal: a hang-up is no reason to stop
 * @takes_requests: nor is SIGUSR1; see session_take_request()
 * @take: gets each item; a process's ITEM_NAME comes before its first batch
 * @tick: called at least twenty times a second, between items; false stops the session
 * @data: the first argument of both
 * @from_module: set by session_open(): batches come as the module's records
 * @has_events: set by session_open(): trace events come. With neither, there are only @counters.
 * @clock: set by session_open(): the clock of all items' times
 * @opened_ns: when the module's ring was opened, in that clock
 * @began_ns: when session_run() began, in that clock
 * @ended_ns: when it was told to stop, or 0
 * @command_status: the command's exit status as a shell gives it; 0 if we ended it
 * @ring: the module's records, or NULL
 * @sampler: reads @counters, or NULL
 * @child: the command's pid, or 0
 */
struct session {
	u64 duration_ns;
	char **command;
	bool command_to_stderr;
	u32 events;
	const char *apps;
	bool yields_markers;
	struct sampler_request counters;
	bool outlive_terminal;
	bool takes_requests;
	void (*take)(void *data, const struct item *item);
	bool (*tick)(void *data, u64 now_ns);
	void *data;

	bool from_module;
	bool has_events;
	enum trace_clock clock;
	u64 opened_ns;
	u64 began_ns;
	u64 ended_ns;
	int command_status;

	struct adreno_tsync_reader *ring;
	struct sampler *sampler;
	pid_t child;
};

/*
 * Opens the module's ring, or failing that says so and uses KGSL's events. From
 * here on SIGINT and SIGTERM only stop the session, and SIGPIPE is ignored.
 * Returns 0, or -1 after reporting that the counters cannot be had or, if none were asked for,
 * that neither source can.
 */
int session_open(struct session *session);

static inline bool session_has_batches(const struct session *session)
{
	return session->from_module || session->has_events;
}

/* Whether SIGUSR1 has come since the last call */
bool session_take_request(void);

/*
 * Runs and closes it. Returns 0, or -1 after reporting an error that ended it early.
 * Exits with 126 or 127 if the command cannot be started.
 */
int session_run(struct session *session);

#endif /* DEVICE_SESSION_H */
