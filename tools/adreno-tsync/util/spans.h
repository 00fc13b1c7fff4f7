/* SPDX-License-Identifier: GPL-2.0 */
/* Stretches of time */
#ifndef UTIL_SPANS_H
#define UTIL_SPANS_H

#include <kernel_shim.h>

struct span {
	u64 from;
	u64 to;
};

struct spans {
	struct span *all;
	size_t count;
};

/**
 * struct cluster - where something that came in pieces was thickest; all zeroes is empty
 * @span: the stretch in which the time inside the pieces most exceeds the time between them
 * @lead_ns: by how much
 * @last: the best such stretch that ends with the last piece
 * @last_lead_ns: likewise
 */
struct cluster {
	struct span span;
	u64 lead_ns;
	struct span last;
	u64 last_lead_ns;
};

/* 0 if @to is the earlier */
static inline u64 elapsed(u64 from, u64 to)
{
	return to > from ? to - from : 0;
}

/* Makes @span reach @ns, unless that is 0. A span of all zeroes is empty. */
static inline void span_extend(struct span *span, u64 ns)
{
	if (ns && (!span->from || ns < span->from))
		span->from = ns;
	span->to = max_t(u64, span->to, ns);
}

static inline u64 span_length(struct span span)
{
	return elapsed(span.from, span.to);
}

/* Has no length if they do not meet */
static inline struct span span_common(struct span a, struct span b)
{
	return (struct span){ max_t(u64, a.from, b.from), min_t(u64, a.to, b.to) };
}

static inline u64 span_overlap(struct span a, struct span b)
{
	return span_length(span_common(a, b));
}

/*
 * For an array in order of time whose elements each begin with their time as a u64:
 * the index of the first that is at or after @ns, or @count
 */
#define FIRST_FROM(array, count, ns) first_from(array, count, sizeof(*(array)), ns)
size_t first_from(const void *array, size_t count, size_t size, u64 ns);

void spans_add(struct spans *spans, u64 from, u64 to);

/* Sorts them and joins those that overlap. Do it again after adding more. */
void spans_merge(struct spans *spans);

/* For merged spans: the index of the first that ends at or after @ns */
size_t spans_first_reaching(const struct spans *spans, u64 ns);
bool spans_touch(const struct spans *spans, u64 from, u64 to);

/* Pieces must come in order. */
void cluster_add(struct cluster *cluster, struct span piece);

#endif /* UTIL_SPANS_H */
