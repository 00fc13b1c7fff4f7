// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "render/perfetto/series_tracks.h"
#include "util/text.h"

/* More than a context can wait for at once. Beyond it, the oldest is taken to have lost its end. */
#define MAX_OPEN_SPANS 64

#define TITLE_SIZE (ITEM_TEXT_LEN + 96)

/* Text tells the tracks of a value apart. For a span or a mark it names the slice instead. */
struct series_track_key {
	u32 id;
	s32 pid;
	s32 tid;
	u32 number;
	char text[ITEM_TEXT_LEN];
};

struct begun_span {
	u64 ns;
	struct item_series item;
};

/**
 * struct series_track - one series with one value of its keys
 * @key: which
 * @series: its row
 * @track: where it is drawn, or NULL if it is only a GPU counter
 * @counter: for a series of intervals
 * @open: the spans that have begun and not ended, the oldest first
 * @open_count: how many
 * @hh: for uthash
 */
struct series_track {
	struct series_track_key key;
	const struct series *series;
	struct track *track;
	struct group_counter counter;
	struct begun_span *open;
	size_t open_count;
	UT_hash_handle hh;
};

/* The governor's figures and the hardware counters each sum up a stretch of time. */
static bool is_gpu_counter(const struct series *series)
{
	return series->shape == SHAPE_INTERVAL || series_looks_back(series);
}

static void title_track(char *to, const struct series_track *track)
{
	const struct series *series = track->series;
	char number[48] = "", thread[24] = "", text[ITEM_TEXT_LEN];

	if (series->keys & KEY_NUMBER)
		snprintf(number, sizeof(number), " %s %u", series->number_name, track->key.number);
	if (series->keys & KEY_TID)
		snprintf(thread, sizeof(thread), " tid %d", track->key.tid);
	text_printable(text, sizeof(text), track->key.text);
	snprintf(to, TITLE_SIZE, *text ? "%s%s%s%s (%s)" : "%s%s%s%s%s", series->title, number, thread,
		 series->inferred ? " (inferred)" : "", text);
}

static void describe(struct series_tracks *all, struct series_track *track, u64 ns)
{
	const struct series *series = track->series;
	s32 pid = track->key.pid ?: input_thread_pid(all->tracks->input, track->key.tid);
	/* People's queries rely on "GPU busy" being a plain counter too, which keeps that name. */
	bool twice = series->id == SERIES_BUSY;
	char title[TITLE_SIZE];

	title_track(title, track);
	if (is_gpu_counter(series))
		gpu_group_describe_counter(all->group, &track->counter,
					   twice ? "GPU busy (KGSL)" : title, series->unit,
					   series->description);
	if (!is_gpu_counter(series) || twice)
		track->track = tracks_add(all->tracks, pid, ns, &(struct track_look){
			title, series->shape == SHAPE_VALUE ? series->unit : NULL,
			series->description });
}

static struct series_track *track_of(struct series_tracks *all, const struct point *point)
{
	const struct series *series = point->series;
	const struct item_series *item = point->item;
	struct series_track_key key = {
		series->id, series->keys & KEY_PID ? item->pid : 0, item->tid, item->key, ""
	};
	size_t size = offsetof(struct series_track_key, text);
	struct series_track *track;

	if (series->shape != SHAPE_SPAN && series->shape != SHAPE_MARK && series->keys & KEY_TEXT) {
		text_copy(key.text, sizeof(key.text), item->text,
			  strnlen(item->text, ITEM_TEXT_LEN));
		size += strlen(key.text);
	}
	HASH_FIND(hh, all->table, &key, size, track);
	if (track)
		return track;
	tracks_refuse_too_many(all->tracks, HASH_COUNT(all->table));
	track = xcalloc(1, sizeof(*track));
	track->key = key;
	track->series = series;
	HASH_ADD(hh, all->table, key, size, track);
	describe(all, track, point->ns);
	return track;
}

/* The arguments are the fields of the series' event, under the kernel's names for them. */
static void write_slice(struct packets *packets, const struct series *series, u64 ns, u32 type,
			u64 uuid, const struct item_series *item, const char *remark)
{
	char text[ITEM_TEXT_LEN], name[TITLE_SIZE];
	const struct event *event = series->events;

	text_printable(text, sizeof(text), item->text);
	snprintf(name, sizeof(name), "%s%s", *text ? text : series->name, remark);
	packets_begin_named(packets, ns, type, uuid, name, "gpu_series");
	for (int i = 0; i < event->field_count; i++) {
		size_t at = event->fields[i].offset - offsetof(struct item, series.numbers);

		if (at < sizeof(item->numbers))
			packets_put_number(packets, event->fields[i].name,
					   item->numbers[at / sizeof(*item->numbers)]);
	}
	packets_finish(packets);
}

