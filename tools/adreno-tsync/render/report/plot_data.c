// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "formats/words.h"
#include "render/report/plot_data.h"
#include "util/order.h"
#include "util/text.h"

#define UNKNOWN (-1)

/*
 * Rows of numbers, as zigzag varints in base64: under half the size of JSON
 * arrays, and the page can read them without making an object for each.
 */
struct plot_column {
	FILE *file;
	u64 last_ns;
	size_t rows;
	u32 bits;
	int bit_count;
};

static void put_bits(struct plot_column *series, u8 bits, int count)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	series->bits = series->bits << count | bits;
	for (series->bit_count += count; series->bit_count >= 6; series->bit_count -= 6)
		putc_unlocked(digits[series->bits >> (series->bit_count - 6) & 63], series->file);
}

static void put_number(struct plot_column *series, s64 number)
{
	u64 zigzag = (u64)number << 1 ^ (number >> 63);

	for (; zigzag >= 0x80; zigzag >>= 7)
		put_bits(series, zigzag | 0x80, 8);
	put_bits(series, zigzag, 8);
}

static void begin_row(struct plot_column *series, u64 ns)
{
	put_number(series, ns - series->last_ns);
	series->last_ns = ns;
	series->rows++;
}

static struct plot_column begin_series(FILE *file, const char *name, u64 origin)
{
	fprintf(file, ",\n\"%s\":{\"base64\":\"", name);
	return (struct plot_column){ .file = file, .last_ns = origin };
}

static void end_series(struct plot_column *series)
{
	if (series->bit_count)
		put_bits(series, 0, 6 - series->bit_count);
	fprintf(series->file, "\",\"count\":%zu}", series->rows);
}

