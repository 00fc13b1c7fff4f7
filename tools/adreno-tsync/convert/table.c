// SPDX-License-Identifier: GPL-2.0
#include "convert/columns.h"
#include "convert/table.h"
#include "util/memory.h"
#include "util/text.h"

/* Every key and number, and every text with each character escaped */
#define LINE_SIZE	(COLUMN_COUNT * 48 + 2 * sizeof(struct row))
#define JSON_VERSION	1

struct table {
	struct input *input;
	FILE *file;
	u64 count;
};

static char *put_number(char *to, const struct cell *cell)
{
	if (cell->kind == CELL_UNSIGNED || (s64)cell->number >= 0)
		return text_decimal(to, cell->number);
	*to = '-';
	return text_decimal(to + 1, -cell->number);
}

static char *put_csv_text(char *to, const char *text)
{
	bool quoted = strpbrk(text, "\",;");

	if (quoted)
		*to++ = '"';
	/* A spreadsheet would run it as a formula. */
	if (memchr("=+-@", text[strspn(text, " ")], 4))
		*to++ = '\'';
	for (; *text; text++) {
		if (*text == '"')
			*to++ = '"';
		*to++ = *text;
	}
	if (quoted)
		*to++ = '"';
	return to;
}

static void put_csv_row(void *data, const struct adreno_tsync_batch *batch)
{
	const struct table *table = data;
	char line[LINE_SIZE], *end = line;
	struct row row;

	row_fill(&row, table->input, batch, 0);
	for (const struct cell *cell = row.cells; cell < row.cells + COLUMN_COUNT; cell++) {
		if (cell->kind == CELL_TEXT)
			end = put_csv_text(end, cell->text);
		else if (cell->kind != CELL_UNKNOWN)
			end = put_number(end, cell);
		*end++ = ',';
	}
	end[-1] = '\n';
	fwrite(line, 1, end - line, table->file);
}

void write_csv(struct input *input, FILE *file, struct input_totals *totals)
{
	struct table table = { input, file, 0 };
	const struct input_sink sink = {
		.batch = put_csv_row,
		.as_recorded = true,
		.data = &table,
	};

	for (int i = 0; i < COLUMN_COUNT; i++)
		fprintf(file, "%s%c", column_names[i], i + 1 < COLUMN_COUNT ? ',' : '\n');
	input_replay(input, &sink, totals);
}

static char *put_json_text(char *to, const char *text)
{
	*to++ = '"';
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			*to++ = '\\';
		*to++ = *text;
	}
	*to++ = '"';
	return to;
}

static void put_json_row(void *data, const struct adreno_tsync_batch *batch)
{
	struct table *table = data;
	char line[LINE_SIZE], *end = stpcpy(line, table->count++ ? ",\n{" : "\n{");
	struct row row;

	row_fill(&row, table->input, batch, 0);
	for (int i = 0; i < COLUMN_COUNT; i++) {
		const struct cell *cell = &row.cells[i];

		end = put_json_text(end, column_names[i]);
		*end++ = ':';
		if (cell->kind == CELL_TEXT)
			end = put_json_text(end, cell->text);
		else if (cell->kind == CELL_UNKNOWN)
			end = stpcpy(end, "null");
		else
			end = put_number(end, cell);
		*end++ = ',';
	}
	end[-1] = '}';
	fwrite(line, 1, end - line, table->file);
}

static void put_json_known(FILE *file, const char *name, u64 value, bool known)
{
	if (known)
		fprintf(file, ",\"%s\":%llu", name, value);
	else
		fprintf(file, ",\"%s\":null", name);
}

static void put_json_lost(void *data, const struct adreno_tsync_lost *lost)
{
	struct table *table = data;
	const struct input_info *info = input_info(table->input);
	bool in_trace = lost->where == ADRENO_TSYNC_LOST_TRACE;
	enum trace_clock clock = in_trace ? info->trace_clock : info->record_clock;
	FILE *file = table->file;

	fprintf(file, "%s\n{\"where\":\"%s\"", table->count++ ? "," : "",
		word_for(where_words, lost->where));
	put_json_known(file, "cpu", lost->cpu, lost->cpu >= 0);
	put_json_known(file, "from_ns", lost->from_ns, lost->from_ns);
	put_json_known(file, "to_ns", lost->to_ns, lost->to_ns);
	put_json_known(file, "events", lost->events, lost->events);
	put_json_known(file, "batches", lost->batches, !in_trace);
	if (clock)
		fprintf(file, ",\"clock\":\"%s\"}", word_for(clock_words, clock));
	else
		fputs(",\"clock\":null}", file);
}

void write_json(struct input *input, FILE *file, struct input_totals *totals)
{
	const struct input_info *info = input_info(input);
	struct table table = { input, file, 0 };
	struct input_sink sink = { .batch = put_json_row, .as_recorded = true, .data = &table };

	fprintf(file, "{\"version\":%d,\"source\":\"%s\",\"cut_short\":%s,\"batches\":[",
		JSON_VERSION, info->from_module ? "module" : "kgsl",
		info->cut_short ? "true" : "false");
	input_replay(input, &sink, totals);

	/* A second pass, so that any number of holes takes no memory */
	fputs("\n],\"lost\":[", file);
	table.count = 0;
	sink.batch = NULL;
	sink.lost = put_json_lost;
	if (totals->holes)
		input_replay(input, &sink, NULL);

	if (totals->has_clock)
		fprintf(file, "\n],\"state\":\"%s\",\"reason\":\"%s\"}\n",
			word_for(state_words, totals->clock.state),
			word_for(reason_words, totals->clock.reason));
	else
		fputs("\n],\"state\":null,\"reason\":null}\n", file);
}
