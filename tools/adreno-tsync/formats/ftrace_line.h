/* SPDX-License-Identifier: GPL-2.0 */
/* One line of ftrace text, as from trace, trace_pipe, atrace, trace-cmd report or perf script */
#ifndef FORMATS_FTRACE_LINE_H
#define FORMATS_FTRACE_LINE_H

#include "formats/item.h"

/* The kernel prints times to the nearest microsecond. */
#define FTRACE_ROUNDING_NS 500

/* How the markers begin that atrace writes to tie its clocks together */
#define CLOCK_SYNC_MARK "trace_event_clock_sync:"

enum ftrace_result {
	FTRACE_TEXT,		/* not an event: a header, a blank or chatter */
	FTRACE_OTHER,		/* an event of no interest; the task and item.ns are set */
	FTRACE_ITEM,		/* see the item; a lost-events line gives one with no times */
	FTRACE_DAMAGED		/* an event of interest that cannot be read; see the problem */
};

/**
 * struct ftrace_line - what a line says
 * @item: the event, ready for capture_write()
 * @task: the thread that it fired in; the pid is 0 without a TGID column
 * @in_interrupt: by its flags, it fired in an interrupt of that thread
 * @decimals: digits in the fraction of its time; with none, item.ns is a bare count
 * @name: the event's, within the line, for FTRACE_OTHER
 * @name_length: of @name
 * @event: which event it is, for FTRACE_ITEM
 * @fields: a bit for each of the event's fields that was there
 * @last_field: the field that the line ends in, or NULL if that is of no interest
 * @last_length: the bytes from the start of its value to the end of the line
 * @problem: for FTRACE_DAMAGED, what is wrong
 */
struct ftrace_line {
	struct item item;
	struct item_task task;
	bool in_interrupt;
	u32 decimals;
	const char *name;
	size_t name_length;
	const struct event *event;
	u32 fields;
	const struct event_field *last_field;
	size_t last_length;
	char problem[160];
};

/* @text need not end in a NUL or a newline. The events of interest are those of events.h. */
enum ftrace_result ftrace_parse_line(const char *text, size_t length, struct ftrace_line *line);

/*
 * Any app can put a newline in a thread's name, and the kernel prints it as it is. For
 * FTRACE_DAMAGED: whether the line stops in such a name, and should be parsed with the next.
 */
bool ftrace_line_is_split(const struct ftrace_line *line);

/* Whether the line that was parsed is a write to trace_marker */
bool ftrace_line_is_marker(const struct ftrace_line *line);

#endif /* FORMATS_FTRACE_LINE_H */
