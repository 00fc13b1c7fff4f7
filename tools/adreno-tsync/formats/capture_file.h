/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The capture file: a header, items in any order, and an end mark. Nothing is
 * ever rewritten, so it can go down a pipe, and one that is cut off still opens.
 * Documentation/capture-format.md is the contract.
 *
 * Write errors are left in the FILE, for ferror() or output_commit().
 */
#ifndef FORMATS_CAPTURE_FILE_H
#define FORMATS_CAPTURE_FILE_H

#include <stdio.h>

#include "formats/item.h"

/* As in PNG, the magic does not survive a transfer that alters line ends. */
#define CAPTURE_MAGIC		"\x89TSYNC\r\n"
#define CAPTURE_VERSION		1
#define CAPTURE_END		255

struct capture_header {
	char magic[8];
	u32 version;
	u32 clock;
	u32 stamp_early_ns;
	u32 crc;
};

/* Followed by @words 64-bit words. @crc covers the rest of the record. */
struct capture_record {
	u32 crc;
	u8 type;
	u8 words;
	s16 cpu;
	u64 ns;
};

/* zlib's crc32() of all that follows a record's own. @size is the whole record's. */
u32 capture_record_crc(const void *record, size_t size);

/*
 * @clock is that of the items' times: TRACE_CLOCK_MONO_RAW if ring records are
 * among them. @stamp_early_ns is how early rounding can have made one, such as
 * FTRACE_ROUNDING_NS.
 */
void capture_write_header(FILE *file, enum trace_clock clock, u32 stamp_early_ns);
void capture_write(FILE *file, const struct item *item);
/* The recording went on until @ns, or 0 if that is not known. */
void capture_write_end(FILE *file, u64 ns);

/* A @tid of 0 names the process. The last name given wins. */
void capture_write_name(FILE *file, s32 pid, s32 tid, const char *name);

/* Makes an item of a ring record of header.size bytes. False for a type that is not known. */
bool item_from_record(struct item *item, const struct adreno_tsync_record *record);

#endif /* FORMATS_CAPTURE_FILE_H */
