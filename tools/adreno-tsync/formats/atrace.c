// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <zlib.h>

#include "formats/atrace.h"
#include "formats/known_markers.h"
#include "formats/series.h"
#include "util/text.h"

/* atrace cuts a marker at this length. */
#define MARKER_SIZE 1024

/**
 * struct marker_form - one letter's markers: "LETTER|PID|NAME", and perhaps "|NUMBER"
 * @letter: the first character
 * @id: the series that it belongs to
 * @edge: enum edge
 * @numbered: it ends in a value or a cookie
 */
static const struct marker_form {
	char letter;
	u8 id;
	u8 edge;
	bool numbered;
} forms[] = {
	{ 'B', SERIES_MARKER, EDGE_BEGIN, false },
	{ 'E', SERIES_MARKER, EDGE_END, false },
	{ 'C', SERIES_APP_VALUE, EDGE_NONE, true },
	{ 'I', SERIES_APP_INSTANT, EDGE_NONE, false },
	{ 'N', SERIES_APP_INSTANT, EDGE_NONE, false },
	{ 'S', SERIES_APP_TASK, EDGE_BEGIN, true },
	{ 'F', SERIES_APP_TASK, EDGE_END, true },
	{ 'G', SERIES_APP_TASK, EDGE_BEGIN, true },
	{ 'H', SERIES_APP_TASK, EDGE_END, true },
};

static const struct marker_form *form_of(char letter)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (forms[i].letter == letter)
			return &forms[i];
	return NULL;
}

bool atrace_is_marker(const char *text, size_t length)
{
	if (length == 1)
		return *text == 'E';
	return length > 2 && text[1] == '|' && isdigit((u8)text[2]) && form_of(*text);
}

void atrace_set_letter(struct item_series *to, char letter)
{
	const struct marker_form *form = form_of(letter);

	to->id = form ? form->id : SERIES_APP_INSTANT;
	to->edge = form ? form->edge : EDGE_NONE;
	to->numbers[ATRACE_LETTER] = form ? letter : 0;
}

static bool parse_number(const char *text, struct item_series *to)
{
	char *end;
	s64 whole = strtoll(text, &end, 10);
	double value;

	if (end == text)
		return false;
	if (*end && *end != '|') {
		value = strtod(text, &end);
		if ((*end && *end != '|') || !(fabs(value) < 0x1p63))
			return false;
		whole = value;
		to->numbers[ATRACE_BILLIONTHS] = llround((value - whole) * 1e9);
	}
	to->numbers[ATRACE_NUMBER] = whole;
	return true;
}

/* Cuts @name before its last part that is a number. Chrome writes a category after that. */
static bool take_number(char *name, struct item_series *to)
{
	for (char *at = name + strlen(name); at-- > name;) {
		if (*at == '|' && parse_number(at + 1, to)) {
			*at = '\0';
			return true;
		}
	}
	return false;
}

/*
 * Many tasks have the same cookie, so the name is needed to pair a task's two ends.
 * On a named track the end repeats only the track, which is the part before a bar.
 */
static u32 task_key(const char *name, s64 cookie)
{
	return crc32(cookie, (const u8 *)name, strcspn(name, "|"));
}

void atrace_parse(const char *text, size_t length, struct item_series *to)
{
	char marker[MARKER_SIZE], *name = marker;
	const struct marker_form *form = NULL;

	length = strnlen(text, min_t(size_t, length, sizeof(marker) - 1));
	while (length && isspace((u8)text[length - 1]))
		length--;
	memcpy(marker, text, length);
	marker[length] = '\0';

	if (!strcmp(marker, "E") || (length > 1 && marker[1] == '|'))
		form = form_of(*marker);
	if (form) {
		to->pid = strtoll(marker + min_t(size_t, length, 2), &name, 10);
		name += *name == '|';
	}
	if (form && form->numbered && !take_number(name, to))
		form = NULL;
	atrace_set_letter(to, form ? form->letter : 0);
	if (to->id == SERIES_APP_TASK)
		to->key = task_key(name, to->numbers[ATRACE_NUMBER]);
	if (to->id == SERIES_APP_VALUE)
		layer_name_copy(to->text, name, strlen(name));
	else
		text_copy(to->text, sizeof(to->text), name, strlen(name));
}
