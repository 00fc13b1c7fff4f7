/* SPDX-License-Identifier: GPL-2.0 */
/* What changed between the two sides, in words */
#ifndef ANALYSIS_COMPARE_PAIR_WORDS_H
#define ANALYSIS_COMPARE_PAIR_WORDS_H

#include "analysis/compare/pair.h"

/* Of a pair that has been measured, and if it is of an app, judged. Free it. */
char *pair_sentence(const struct pair *pair);

/* Adds what makes its two sides less than comparable. */
void pair_warn(struct sentences *warnings, const struct pair *pair);

#endif /* ANALYSIS_COMPARE_PAIR_WORDS_H */
