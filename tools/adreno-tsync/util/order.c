// SPDX-License-Identifier: GPL-2.0
#include "util/memory.h"
#include "util/order.h"

#define SIGN_BIT	(1ULL << 63)
#define DIGIT_BITS	8
#define DIGITS		(1 << DIGIT_BITS)
/* Up to about this many, moving each into place is less work than counting their digits. */
#define FEW		48

static void merge_sort(char *all, char *spare, size_t count, size_t size,
		       int (*compare)(const void *, const void *))
{
	char *middle = all + count / 2 * size, *end = all + count * size;
	char *left = spare, *left_end = spare + (middle - all), *right = middle;

	if (count < 2)
		return;
	merge_sort(all, spare, count / 2, size, compare);
	merge_sort(middle, spare, count - count / 2, size, compare);
	if (compare(middle - size, middle) <= 0)
		return;
	memcpy(spare, all, middle - all);
	for (; left < left_end; all += size) {
		char **next = right < end && compare(left, right) > 0 ? &right : &left;

		memcpy(all, *next, size);
		*next += size;
	}
}

void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	void *spare;

	if (count < 2)
		return;
	spare = xreallocarray(NULL, count / 2, size);
	merge_sort(array, spare, count, size, compare);
	free(spare);
}

static inline u64 key_of(const char *element, u64 bias)
{
	return *(const u64 *)element - bias;
}

static inline ALWAYS_INLINE void sort_few(char *all, size_t count, size_t size, u64 bias)
{
	for (char *next = all + size; next < all + count * size; next += size) {
		u64 key = key_of(next, bias);
		struct keyed moved;
		char *to = next;

		memcpy(&moved, next, size);
		for (; to > all && key_of(to - size, bias) > key; to -= size)
			memcpy(to, to - size, size);
		memcpy(to, &moved, size);
	}
}

static inline ALWAYS_INLINE void
sort_by_digit(char *to, const char *from, size_t count, size_t size, u64 bias, int shift)
{
	const char *at, *end = from + count * size;
	size_t places[DIGITS] = {}, sum = 0;

	for (at = from; at < end; at += size)
		places[(key_of(at, bias) >> shift) % DIGITS]++;
	for (int digit = 0; digit < DIGITS; digit++) {
		sum += places[digit];
		places[digit] = sum - places[digit];
	}
	for (at = from; at < end; at += size)
		memcpy(to + size * places[(key_of(at, bias) >> shift) % DIGITS]++, at, size);
}

/*
 * A stable radix sort, by each element's first 64 bits less @bias. qsort() takes several times
 * the work. It is inlined for each constant @size.
 */
static inline ALWAYS_INLINE void sort_by_key(void *array, size_t count, size_t size, u64 bias)
{
	char *from = array, *to, *spare;
	u64 least = -1ULL, most = 0;

	if (count <= FEW) {
		if (count)
			sort_few(array, count, size, bias);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		least = min_t(u64, least, key_of(from + i * size, bias));
		most = max_t(u64, most, key_of(from + i * size, bias));
	}
	spare = xreallocarray(NULL, count, size);
	for (int shift = 0; shift < 64 && (most - least) >> shift; shift += DIGIT_BITS) {
		to = from == spare ? array : spare;
		sort_by_digit(to, from, count, size, bias + least, shift);
		from = to;
	}
	if (from == spare)
		memcpy(array, spare, count * size);
	free(spare);
}

void sort_keyed(struct keyed *all, size_t count)
{
	sort_by_key(all, count, sizeof(*all), 0);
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

void figures_sort(struct figures *figures)
{
	if (!figures->sorted)
		sort_by_key(figures->all, figures->count, sizeof(*figures->all), SIGN_BIT);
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

size_t sorted_after(const void *array, size_t count, size_t size, const void *key,
		    int (*compare)(const void *, const void *))
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (compare((const char *)array + middle * size, key) <= 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

s64 figures_commonest(struct figures *figures, size_t *times)
{
	s64 found = 0;

	*times = 0;
	figures_sort(figures);
	for (size_t first = 0, end = 0; first < figures->count; first = end) {
		while (end < figures->count && figures->all[end] == figures->all[first])
			end++;
		if (end - first > *times) {
			*times = end - first;
			found = figures->all[first];
		}
	}
	return found;
}
