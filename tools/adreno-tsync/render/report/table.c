// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <math.h>

#include "render/report/table.h"
#include "util/memory.h"
#include "util/text.h"

char *printable_text(const char *format, va_list arguments)
{
	char *raw = xvasprintf(format, arguments);
	size_t size = strlen(raw) + 1;
	char *safe = text_printable(xcalloc(size, 1), size, raw);

	free(raw);
	return safe;
}

void table_row(struct table *table, enum row_kind kind)
{
	table->rows = array_grow(table->rows, table->count, sizeof(*table->rows));
	table->rows[table->count++] = (struct table_line){ .kind = kind };
}

void table_cell(struct table *table, const char *format, ...)
{
	struct table_line *row = &table->rows[table->count - 1];
	va_list arguments;

	assert(row->count < TABLE_MAX_COLUMNS);
	va_start(arguments, format);
	row->cells[row->count++] = printable_text(format, arguments);
	va_end(arguments);
}

void table_header(struct table *table, const char *const *titles)
{
	table_row(table, ROW_HEADER);
	for (; *titles; titles++)
		table_cell(table, "%s", *titles);
}

void table_real(struct table *table, int decimals, double value, bool known)
{
	if (known && isfinite(value))
		table_cell(table, "%.*f", decimals, value);
	else
		table_cell(table, "-");
}

void table_ms(struct table *table, double ns, bool known)
{
	table_real(table, 3, to_ms(ns), known);
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		for (size_t column = 0; column < table->rows[i].count; column++)
			free(table->rows[i].cells[column]);
	free(table->rows);
}
