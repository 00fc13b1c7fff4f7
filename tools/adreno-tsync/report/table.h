/* SPDX-License-Identifier: GPL-2.0 */
/* A table of text, filled in row by row, for either kind of page */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/order.h"
#include "util/message.h"

#define TABLE_MAX_COLUMNS 10

enum row_kind {
	ROW_HEADER,
	ROW_PLAIN,
	ROW_OUTER,	/* sums up the inner rows that follow */
	ROW_INNER
};

struct row {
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
	struct row *rows;
	size_t count;
};

/* @titles ends with NULL. */
void table_header(struct table *table, const char *const *titles);
void table_row(struct table *table, enum row_kind kind);
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* A cell in milliseconds, or "-" if there are no figures */
void table_percentile(struct table *table, struct figures *ns, unsigned int percent);
void table_free(struct table *table);

/* Formats text that may quote a trace, making it safe to show. */
char *printable_text(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

static inline double to_ms(double ns)
{
	return ns / NSEC_PER_MSEC;
}

static inline double to_us(double ns)
{
	return ns / NSEC_PER_USEC;
}

static inline double to_seconds(double ns)
{
	return ns / NSEC_PER_SEC;
}

#endif /* REPORT_TABLE_H */
