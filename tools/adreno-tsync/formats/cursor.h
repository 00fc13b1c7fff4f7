/* SPDX-License-Identifier: GPL-2.0 */
/* Reads along a line that need not end in a NUL. A take_ function moves on past what it took. */
#ifndef FORMATS_CURSOR_H
#define FORMATS_CURSOR_H

#include <kernel_shim.h>

#include "util/macros.h"

/* Text that is still to be read */
struct cursor {
	const char *at;
	const char *end;
};

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline void skip_blanks(struct cursor *text)
{
	const char *at = text->at;

	while (at < text->end && is_blank(*at))
		at++;
	text->at = at;
}

static inline const char *word_end(const char *at, const char *end)
{
	while (at < end && (*at > ' ' || !is_blank(*at)))
		at++;
	return at;
}

static inline bool take(struct cursor *text, const char *literal)
{
	size_t length = strlen(literal);

	if ((size_t)(text->end - text->at) < length || memcmp(text->at, literal, length))
		return false;
	text->at += length;
	return true;
}

static inline bool starts_with(struct cursor text, const char *literal)
{
	return take(&text, literal);
}

static inline bool is(struct cursor text, const char *literal)
{
	return take(&text, literal) && text.at == text.end;
}

static inline ALWAYS_INLINE bool take_decimal(struct cursor *text, u64 *value)
{
	const char *first = text->at, *at = first;
	u64 sum = 0;

	for (u64 digit; at < text->end && (digit = (u8)*at - (u64)'0') <= 9; at++)
		sum = sum * 10 + digit;
	*value = sum;
	text->at = at;
	if (at - first >= 1 && at - first < 20)
		return true;
	return at - first == 20 && memcmp(first, "18446744073709551615", 20) <= 0;
}

static inline bool take_hex(struct cursor *text, u64 *value)
{
	const char *first = text->at;

	for (*value = 0; text->at < text->end; text->at++) {
		char c = *text->at | 0x20;

		if (!is_digit(*text->at) && (c < 'a' || c > 'f'))
			break;
		*value = *value << 4 | (is_digit(c) ? c - '0' : c - 'a' + 10);
	}
	return text->at > first && text->at - first <= 16;
}

static inline bool take_number(struct cursor *text, u64 *value)
{
	if (take(text, "0x"))
		return take_hex(text, value);
	if (!take(text, "-"))
		return take_decimal(text, value);
	if (!take_decimal(text, value))
		return false;
	*value = -*value;
	return true;
}

static inline void trim_end(struct cursor *text)
{
	const char *end = text->end;

	while (end > text->at && end[-1] <= ' ' &&
	       (is_blank(end[-1]) || end[-1] == '\r' || end[-1] == '\n'))
		end--;
	text->end = end;
}

static inline bool contains(struct cursor text, const char *literal)
{
	return memmem(text.at, text.end - text.at, literal, strlen(literal));
}

#endif /* FORMATS_CURSOR_H */
