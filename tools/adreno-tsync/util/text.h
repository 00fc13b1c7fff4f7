/* SPDX-License-Identifier: GPL-2.0 */
/* Any app can name its threads as it likes, so a name is never trusted to be plain text. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <kernel_shim.h>

/*
 * Copies @text as valid UTF-8, with '?' for each stray byte, control character
 * or change of direction. The copy is never longer than @text. Returns @to.
 */
char *text_printable(char *to, size_t size, const char *text);

/* Copies @length bytes, or as many as fit, and pads @to with NULs. */
void text_copy(char *to, size_t size, const char *text, size_t length);

/* Writes up to 20 digits and no NUL, several times faster than sprintf(). Returns their end. */
char *text_decimal(char *to, u64 value);

static inline bool text_begins(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* The @ending of a noun that follows @count */
static inline const char *plural(u64 count, const char *ending)
{
	return count == 1 ? "" : ending;
}

#endif /* UTIL_TEXT_H */
