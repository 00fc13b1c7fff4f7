/* SPDX-License-Identifier: GPL-2.0 */
/* A batch as named values: the same in CSV, in JSON and in a Perfetto slice's arguments */
#ifndef TOOL_COLUMNS_H
#define TOOL_COLUMNS_H

#include "input/input.h"
#include "util/words.h"

#define COLUMN_COUNT 25

extern const char *const column_names[COLUMN_COUNT];

struct cell {
	enum { CELL_UNKNOWN, CELL_UNSIGNED, CELL_SIGNED, CELL_TEXT } kind;
	union {
		u64 number;
		const char *text;
	};
};

/* Text cells point into the row, and are printable UTF-8. */
struct row {
	struct cell cells[COLUMN_COUNT];
	char thread[ADRENO_TSYNC_COMM_LEN];
	char process[ITEM_NAME_LEN];
	char quality[QUALITY_TEXT_SIZE];
};

/* @shift_ns is taken off each time, to undo a replay's move to the timeline. */
void row_fill(struct row *row, const struct input *input, const struct adreno_tsync_batch *batch,
	      s64 shift_ns);

#endif /* TOOL_COLUMNS_H */
