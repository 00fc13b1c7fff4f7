/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that exits rather than fail, and uthash set up to do the same */
#ifndef UTIL_MEMORY_H
#define UTIL_MEMORY_H

#include <stdio.h>

#include "util/message.h"

#define uthash_fatal(reason) die("out of memory")
#include <uthash.h>

/* Zeroed */
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *memory, size_t count, size_t size);
char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
/* Once it is closed, *@text has what was written. Free that. */
FILE *xopen_memstream(char **text, size_t *size);
void xclose_memstream(FILE *file);

/*
 * Returns @array, moved if need be, with room for element @count. It must have
 * been grown from NULL by this function alone, one element at a time.
 */
static inline void *array_grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (count & (count - 1))
		return array;
	return xreallocarray(array, count ? 2 * count : 1, size);
}

/* Declares @item as a pointer to each element in turn. An empty @array may be NULL. */
#define for_each_in(item, array, count) \
	for (typeof((array) + 0) item = (array); item && item < (array) + (count); item++)

#endif /* UTIL_MEMORY_H */
