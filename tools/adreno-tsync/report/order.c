// SPDX-License-Identifier: GPL-2.0
#include "report/order.h"
#include "util/memory.h"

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

s64 figures_percentile(struct figures *figures, unsigned int percent)
{
	size_t rank = (figures->count * percent + 99) / 100;

	if (!figures->sorted)
		SORT(figures->all, figures->count, by_value);
	figures->sorted = true;
	return figures->all[rank ? rank - 1 : 0];
}
