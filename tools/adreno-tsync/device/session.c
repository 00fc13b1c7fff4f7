// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "device/counters/switch.h"
#include "device/main_buffer.h"
#include "device/markers.h"
#include "device/module.h"
#include "device/process.h"
#include "device/readings.h"
#include "device/session.h"
#include "device/system.h"
#include "device/tracefs.h"
#include "formats/event_lists.h"
#include "util/child.h"
#include "util/spans.h"

#define TICK_MS		50

static _Atomic int stop_requested, file_requested;

static void request_stop(int number)
{
	stop_requested = number;
}

static void request_file(int number)
{
	file_requested = number;
}

bool session_take_request(void)
{
	return atomic_exchange(&file_requested, 0);
}

static void ignore_signal(int number)
{
	(void)number;
}

/* Handlers, unlike SIG_IGN, are not passed on to the command. */
static void catch_signals(const struct session *session)
{
	void (*on_hang_up)(int) = session->outlive_terminal ? ignore_signal : request_stop;

	signal(SIGINT, request_stop);
	signal(SIGTERM, request_stop);
	if (session->takes_requests)
		signal(SIGUSR1, request_file);
	signal(SIGPIPE, ignore_signal);
	signal(SIGXFSZ, ignore_signal);
	signal(SIGCHLD, ignore_signal);
	/* Under nohup it stays ignored. */
	if (signal(SIGHUP, on_hang_up) == SIG_IGN)
		signal(SIGHUP, SIG_IGN);
}

static int open_module(struct session *session)
{
	const char *problem;

	session->from_module = true;
	session->clock = TRACE_CLOCK_MONO_RAW;
	problem = tracefs_start(session->clock,
				session->events | (session->sampler ? EVENTS_BATCHES : 0));
	session->has_events = !problem;
	if (problem)
		warning("going without trace events, such as power states and busy time: %s",
			problem);
	session->opened_ns = trace_clock_ns(session->clock);
	session->ring = module_open();
	return session->ring ? 0 : -1;
}

int session_open(struct session *session)
{
	struct module_state state;
	const char *problem;

	switch_clean_up();
	main_buffer_clean_up();
	if (session->counters.list) {
		session->sampler = sampler_open(&session->counters);
		if (!session->sampler)
			return -1;
	}
	catch_signals(session);
	module_state(&state);
	/* Counters are worth having alone, to one who may not read the module. */
	if (state.attached && !(session->sampler && access(MODULE_DEVICE, R_OK) && errno == EACCES))
		return open_module(session);

	/* BOOTTIME, because without the module nothing else tells how long a suspend lasted */
	session->clock = TRACE_CLOCK_BOOT;
	problem = tracefs_start(session->clock,
				(session->events & ~EVENTS_SUBMITS) | EVENTS_BATCHES);
	session->has_events = !problem;
	if (problem && session->sampler) {
		note("there will be only counters, since %s. %s", problem,
		     "With root there are batches too, and each process's share of the counters");
		return 0;
	}
	if (problem) {
		failure("cannot watch the GPU: the module is %s%s, and %s",
			state.loaded ? "loaded but " : "", state.text, problem);
		note("'adreno-tsync status' says what to do. With no root on the device, use %s",
		     "'adreno-tsync capture' from a host.");
		return -1;
	}
	note("the module is %s%s: using KGSL's own events instead",
	     state.loaded ? "loaded but " : "", state.text);
	return 0;
}

static bool is_for_the_sampler_alone(const struct session *session, const struct item *item)
{
	return session->from_module && !(session->events & EVENTS_BATCHES) &&
	       item->type == ITEM_KGSL && item->kgsl.kind != KGSL_POWER &&
	       !kgsl_tells_of_fault(item->kgsl.kind);
}

