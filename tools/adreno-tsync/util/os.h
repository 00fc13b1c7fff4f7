/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the host's commands need where systems differ. os_posix.c (Linux and macOS) and
 * os_windows.c each supply this, and child.h. No other file asks which system it is on.
 * A function that returns an int returns -1 with errno set if it fails.
 */
#ifndef UTIL_OS_H
#define UTIL_OS_H

#include <kernel_shim.h>
#include <stdio.h>
#include <time.h>

u64 clock_ns(clockid_t clock);

/* Call first. Afterwards every file and stream is bytes, and all text is UTF-8. */
void os_start(void);

/* Has Ctrl-C, or a request to end, call @handler as a signal would. NULL restores the default. */
void os_on_interrupt(void (*handler)(int number));

/* Has @clean_up called before a signal ends the process, where that would leave drafts behind. */
void os_on_fatal_signal(void (*clean_up)(void));

/* Fills @bytes with what nobody can guess. */
int os_random(void *bytes, size_t size);

/* Files */

/* The characters after which a file's own name may begin in a path, the usual one first */
extern const char *const os_separators;

/* @path without its folders */
const char *path_name(const char *path);

/* Where the shell does not, replaces each of @paths that has wildcards by the files it matches. */
void os_expand_wildcards(char ***paths, size_t *count);

/* Whether @path is a plain file, and the same as @other, or as standard input if that is NULL */
bool os_same_file(const char *path, const char *other);

/*
 * Whether @path is to be written as a draft that then replaces it. If not, *@file is the device
 * or pipe that it leads to, open for writing, or NULL with errno set if it cannot be written.
 */
bool os_takes_draft(const char *path, FILE **file);

/* Gives the new file @fd, at @path, the permissions that @target has or would get. */
void os_draft_begin(int fd, const char *path, const char *target);

/* Closes @file, which has been flushed, and puts it in @target's place in one step. */
int os_draft_finish(FILE *file, const char *path, const char *target);

/* open_memstream(), and its fclose(), which fails if any write did. On Windows they do not nest. */
FILE *os_memstream_open(char **text, size_t *size);
int os_memstream_close(FILE *file);

/* Pipes, sockets and the browser. Other programs inherit none of these descriptors. */

int os_pipe(int ends[2]);

/* Whether, within @ms, a read() of @pipe has data or its end to return */
bool os_wait_readable(int pipe, int ms);

/* Returns a socket that listens on 127.0.0.1 alone. If *@port is 0, it is set to a free one. */
int os_listen(u16 *port);

/*
 * Calls @answer for each connection, without waiting for the last, and then closes it. A client
 * may be silent for @seconds. Returns only on failure.
 */
int os_serve(int listener, int seconds, void (*answer)(int client, const void *data),
	     const void *data);

/* recv() and send() */
int os_receive(int client, void *bytes, int size);
int os_send(int client, const void *bytes, int size);

/* Hands @link to the desktop's browser. */
int os_open_link(char *link);

#endif /* UTIL_OS_H */
