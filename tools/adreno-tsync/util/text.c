// SPDX-License-Identifier: GPL-2.0
#include "util/text.h"

#define UTF8_LONGEST 4

/* Returns the bytes in the character at @text, or 0 if it is not UTF-8. */
static size_t decode_utf8(const u8 *text, u32 *code)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;

	*code = *text;
	if (*text < 0x80)
		return 1;
	if (*text < 0xc0 || *text > 0xf4)
		return 0;
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069) || code == 0x200e || code == 0x200f ||
	       code == 0x61c;
}

char *text_printable(char *to, size_t size, const char *text)
{
	size_t used = 0;

	/* Most names are plain ASCII throughout. */
	while (used + 1 < size && *text >= ' ' && *text <= '~')
		to[used++] = *text++;
	while (*text) {
		u32 code;
		size_t length = decode_utf8((const u8 *)text, &code);

		if (used + (length ?: 1) >= size)
			break;
		if (!length || is_control(code)) {
			to[used++] = '?';
		} else {
			for (size_t i = 0; i < length; i++)
				to[used++] = text[i];
		}
		text += length ?: 1;
	}
	to[used] = '\0';
	return to;
}

char *text_quotable(char *to, size_t size, const char *text)
{
	/* PowerShell takes the last three, typographic quotes, for plain ones. */
	static const char *const active[] = { "\"", "$", "`", "\\", "%", "!", "\u201c", "\u201d",
					      "\u201e" };

	text_printable(to, size, text);
	for (size_t i = 0; i < ARRAY_SIZE(active); i++)
		for (char *at = to; (at = strstr(at, active[i]));)
			memset(at, '?', strlen(active[i]));
	return to;
}

bool text_is_wide_utf8(const u8 *bytes, size_t size)
{
	bool wide = false;
	u32 code;

	for (size_t i = 0, length; i + UTF8_LONGEST <= size; i += length) {
		length = decode_utf8(bytes + i, &code);
		if (!length)
			return false;
		wide |= length > 1;
	}
	return wide;
}

const char *find_last_byte(const char *memory, char byte, size_t size)
{
	while (size--)
		if (memory[size] == byte)
			return memory + size;
	return NULL;
}

void text_copy(char *to, size_t size, const char *text, size_t length)
{
	length = length ? strnlen(text, min_t(size_t, length, size - 1)) : 0;
	if (length)
		memcpy(to, text, length);
	memset(to + length, 0, size - length);
}

/* Writes the two digits of a number below 100. */
static inline char *put_pair(char *to, u32 value)
{
	to[0] = '0' + value / 10;
	to[1] = '0' + value % 10;
	return to + 2;
}

static inline char *put_four(char *to, u32 value)
{
	return put_pair(put_pair(to, value / 100), value % 100);
}

static inline char *put_up_to_four(char *to, u32 value)
{
	if (value < 10) {
		*to = '0' + value;
		return to + 1;
	}
	if (value >= 1000)
		to = put_pair(to, value / 100);
	else if (value >= 100)
		*to++ = '0' + value / 100;
	return put_pair(to, value % 100);
}

char *text_decimal(char *to, u64 value)
{
	u32 low = value;

	if (value < 10000)
		return put_up_to_four(to, low);
	if (value < 100000000)
		return put_four(put_up_to_four(to, low / 10000), low % 10000);
	low = value % 100000000;
	return put_four(put_four(text_decimal(to, value / 100000000), low / 10000), low % 10000);
}
