// SPDX-License-Identifier: GPL-2.0
#include "render/report/page.h"

void page_say(const struct page *page, enum style style, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = printable_text(format, arguments);
	va_end(arguments);
	page->say(page->file, style, text);
	free(text);
}

void page_list(const struct page *page, const struct sentences *items)
{
	for (size_t i = 0; i < items->count; i++)
		page_say(page, STYLE_ITEM, "%s", items->all[i]);
}

size_t page_listed(const struct page *page, const struct summary *summary, size_t count)
{
	return min_t(size_t, count, page->plot ? MOST_HITCH_CARDS : summary->options.listed);
}

void page_say_cut(const struct page *page, const char *which, size_t listed, size_t count)
{
	if (listed < count)
		page_say(page, STYLE_NOTE, "Only the %s %zu; %s--late all lists them all.", which,
			 listed, page->plot ? "in the text, " : "");
}

void page_table(const struct page *page, struct table *table)
{
	page->table(page->file, table);
	table_free(table);
}

void page_append(char **text, const char *format, ...)
{
	va_list arguments;
	char *more;

	va_start(arguments, format);
	more = printable_text(format, arguments);
	va_end(arguments);
	sentence_extend(text, "%s", more);
	free(more);
}
