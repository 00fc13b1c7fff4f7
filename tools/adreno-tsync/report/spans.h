/* SPDX-License-Identifier: GPL-2.0 */
/* Stretches of time */
#ifndef REPORT_SPANS_H
#define REPORT_SPANS_H

#include <kernel_shim.h>

struct span {
	u64 from;
	u64 to;
};

struct spans {
	struct span *all;
	size_t count;
};

/* 0 if @to is the earlier */
static inline u64 elapsed(u64 from, u64 to)
{
	return to > from ? to - from : 0;
}

void spans_add(struct spans *spans, u64 from, u64 to);

/* Sorts them and joins those that overlap. Nothing may be added afterwards. */
void spans_merge(struct spans *spans);

/* For merged spans: the index of the first that ends at or after @ns */
size_t spans_first_reaching(const struct spans *spans, u64 ns);
bool spans_touch(const struct spans *spans, u64 from, u64 to);

#endif /* REPORT_SPANS_H */
