// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "render/columns.h"
#include "render/rows.h"
#include "util/text.h"

#define JSON_VERSION 1
/* The columns of the series table that any trace has */
#define COMMON_SERIES_COLUMNS 5
#define DETAIL_SIZE 512

struct row_stream {
	struct cell_table *table;
	const struct input *input;
};

void rows_begin(struct cell_table *table, const struct input *input)
{
	const struct input_info *info = input_info(input);

	if (table->json)
		fprintf(table->file, "{\"version\":%d,\"source\":\"%s\",\"cut_short\":%s",
			JSON_VERSION, input_is_coarse(info) ? "android" : info->from_module ? "module" : "kgsl",
			info->cut_short ? "true" : "false");
}

static void put_lost(void *data, const struct item_hole *hole)
{
	const struct adreno_tsync_lost *lost = &hole->lost;
	const struct row_stream *stream = data;
	const struct input_info *info = input_info(stream->input);
	bool in_trace = lost->where == ADRENO_TSYNC_LOST_TRACE;
	const struct cell cells[] = {
		cell_text(word_for(where_words, lost->where)),
		cell_number(lost->cpu, lost->cpu >= 0),
		cell_unless_zero(lost->from_ns),
		cell_unless_zero(lost->to_ns),
		cell_unless_zero(lost->events),
		cell_number(lost->batches, !in_trace || lost->batches),
		clock_cell(in_trace ? info->trace_clock : info->record_clock),
		cell_text(hole_meaning(hole_cause(hole))->name),
		cell_unless_zero(hole->ctx),
	};

	cells_put_row(stream->table, cells);
}

void rows_end(struct cell_table *table, struct input *input, const struct input_totals *totals)
{
	static const char *const columns[] = {
		"where", "cpu", "from_ns", "to_ns", "events", "batches", "clock", "cause", "ctx"
	};
	struct row_stream stream = { table, input };
	const struct input_sink sink = { .lost = put_lost, .as_recorded = true, .data = &stream };

	if (!table->json)
		return;
	/* A second pass, so that any number of holes takes no memory */
	cells_begin(table, "lost", columns, ARRAY_SIZE(columns));
	if (totals->holes)
		input_replay(input, &sink, NULL);
	cells_end(table);

	if (totals->has_clock)
		fprintf(table->file, ",\"state\":\"%s\",\"reason\":\"%s\"}\n",
			word_for(state_words, totals->clock.state),
			word_for(reason_words, totals->clock.reason));
	else
		fputs(",\"state\":null,\"reason\":null}\n", table->file);
}

static void put_batch(void *data, const struct adreno_tsync_batch *batch)
{
	const struct row_stream *stream = data;
	struct row row;

	row_fill(&row, stream->input, batch, 0);
	cells_put_row(stream->table, row.cells);
}

void rows_of_batches(struct cell_table *table, struct input *input, struct input_totals *totals)
{
	struct row_stream stream = { table, input };
	const struct input_sink sink = { .batch = put_batch, .as_recorded = true, .data = &stream };

	cells_begin(table, "batches", column_names, COLUMN_COUNT);
	input_replay(input, &sink, totals);
	cells_end(table);
}

static const char *unit_of(const struct point *point)
{
	if (point->series->shape != SHAPE_SPAN)
		return point->series->unit;
	return point->item->edge == EDGE_END ? "end" : "begin";
}

/* A mark with no unit counts as one, whatever number it carries. */
static struct cell value_cell(const struct point *point)
{
	bool counts = point->series->shape == SHAPE_MARK && !*point->series->unit;

	if (isnan(point->value))
		return cell_number(0, false);
	return (struct cell){ CELL_REAL, .real = counts ? 1 : point->value };
}

static void put_point(void *data, const struct point *point)
{
	const struct row_stream *stream = data;
	const struct item_series *item = point->item;
	const struct series *series = point->series;
	bool is_interval = series->shape == SHAPE_INTERVAL;
	char raw[SERIES_NAME_SIZE], name[SERIES_NAME_SIZE];
	const struct cell cells[] = {
		cell_number(point->ns, true),
		cell_text(text_printable(name, sizeof(name),
					 series_line_name(raw, series, item->tid, item->key,
							  item->text))),
		/* For memory, pid 0 is the whole device. Elsewhere it is an unknown process. */
		cell_number(item->pid,
			    item->pid > 0 || (!item->pid && series->id == SERIES_MEMORY)),
		value_cell(point),
		cell_text(unit_of(point)),
		cell_number(point_end_ns(point), is_interval),
		cell_number(item->numbers[INTERVAL_ERROR_NS], is_interval),
	};

	cells_put_row(stream->table, cells);
}

void rows_of_series(struct cell_table *table, struct input *input, struct input_totals *totals)
{
	static const char *const columns[] = {
		"ns", "name", "pid", "value", "unit", "end_ns", "error_ns"
	};
	struct row_stream stream = { table, input };
	const struct input_sink sink = { .point = put_point, .as_recorded = true, .data = &stream };

	cells_begin(table, "series", columns,
		    input_info(input)->has_intervals ? ARRAY_SIZE(columns) : COMMON_SERIES_COLUMNS);
	input_replay(input, &sink, totals);
	cells_end(table);
}

