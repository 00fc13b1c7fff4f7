// SPDX-License-Identifier: GPL-2.0
#include "render/report/html_text.h"
#include "util/memory.h"
#include "util/text.h"

void html_text(FILE *file, const char *text)
{
	size_t size = strlen(text) + 1;
	char *safe = text_printable(xcalloc(size, 1), size, text);

	for (text = safe; *text; text++) {
		if (strchr("<>&\"", *text))
			fprintf(file, "&#%d;", *text);
		else
			fputc(*text, file);
	}
	free(safe);
}

void html_element(FILE *file, const char *tag, const char *class, const char *text)
{
	fprintf(file, class ? "<%s class=\"%s\">" : "<%s>", tag, class);
	html_text(file, text);
	fprintf(file, "</%s>", tag);
}
