/* SPDX-License-Identifier: GPL-2.0 */
/* A batch as named values: the same in CSV, in JSON and in a Perfetto slice's arguments */
#ifndef RENDER_COLUMNS_H
#define RENDER_COLUMNS_H

#include "formats/words.h"
#include "render/cells.h"
#include "sources/input.h"

#define COLUMN_COUNT 25

extern const char *const column_names[COLUMN_COUNT];

/* Text cells point into the row, and are printable UTF-8. */
struct row {
	struct cell cells[COLUMN_COUNT];
	char thread[ADRENO_TSYNC_COMM_LEN];
	char process[ITEM_NAME_LEN];
	char quality[QUALITY_TEXT_SIZE];
};

/* Empty if the trace does not name its clock */
struct cell clock_cell(enum trace_clock clock);

/* @shift_ns is taken off each time, to undo a replay's move to the timeline. */
void row_fill(struct row *row, const struct input *input, const struct adreno_tsync_batch *batch,
	      s64 shift_ns);

#endif /* RENDER_COLUMNS_H */
