/* SPDX-License-Identifier: GPL-2.0 */
/* The page as text for a terminal */
#ifndef REPORT_PLAIN_H
#define REPORT_PLAIN_H

#include "report/page.h"

void plain_say(FILE *file, enum style style, const char *text);
void plain_table(FILE *file, const struct table *table);
void plain_frame(FILE *file, const struct frame_card *card);

#endif /* REPORT_PLAIN_H */
