// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "formats/hole.h"
#include "formats/words.h"
#include "render/report/plot_data.h"
#include "render/report/plot_threads.h"

#define UNKNOWN (-1)
/* The outline cuts its time into this many grains, which is more than a screen has pixels. */
#define GRAINS 4096

/* A row of a series that has a value, and perhaps one more number */
struct plot_sample {
	u64 ns;
	s64 value;
	s64 more;
};

/* Writes a series whole within the detail. Of any other grain it keeps the least, most and last. */
struct thinner {
	const struct plot_writer *plot;
	struct plot_column column;
	bool has_more;
	u64 grain_ns;
	u64 grain_end;
	struct plot_sample kept[3];
};

static u64 grain_of(struct span whole)
{
	return span_length(whole) / GRAINS + 1;
}

static struct thinner thinner_begin(const struct plot_writer *plot, const char *name, bool has_more)
{
	return (struct thinner){ .plot = plot, .has_more = has_more,
				 .grain_ns = grain_of(plot->summary->timeline->extent),
				 .column = column_begin(plot->file, name, plot->origin) };
}

static void put_sample(struct thinner *thinner, const struct plot_sample *sample)
{
	column_row(&thinner->column, sample->ns);
	column_put(&thinner->column, sample->value);
	if (thinner->has_more)
		column_put(&thinner->column, sample->more);
}

static void end_grain(struct thinner *thinner)
{
	struct plot_sample *least = thinner->kept, *most = least + 1, *last = least + 2;
	const struct plot_sample *first = least->ns < most->ns ? least : most;
	const struct plot_sample *second = first == least ? most : least;

	if (!thinner->grain_end)
		return;
	put_sample(thinner, first);
	if (memcmp(second, first, sizeof(*first)))
		put_sample(thinner, second);
	if (memcmp(last, second, sizeof(*first)) && memcmp(last, first, sizeof(*first)))
		put_sample(thinner, last);
	thinner->grain_end = 0;
}

static void thinner_add(struct thinner *thinner, struct plot_sample sample)
{
	struct plot_sample *least = thinner->kept, *most = least + 1, *last = least + 2;
	bool in_detail = spans_touch(&thinner->plot->detail, sample.ns, sample.ns);

	if (in_detail || sample.ns >= thinner->grain_end)
		end_grain(thinner);
	if (in_detail) {
		put_sample(thinner, &sample);
		return;
	}
	if (!thinner->grain_end || sample.value < least->value)
		*least = sample;
	if (!thinner->grain_end || sample.value > most->value)
		*most = sample;
	*last = sample;
	thinner->grain_end = thinner->grain_end ?: sample.ns + thinner->grain_ns;
}

static void thinner_end(struct thinner *thinner)
{
	end_grain(thinner);
	column_end(&thinner->column);
}

static void put_batch(struct plot_column *column, const struct batch *batch)
{
	column_row(column, batch->start);
	column_put(column, batch->end - batch->start);
	column_put(column, batch->submit ? (s64)elapsed(batch->submit, batch->start) : UNKNOWN);
	column_put(column, batch->queued ? (s64)elapsed(batch->queued, batch->start) : UNKNOWN);
	column_put(column, batch->active || batch_timed(batch) ? (s64)batch->active : UNKNOWN);
	column_put(column, batch->error);
	column_put(column, batch->timestamp);
	column_put(column, batch->quality);
	column_put(column, batch->concurrent);
}

static bool batch_in_detail(const struct plot_writer *plot, const struct batch *batch)
{
	return spans_touch(&plot->detail, min_t(u64, batch_arrival(batch), batch->start),
			   batch->end);
}

/* Outside the detail, the batches of a grain are summed as one, which is timed if any is. */
static void write_loads(const struct plot_writer *plot, const struct keyed *sorted, size_t count)
{
	struct plot_column column = column_begin(plot->file, "loads", plot->origin);
	u64 grain = grain_of(plot->summary->timeline->extent);
	struct batch sum = {};

	for (size_t i = 0; i <= count; i++) {
		const struct batch *batch = i < count ? sorted[i].data : NULL;
		bool is_summed = batch && !batch_in_detail(plot, batch);

		if (sum.start && (!is_summed || batch->start - sum.start > grain)) {
			put_batch(&column, &sum);
			sum.start = 0;
		}
		if (!is_summed)
			continue;
		if (!sum.start)
			sum = (struct batch){ .start = batch->start, .quality = batch->quality };
		sum.end = max_t(u64, sum.end, batch->end);
		sum.error = max_t(u32, sum.error, batch->error);
		if (batch_timed(batch)) {
			sum.active += batch->active;
			sum.quality = 0;
		}
	}
	column_end(&column);
}

