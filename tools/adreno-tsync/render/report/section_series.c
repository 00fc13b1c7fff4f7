// SPDX-License-Identifier: GPL-2.0
/* Frequency, memory, heat and the like, and then the hardware counters */
#include "render/report/amounts.h"
#include "render/report/sections.h"

static void add_row(struct table *table, const struct series_line *line)
{
	table_row(table, ROW_PLAIN);
	amount_title_cell(table, line);
	amount_cell(table, line, line->least);
	amount_cell(table, line, line->mean);
	amount_cell(table, line, line->most);
	if (line->series->shape == SHAPE_INTERVAL)
		table_cell(table, "%.3f s", to_seconds(line->known_ns));
}

/* Prints the lines of one shape under @heading. Returns whether there were any. */
static bool say_lines(const struct page *page, const struct series_lines *lines,
		      enum series_shape shape, const char *heading)
{
	const char *const titles[] = {
		"", "least", "mean", "most", shape == SHAPE_INTERVAL ? "sampled" : NULL, NULL
	};
	size_t in_series = 0, hidden = 0;
	struct table table = {};
	bool inferred = false;

	for (size_t i = 0; i < lines->count; i++) {
		const struct series_line *line = &lines->all[i];

		in_series = i && line[-1].series == line->series ? in_series + 1 : 1;
		if (line->series->shape != shape)
			continue;
		if (in_series > SHOWN_SERIES_LINES && line->series->id != SERIES_RAW_COUNTER) {
			hidden++;
			continue;
		}
		if (!table.count)
			table_header(&table, titles);
		add_row(&table, line);
		inferred |= line->series->inferred;
	}
	if (!table.count)
		return false;
	page_say(page, STYLE_HEADING, "%s", heading);
	page_table(page, &table);
	if (inferred)
		page_say(page, STYLE_NOTE,
			 "Inferred: the meaning comes from KGSL's source, and was never checked on a device.");
	if (hidden)
		page_say(page, STYLE_NOTE, "%zu more line%s in --json.", hidden,
			 hidden == 1 ? " is" : "s are");
	return true;
}

void section_series(const struct page *page, const struct summary *summary)
{
	const struct series_lines *lines = &summary->series;
	bool headed = say_lines(page, lines, SHAPE_VALUE, "System");

	for (size_t i = 0; i < lines->count; i++) {
		if (lines->all[i].series->shape != SHAPE_MARK)
			continue;
		if (!headed)
			page_say(page, STYLE_HEADING, "System");
		headed = true;
		page_say(page, STYLE_ITEM, "%s: %llu.", lines->all[i].title, lines->all[i].count);
	}
	if (say_lines(page, lines, SHAPE_INTERVAL, "Hardware counters"))
		page_say(page, STYLE_NOTE,
			 "Counters cover the whole GPU. A process's line has only the intervals in which it had the GPU alone. A doubted formula may be off by a constant factor.");
}
