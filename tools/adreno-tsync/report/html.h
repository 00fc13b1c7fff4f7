/* SPDX-License-Identifier: GPL-2.0 */
/* The page as one HTML file that needs nothing else */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "report/page.h"

/* page.css and page.js */
extern const char report_css[], report_js[];

void html_begin(FILE *file, const struct timeline *timeline);
void html_say(FILE *file, enum style style, const char *text);
void html_table(FILE *file, const struct table *table);
void html_frame(FILE *file, const struct frame_card *card);

/* Marks the place of the plots. Their data comes at the end, when the late frames are known. */
void html_plots(FILE *file, const struct timeline *timeline);
void html_end(FILE *file, const struct timeline *timeline);

#endif /* REPORT_HTML_H */
