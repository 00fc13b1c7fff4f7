/* SPDX-License-Identifier: GPL-2.0 */
/* The running system's clocks, and the small files of sysfs, tracefs and /proc */
#ifndef DEVICE_SYSTEM_H
#define DEVICE_SYSTEM_H

#include "formats/item.h"
#include "util/message.h"
#include "util/os.h"

/* For TRACE_CLOCK_BOOT and TRACE_CLOCK_MONO_RAW */
u64 trace_clock_ns(enum trace_clock clock);

/*
 * Reads as much of a file as fits, as a string with no final newline. Both
 * return 0, or -1 with errno set; @text is then empty.
 */
int file_read(char *text, size_t size, const char *path_format, ...) PRINTF_LIKE(3, 4);
int file_write(const char *text, const char *path_format, ...) PRINTF_LIKE(2, 3);

#endif /* DEVICE_SYSTEM_H */
