/* SPDX-License-Identifier: GPL-2.0 */
/* Rows of named values, streamed as CSV or as an array of JSON objects */
#ifndef RENDER_CELLS_H
#define RENDER_CELLS_H

#include <kernel_shim.h>
#include <stdio.h>

#define CELLS_MAX_COLUMNS	32
/* The bytes in all of one row's texts together */
#define CELLS_MAX_TEXT		1024

/* A text must be printable UTF-8. */
struct cell {
	enum { CELL_UNKNOWN, CELL_UNSIGNED, CELL_SIGNED, CELL_TEXT, CELL_REAL } kind;
	union {
		u64 number;
		const char *text;
		double real;
	};
};

/* Set @file and @json; cells_begin() sets the rest. */
struct cell_table {
	FILE *file;
	bool json;
	const char *const *columns;
	size_t column_count;
	u64 row_count;
};

/* In JSON, the table becomes the member @name of an open object that has a member already. */
void cells_begin(struct cell_table *table, const char *name, const char *const *columns,
		 size_t count);
void cells_put_row(struct cell_table *table, const struct cell *cells);
void cells_end(const struct cell_table *table);

static inline struct cell cell_number(u64 value, bool known)
{
	return (struct cell){ known ? CELL_UNSIGNED : CELL_UNKNOWN, .number = value };
}

static inline struct cell cell_unless_zero(u64 value)
{
	return cell_number(value, value);
}

static inline struct cell cell_text(const char *value)
{
	return (struct cell){ *value ? CELL_TEXT : CELL_UNKNOWN, .text = value };
}

#endif /* RENDER_CELLS_H */
