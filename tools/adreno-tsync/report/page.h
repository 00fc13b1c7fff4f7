/* SPDX-License-Identifier: GPL-2.0 */
/* Each section says what it has to say once, and the page writes it as text, HTML or both. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include <stdio.h>

#include "report/frames.h"
#include "report/table.h"
#include "util/text.h"

#define NAMED_HOLDERS 3

enum style {
	STYLE_TITLE,
	STYLE_HEADING,
	STYLE_GOOD_NEWS,	/* these three are headings too */
	STYLE_MIXED_NEWS,
	STYLE_BAD_NEWS,
	STYLE_SUBHEADING,
	STYLE_PLAIN,
	STYLE_ITEM,
	STYLE_NOTE
};

/* Either may be NULL. */
struct page {
	FILE *text;
	FILE *html;
};

/**
 * struct frame_card - the account of one late frame, in printable text
 * @title: which frame, and how late
 * @caveat: what the account may be missing, or NULL
 * @row: its context's row on the timeline
 * @span: its time on that timeline, which begins at 0
 * @budget_ns: how long it was allowed
 * @parts: its phases
 * @parts.name: what the phase is called, or NULL to leave it out
 * @parts.holders: lines that say who had the GPU meanwhile, then NULL
 * @parts.ns: how long it took
 */
struct frame_card {
	char *title;
	const char *caveat;
	size_t row;
	struct span span;
	u64 budget_ns;
	struct {
		const char *name;
		char *holders[NAMED_HOLDERS + 2];
		u64 ns;
	} parts[PHASES];
};

void page_say(const struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Frees the table's contents. */
void page_table(const struct page *page, struct table *table);
void page_frame(const struct page *page, const struct frame_card *card);

#endif /* REPORT_PAGE_H */
