/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of settling share */
#ifndef SOURCES_REPLAY_SETTLED_H
#define SOURCES_REPLAY_SETTLED_H

#include <math.h>

#include "sources/bytes/spool.h"
#include "sources/reader.h"

/* Two figures for one power level can differ by rounding. Two levels differ by more than this. */
#define SAME_LEVEL 0.01

static inline bool same_level(double a, double b)
{
	return fabs(a - b) <= SAME_LEVEL * b;
}

/* Whether record read @item from sysfs or the module's ring. An event has a CPU. */
static inline bool is_reading(const struct input *input, const struct item *item)
{
	return input->info.format == INPUT_CAPTURE && item->cpu < 0;
}

static inline void add_settled(struct input *input, const struct item *item)
{
	struct item settled = *item;

	settled.type = ITEM_SETTLED;
	memset(settled.series.text, 0, sizeof(settled.series.text));
	spool_add(input->spool, &settled);
}

#endif /* SOURCES_REPLAY_SETTLED_H */