static void write_batches(const struct plot_writer *plot, const struct context *context)
{
	struct keyed *sorted = xcalloc(context->count, sizeof(*sorted));
	struct plot_column column = column_begin(plot->file, "batches", plot->origin);
	size_t count = 0;

	for_each_in(batch, context->batches, context->count)
		if (!batch_skipped(batch) && batch->start)
			sorted[count++] = (struct keyed){ batch->start, batch };
	sort_keyed(sorted, count);
	for_each_in(next, sorted, count)
		if (batch_in_detail(plot, next->data))
			put_batch(&column, next->data);
	column_end(&column);
	write_loads(plot, sorted, count);
	free(sorted);
}

/* @shown is NULL for a context that the user's selection leaves out. */
static void write_frames(const struct plot_writer *plot, const struct context_summary *shown)
{
	const struct drawing *drawing = shown && shown->frames ? shown->drawing :
								 &(struct drawing){};
	struct thinner frames = thinner_begin(plot, "frames", true);
	struct spans slow = {};

	frames.grain_ns = grain_of(plot->summary->extent);
	for_each_in(frame, drawing->frames, drawing->frame_count)
		if (frame->interval_ns)
			thinner_add(&frames, (struct plot_sample){
				frame->span.to, frame->interval_ns, frame->missed });
	thinner_end(&frames);
	for (size_t i = 0; shown && i < shown->latency.slowest_count; i++) {
		struct span span = shown->latency.slowest[i].frame->span;

		if (spans_touch(&plot->detail, span.from, span.to))
			spans_add(&slow, span.from, span.to);
	}
	spans_merge(&slow);
	column_of_spans(plot, "slow", &slow);
	free(slow.all);
	fprintf(plot->file, ",\"usual\":%lld", shown ? shown->frame_time.p50 : 0);
}

static void write_contexts(const struct plot_writer *plot)
{
	const struct summary *summary = plot->summary;
	const struct drawings *drawings = &summary->pacing.drawings;
	const struct context_summary **shown = xcalloc(drawings->count, sizeof(*shown));
	FILE *file = plot->file;

	for_each_in(context, summary->contexts, summary->context_count)
		shown[context->context->row] = context;
	fputs(",\"contexts\":[", file);
	for (size_t i = 0; i < drawings->count; i++) {
		const struct context *context = drawings->all[i].context;

		fprintf(file, "%s\n{\"pid\":%d,\"process\":", i ? "," : "", context->key.pid);
		plot_text(file, context->process);
		fputs(",\"context\":", file);
		plot_text(file, context->label);
		write_batches(plot, context);
		write_frames(plot, shown[i]);
		fputc('}', file);
	}
	fputc(']', file);
	free(shown);
}

static void write_values(const struct plot_writer *plot, const char *name, int series)
{
	const struct point_list *list = &plot->summary->timeline->points.of[series];
	struct thinner values = thinner_begin(plot, name, false);

	for_each_in(point, list->all, list->count)
		thinner_add(&values, (struct plot_sample){
			/* A first value is dated 0, and the page is exact for 104 days. */
			.ns = max_t(u64, point->span.from, elapsed(NSEC_PER_SEC, plot->origin)),
			/* An unknown value becomes 0, which is not drawn. */
			.value = fmin(fmax(point->value, 0), 1e15) });
	thinner_end(&values);
}

static void write_vsync(const struct plot_writer *plot)
{
	const struct points *points = &plot->summary->timeline->points;
	const struct point_list *vsync = &points->of[SERIES_VSYNC];
	struct plot_column column = column_begin(plot->file, "vsync", plot->origin);

	if (!vsync->count)
		vsync = &points->of[SERIES_VSYNC_PANEL];
	if (!vsync->count)
		vsync = &points->of[SERIES_VSYNC_SIGNAL];
	for_each_in(point, vsync->all, vsync->count)
		if (point->span.from >= plot->origin &&
		    spans_touch(&plot->detail, point->span.from, point->span.from))
			column_row(&column, point->span.from);
	column_end(&column);
}

