// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "device/child.h"
#include "device/module.h"
#include "device/process.h"
#include "device/session.h"
#include "device/system.h"
#include "device/tracefs.h"

#define TICK_MS		50
/* The module hands a record over up to 20 ms after the batch retires. */
#define SETTLE_NS	(100 * NSEC_PER_MSEC)

static _Atomic int stop_requested;

static void request_stop(int number)
{
	stop_requested = number;
}

static void carry_on(int number)
{
	(void)number;
}

/* Handlers, unlike SIG_IGN, are not passed on to the command. */
static void catch_signals(const struct session *session)
{
	signal(SIGINT, request_stop);
	signal(SIGTERM, request_stop);
	signal(SIGPIPE, carry_on);
	signal(SIGXFSZ, carry_on);
	signal(SIGCHLD, carry_on);
	if (signal(SIGHUP, session->outlive_terminal ? carry_on : request_stop) == SIG_IGN)
		signal(SIGHUP, SIG_IGN);
}

static int open_module(struct session *session)
{
	const char *problem = NULL;

	session->from_module = true;
	session->clock = TRACE_CLOCK_MONO_RAW;
	if (session->counters || session->kgsl)
		problem = tracefs_start(session->clock, session->kgsl);
	if (problem)
		warning("going without GPU frequency, power and busy figures: %s", problem);
	session->ring = module_open();
	return session->ring < 0 ? -1 : 0;
}

int session_open(struct session *session)
{
	struct module_state state;
	const char *problem;

	catch_signals(session);
	session->ring = -1;
	module_state(&state);
	if (state.attached)
		return open_module(session);

	/* Nothing else would tell how long a suspend lasted. */
	session->clock = TRACE_CLOCK_BOOT;
	problem = tracefs_start(session->clock, true);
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

static void take(void *data, const struct item *given)
{
	struct session *session = data;
	struct item item = *given, name;
	struct item_task *task = &item.kgsl.task;

	/* The kernel learns a thread's process only when it next switches tasks. */
	if (item.type == ITEM_KGSL && item.kgsl.kind == KGSL_QUEUED && !task->pid)
		task->pid = process_of_thread(task->tid);
	if (process_notice(&item, &name))
		session->take(session->data, &name);
	session->take(session->data, &item);
}

static bool should_stop(struct session *session, u64 now_ns)
{
	return stop_requested || (session->child && child_ended(session->child)) ||
	       (session->duration_ns && now_ns - session->began_ns >= session->duration_ns);
}

static int watch(struct session *session)
{
	/* trace_pipe is not polled: an old kernel would wake us from each of KGSL's events. */
	struct pollfd ring = { .fd = session->ring, .events = POLLIN };
	u64 now_ns;

	do {
		poll(&ring, 1, TICK_MS);
		now_ns = trace_clock_ns(session->clock);
		if ((ring.fd >= 0 && module_read(ring.fd, take, session)) ||
		    tracefs_read(take, session))
			return -1;
		if (!session->ended_ns && should_stop(session, now_ns))
			session->ended_ns = now_ns;
		if (!session->tick(session->data, now_ns))
			break;
	} while (!session->ended_ns || now_ns < session->ended_ns + SETTLE_NS);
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
	if (session->ring >= 0)
		close(session->ring);
	if (session->child)
		end_command(session);
	return result;
}
