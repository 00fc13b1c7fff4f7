// SPDX-License-Identifier: GPL-2.0
#include "render/report/markdown.h"

/* Invisible. It keeps a forge from taking a name for a mention, a reference or an address. */
#define WORD_JOINER "&#8288;"

static void write_text(FILE *file, const char *text)
{
	const char *first = text + strspn(text, " "), *word = first + strspn(first, "0123456789");

	for (text = first; *text; text++) {
		/* Some marks mean something only where a line begins, as in "- a" and "1. a". */
		if (strchr("\\`*_[]<>|~&$#", *text) ||
		    (text == word && strchr("-+.)", *text) && (text[1] == ' ' || text[1] == *text)))
			fputc('\\', file);
		fputc(*text, file);
		if (strchr("@#", *text) || text_begins(text, "://") || text_begins(text, "www."))
			fputs(WORD_JOINER, file);
	}
}

static void markdown_say(FILE *file, enum style style, const char *text)
{
	fputs(style == STYLE_ITEM ? "- " : style == STYLE_SUBHEADING ? "\n#### " :
	      style < STYLE_SUBHEADING ? "### " : "\n", file);
	write_text(file, text);
	fputc('\n', file);
}

static void markdown_table(FILE *file, const struct table *table)
{
	fputc('\n', file);
	for_each_in(row, table->rows, table->count) {
		for (size_t i = 0; i < row->count; i++) {
			fputs("| ", file);
			write_text(file, row->cells[i]);
			fputc(' ', file);
		}
		fputs("|\n", file);
		for (size_t i = 0; row->kind == ROW_HEADER && i <= row->count; i++)
			fputs(!i ? "|---" : i < row->count ? "|--:" : "|\n", file);
	}
}

struct page markdown_page(FILE *file)
{
	return (struct page){ .file = file, .say = markdown_say, .table = markdown_table };
}
