/* SPDX-License-Identifier: GPL-2.0 */
/* The running system's clocks, and the small files of sysfs, tracefs and /proc */
#ifndef TOOL_SYSTEM_H
#define TOOL_SYSTEM_H

#include <time.h>

#include "trace/item.h"
#include "util/message.h"

/* Long enough for a week of recording, and short enough for any count of milliseconds */
#define MAX_SECONDS 604800

u64 clock_ns(clockid_t clock);

/* For TRACE_CLOCK_BOOT and TRACE_CLOCK_MONO_RAW */
u64 trace_clock_ns(enum trace_clock clock);

/* The value of an option such as -t, in nanoseconds. Exits with a usage error if it is bad. */
u64 seconds_option(const char *option, const char *text);

/*
 * Reads as much of a file as fits, as a string with no final newline. Both
 * return 0, or -1 with errno set; @text is then empty.
 */
int file_read(char *text, size_t size, const char *path_format, ...) PRINTF_LIKE(3, 4);
int file_write(const char *text, const char *path_format, ...) PRINTF_LIKE(2, 3);

#endif /* TOOL_SYSTEM_H */
