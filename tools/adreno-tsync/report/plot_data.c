// SPDX-License-Identifier: GPL-2.0
#include "report/order.h"
#include "report/plot_data.h"
#include "util/text.h"
#include "util/words.h"

#define UNKNOWN (-1)

/*
 * Rows of numbers, as zigzag varints in base64: under half the size of JSON
 * arrays, and the page can read them without making an object for each.
 */
struct series {
	FILE *file;
	u64 last_ns;
	size_t rows;
	u32 bits;
	int bit_count;
};

static void put_bits(struct series *series, u8 bits, int count)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	series->bits = series->bits << count | bits;
	for (series->bit_count += count; series->bit_count >= 6; series->bit_count -= 6)
		putc_unlocked(digits[series->bits >> (series->bit_count - 6) & 63], series->file);
}

static void put_number(struct series *series, s64 number)
{
	u64 zigzag = (u64)number << 1 ^ (number >> 63);

	for (; zigzag >= 0x80; zigzag >>= 7)
		put_bits(series, zigzag | 0x80, 8);
	put_bits(series, zigzag, 8);
}

static void begin_row(struct series *series, u64 ns)
{
	put_number(series, ns - series->last_ns);
	series->last_ns = ns;
	series->rows++;
}

static struct series begin_series(FILE *file, const char *name, u64 origin)
{
	fprintf(file, ",\n\"%s\":{\"base64\":\"", name);
	return (struct series){ .file = file, .last_ns = origin };
}

static void end_series(struct series *series)
{
	if (series->bit_count)
		put_bits(series, 0, 6 - series->bit_count);
	fprintf(series->file, "\",\"count\":%zu}", series->rows);
}

static void write_spans(FILE *file, const char *name, const struct spans *spans, u64 origin)
{
	struct series series = begin_series(file, name, origin);

	for (size_t i = 0; i < spans->count; i++) {
		begin_row(&series, spans->all[i].from);
		put_number(&series, spans->all[i].to - spans->all[i].from);
	}
	end_series(&series);
}

static void write_name(FILE *file, const char *name)
{
	char safe[2 * ITEM_NAME_LEN];

	fputc('"', file);
	for (const char *text = text_printable(safe, sizeof(safe), name); *text; text++) {
		if (strchr("\"\\<>&", *text))
			fprintf(file, "\\u%04x", *text);
		else
			fputc(*text, file);
	}
	fputc('"', file);
}

static int by_start(const void *a, const void *b)
{
	return ORDER((*(const struct batch **)a)->start, (*(const struct batch **)b)->start);
}

static void put_batch(struct series *series, const struct batch *batch)
{
	begin_row(series, batch->start);
	put_number(series, batch->end - batch->start);
	put_number(series, batch->submit ? (s64)elapsed(batch->submit, batch->start) : UNKNOWN);
	put_number(series, batch->queued ? (s64)elapsed(batch->queued, batch->start) : UNKNOWN);
	put_number(series, batch->active || batch_timed(batch) ? (s64)batch->active : UNKNOWN);
	put_number(series, batch->error);
	put_number(series, batch->timestamp);
	put_number(series, batch->quality);
	put_number(series, batch->concurrent);
}

static void write_context(FILE *file, const struct context *context, u64 origin)
{
	const struct batch **sorted = xcalloc(context->count, sizeof(*sorted));
	struct series series;
	size_t count = 0;

	for (size_t i = 0; i < context->count; i++)
		if (!batch_skipped(&context->batches[i]) && context->batches[i].start)
			sorted[count++] = &context->batches[i];
	SORT(sorted, count, by_start);

	fputs("{\"process\":", file);
	write_name(file, context->process);
	fputs(",\"context\":", file);
	write_name(file, context->label);
	series = begin_series(file, "batches", origin);
	for (size_t i = 0; i < count; i++)
		put_batch(&series, sorted[i]);
	end_series(&series);
	write_spans(file, "late", &context->late, origin);
	fputc('}', file);
	free(sorted);
}

void plot_data_write(FILE *file, const struct timeline *timeline)
{
	u64 origin = timeline->extent.from;
	struct series series;

	fprintf(file, "{\"origin\":%llu,\"span\":%llu,\"clock\":\"%s clock\"", origin,
		timeline->extent.to - origin, timeline_clock_name(timeline));
	fprintf(file, ",\"doubtful\":%u,\"untimed\":%u,\"qualities\":[", ADRENO_TSYNC_Q_DOUBTFUL,
		ADRENO_TSYNC_Q_NO_GPU_TIME);
	for (const struct word *word = quality_words; word->name; word++)
		fprintf(file, "%s[%u,\"%s\"]", word == quality_words ? "" : ",", word->value,
			word->name);

	fputs("],\"contexts\":[", file);
	for (size_t i = 0; i < timeline->context_count; i++) {
		fputs(i ? ",\n" : "\n", file);
		write_context(file, timeline->contexts[i], origin);
	}
	fputc(']', file);

	series = begin_series(file, "residuals", origin);
	for (size_t i = 0; i < timeline->residual_count; i++) {
		begin_row(&series, timeline->residuals[i].ns);
		put_number(&series, timeline->residuals[i].value);
	}
	end_series(&series);
	write_spans(file, "epochs", &timeline->epochs, origin);
	write_spans(file, "losses", &timeline->losses, origin);
	fputc('}', file);
}
