// SPDX-License-Identifier: GPL-2.0
#include "render/report/plain.h"
#include "util/text.h"

#define LINE_WIDTH	100
/* A longer name gets a line to itself, so that it does not push all the figures aside. */
#define WIDEST_NAME	40
#define GUTTER		2

static void write_wrapped(FILE *file, const char *first_indent, const char *text)
{
	size_t indent = strlen(first_indent), room = LINE_WIDTH - indent;

	fputs(first_indent, file);
	while (strlen(text) > room) {
		const char *space = find_last_byte(text, ' ', room + 1) ?: strchr(text, ' ');

		if (!space)
			break;
		fprintf(file, "%.*s\n%*s", (int)(space - text), text, (int)indent, "");
		text = space + 1;
	}
	fprintf(file, "%s\n", text);
}

static void plain_say(FILE *file, enum style style, const char *text)
{
	if (style == STYLE_ITEM)
		write_wrapped(file, "  - ", text);
	else if (style == STYLE_PLAIN || style == STYLE_NOTE)
		write_wrapped(file, "", text);
	else
		fprintf(file, "%s%s\n", style == STYLE_TITLE ? "" : "\n", text);
}

static int width_of(const struct table_line *row, size_t column)
{
	int width = !column && row->kind == ROW_INNER ? GUTTER : 0;

	for (const char *text = row->cells[column]; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void write_groups(FILE *file, const struct table *table, const int *widths)
{
	fprintf(file, "%*s", widths[0], "");
	for (size_t column = 1, group = 0; column < table->rows->count; group++) {
		int width = 0;

		for (size_t i = 0; i < table->group_size; i++)
			width += GUTTER + widths[column++];
		fprintf(file, "%*s", width, table->groups[group]);
	}
	fputc('\n', file);
}

static void write_row(FILE *file, const struct table_line *row, const int *widths)
{
	int padding = widths[0] - width_of(row, 0);

	fprintf(file, "%*s%s", row->kind == ROW_INNER ? GUTTER : 0, "", row->cells[0]);
	if (padding < 0)
		fputc('\n', file);
	fprintf(file, "%*s", padding < 0 ? widths[0] : padding, "");
	for (size_t column = 1; column < row->count; column++)
		fprintf(file, "%*s", GUTTER + widths[column], row->cells[column]);
	fputc('\n', file);
}

static void plain_table(FILE *file, const struct table *table)
{
	int widths[TABLE_MAX_COLUMNS] = {};

	for (size_t i = 0; i < table->count; i++) {
		for (size_t column = 0; column < table->rows[i].count; column++) {
			int width = width_of(&table->rows[i], column);

			if (column || width <= WIDEST_NAME)
				widths[column] = max_t(int, widths[column], width);
		}
	}
	if (table->groups)
		write_groups(file, table, widths);
	for (size_t i = 0; i < table->count; i++)
		write_row(file, &table->rows[i], widths);
}

static void plain_frame(FILE *file, const struct frame_card *card)
{
	fprintf(file, "\n  %s\n", card->title);
	for (int leg = 0; leg < LEGS; leg++) {
		char *const *holders = card->parts[leg].holders;
		int indent;

		if (!card->parts[leg].name)
			continue;
		indent = fprintf(file, "    %-22s %8.3f ms", card->parts[leg].name,
				 to_ms(card->parts[leg].ns));
		if (!*holders)
			fputc('\n', file);
		for (size_t i = 0; holders[i]; i++)
			fprintf(file, "%*s  %s\n", i ? indent : 0, "", holders[i]);
	}
	if (card->caveat)
		write_wrapped(file, "    ", card->caveat);
}

static void plain_hitch(FILE *file, const struct hitch_card *card)
{
	plain_say(file, STYLE_ITEM, card->text);
}

struct page plain_page(FILE *file)
{
	return (struct page){ file, plain_say, plain_table, plain_frame, plain_hitch, NULL };
}