static void take(void *data, const struct item *given)
{
	struct session *session = data;
	struct item item = *given, name;
	struct item_task *task = &item.kgsl.task;

	/* The module holds records back, so its first may be from before all other sources'. */
	if (item.type == ITEM_BATCH && item.batch.retired_ns &&
	    item.batch.retired_ns < session->opened_ns)
		return;
	/* tracefs learns a thread's process only at the next task switch, and may be stale. */
	if (item.type == ITEM_KGSL && item.kgsl.kind == KGSL_QUEUED)
		task->pid = process_of_thread(task->tid) ?: task->pid;
	readings_notice(&item);
	if (session->sampler)
		sampler_notice(session->sampler, &item);
	if (is_for_the_sampler_alone(session, &item))
		return;
	if (process_notice(&item, &name))
		session->take(session->data, &name);
	session->take(session->data, &item);
	if (item_is_death(&item))
		thread_forget(item.sched_switch.prev_tid);
}

static bool should_stop(struct session *session, u64 now_ns)
{
	return stop_requested || (session->child && child_ended(session->child)) ||
	       (session->duration_ns && now_ns - session->began_ns >= session->duration_ns);
}

/* Takes what every source has. Returns 1 if one has more waiting, 0 if not, or -1 on an error. */
static int gather(struct session *session)
{
	int events = tracefs_read(take, session), markers = markers_read(take, session);

	readings_take(session->clock, session->events, take, session);
	return events < 0 || markers < 0 ? -1 : events | markers;
}

/* trace_pipe is not polled: an old kernel would wake us from inside each of KGSL's events. */
static int wait_for_records(struct session *session, int wait_ms)
{
	if (session->ring)
		return module_read(session->ring, wait_ms, take, session);
	poll(NULL, 0, wait_ms);
	return 0;
}

/* Returns how many milliseconds may pass before it is called again. */
static int sample_counters(struct session *session, u64 now_ns)
{
	u64 due_ns;

	if (!session->sampler)
		return TICK_MS;
	due_ns = sampler_step(session->sampler, now_ns);
	return (elapsed(trace_clock_ns(session->clock), due_ns) + NSEC_PER_MSEC - 1) /
	       NSEC_PER_MSEC;
}

static int watch(struct session *session)
{
	int behind, wait_ms = session->sampler ? 0 : TICK_MS;
	u64 now_ns;

	do {
		if (wait_for_records(session, wait_ms))
			return -1;
		now_ns = trace_clock_ns(session->clock);
		behind = gather(session);
		if (behind < 0)
			return -1;
		wait_ms = behind ? 0 : sample_counters(session, now_ns);
		if (!session->ended_ns && should_stop(session, now_ns))
			session->ended_ns = now_ns;
		if (!session->tick(session->data, now_ns))
			break;
	} while (!session->ended_ns || now_ns < session->ended_ns + SESSION_SETTLE_NS);
	return 0;
}

static void end_command(struct session *session)
{
	if (!child_ended(session->child))
		kill(session->child, SIGTERM);
	else if (!stop_requested)
		session->command_status = child_wait(session->child);
}

int session_run(struct session *session)
{
	struct child_files files = { -1, session->command_to_stderr ? STDERR_FILENO : -1, -1 };
	int result;

	if (session->sampler && !session->has_events)
		note("with no events to show when the GPU is idle, two reads a second wake it");
	if (session->sampler)
		sampler_start(session->sampler, session->clock, session->has_events,
			      session->from_module, session->take, session->data);
	readings_take(session->clock, session->events, take, session);
	if (session->events & EVENTS_MARKERS && session_has_batches(session))
		markers_start(session->clock, session->apps, session->yields_markers);
	session->began_ns = trace_clock_ns(session->clock);
	if (session->command)
		session->child = child_start(session->command, &files, false);
	if (session->child < 0) {
		result = errno == ENOENT ? 127 : 126;
		failure("cannot run %s: %m", *session->command);
		exit(result);
	}

	result = watch(session);
	session->ended_ns = session->ended_ns ?: trace_clock_ns(session->clock);
	result |= tracefs_stop(take, session);
	result |= markers_stop(take, session);
	adreno_tsync_reader_close(session->ring);
	if (session->sampler)
		result |= sampler_close(session->sampler);
	if (session->child)
		end_command(session);
	return result;
}
