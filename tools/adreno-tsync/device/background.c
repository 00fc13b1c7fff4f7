// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device/background.h"
#include "device/system.h"

#define FD_FOLDER "/proc/self/fd/"

/* The session's handlers, for signals and for the exit, would put back what it has changed. */
static void skip_exit_handlers(void)
{
	_exit(EXIT_FAILURE);
}

/* An open trace_pipe would keep the session from removing its instance. */
static void close_inherited(void)
{
	glob_t found = {};

	glob(FD_FOLDER "*", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = atoi(found.gl_pathv[i] + strlen(FD_FOLDER));

		if (fd > STDERR_FILENO)
			close(fd);
	}
	globfree(&found);
}

static void set_policy(pid_t pid, int policy)
{
	sched_setscheduler(pid, policy, &(struct sched_param){});
}

void background_start(struct background *background)
{
	sigset_t all;

	if (!background->shared)
		background->shared = mmap(NULL, background->size, PROT_READ | PROT_WRITE,
					  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (background->shared == MAP_FAILED)
		die("out of memory");
	fflush(stdout);
	background->began_ns = clock_ns(CLOCK_MONOTONIC);
	background->pid = fork();
	if (background->pid)
		return;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	atexit(skip_exit_handlers);
	close_inherited();
	set_policy(0, SCHED_IDLE);
	messages_keep_to_errors();
	background->work(background->data);
	memcpy(background->shared, background->result, background->size);
	_exit(EXIT_SUCCESS);
}

enum background_state background_poll(struct background *background, bool wait)
{
	pid_t ended = -1;
	int status;

	if (!background->pid)
		return BACKGROUND_IDLE;
	if (background->pid > 0) {
		if (wait ||
		    clock_ns(CLOCK_MONOTONIC) > background->began_ns + background->patience_ns)
			set_policy(background->pid, SCHED_OTHER);
		ended = TEMP_FAILURE_RETRY(waitpid(background->pid, &status, wait ? 0 : WNOHANG));
	}
	if (!ended)
		return BACKGROUND_BUSY;
	background->pid = 0;
	if (ended < 0 || status)
		return BACKGROUND_FAILED;
	memcpy(background->result, background->shared, background->size);
	return BACKGROUND_DONE;
}
