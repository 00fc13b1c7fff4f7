// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "util/memory.h"

void *xcalloc(size_t count, size_t size)
{
	void *memory = calloc(count ?: 1, size ?: 1);

	if (!memory)
		die("out of memory");
	return memory;
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	memory = reallocarray(memory, count ?: 1, size ?: 1);
	if (!memory)
		die("out of memory");
	return memory;
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		die("out of memory");
	va_end(arguments);
	return text;
}

void *array_grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (count & (count - 1))
		return array;
	return xreallocarray(array, count ? 2 * count : 1, size);
}
