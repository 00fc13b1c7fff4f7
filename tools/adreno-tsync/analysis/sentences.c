// SPDX-License-Identifier: GPL-2.0
#include "analysis/sentences.h"

void sentences_add(struct sentences *sentences, const char *format, ...)
{
	va_list arguments;

	sentences->all = array_grow(sentences->all, sentences->count, sizeof(*sentences->all));
	va_start(arguments, format);
	sentences->all[sentences->count++] = xvasprintf(format, arguments);
	va_end(arguments);
}

void sentences_free(struct sentences *sentences)
{
	for (size_t i = 0; i < sentences->count; i++)
		free(sentences->all[i]);
	free(sentences->all);
}

void sentence_extend(char **text, const char *format, ...)
{
	char *old = *text, *more;
	va_list arguments;

	va_start(arguments, format);
	more = xvasprintf(format, arguments);
	va_end(arguments);
	*text = xasprintf("%s%s", old ?: "", more);
	free(old);
	free(more);
}
