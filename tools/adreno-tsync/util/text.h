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

/*
 * text_printable(), with '?' too for each character that sh, cmd or PowerShell would act on
 * between double quotes: for a name that the user is to paste into a command.
 */
char *text_quotable(char *to, size_t size, const char *text);

/* Whether these bytes are UTF-8, and not all ASCII. The last character may be cut short. */
bool text_is_wide_utf8(const u8 *bytes, size_t size);

/* Copies @length bytes, or as many as fit, and pads @to with NULs. */
void text_copy(char *to, size_t size, const char *text, size_t length);

/* memchr() from the end: the last @byte among the @size at @memory, or NULL */
const char *find_last_byte(const char *memory, char byte, size_t size);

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
