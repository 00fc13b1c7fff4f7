/* SPDX-License-Identifier: GPL-2.0 */
/* Limits, phases and gaps in words, and their names for scripts */
#ifndef ANALYSIS_LIMITS_LIMIT_WORDS_H
#define ANALYSIS_LIMITS_LIMIT_WORDS_H

#include "analysis/frames/evidence.h"
#include "analysis/limits/app.h"

extern const struct evidence_name limit_names[LIMITS];
extern const struct evidence_name doing_names[DOINGS];

/* Its key, or a word for the limit that has none */
static inline const char *limit_label(enum limit limit)
{
	return limit_names[limit].key ?: "unknown";
}

/* @key is for scripts. The rest are as in "a frame", "frames" and "fps". */
struct lap_name {
	const char *key;
	const char *one;
	const char *many;
	const char *rate;
};

extern const struct lap_name lap_names[LAP_KINDS];

/* Fills in the sentences of @app and of its phases. */
void limit_words_add(struct app *app, const struct timeline *timeline);

/* Such as "GPU-bound at 61.0 fps". Free it. */
char *phase_pace(const struct app *app, const struct phase *phase);

/* What --range takes for @phase. Free it. */
char *phase_range(const struct phase *phase);

#endif /* ANALYSIS_LIMITS_LIMIT_WORDS_H */
