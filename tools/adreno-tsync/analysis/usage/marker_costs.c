// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "analysis/usage/gpu_use.h"
#include "analysis/usage/marker_costs.h"
#include "model/stints.h"

/*
 * Digits only number the spans, as in "frame 812", if there are more than this many such names
 * and each is used less often than this. "Pass 2", which every frame has, keeps its digit.
 */
#define MANY_NAMES	16
#define FEW_USES	4

/* The model keeps equal texts at one address, so the pointer will do as a key. */
struct cost_key {
	const char *text;
	s64 pid;
};

struct cost_sum {
	struct cost_key key;
	struct marker_cost cost;
	const struct kept_point *example;
	UT_hash_handle hh;
};

static struct cost_sum *sum_of(struct cost_sum **sums, const struct kept_point *marker)
{
	struct cost_key key = { marker->text, marker->pid };
	struct cost_sum *sum;

	HASH_FIND(hh, *sums, &key, sizeof(key), sum);
	if (!sum) {
		sum = xcalloc(1, sizeof(*sum));
		sum->key = key;
		sum->example = marker;
		sum->cost.pid = marker->pid;
		sum->cost.waits = point_roles(marker) & ROLES_THAT_WAIT;
		snprintf(sum->cost.name, sizeof(sum->cost.name), "%s", marker->text);
		HASH_ADD(hh, *sums, key, sizeof(key), sum);
	}
	return sum;
}

/* The time of a marker that is inside itself has been counted with the outer one. */
static bool is_inside_itself(const struct kept_point *marker)
{
	for (const struct kept_point *outer = marker_outer(marker); outer;
	     outer = marker_outer(outer))
		if (outer->text == marker->text)
			return true;
	return false;
}

static bool is_counted(const struct kept_point *marker, const struct selection *selection)
{
	return *marker->text && marker->span.to != TSYNC_NEVER &&
	       selection_has(selection, marker->span.from);
}

static void add_spans(struct cost_sum **sums, const struct timeline *timeline,
		      const struct selection *selection)
{
	const struct point_list *markers = &timeline->points.of[SERIES_MARKER];

	for_each_in(marker, markers->all, markers->count) {
		struct marker_cost *cost;

		if (!is_counted(marker, selection))
			continue;
		cost = &sum_of(sums, marker)->cost;
		cost->count++;
		if (is_inside_itself(marker))
			continue;
		cost->wall_ns += span_length(marker->span);
		cost->cpu_ns += !timeline->threads.cpu_count ? NAN :
				thread_time_in(threads_find(&timeline->threads, marker->tid),
					       marker->span, THREAD_RUNNING);
	}
}

/* Returns whether any batch says which thread queued it. */
static bool add_batches(struct cost_sum **sums, const struct timeline *timeline,
			const struct context *context, const struct selection *selection)
{
	bool has_threads = false;

	for_each_in(batch, context->batches, context->count) {
		const struct thread *thread = threads_find(&timeline->threads, batch->tid);

		has_threads |= batch->tid && batch->queued;
		for (const struct kept_point *marker = thread_marker_at(thread, batch->queued);
		     marker && !batch_skipped(batch); marker = marker_outer(marker)) {
			struct marker_cost *cost;

			if (!is_counted(marker, selection) || is_inside_itself(marker))
				continue;
			cost = &sum_of(sums, marker)->cost;
			cost->gpu_ns += batch->active;
			cost->batches++;
		}
	}
	return has_threads;
}

static int by_stem(const struct cost_sum *a, const struct cost_sum *b)
{
	return ORDER(a->key.pid, b->key.pid) ?:
	       ORDER((uintptr_t)point_stem(a->example), (uintptr_t)point_stem(b->example));
}

/* Joins those of @costs from @first on, which differ only in digits, if those are mere numbers. */
static void join_numbered(struct marker_costs *costs, size_t first,
			  const struct kept_point *example)
{
	struct marker_cost sum = { .pid = example->pid, .waits = costs->all[first].waits };
	size_t names = costs->count - first;
	char *name = sum.name;

	for (const char *text = example->text; *text; text++)
		if (!isdigit((u8)text[0]) || !isdigit((u8)text[1]))
			*name++ = isdigit((u8)*text) ? 'N' : *text;
	for_each_in(cost, costs->all + first, names) {
		sum.count += cost->count;
		sum.wall_ns += cost->wall_ns;
		sum.cpu_ns += cost->cpu_ns;
		sum.gpu_ns += cost->gpu_ns;
		sum.batches += cost->batches;
	}
	if (point_roles(example) || (names > MANY_NAMES && sum.count < FEW_USES * names)) {
		costs->all[first] = sum;
		costs->count = first + 1;
	}
}

double marker_work_ns(const struct marker_cost *cost)
{
	return !isnan(cost->cpu_ns) ? cost->cpu_ns : cost->waits ? 0 : cost->wall_ns;
}

static int by_process(const void *a, const void *b)
{
	return ORDER(((const struct marker_cost *)a)->pid, ((const struct marker_cost *)b)->pid);
}

static int by_weight(const void *first, const void *second)
{
	const struct marker_cost *a = first, *b = second;

	return by_process(a, b) ?:
	       ORDER(fmax(marker_work_ns(b), b->gpu_ns), fmax(marker_work_ns(a), a->gpu_ns)) ?:
	       strcmp(a->name, b->name);
}

struct marker_costs marker_costs_find(const struct timeline *timeline,
				      const struct selection *selection)
{
	struct cost_sum *sums = NULL, *sum, *next;
	struct marker_costs costs = {};
	bool has_threads = false;
	size_t first = 0;

	add_spans(&sums, timeline, selection);
	for (size_t i = 0; i < timeline->context_count; i++)
		has_threads |= add_batches(&sums, timeline, timeline->contexts[i], selection);
	HASH_SORT(sums, by_stem);
	costs.all = xcalloc(HASH_COUNT(sums), sizeof(*costs.all));
	HASH_ITER(hh, sums, sum, next) {
		if (!has_threads) {
			sum->cost.gpu_ns = NAN;
			sum->cost.batches = NAN;
		}
		costs.all[costs.count++] = sum->cost;
		if (!next || by_stem(sum, next)) {
			join_numbered(&costs, first, sum->example);
			first = costs.count;
		}
		HASH_DEL(sums, sum);
		free(sum);
	}
	SORT(costs.all, costs.count, by_weight);
	return costs;
}

struct marker_costs marker_costs_of(struct marker_costs costs, s32 pid)
{
	struct marker_cost key = { .pid = pid };
	size_t end = SORTED_AFTER(costs.all, costs.count, &key, by_process), first = end;

	while (first && costs.all[first - 1].pid == pid)
		first--;
	return (struct marker_costs){ costs.all + first, pid ? end - first : 0 };
}