static void write_residuals(const struct plot_writer *plot)
{
	const struct timeline *timeline = plot->summary->timeline;
	struct thinner residuals = thinner_begin(plot, "residuals", false);

	for_each_in(residual, timeline->residuals, timeline->residual_count)
		thinner_add(&residuals, (struct plot_sample){ residual->ns, residual->value, 0 });
	thinner_end(&residuals);
}

/* Each stretch of loss has a bit for the cause of each of its holes. */
static void write_losses(const struct plot_writer *plot)
{
	const struct timeline *timeline = plot->summary->timeline;
	struct plot_column column = column_begin(plot->file, "losses", plot->origin);
	const struct spans *losses = &timeline->losses;
	u32 *causes = xcalloc(losses->count + 1, sizeof(*causes)), any = 0;

	for_each_in(hole, timeline->holes, timeline->hole_count)
		causes[spans_first_reaching(losses, hole->lost.from_ns ?: hole->lost.to_ns)] |=
			1U << hole_cause(hole);
	for (size_t i = 0; i < losses->count; i++) {
		column_row(&column, losses->all[i].from);
		column_put(&column, losses->all[i].to - losses->all[i].from);
		column_put(&column, causes[i]);
		any |= causes[i];
	}
	column_end(&column);
	free(causes);

	fputs(",\"holeCauses\":[", plot->file);
	for (int cause = 0, count = 0; cause < HOLE_CAUSES; cause++) {
		if (!(any >> cause & 1))
			continue;
		fprintf(plot->file, "%s[%u,", count++ ? "," : "", 1U << cause);
		plot_text(plot->file, hole_meaning(cause)->what);
		fputc(',', plot->file);
		plot_text(plot->file, hole_meaning(cause)->cure);
		fputc(']', plot->file);
	}
	fputc(']', plot->file);
}

static void write_faults(const struct plot_writer *plot)
{
	const struct timeline *timeline = plot->summary->timeline;
	struct spans stops = {};

	for_each_in(fault, timeline->faults, timeline->fault_count)
		spans_add(&stops, fault->span.from, fault->span.to);
	spans_merge(&stops);
	column_of_spans(plot, "faults", &stops);
	free(stops.all);
}

static void write_words(FILE *file)
{
	fprintf(file, ",\"doubtful\":%u,\"untimed\":%u,\"qualities\":[", ADRENO_TSYNC_Q_DOUBTFUL,
		ADRENO_TSYNC_Q_NO_GPU_TIME);
	for (const struct word *word = quality_words; word->name; word++)
		fprintf(file, "%s[%u,\"%s\"]", word == quality_words ? "" : ",", word->value,
			word->name);
	fputs("],\"advice\":{", file);
	for (int cause = 0; cause < CAUSES; cause++) {
		fprintf(file, "%s\"%s\":", cause ? "," : "", cause_table[cause].name);
		plot_text(file, cause_table[cause].advice);
	}
	fputc('}', file);
}

void plot_data_write(const struct plot_writer *plot)
{
	const struct summary *summary = plot->summary;
	const struct timeline *timeline = summary->timeline;
	u64 origin = plot->origin;

	fprintf(plot->file, "{\"origin\":%llu,\"span\":%llu,\"clock\":\"%s clock\"", origin,
		timeline->extent.to - origin, timeline_clock_name(timeline));
	fprintf(plot->file, ",\"selected\":[%llu,%llu]", elapsed(origin, summary->extent.from),
		elapsed(origin, summary->extent.to));
	write_words(plot->file);
	column_of_spans(plot, "detail", &plot->detail);
	write_contexts(plot);
	write_vsync(plot);
	write_values(plot, "frequency", SERIES_FREQUENCY);
	write_values(plot, "cap", SERIES_FREQUENCY_CAP);
	plot_threads_write(plot);
	write_residuals(plot);
	column_of_spans(plot, "epochs", &timeline->epochs);
	write_losses(plot);
	write_faults(plot);
	fputc('}', plot->file);
}
