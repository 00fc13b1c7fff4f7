/* SPDX-License-Identifier: GPL-2.0 */
/* Packs numbers and names for page_data.js, in a form that is safe inside a script element. */
#ifndef RENDER_REPORT_PLOT_COLUMNS_H
#define RENDER_REPORT_PLOT_COLUMNS_H

#include <stdio.h>

#include "analysis/summary.h"

/**
 * struct plot_writer - one attempt at the page's data
 * @file: where it goes
 * @summary: of what
 * @origin: the page's time 0
 * @detail: the times of which all is written, merged
 * @lean: but not short markers, nor threads that have no part in any hitch
 */
struct plot_writer {
	FILE *file;
	const struct summary *summary;
	u64 origin;
	struct spans detail;
	bool lean;
};

/*
 * Rows of numbers, as zigzag varints in base64: under half the size of JSON arrays, and the page
 * can read them without making an object for each. A row begins with its time, as a step.
 */
struct plot_column {
	FILE *file;
	u64 last;
	size_t rows;
	u32 bits;
	int bit_count;
};

/* Each adds a member to a JSON object that already has one. @origin is in the rows' unit. */
struct plot_column column_begin(FILE *file, const char *name, u64 origin);
void column_of_spans(const struct plot_writer *plot, const char *name, const struct spans *spans);

void column_row(struct plot_column *column, u64 time);
void column_put(struct plot_column *column, s64 number);
void column_end(struct plot_column *column);

/* As a JSON string. @text may hold any bytes. */
void plot_text(FILE *file, const char *text);

#endif /* RENDER_REPORT_PLOT_COLUMNS_H */
