/* SPDX-License-Identifier: GPL-2.0 */
/* A section says what it has to say once, to a page. plain.c and html.c each make one. */
#ifndef RENDER_REPORT_PAGE_H
#define RENDER_REPORT_PAGE_H

#include <stdio.h>

#include "analysis/summary.h"
#include "render/report/table.h"
#include "util/text.h"

#define NAMED_HOLDERS 3
/* How many cards of each context a page with plots has room for, whatever --late says */
#define MOST_HITCH_CARDS 5000
#define MOST_FRAME_CARDS 20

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

enum plot { PLOT_OVERVIEW, PLOT_FRAMES, PLOT_TIMELINE, PLOT_CLOCK };

/**
 * struct frame_card - where one frame's latency went, in printable text
 * @title: which frame, and its latency
 * @caveat: what the account may be missing, or NULL
 * @row: its context's row on the timeline
 * @span: its time on that timeline, which begins at 0
 * @budget_ns: one refresh
 * @parts: its legs
 * @parts.name: what the leg is called, or NULL to leave it out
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
	} parts[LEGS];
};

enum card_kind { CARD_HITCH, CARD_PAUSE, CARD_FAULT };

/**
 * struct hitch_card - one time for which the picture stood still
 * @kind: of what kind
 * @text: printable sentences: when it was, and its causes
 * @row: its context's row on the timeline
 * @origin: when that timeline begins
 * @span: when it was
 * @hitch: which, or NULL for the other kinds
 * @drawing: the one that lists @hitch
 */
struct hitch_card {
	enum card_kind kind;
	char *text;
	size_t row;
	u64 origin;
	struct span span;
	const struct hitch *hitch;
	const struct drawing *drawing;
};

/**
 * struct page - a file, and how to write each kind of thing to it. All text is printable.
 * @file: where
 * @say: a heading or a paragraph
 * @table: a table
 * @frame: a frame's latency
 * @hitch: a hitch, a pause or a fault
 * @plot: a plot; NULL on a page that cannot draw
 */
struct page {
	FILE *file;
	void (*say)(FILE *file, enum style style, const char *text);
	void (*table)(FILE *file, const struct table *table);
	void (*frame)(FILE *file, const struct frame_card *card);
	void (*hitch)(FILE *file, const struct hitch_card *card);
	void (*plot)(FILE *file, enum plot plot, const struct summary *summary);
};

void page_say(const struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void page_list(const struct page *page, const struct sentences *items);

/* How many of @count hitches or pauses to list */
size_t page_listed(const struct page *page, const struct summary *summary, size_t count);

/* If only @listed of @count were, says so. @which is such as "worst". */
void page_say_cut(const struct page *page, const char *which, size_t listed, size_t count);

/* Frees the table's contents. */
void page_table(const struct page *page, struct table *table);

/* Adds to the end of *@text, which is allocated or NULL, making the addition printable. */
void page_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

#endif /* RENDER_REPORT_PAGE_H */
