// SPDX-License-Identifier: GPL-2.0
/* Allocation that exits rather than fail */
#include "util/memory.h"
#include "util/os.h"

void *xcalloc(size_t count, size_t size)
{
	void *memory = calloc(count ?: 1, size ?: 1);

	if (!memory)
		die("out of memory");
	return memory;
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	size_t bytes;

	memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(memory, bytes ?: 1);
	if (!memory)
		die("out of memory");
	return memory;
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		die("out of memory");
	return text;
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}

FILE *xopen_memstream(char **text, size_t *size)
{
	FILE *file = os_memstream_open(text, size);

	if (!file)
		die("out of memory");
	return file;
}

void xclose_memstream(FILE *file)
{
	if (os_memstream_close(file))
		die("out of memory");
}
