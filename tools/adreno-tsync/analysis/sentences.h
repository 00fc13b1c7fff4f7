/* SPDX-License-Identifier: GPL-2.0 */
/* What an analysis has to say in words. These may quote a trace, so make them safe to print. */
#ifndef ANALYSIS_SENTENCES_H
#define ANALYSIS_SENTENCES_H

#include "util/memory.h"

/* All zeroes is empty. */
struct sentences {
	char **all;
	size_t count;
};

void sentences_add(struct sentences *sentences, const char *format, ...) PRINTF_LIKE(2, 3);
void sentences_free(struct sentences *sentences);

/* Adds to the end of *@text, which is allocated or NULL. */
void sentence_extend(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

#endif /* ANALYSIS_SENTENCES_H */
