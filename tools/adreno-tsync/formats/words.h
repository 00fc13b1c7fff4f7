/* SPDX-License-Identifier: GPL-2.0 */
/* The words for constants. Each list ends with a NULL name. */
#ifndef FORMATS_WORDS_H
#define FORMATS_WORDS_H

#include <kernel_shim.h>

#define QUALITY_TEXT_SIZE 320

struct word {
	u32 value;
	const char *name;
};

/* The second is no value of KGSL's, so that it can stand for the word alone. */
#define POWER_RESET_OR_MINBW	0x100
#define POWER_RESET		0x10000

/* The uapi's */
extern const struct word quality_words[], state_words[], reason_words[], cause_words[],
	source_words[], floor_words[], where_words[];
/* KGSL's */
extern const struct word power_words[], batch_flag_words[], recovery_words[];
/* enum trace_clock, as tracefs spells it */
extern const struct word clock_words[];

/* "unknown" if @value is not listed */
const char *word_for(const struct word *words, u32 value);
const struct word *word_find(const struct word *words, const char *name, size_t length);

/* "ok", or names joined by '|'. Returns @to. */
char *quality_text(char to[QUALITY_TEXT_SIZE], u32 quality);

#endif /* FORMATS_WORDS_H */
