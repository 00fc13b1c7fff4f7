/* SPDX-License-Identifier: GPL-2.0 */
/* Running another program, as os_posix.c and os_windows.c do it */
#ifndef UTIL_CHILD_H
#define UTIL_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

#define CHILD_NOTHING (-2)

/* Descriptors for its standard input, output and error, CHILD_NOTHING, or -1 to pass on ours */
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

/* Starts a program that outlives us, and so gets neither our terminal nor its Ctrl-C. */
static inline int child_set_free(char *const *argv)
{
	const struct child_files files = { CHILD_NOTHING, CHILD_NOTHING, -1 };

	return child_start(argv, &files, true) < 0 ? -1 : 0;
}

/* Leaves it unreaped, so that its name can still be looked up. */
bool child_ended(pid_t pid);

/* Ends it early. It is still to be waited for. */
void child_stop(pid_t pid);

/* Returns its exit status, or 128 plus the signal that killed it. */
int child_wait(pid_t pid);

#endif /* UTIL_CHILD_H */