static void write_instant(struct series_tracks *all, const struct series_track *track, u64 ns,
			  const struct item_series *item, const char *remark)
{
	write_slice(all->tracks->packets, track->series, ns, TYPE_INSTANT,
		    track->track->lanes->uuid, item, remark);
}

static void forget_span(struct series_track *track, struct begun_span *span)
{
	track->open_count--;
	memmove(span, span + 1, (track->open + track->open_count - span) * sizeof(*span));
}

/* A span with one edge has no known length, so it is an instant and never a slice. */
static void give_up_oldest(struct series_tracks *all, struct series_track *track)
{
	write_instant(all, track, track->open->ns, &track->open->item, " (no end seen)");
	forget_span(track, track->open);
}

static void begin_span(struct series_tracks *all, struct series_track *track,
		       const struct point *point)
{
	if (track->open_count == MAX_OPEN_SPANS)
		give_up_oldest(all, track);
	track->open = xreallocarray(track->open, track->open_count + 1, sizeof(*track->open));
	track->open[track->open_count++] = (struct begun_span){ point->ns, *point->item };
}

/* The newest open span that has the same numbers as @end, or failing that the newest of all */
static struct begun_span *span_ended_by(struct series_track *track, const struct item_series *end)
{
	struct begun_span *newest = NULL;

	for (size_t i = track->open_count; i--;) {
		struct begun_span *span = &track->open[i];

		if (track->series->keys & KEY_TEXT &&
		    strncmp(span->item.text, end->text, ITEM_TEXT_LEN))
			continue;
		if (!memcmp(span->item.numbers, end->numbers, sizeof(end->numbers)))
			return span;
		newest = newest ?: span;
	}
	return newest;
}

static void end_span(struct series_tracks *all, struct series_track *track,
		     const struct point *point)
{
	struct begun_span *span = span_ended_by(track, point->item);
	u64 uuid, to_ns;

	if (!span) {
		write_instant(all, track, point->ns, point->item, " (no start seen)");
		return;
	}
	to_ns = max_t(u64, point->ns, span->ns);
	uuid = tracks_book_lane(all->tracks, track->track, span->ns, to_ns);
	write_slice(all->tracks->packets, track->series, span->ns, TYPE_BEGIN, uuid, &span->item,
		    "");
	packets_write_end(all->tracks->packets, to_ns, uuid);
	forget_span(track, span);
}

static void write_value(struct series_tracks *all, const struct series_track *track, u64 ns,
			double value)
{
	packets_write_counter(all->tracks->packets, ns, track->track->lanes->uuid, value);
}

/* The governor stamps a poll a little after it, so polls that follow on seem not to touch. */
static void count(struct series_tracks *all, struct series_track *track, const struct point *point)
{
	u64 back_ns = min_t(u64, point_looks_back_ns(point), point->ns);
	struct span span = { point->ns - back_ns, point_end_ns(point) };
	u64 last_ns = track->counter.last_ns, slack_ns = back_ns / 8;

	gpu_group_count(all->group, &track->counter, span, slack_ns, point->value);
	if (!track->track)
		return;
	/* A plain counter's value holds from its own time on, so it goes at the start. */
	if (last_ns && span.from > last_ns + slack_ns)
		write_value(all, track, last_ns, 0);
	else if (last_ns)
		span.from = last_ns;
	write_value(all, track, span.from, point->value);
}

void series_tracks_draw(struct series_tracks *all, const struct point *point)
{
	struct series_track *track = track_of(all, point);
	const struct series *series = point->series;

	if (point->item->remark == REMARK_REPEAT)
		return;
	if (is_gpu_counter(series))
		count(all, track, point);
	else if (series->shape == SHAPE_VALUE)
		write_value(all, track, point->ns, isnan(point->value) ? 0 : point->value);
	else if (series->shape == SHAPE_MARK)
		write_instant(all, track, point->ns, point->item, "");
	else if (point->item->edge == EDGE_END)
		end_span(all, track, point);
	else
		begin_span(all, track, point);
}

void series_tracks_finish(struct series_tracks *all)
{
	struct series_track *track, *next;

	HASH_ITER(hh, all->table, track, next) {
		if (track->track && track->counter.last_ns)
			write_value(all, track, track->counter.last_ns, 0);
		while (track->open_count)
			give_up_oldest(all, track);
		HASH_DEL(all->table, track);
		free(track->open);
		free(track);
	}
}
