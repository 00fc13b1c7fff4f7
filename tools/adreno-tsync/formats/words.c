// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "core/names.h"
#include "formats/item.h"
#include "formats/words.h"

const struct word quality_words[] = { TSYNC_QUALITY_NAMES, {} };
const struct word state_words[] = { TSYNC_STATE_NAMES, {} };
const struct word reason_words[] = { TSYNC_REASON_NAMES, {} };
const struct word cause_words[] = { TSYNC_CAUSE_NAMES, {} };
const struct word source_words[] = { TSYNC_SOURCE_NAMES, {} };
const struct word floor_words[] = { TSYNC_FLOOR_NAMES, {} };
const struct word where_words[] = { TSYNC_WHERE_NAMES, {} };

/* A record has 0x100 for RESET up to 4.19, and for MINBW after. Only text says which. */
const struct word power_words[] = {
	{ 0x00, "NONE" }, { 0x01, "INIT" }, { 0x02, "ACTIVE" }, { 0x04, "NAP" }, { 0x08, "SLEEP" },
	{ 0x10, "SUSPEND" }, { 0x20, "AWARE" }, { 0x80, "SLUMBER" },
	{ POWER_RESET_OR_MINBW, "MINBW" }, { POWER_RESET, "RESET" }, {}
};

const struct word batch_flag_words[] = {
	{ 0x001, "MEMLIST" }, { 0x002, "MARKER" }, { 0x004, "IB_LIST" }, { 0x008, "CTX_SWITCH" },
	{ 0x010, "PROFILING" }, { 0x100, "EOF" }, { 0x400, "SYNC" }, { 0x800, "PWR_CONSTRAINT" },
	{}
};

const struct word recovery_words[] = {
	{ 0x00, "none" }, { 0x01, "off" }, { 0x02, "replay" }, { 0x04, "skipib" },
	{ 0x08, "skipframe" }, { 0x10, "disable" }, { 0x20, "temp" }, { 0x40, "throttle" },
	{ 0x80, "skipcmd" }, {}
};

const struct word clock_words[] = {
	{ TRACE_CLOCK_UNKNOWN, "unknown" }, { TRACE_CLOCK_MONO, "mono" },
	{ TRACE_CLOCK_MONO_RAW, "mono_raw" }, { TRACE_CLOCK_BOOT, "boot" },
	{ TRACE_CLOCK_LOCAL, "local" }, { TRACE_CLOCK_GLOBAL, "global" }, {}
};

const char *word_for(const struct word *words, u32 value)
{
	for (; words->name; words++)
		if (words->value == value)
			return words->name;
	return "unknown";
}

const struct word *word_find(const struct word *words, const char *name, size_t length)
{
	for (; length && words->name; words++)
		if (*words->name == *name && strlen(words->name) == length &&
		    !memcmp(words->name, name, length))
			return words;
	return NULL;
}

char *quality_text(char to[QUALITY_TEXT_SIZE], u32 quality)
{
	char *end = to;

	if (!quality)
		return memcpy(to, "ok", sizeof("ok"));
	for (const struct word *word = quality_words; word->name; word++) {
		if (quality & word->value)
			end = stpcpy(stpcpy(end, end == to ? "" : "|"), word->name);
		quality &= ~word->value;
	}
	if (quality)
		sprintf(end, "%s%#x", end == to ? "" : "|", quality);
	return to;
}
