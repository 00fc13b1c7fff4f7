/* SPDX-License-Identifier: GPL-2.0 */
/* The causes of hitches, as cause_rows.h lists them */
#ifndef ANALYSIS_CAUSES_CAUSE_TABLE_H
#define ANALYSIS_CAUSES_CAUSE_TABLE_H

#define CAUSE(id, ...) CAUSE_##id,
enum cause {
#include "analysis/causes/cause_rows.h"
	CAUSES
};
#undef CAUSE

struct cause_row {
	const char *name;
	const char *sentence;
	const char *advice;
};

extern const struct cause_row cause_table[CAUSES];

#endif /* ANALYSIS_CAUSES_CAUSE_TABLE_H */
