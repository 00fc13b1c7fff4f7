// SPDX-License-Identifier: GPL-2.0
#include "util/memory.h"
#include "util/order.h"

void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count)
		qsort(array, count, size, compare);
}

void figures_add(struct figures *figures, s64 value)
{
	figures->all = array_grow(figures->all, figures->count, sizeof(*figures->all));
	figures->all[figures->count++] = value;
	figures->sorted = false;
}

void figures_clear(struct figures *figures)
{
	free(figures->all);
	*figures = (struct figures){};
}

static int by_value(const void *a, const void *b)
{
	return ORDER(*(const s64 *)a, *(const s64 *)b);
}

void figures_sort(struct figures *figures)
{
	if (!figures->sorted)
		SORT(figures->all, figures->count, by_value);
	figures->sorted = true;
}

s64 figures_percentile(struct figures *figures, unsigned int percent)
{
	size_t rank = (figures->count * percent + 99) / 100;

	figures_sort(figures);
	return figures->all[rank ? rank - 1 : 0];
}

struct spread figures_spread(struct figures *figures)
{
	struct spread spread = { .count = figures->count };

	if (!spread.count)
		return spread;
	for (size_t i = 0; i < figures->count; i++)
		spread.mean += figures->all[i];
	spread.mean /= spread.count;
	spread.p50 = figures_percentile(figures, 50);
	spread.p90 = figures_percentile(figures, 90);
	spread.p99 = figures_percentile(figures, 99);
	spread.worst = figures_percentile(figures, 100);
	figures_clear(figures);
	return spread;
}
