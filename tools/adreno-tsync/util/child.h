/* SPDX-License-Identifier: GPL-2.0 */
/* Running another program */
#ifndef UTIL_CHILD_H
#define UTIL_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/* Descriptors for its standard input, output and error; -1 passes on ours. */
struct child_files {
	int input;
	int output;
	int error;
};

/*
 * Looks for the program on PATH. With @sheltered, the terminal's Ctrl-C does not
 * reach it. Returns its pid, or -1 with errno set.
 */
pid_t child_start(char *const *argv, const struct child_files *files, bool sheltered);

/* Leaves it unreaped, so that its name can still be looked up. */
bool child_ended(pid_t pid);

/* Returns its exit status, or 128 plus the signal that killed it. */
int child_wait(pid_t pid);

#endif /* UTIL_CHILD_H */
