/* SPDX-License-Identifier: GPL-2.0 */
/* The answer in a few sentences: whether anything hung, stuttered or stopped */
#ifndef ANALYSIS_HEADLINE_H
#define ANALYSIS_HEADLINE_H

#include "analysis/summary.h"

/* @summary has its contexts and faults. Free the result. */
char *headline_make(const struct summary *summary);

/* Such as "2 refreshes missed at 12.402 s: the GPU was capped at 421 MHz". Free it. */
char *hitch_sentence(const struct hitch *hitch);

/* For sorting pointers to hitches: the longest first */
int hitch_by_length(const void *first, const void *second);

#endif /* ANALYSIS_HEADLINE_H */
