// SPDX-License-Identifier: GPL-2.0
/* Tells what a file is that is not a trace, or what was done to one that was. */
#include <string.h>

#include "sources/bytes/foreign.h"
#include "util/text.h"

#define SIGNATURE(offset, bytes, advice) { offset, sizeof(bytes) - 1, bytes, advice }
#define UNPACK	": unpack it and name the trace in it"
#define PULL	"; copy the trace with adb pull"

static const struct {
	size_t offset;
	size_t size;
	const char *bytes;
	const char *advice;
} signatures[] = {
	SIGNATURE(0, "7z\xbc\xaf", "this is a 7z archive" UNPACK),
	SIGNATURE(257, "ustar", "this is a tar archive" UNPACK),
	SIGNATURE(0, "\3757zXZ", "this is compressed with xz: decompress it first"),
	SIGNATURE(0, "BZh", "this is compressed with bzip2: decompress it first"),
	SIGNATURE(0, "\x1f\x8b", "this is compressed twice: decompress it first"),
	SIGNATURE(0, "\x28\xb5\x2f\xfd", "this is compressed twice: decompress it first"),
	SIGNATURE(0, "ctx,timestamp,", "this is a converted table: name the trace that it came from"),
	SIGNATURE(0, "PERFILE2", "this is a perf.data: name the text of 'perf script' instead"),
};

bool foreign_is_binary(const u8 *start, size_t size)
{
	size_t controls = 0;

	for (size_t i = 0; i < size; i++)
		controls += start[i] < ' ' && !memchr("\t\n\r\033", start[i], 4);
	return controls > size / 100;
}

bool foreign_is_json(const u8 *start, size_t size)
{
	size_t i = 0, brackets = 0;

	for (; i < size && memchr("{[ \t\r\n", start[i], 6); i++)
		brackets += start[i] == '{';
	return brackets && i < size && start[i] == '"';
}

static bool is_unmarked_utf16(const u8 *start, size_t size)
{
	size_t narrow = 0;

	for (size_t i = 0; i + 1 < size; i += 2)
		narrow += !start[i] != !start[i + 1];
	return narrow > size / 2 * 9 / 10;
}

const char *foreign_describe(const u8 *start, size_t size, bool utf16)
{
	bool binary = foreign_is_binary(start, size);

	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (size >= signatures[i].offset + signatures[i].size &&
		    !memcmp(start + signatures[i].offset, signatures[i].bytes, signatures[i].size))
			return signatures[i].advice;
	if (foreign_is_json(start, size))
		return memmem(start, size, "raceEvents\"", strlen("raceEvents\"")) ?
		       "this is Chrome's JSON trace format, which is not read: name the trace that it came from" :
		       "this is JSON, which is not read: name the trace that it came from";
	if (binary && (utf16 || text_is_wide_utf8(start, size)))
		return "this is binary data that was saved as text, as by PowerShell's '>'" PULL;
	/* A Perfetto trace begins with a newline, and atrace's compressed data follows one. */
	if (binary && size > 1 && (!memcmp(start, "\r\n", 2) || memmem(start, size, "TRACE:\r", 7)))
		return "this is binary data whose line ends were altered, as by 'adb shell'" PULL;
	if (binary && memmem(start, size, "\x89TSYNC", 6))
		return "there is other output before the capture: keep standard error out of it";
	if (is_unmarked_utf16(start, size))
		return "this is UTF-16 with no byte order mark: save it as UTF-8";
	return "this is not a capture, a Perfetto trace or a trace.dat, and no line of it is an ftrace event";
}
