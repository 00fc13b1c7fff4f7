// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "render/report/amounts.h"

static const struct shown_unit {
	const char *stored;
	const char *shown;
	double size;
} shown_units[] = {
	{ "Hz", "MHz", 1e6 },
	{ "bytes", "MiB", 1 << 20 },
	{ "bytes/s", "MB/s", 1e6 },
	{ "ns", "us", 1e3 },
	{ "1/s", "/s", 1 },
};

void amount_cell(struct table *table, const struct series_line *line, double value)
{
	const char *unit = line->unit;

	if (isnan(value)) {
		table_cell(table, "-");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(shown_units); i++) {
		if (!strcmp(line->unit, shown_units[i].stored)) {
			unit = shown_units[i].shown;
			value /= shown_units[i].size;
		}
	}
	table_cell(table, "%.*f%s%s", fabs(value) < 100 && value != round(value), value,
		   *unit ? " " : "", unit);
}

void amount_title_cell(struct table *table, const struct series_line *line)
{
	table_cell(table, "%s%s%s", line->title, line->series->inferred ? " (inferred)" : "",
		   line->doubted ? " (doubted)" : "");
}
