/* SPDX-License-Identifier: GPL-2.0 */
/* convert's tables. People's scripts rely on the order of their columns: only append. */
#ifndef RENDER_ROWS_H
#define RENDER_ROWS_H

#include "analysis/summary.h"
#include "render/cells.h"

/* Between these two goes one of the tables. In JSON they add the source, and the holes. */
void rows_begin(struct cell_table *table, const struct input *input);
void rows_end(struct cell_table *table, struct input *input, const struct input_totals *totals);

/* These stream, in the clock that each thing was recorded in. */
void rows_of_batches(struct cell_table *table, struct input *input, struct input_totals *totals);
void rows_of_series(struct cell_table *table, struct input *input, struct input_totals *totals);

/* In the report's clock */
void rows_of_frames(struct cell_table *table, const struct summary *summary);
void rows_of_markers(struct cell_table *table, const struct timeline *timeline);

#endif /* RENDER_ROWS_H */
