/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lines for standard error. They get the program's name and a newline, and are
 * made safe for a terminal, so they may quote a trace.
 */
#ifndef UTIL_MESSAGE_H
#define UTIL_MESSAGE_H

#include <errno.h>
#include <kernel_shim.h>
#include <stdarg.h>
#include <stdlib.h>

#include "util/macros.h"

#define EXIT_USAGE 2

/* For "%s": why the last system call failed. Not every C library has printf's own way. */
#define ERRNO_TEXT strerror(errno)

void vmessage(const char *prefix, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void note(const char *format, ...) PRINTF_LIKE(1, 2);
void warning(const char *format, ...) PRINTF_LIKE(1, 2);

/* From here on, prints no notes, warnings or progress. */
void messages_keep_to_errors(void);

/* Reports an error and returns -1. */
int failure(const char *format, ...) PRINTF_LIKE(1, 2);

/* Reports an error and exits with EXIT_FAILURE, which discards unfinished outputs. */
void die(const char *format, ...) PRINTF_LIKE(1, 2) NORETURN;

/* For the result of a function that returns the text of an error, or NULL */
static inline void die_on(const char *error)
{
	if (error)
		die("%s", error);
}

/*
 * Call often during long work. Nothing shows for the first second. A terminal
 * then gets one line that updates, and anything else a line every ten seconds.
 */
void progress(const char *what, u64 done, u64 total);
void progress_end(void);

#endif /* UTIL_MESSAGE_H */