static u64 count_run(const struct frame *frame)
{
	u64 count = 0;

	for_each_batch_of(batch, frame)
		count += !batch_skipped(batch);
	return count;
}

/* @hitch is the one that @frame ended, or NULL. */
static void put_frame(struct cell_table *table, const struct context_summary *context,
		      const struct frame *frame, const struct hitch *hitch, enum trace_clock clock)
{
	char process[ITEM_NAME_LEN], thread[ITEM_NAME_LEN], detail[DETAIL_SIZE];
	const struct context_key *key = &context->context->key;
	bool has_gpu_time = frame_has_gpu_time(frame), is_coarse = !frame->first;
	const struct batch none = {}, *first = frame->first ?: &none, *last = frame->last ?: &none;
	const char *surface = frame->surface ? frame->surface->name : NULL;
	char layer[ITEM_TEXT_LEN];
	const struct cell cells[] = {
		cell_number(key->id, context->context->count),
		cell_number(key->pid, key->pid > 0),
		cell_text(text_printable(process, sizeof(process), context->process)),
		cell_text(text_printable(thread, sizeof(thread), context->thread)),
		cell_number(frame - context->drawing->frames, true),
		cell_number(first->timestamp, !is_coarse),
		cell_number(last->timestamp, !is_coarse),
		cell_number(count_run(frame), !is_coarse),
		cell_unless_zero(is_coarse ? frame->handed_ns : first->queued),
		cell_unless_zero(first->submit),
		cell_number(first->start, frame->timed),
		cell_number(frame->span.to, frame->timed || (is_coarse && frame->present->gpu_end)),
		cell_unless_zero(frame->shown_ns),
		cell_unless_zero(frame->interval_ns),
		cell_number(elapsed(frame->span.from, frame->span.to),
			    frame->timed && frame->whole),
		cell_number(frame->gpu_ns, has_gpu_time),
		cell_number(frame->preempted_ns, frame->timed),
		cell_number(frame->cycles, has_gpu_time && frame->cycles),
		cell_number(frame->missed, frame_on_judged_surface(frame)),
		cell_text(hitch ? cause_table[hitch->reasons->cause].name : ""),
		cell_text(text_printable(detail, sizeof(detail),
					 hitch ? hitch->reasons->sentence : "")),
		cell_text(!frame->whole ? "partial" : is_coarse ? "coarse" : frame->timed ? "ok" : "untimed"),
		clock_cell(clock),
		cell_text(text_printable(layer, sizeof(layer), surface ?: "")),
	};

	cells_put_row(table, cells);
}

void rows_of_frames(struct cell_table *table, const struct summary *summary)
{
	static const char *const columns[] = {
		"ctx", "pid", "process", "thread", "frame", "first_timestamp", "last_timestamp",
		"batches", "queued_ns", "submit_ns", "start_ns", "end_ns", "shown_ns",
		"frame_time_ns", "latency_ns", "gpu_ns", "preempted_ns", "cycles", "missed", "cause",
		"detail", "quality", "clock", "surface"
	};

	cells_begin(table, "frames", columns, ARRAY_SIZE(columns));
	for (size_t row = 0; row < summary->context_count; row++) {
		const struct context_summary *context = &summary->contexts[row];
		const struct drawing *drawing = context->drawing;
		size_t next = 0;

		for (size_t i = 0; i < context->frames; i++) {
			const struct hitch *hitch = NULL;

			for (; next < drawing->hitch_count && drawing->hitches[next].frame == i;
			     next++)
				hitch = hitch ?: &drawing->hitches[next];
			put_frame(table, context, &drawing->frames[i], hitch,
				  summary->timeline->info->timeline_clock);
		}
	}
	cells_end(table);
}

static struct cell cell_unless_nan(double value)
{
	return cell_number(isnan(value) ? 0 : fmin(value, 1e19), !isnan(value));
}

void rows_of_markers(struct cell_table *table, const struct timeline *timeline)
{
	static const char *const columns[] = {
		"pid", "process", "marker", "count", "wall_ns", "cpu_ns", "gpu_ns", "batches"
	};
	struct marker_costs costs = marker_costs_find(timeline, &(struct selection){});

	cells_begin(table, "markers", columns, ARRAY_SIZE(columns));
	for_each_in(cost, costs.all, costs.count) {
		char process[ITEM_NAME_LEN], name[ITEM_TEXT_LEN + 1];
		const struct cell cells[] = {
			cell_number(cost->pid, cost->pid > 0),
			cell_text(text_printable(process, sizeof(process),
						 timeline_process_name(timeline, cost->pid))),
			cell_text(text_printable(name, sizeof(name), cost->name)),
			cell_number(cost->count, true),
			cell_unless_nan(cost->wall_ns),
			cell_unless_nan(cost->cpu_ns),
			cell_unless_nan(cost->gpu_ns),
			cell_unless_nan(cost->batches),
		};

		cells_put_row(table, cells);
	}
	cells_end(table);
	free(costs.all);
}
