/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of a series, in units that people read */
#ifndef RENDER_REPORT_AMOUNTS_H
#define RENDER_REPORT_AMOUNTS_H

#include "render/report/page.h"

/* A series with more lines than this, such as a phone's thermal zones, shows only the first. */
#define SHOWN_SERIES_LINES 10

/* Adds a cell such as "690 MHz" for a @value in @line's unit, or "-" for NAN. */
void amount_cell(struct table *table, const struct series_line *line, double value);

/* Adds a cell with @line's title, which says so if it is inferred or doubted. */
void amount_title_cell(struct table *table, const struct series_line *line);

#endif /* RENDER_REPORT_AMOUNTS_H */
