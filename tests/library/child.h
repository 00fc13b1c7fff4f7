/* SPDX-License-Identifier: GPL-2.0 */
/* For programs that are run as: PROGRAM [NAME=NUMBER...] -- COMMAND... */
#ifndef TEST_CHILD_H
#define TEST_CHILD_H

#include <sys/wait.h>

#include "../programs/common.h"

/* The command's output goes to standard error. */
static inline void start_child(int argc, char **argv, const struct setting *settings)
{
	char **command = argv + !!argc;

	while (*command && strcmp(*command, "--"))
		command++;
	if (!*command || !command[1])
		errx(2, "no command");
	*command++ = NULL;
	parse_settings(argv + 1, settings);
	if (MUST(fork()))
		return;
	dup2(STDERR_FILENO, STDOUT_FILENO);
	MUST(execvp(command[0], command));
}

static inline bool child_runs(void)
{
	int status;

	if (!MUST(waitpid(-1, &status, WNOHANG)))
		return true;
	if (status)
		errx(1, "the command failed");
	return false;
}

#endif /* TEST_CHILD_H */
