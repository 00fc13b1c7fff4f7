// SPDX-License-Identifier: GPL-2.0
/* Starting another program and waiting for it */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/child.h"
#include "util/message.h"
#include "util/os.h"

pid_t child_start(char *const *argv, const struct child_files *files, bool sheltered)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t pid;
	int error;

	posix_spawn_file_actions_init(&actions);
	if (files->input >= 0)
		posix_spawn_file_actions_adddup2(&actions, files->input, STDIN_FILENO);
	if (files->output >= 0)
		posix_spawn_file_actions_adddup2(&actions, files->output, STDOUT_FILENO);
	if (files->error >= 0)
		posix_spawn_file_actions_adddup2(&actions, files->error, STDERR_FILENO);
	posix_spawnattr_init(&attributes);
	if (sheltered)
		posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

	error = posix_spawnp(&pid, *argv, &actions, &attributes, argv, os_environment());
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	errno = error;
	return error ? -1 : pid;
}

bool child_ended(pid_t pid)
{
	siginfo_t info = {};

	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

int child_wait(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			die("cannot wait for process %d: %s", pid, ERRNO_TEXT);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
