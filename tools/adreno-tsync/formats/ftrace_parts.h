/* SPDX-License-Identifier: GPL-2.0 */
/* The two halves of an event's line, for ftrace_line.c */
#ifndef FORMATS_FTRACE_PARTS_H
#define FORMATS_FTRACE_PARTS_H

#include "formats/cursor.h"
#include "formats/ftrace_line.h"

#define MAX_CPU		4095

/* Sets the task, the CPU and the time, and leaves @text at the event's name. */
bool ftrace_take_prefix(struct cursor *text, struct ftrace_line *line);

/* Makes an item of line->event from @text, which is all that follows the event's name. */
enum ftrace_result ftrace_parse_fields(struct cursor text, struct ftrace_line *line);

#endif /* FORMATS_FTRACE_PARTS_H */
