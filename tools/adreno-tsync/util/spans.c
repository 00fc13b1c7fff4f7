// SPDX-License-Identifier: GPL-2.0
#include "util/memory.h"
#include "util/order.h"
#include "util/spans.h"

size_t first_from(const void *array, size_t count, size_t size, u64 ns)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const u64 *)((const char *)array + middle * size) < ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void spans_add(struct spans *spans, u64 from, u64 to)
{
	spans->all = array_grow(spans->all, spans->count, sizeof(*spans->all));
	spans->all[spans->count++] = (struct span){ from, max_t(u64, from, to) };
}

static int by_beginning(const void *a, const void *b)
{
	return ORDER(((const struct span *)a)->from, ((const struct span *)b)->from);
}

void spans_merge(struct spans *spans)
{
	struct span *all = spans->all;
	size_t kept = 0;

	SORT(all, spans->count, by_beginning);
	for (size_t i = 0; i < spans->count; i++) {
		if (kept && all[i].from < all[kept - 1].to)
			all[kept - 1].to = max_t(u64, all[kept - 1].to, all[i].to);
		else
			all[kept++] = all[i];
	}
	spans->count = kept;
}

size_t spans_first_reaching(const struct spans *spans, u64 ns)
{
	size_t low = 0, high = spans->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (spans->all[middle].to < ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool spans_touch(const struct spans *spans, u64 from, u64 to)
{
	size_t first = spans_first_reaching(spans, from);

	return first < spans->count && spans->all[first].from <= to;
}

void cluster_add(struct cluster *cluster, struct span piece)
{
	u64 kept_ns = elapsed(elapsed(cluster->last.to, piece.from), cluster->last_lead_ns);

	if (!span_length(piece))
		return;
	cluster->last = (struct span){ kept_ns ? cluster->last.from : piece.from, piece.to };
	cluster->last_lead_ns = kept_ns + span_length(piece);
	if (cluster->last_lead_ns > cluster->lead_ns) {
		cluster->span = cluster->last;
		cluster->lead_ns = cluster->last_lead_ns;
	}
}
