// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/sentences.h"
#include "analysis/usage/series_lines.h"
#include "util/order.h"
#include "util/text.h"

/* The mean of a state's number means nothing, so these give the share of time in a state. */
static const struct state_share {
	enum series_id id;
	const char *title;
	double least_state;
} state_shares[] = {
	{ SERIES_POWER, "GPU awake", 2 },
	{ SERIES_CPU_IDLE, "CPU idle", 0 },
};

/* The model keeps equal texts at one address, so the pointer will do as a key. */
struct line_key {
	const char *text;
	s32 pid;
	u32 key;
};

/**
 * struct line_sum - a line being added up
 * @key: which
 * @line: its figures so far
 * @held: the value that is in force, whose end is not yet known
 * @weighted: the sum of each value times its weight
 * @weight: the sum of the weights
 * @hh: for finding it by @key
 */
struct line_sum {
	struct line_key key;
	struct series_line line;
	const struct kept_point *held;
	double weighted;
	double weight;
	UT_hash_handle hh;
};

/**
 * struct line_finder - the pass over one series
 * @selection: the time that counts
 * @recorded: the time that the trace covers
 * @series: which
 * @share: its entry in state_shares, or NULL
 * @sums: its lines
 */
struct line_finder {
	const struct selection *selection;
	struct span recorded;
	const struct series *series;
	const struct state_share *share;
	struct line_sum *sums;
};

char *series_line_name(char to[SERIES_NAME_SIZE], const struct series *series, s32 tid, u32 key,
		       const char *text)
{
	char *end = stpcpy(to, series->name);

	if (series->keys & KEY_TID)
		end = text_decimal(stpcpy(end, ":"), (u32)tid);
	if (series->keys & KEY_NUMBER)
		end = text_decimal(stpcpy(end, ":"), key);
	*end = '\0';
	if (*text)
		text_copy(stpcpy(end, ":"), ITEM_TEXT_LEN, text, ITEM_TEXT_LEN);
	return to;
}

static struct line_sum *sum_of(struct line_finder *finder, const struct kept_point *point, s32 pid)
{
	u32 keys = finder->series->keys;
	struct line_key key;
	struct line_sum *sum;

	memset(&key, 0, sizeof(key));
	key.text = keys & KEY_TEXT && *point->text ? point->text : NULL;
	key.pid = pid;
	key.key = keys & KEY_NUMBER ? point->key : 0;
	HASH_FIND(hh, finder->sums, &key, sizeof(key), sum);
	if (!sum) {
		sum = xcalloc(1, sizeof(*sum));
		sum->key = key;
		sum->line = (struct series_line){ .least = NAN, .most = NAN, .last = NAN };
		HASH_ADD(hh, finder->sums, key, sizeof(key), sum);
	}
	return sum;
}

static void add_value(struct line_sum *sum, double value, u64 ns, double weight)
{
	sum->line.count++;
	sum->line.known_ns += ns;
	sum->line.least = fmin(sum->line.least, value);
	sum->line.most = fmax(sum->line.most, value);
	sum->line.last = value;
	sum->weighted += value * weight;
	sum->weight += weight;
}

static void end_held(const struct line_finder *finder, struct line_sum *sum, u64 until)
{
	const struct kept_point *point = sum->held;
	struct span span = { max_t(u64, point->span.from, finder->recorded.from), until };
	u64 ns = selection_overlap(finder->selection, span);
	double value = point->value;

	/* A clock that is off, or unknown, has no frequency. */
	if (finder->series->id == SERIES_FREQUENCY && !(value > 0))
		return;
	if (finder->share)
		value = value >= finder->share->least_state ? 100 : 0;
	if (ns || selection_has(finder->selection, span.from))
		add_value(sum, value, ns, ns);
}

/* An interval that is partly selected counts in proportion. */
static void add_interval(struct line_finder *finder, const struct kept_point *point, s32 pid)
{
	u64 length_ns = point->span.to - point->span.from;
	u64 ns = selection_overlap(finder->selection, point->span);
	double weight = point->numbers[INTERVAL_WEIGHT - 1] ?: length_ns;

	if (ns)
		add_value(sum_of(finder, point, pid), point->value, ns, weight * ns / length_ns);
}

/* The recorded part of the time that @point sums up */
static struct span polled_span(const struct line_finder *finder, const struct kept_point *point)
{
	u64 to = point->span.from, back_ns = point_number(point, TOTAL_US) * (u64)NSEC_PER_USEC;

	if (finder->series->id == SERIES_GPU_WORK)
		back_ns = point_number(point, WORK_END_NS) - point_number(point, WORK_START_NS);
	return (struct span){ max_t(u64, elapsed(back_ns, to), finder->recorded.from), to };
}

/* A figure of the driver's is of the time before it, and says nothing of what follows. */
static void add_poll(struct line_finder *finder, const struct kept_point *point, s32 pid)
{
	u64 ns = selection_overlap(finder->selection, polled_span(finder, point));

	if (ns || selection_has(finder->selection, point->span.from))
		add_value(sum_of(finder, point, pid), point->value, ns, ns);
}

/* The driver leaves out a uid that did no work, so its mean must count the others' periods too. */
static void count_idle_periods(struct line_finder *finder, const struct point_list *list)
{
	u64 from = polled_span(finder, list->all).from, to = list->all[list->count - 1].span.from;
	u64 ns = selection_overlap(finder->selection, (struct span){ from, to });

	for (struct line_sum *sum = finder->sums; sum; sum = sum->hh.next) {
		sum->weight = fmax(sum->weight, ns);
		sum->line.known_ns = sum->weight;
		sum->line.least = NAN;
	}
}

