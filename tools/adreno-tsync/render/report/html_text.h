/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps text that may quote a trace from being taken for markup */
#ifndef RENDER_REPORT_HTML_TEXT_H
#define RENDER_REPORT_HTML_TEXT_H

#include <stdio.h>

/* For an element's content, or an attribute in double quotes. @text may hold any bytes. */
void html_text(FILE *file, const char *text);

/* @class may be NULL. */
void html_element(FILE *file, const char *tag, const char *class, const char *text);

#endif /* RENDER_REPORT_HTML_TEXT_H */
