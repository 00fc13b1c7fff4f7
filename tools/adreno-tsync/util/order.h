/* SPDX-License-Identifier: GPL-2.0 */
/* Sorting and percentiles */
#ifndef UTIL_ORDER_H
#define UTIL_ORDER_H

#include <kernel_shim.h>

#define ORDER(a, b) ({ typeof(a) left = (a), right = (b); (left > right) - (left < right); })
#define SORT(array, count, compare) sort_array(array, count, sizeof(*(array)), compare)

/* Equal elements keep their order. qsort() leaves that to the system, and output could vary. */
void sort_array(void *array, size_t count, size_t size,
		int (*compare)(const void *a, const void *b));

struct keyed {
	u64 key;
	const void *data;
};

/* In linear time. Those with equal keys keep their order. */
void sort_keyed(struct keyed *all, size_t count);

/* In a sorted array, the index of the first element that sorts after @key, or @count */
#define SORTED_AFTER(array, count, key, compare) \
	sorted_after(array, count, sizeof(*(array)), key, compare)
size_t sorted_after(const void *array, size_t count, size_t size, const void *key,
		    int (*compare)(const void *a, const void *b));

struct figures {
	s64 *all;
	size_t count;
	bool sorted;
};

void figures_add(struct figures *figures, s64 value);
void figures_clear(struct figures *figures);
void figures_sort(struct figures *figures);

/* By nearest rank, so the answer is always one of the figures. There must be some. */
s64 figures_percentile(struct figures *figures, unsigned int percent);

/* The figure that there are most of, and in *@times how many; 0 if there are none */
s64 figures_commonest(struct figures *figures, size_t *times);

/* How some figures are spread. With a @count of 0 the rest is unknown. */
struct spread {
	u64 count;
	double mean;
	s64 p50;
	s64 p90;
	s64 p99;
	s64 worst;
};

/* Clears @figures. */
struct spread figures_spread(struct figures *figures);

#endif /* UTIL_ORDER_H */