static void add_point(struct line_finder *finder, const struct kept_point *point)
{
	s32 pid = finder->series->keys & KEY_PID ? point->pid : 0;
	struct line_sum *sum;

	if (finder->series->shape == SHAPE_INTERVAL) {
		add_interval(finder, point, 0);
		if (point->pid)
			add_interval(finder, point, point->pid);
		return;
	}
	if (series_looks_back(finder->series)) {
		add_poll(finder, point, pid);
		return;
	}
	sum = sum_of(finder, point, pid);
	if (finder->series->shape == SHAPE_MARK) {
		sum->line.count += selection_has(finder->selection, point->span.from);
		return;
	}
	if (sum->held)
		end_held(finder, sum, point->span.from);
	sum->held = point;
}

static char *title_of(const struct line_finder *finder, const struct line_sum *sum)
{
	const struct series *series = finder->series;
	const struct series_line *line = &sum->line;
	char *title = xasprintf("%s", finder->share ? finder->share->title : series->title);

	if (series->keys & KEY_NUMBER)
		sentence_extend(&title, ", %s %u", series->number_name, sum->key.key);
	if (sum->key.text && !line->doubted)
		sentence_extend(&title, ", %s", sum->key.text);
	if (*line->process)
		sentence_extend(&title, ", %s (pid %d)", line->process, line->pid);
	else if (line->pid)
		sentence_extend(&title, ", pid %d", line->pid);
	else if (series->id == SERIES_MEMORY)
		sentence_extend(&title, ", whole device");
	if (line->alone)
		sentence_extend(&title, " alone");
	return title;
}

static void finish_line(const struct line_finder *finder, struct line_sum *sum,
			const struct timeline *timeline)
{
	const struct series *series = finder->series;
	const char *text = sum->key.text ?: "";
	struct series_line *line = &sum->line;
	char name[SERIES_NAME_SIZE];

	line->series = series;
	line->pid = sum->key.pid;
	line->process = line->pid ? timeline_process_name(timeline, line->pid) : "";
	line->alone = series->shape == SHAPE_INTERVAL && line->pid;
	line->doubted = series->shape == SHAPE_INTERVAL && !strcmp(text, COUNTER_DOUBTED);
	line->name = xasprintf("%s", series_line_name(name, series, 0, sum->key.key, text));
	line->title = title_of(finder, sum);
	line->unit = finder->share ? "%" : series->unit;
	line->mean = sum->weight ? sum->weighted / sum->weight : line->last;
	if (finder->share) {
		line->least = NAN;
		line->most = NAN;
		line->last = NAN;
	}
}

/* Apps go by load, since there may be too many to print. */
static int by_load(const struct line_sum *a, const struct line_sum *b)
{
	return ORDER(b->weighted, a->weighted) ?: ORDER(a->key.key, b->key.key);
}

static bool names_gpu(const struct line_sum *sum)
{
	return sum->key.text && strstr(sum->key.text, "gpu");
}

/*
 * Numbered lines go by number. Others go by size, the GPU's first, since there may be too many
 * to print.
 */
static int by_rank(const struct line_sum *a, const struct line_sum *b)
{
	return ORDER(!!a->key.pid, !!b->key.pid) ?: ORDER(a->key.key, b->key.key) ?:
	       ORDER(names_gpu(b), names_gpu(a)) ?:
	       ORDER(b->line.most, a->line.most) ?: ORDER(b->line.count, a->line.count);
}

static struct span recorded_span(const struct timeline *timeline)
{
	struct span span = { timeline->extent.from ?: TSYNC_NEVER, timeline->extent.to };

	for (int id = 0; id < SERIES_IDS; id++) {
		const struct point_list *list = &timeline->points.of[id];
		/* A point at time 0 is a value from before the trace. */
		size_t first = points_first_from(list, 1);

		if (first == list->count)
			continue;
		span.from = min_t(u64, span.from, list->all[first].span.from);
		span.to = max_t(u64, span.to, list->all[list->count - 1].span.from);
	}
	return span;
}

static void sum_series(struct line_finder *finder, const struct point_list *list)
{
	for (size_t i = 0; i < ARRAY_SIZE(state_shares); i++)
		if (state_shares[i].id == finder->series->id)
			finder->share = &state_shares[i];
	for (size_t i = 0; i < list->count; i++)
		add_point(finder, &list->all[i]);
	for (struct line_sum *sum = finder->sums; sum; sum = sum->hh.next)
		if (sum->held)
			end_held(finder, sum, finder->recorded.to);
	if (finder->series->id == SERIES_GPU_WORK && list->count) {
		count_idle_periods(finder, list);
		HASH_SORT(finder->sums, by_load);
	} else {
		HASH_SORT(finder->sums, by_rank);
	}
}

void series_lines_find(struct series_lines *lines, const struct timeline *timeline,
		       const struct selection *selection, bool (*wants)(const void *data, s32 pid),
		       const void *data)
{
	struct span recorded = recorded_span(timeline);

	*lines = (struct series_lines){};
	for (const struct series *series = series_table; series->name; series++) {
		struct line_finder finder = { selection, recorded, .series = series };
		struct line_sum *sum, *next;

		if (!series_is_of_hardware(series))
			continue;
		sum_series(&finder, &timeline->points.of[series->id]);
		HASH_ITER(hh, finder.sums, sum, next) {
			if (sum->line.count && (!sum->key.pid || wants(data, sum->key.pid))) {
				finish_line(&finder, sum, timeline);
				lines->all = array_grow(lines->all, lines->count,
							sizeof(sum->line));
				lines->all[lines->count++] = sum->line;
			}
			HASH_DEL(finder.sums, sum);
			free(sum);
		}
	}
}

void series_lines_free(struct series_lines *lines)
{
	for (size_t i = 0; i < lines->count; i++) {
		free(lines->all[i].name);
		free(lines->all[i].title);
	}
	free(lines->all);
}
