// SPDX-License-Identifier: GPL-2.0
#include "report/html.h"
#include "report/plain.h"

void page_say(const struct page *page, enum style style, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = printable_text(format, arguments);
	va_end(arguments);
	if (page->text)
		plain_say(page->text, style, text);
	if (page->html)
		html_say(page->html, style, text);
	free(text);
}

void page_table(const struct page *page, struct table *table)
{
	if (page->text)
		plain_table(page->text, table);
	if (page->html)
		html_table(page->html, table);
	table_free(table);
}

void page_frame(const struct page *page, const struct frame_card *card)
{
	if (page->text)
		plain_frame(page->text, card);
	if (page->html)
		html_frame(page->html, card);
}
