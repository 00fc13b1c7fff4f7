/* SPDX-License-Identifier: GPL-2.0 */
/* The markers that apps write to trace_marker, in the form that Android's atrace gave them */
#ifndef FORMATS_ATRACE_H
#define FORMATS_ATRACE_H

#include "formats/item.h"
#include "util/macros.h"

/* What a recording asks Android to mark: swaps, buffer queues and vsync, and the UI's frames */
#define ATRACE_CATEGORIES SEVERAL("gfx", "view")

/* A marker's numbers: its value or cookie, its first character, and its value's fraction */
enum { ATRACE_NUMBER, ATRACE_LETTER, ATRACE_BILLIONTHS };

/* Whether @text begins as "B|123" does, or is the bare "E" of old versions */
bool atrace_is_marker(const char *text, size_t length);

/* Fills in @to, whose tid is the writer's. Text in no known form is an instant of that name. */
void atrace_parse(const char *text, size_t length, struct item_series *to);

/* For a driver's event that has a marker's parts as fields: sets the series and the edge. */
void atrace_set_letter(struct item_series *to, char letter);

#endif /* FORMATS_ATRACE_H */