static void write_spans(FILE *file, const char *name, const struct spans *spans, u64 origin)
{
	struct plot_column series = begin_series(file, name, origin);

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

static void put_batch(struct plot_column *series, const struct batch *batch)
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

static void write_batches(FILE *file, const struct context *context, u64 origin)
{
	const struct batch **sorted = xcalloc(context->count, sizeof(*sorted));
	struct plot_column series = begin_series(file, "batches", origin);
	size_t count = 0;

	for (size_t i = 0; i < context->count; i++)
		if (!batch_skipped(&context->batches[i]) && context->batches[i].start)
			sorted[count++] = &context->batches[i];
	SORT(sorted, count, by_start);
	for (size_t i = 0; i < count; i++)
		put_batch(&series, sorted[i]);
	end_series(&series);
	free(sorted);
}

/* @shown is NULL for a context that the user's selection leaves out. */
static void write_frames(FILE *file, const struct context_summary *shown, u64 origin)
{
	const struct drawing *drawing = shown && shown->frames ? shown->drawing :
								 &(struct drawing){};
	struct plot_column series = begin_series(file, "frames", origin);
	struct spans hitches = {}, slow = {};

	for (size_t i = 0; i < drawing->frame_count; i++) {
		if (!drawing->frames[i].interval_ns)
			continue;
		begin_row(&series, drawing->frames[i].span.to);
		put_number(&series, drawing->frames[i].interval_ns);
		put_number(&series, drawing->frames[i].missed);
	}
	end_series(&series);
	for (size_t i = 0; i < drawing->hitch_count; i++)
		spans_add(&hitches, drawing->hitches[i].span.from, drawing->hitches[i].span.to);
	for (size_t i = 0; shown && i < shown->latency.slowest_count; i++)
		spans_add(&slow, shown->latency.slowest[i].frame->span.from,
			  shown->latency.slowest[i].frame->span.to);
	spans_merge(&slow);
	write_spans(file, "hitches", &hitches, origin);
	write_spans(file, "slow", &slow, origin);
	free(hitches.all);
	free(slow.all);
}

static void write_contexts(FILE *file, const struct summary *summary, u64 origin)
{
	const struct drawings *drawings = &summary->pacing.drawings;
	const struct context_summary **shown = xcalloc(drawings->count, sizeof(*shown));

	for (size_t i = 0; i < summary->context_count; i++)
		shown[summary->contexts[i].context->row] = &summary->contexts[i];
	fputs(",\"contexts\":[", file);
	for (size_t i = 0; i < drawings->count; i++) {
		fprintf(file, "%s\n{\"process\":", i ? "," : "");
		write_name(file, drawings->all[i].context->process);
		fputs(",\"context\":", file);
		write_name(file, drawings->all[i].context->label);
		write_batches(file, drawings->all[i].context, origin);
		write_frames(file, shown[i], origin);
		fputc('}', file);
	}
	fputc(']', file);
	free(shown);
}

static void write_points(FILE *file, const char *name, const struct point_list *list, u64 origin)
{
	struct plot_column series = begin_series(file, name, origin);

	for (size_t i = 0; i < list->count; i++) {
		/* The page's numbers are exact only for 104 days, and a first value is dated 0. */
		begin_row(&series,
			  max_t(u64, list->all[i].span.from, elapsed(NSEC_PER_SEC, origin)));
		/* An unknown value becomes 0, which is not drawn. */
		put_number(&series, fmin(fmax(list->all[i].value, 0), 1e15));
	}
	end_series(&series);
}

static void write_system(FILE *file, const struct points *points, u64 origin)
{
	const struct point_list *vsync = &points->of[SERIES_VSYNC];

	if (!vsync->count)
		vsync = &points->of[SERIES_VSYNC_PANEL];
	if (!vsync->count)
		vsync = &points->of[SERIES_VSYNC_SIGNAL];
	write_points(file, "vsync", vsync, origin);
	write_points(file, "frequency", &points->of[SERIES_FREQUENCY], origin);
	write_points(file, "cap", &points->of[SERIES_FREQUENCY_CAP], origin);
}

/* A marker's name, by the one pointer that all its uses share, and its place in the page's list */
struct marker_name {
	const char *text;
	size_t place;
	UT_hash_handle hh;
};

static size_t place_of(struct marker_name **names, const char *text)
{
	struct marker_name *name;

	HASH_FIND_PTR(*names, &text, name);
	if (!name) {
		name = xcalloc(1, sizeof(*name));
		*name = (struct marker_name){ .text = text, .place = HASH_COUNT(*names) };
		HASH_ADD_PTR(*names, text, name);
	}
	return name->place;
}

static void write_thread(FILE *file, const struct timeline *timeline, const struct thread *thread,
			 struct marker_name **names)
{
	struct plot_column series;

	fprintf(file, "\n{\"tid\":%d,\"thread\":", thread->tid);
	write_name(file, timeline_thread_name(timeline, thread->tid));
	series = begin_series(file, "markers", timeline->extent.from);
	for (size_t i = 0; i + 1 < thread->marker_count; i++) {
		if (!thread->markers[i].marker)
			continue;
		begin_row(&series, thread->markers[i].ns);
		put_number(&series, thread->markers[i + 1].ns - thread->markers[i].ns);
		put_number(&series, place_of(names, thread->markers[i].marker->text));
	}
	end_series(&series);
	fputc('}', file);
}

/* A context whose owner is unknown could be anyone's. */
static bool uses_gpu(const struct summary *summary, s32 pid)
{
	for (size_t i = 0; i < summary->context_count; i++) {
		s32 owner = summary->contexts[i].context->key.pid;

		if (owner == pid || (!owner && !i))
			return true;
	}
	return false;
}

static void write_markers(FILE *file, const struct summary *summary)
{
	size_t room = PLOT_MAX_BATCHES, shown = 0, left_out = 0;
	struct marker_name *names = NULL, *name, *next;

	fputs(",\"threads\":[", file);
	for (const struct thread *thread = summary->timeline->threads.by_tid; thread;
	     thread = thread->hh.next) {
		if (!thread->marker_count || !uses_gpu(summary, thread->markers[0].marker->pid))
			continue;
		if (thread->marker_count > room) {
			left_out++;
			continue;
		}
		room -= thread->marker_count;
		fputs(shown++ ? "," : "", file);
		write_thread(file, summary->timeline, thread, &names);
	}
	fprintf(file, "],\"threadsLeftOut\":%zu,\"markerNames\":[", left_out);
	HASH_ITER(hh, names, name, next) {
		fputs(name->place ? "," : "", file);
		write_name(file, name->text);
		HASH_DEL(names, name);
		free(name);
	}
	fputc(']', file);
}

static void write_faults(FILE *file, const struct timeline *timeline, u64 origin)
{
	struct spans stops = {};

	for (size_t i = 0; i < timeline->fault_count; i++)
		spans_add(&stops, timeline->faults[i].span.from, timeline->faults[i].span.to);
	spans_merge(&stops);
	write_spans(file, "faults", &stops, origin);
	free(stops.all);
}

void plot_data_write(FILE *file, const struct summary *summary)
{
	const struct timeline *timeline = summary->timeline;
	u64 origin = timeline->extent.from;
	struct plot_column series;

	fprintf(file, "{\"origin\":%llu,\"span\":%llu,\"clock\":\"%s clock\"", origin,
		timeline->extent.to - origin, timeline_clock_name(timeline));
	fprintf(file, ",\"selected\":[%llu,%llu]", elapsed(origin, summary->extent.from),
		elapsed(origin, summary->extent.to));
	fprintf(file, ",\"doubtful\":%u,\"untimed\":%u,\"qualities\":[", ADRENO_TSYNC_Q_DOUBTFUL,
		ADRENO_TSYNC_Q_NO_GPU_TIME);
	for (const struct word *word = quality_words; word->name; word++)
		fprintf(file, "%s[%u,\"%s\"]", word == quality_words ? "" : ",", word->value,
			word->name);
	fputc(']', file);
	write_contexts(file, summary, origin);
	write_system(file, &timeline->points, origin);
	write_markers(file, summary);

	series = begin_series(file, "residuals", origin);
	for (size_t i = 0; i < timeline->residual_count; i++) {
		begin_row(&series, timeline->residuals[i].ns);
		put_number(&series, timeline->residuals[i].value);
	}
	end_series(&series);
	write_spans(file, "epochs", &timeline->epochs, origin);
	write_spans(file, "losses", &timeline->losses, origin);
	write_faults(file, timeline, origin);
	fputc('}', file);
}
