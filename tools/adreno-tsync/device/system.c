// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "device/system.h"

u64 trace_clock_ns(enum trace_clock clock)
{
	return clock_ns(clock == TRACE_CLOCK_BOOT ? CLOCK_BOOTTIME : CLOCK_MONOTONIC_RAW);
}

static PRINTF_LIKE(2, 0) int open_path(int flags, const char *format, va_list arguments)
{
	char path[PATH_MAX];

	vsnprintf(path, sizeof(path), format, arguments);
	return open(path, flags | O_CLOEXEC);
}

static int close_with(int fd, ssize_t result)
{
	int error = errno;

	close(fd);
	errno = error;
	return result < 0 ? -1 : 0;
}

int file_read(char *text, size_t size, const char *path_format, ...)
{
	va_list arguments;
	size_t length = 0;
	ssize_t got;
	int fd;

	*text = '\0';
	va_start(arguments, path_format);
	fd = open_path(O_RDONLY, path_format, arguments);
	va_end(arguments);
	if (fd < 0)
		return -1;

	while ((got = read(fd, text + length, size - 1 - length)) > 0)
		length += got;
	if (length && text[length - 1] == '\n')
		length--;
	text[got < 0 ? 0 : length] = '\0';
	return close_with(fd, got);
}

int file_write(const char *text, const char *path_format, ...)
{
	va_list arguments;
	int fd;

	va_start(arguments, path_format);
	fd = open_path(O_WRONLY, path_format, arguments);
	va_end(arguments);
	return fd < 0 ? -1 : close_with(fd, write(fd, text, strlen(text)));
}
