/* SPDX-License-Identifier: GPL-2.0 */
/* A table of text, filled in row by row, for either kind of page */
#ifndef RENDER_REPORT_TABLE_H
#define RENDER_REPORT_TABLE_H

#include "util/message.h"
#include "util/units.h"

#define TABLE_MAX_COLUMNS 10

enum row_kind {
	ROW_HEADER,
	ROW_PLAIN,
	ROW_OUTER,	/* sums up the inner rows that follow */
	ROW_INNER
};

struct table_line {
	enum row_kind kind;
	size_t count;
	char *cells[TABLE_MAX_COLUMNS];
};

/**
 * struct table - all zeroes is an empty one
 * @groups: NULL, or titles that span the columns after the first
 * @group_size: how many columns each spans
 * @rows: all with the same number of cells
 * @count: how many
 */
struct table {
	const char *const *groups;
	size_t group_size;
	struct table_line *rows;
	size_t count;
};

/* @titles ends with NULL. */
void table_header(struct table *table, const char *const *titles);
void table_row(struct table *table, enum row_kind kind);
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each gives "-" unless the figure is @known and finite. */
void table_real(struct table *table, int decimals, double value, bool known);
void table_ms(struct table *table, double ns, bool known);

void table_free(struct table *table);

/* Formats text that may quote a trace, making it safe to show. */
char *printable_text(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

#endif /* RENDER_REPORT_TABLE_H */
