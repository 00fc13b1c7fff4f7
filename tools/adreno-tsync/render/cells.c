// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <math.h>

#include "render/cells.h"
#include "util/text.h"

/* Every key and number, and every text with each character escaped */
#define LINE_SIZE (CELLS_MAX_COLUMNS * 64 + 2 * CELLS_MAX_TEXT)

static char *put_number(char *to, const struct cell *cell)
{
	s64 number = cell->number;

	if (cell->kind == CELL_UNSIGNED)
		return text_decimal(to, cell->number);
	if (cell->kind == CELL_REAL) {
		if (!(fabs(cell->real) < 1e18) || cell->real != (s64)cell->real)
			return to + sprintf(to, "%.15g", cell->real);
		number = cell->real;
	}
	if (number >= 0)
		return text_decimal(to, number);
	*to = '-';
	return text_decimal(to + 1, -(u64)number);
}

static char *put_csv_text(char *to, const char *text)
{
	bool quoted = strpbrk(text, "\",;");

	if (quoted)
		*to++ = '"';
	/* A spreadsheet would run it as a formula. */
	if (memchr("=+-@", text[strspn(text, " ")], 4))
		*to++ = '\'';
	for (; *text; text++) {
		if (*text == '"')
			*to++ = '"';
		*to++ = *text;
	}
	if (quoted)
		*to++ = '"';
	return to;
}

static char *put_json_text(char *to, const char *text)
{
	*to++ = '"';
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			*to++ = '\\';
		*to++ = *text;
	}
	*to++ = '"';
	return to;
}

static char *put_csv_row(char *to, const struct cell_table *table, const struct cell *cells)
{
	for (const struct cell *cell = cells; cell < cells + table->column_count; cell++) {
		if (cell->kind == CELL_TEXT)
			to = put_csv_text(to, cell->text);
		else if (cell->kind != CELL_UNKNOWN)
			to = put_number(to, cell);
		*to++ = ',';
	}
	to[-1] = '\n';
	return to;
}

static char *put_json_row(char *to, const struct cell_table *table, const struct cell *cells)
{
	to = stpcpy(to, table->row_count ? ",\n{" : "\n{");
	for (size_t i = 0; i < table->column_count; i++) {
		to = put_json_text(to, table->columns[i]);
		*to++ = ':';
		if (cells[i].kind == CELL_TEXT)
			to = put_json_text(to, cells[i].text);
		else if (cells[i].kind == CELL_UNKNOWN)
			to = stpcpy(to, "null");
		else
			to = put_number(to, &cells[i]);
		*to++ = ',';
	}
	to[-1] = '}';
	return to;
}

void cells_begin(struct cell_table *table, const char *name, const char *const *columns,
		 size_t count)
{
	assert(count <= CELLS_MAX_COLUMNS);
	table->columns = columns;
	table->column_count = count;
	table->row_count = 0;
	if (table->json)
		fprintf(table->file, ",\"%s\":[", name);
	for (size_t i = 0; !table->json && i < count; i++)
		fprintf(table->file, "%s%c", columns[i], i + 1 < count ? ',' : '\n');
}

void cells_put_row(struct cell_table *table, const struct cell *cells)
{
	char line[LINE_SIZE];
	char *end = table->json ? put_json_row(line, table, cells) :
				  put_csv_row(line, table, cells);

	fwrite(line, 1, end - line, table->file);
	table->row_count++;
}

void cells_end(const struct cell_table *table)
{
	if (table->json)
		fputs("\n]", table->file);
}
