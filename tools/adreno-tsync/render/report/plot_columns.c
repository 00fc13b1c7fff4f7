// SPDX-License-Identifier: GPL-2.0
#include "render/report/plot_columns.h"
#include "util/text.h"

static void put_bits(struct plot_column *column, u8 bits, int count)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	column->bits = column->bits << count | bits;
	for (column->bit_count += count; column->bit_count >= 6; column->bit_count -= 6)
		putc_unlocked(digits[column->bits >> (column->bit_count - 6) & 63], column->file);
}

void column_put(struct plot_column *column, s64 number)
{
	u64 zigzag = (u64)number << 1 ^ (number >> 63);

	for (; zigzag >= 0x80; zigzag >>= 7)
		put_bits(column, zigzag | 0x80, 8);
	put_bits(column, zigzag, 8);
}

void column_row(struct plot_column *column, u64 time)
{
	column_put(column, time - column->last);
	column->last = time;
	column->rows++;
}

struct plot_column column_begin(FILE *file, const char *name, u64 origin)
{
	fprintf(file, ",\n\"%s\":{\"base64\":\"", name);
	return (struct plot_column){ .file = file, .last = origin };
}

void column_end(struct plot_column *column)
{
	if (column->bit_count)
		put_bits(column, 0, 6 - column->bit_count);
	fprintf(column->file, "\",\"count\":%zu}", column->rows);
}

void column_of_spans(const struct plot_writer *plot, const char *name, const struct spans *spans)
{
	struct plot_column column = column_begin(plot->file, name, plot->origin);

	for_each_in(span, spans->all, spans->count) {
		column_row(&column, span->from);
		column_put(&column, span->to - span->from);
	}
	column_end(&column);
}

void plot_text(FILE *file, const char *text)
{
	char safe[2 * ITEM_NAME_LEN];

	fputc('"', file);
	for (text = text_printable(safe, sizeof(safe), text); *text; text++) {
		if (strchr("\"\\<>&", *text))
			fprintf(file, "\\u%04x", *text);
		else
			fputc(*text, file);
	}
	fputc('"', file);
}
