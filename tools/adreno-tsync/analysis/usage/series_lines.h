/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The series of a trace, boiled down to a few figures each. A series has one line for each
 * of its keys: a process's memory, a zone's temperature, a CPU's frequency.
 */
#ifndef ANALYSIS_USAGE_SERIES_LINES_H
#define ANALYSIS_USAGE_SERIES_LINES_H

#include "analysis/selection.h"

#define SERIES_NAME_SIZE (64 + ITEM_TEXT_LEN)

/**
 * struct series_line - one line of a series, over the selected time
 * @series: its row of the table
 * @name: from series_line_name(), such as "cpu_frequency:3"
 * @title: the same for people, with the process if it has one
 * @unit: of the figures. A state, such as a CPU's idle state, becomes a share of time.
 * @process: the name of its process, or ""
 * @pid: its process, or 0
 * @alone: a hardware counter, over only the intervals in which @pid had the GPU alone
 * @doubted: a hardware counter whose formula is in doubt
 * @count: how many values or marks it has
 * @known_ns: for how long its value is known
 * @mean: weighted by time. This and the next three are NAN where they make no sense.
 * @least: the lowest value
 * @most: the highest
 * @last: the latest
 */
struct series_line {
	const struct series *series;
	char *name;
	char *title;
	const char *unit;
	const char *process;
	s32 pid;
	bool alone;
	bool doubted;
	u64 count;
	u64 known_ns;
	double mean;
	double least;
	double most;
	double last;
};

/* In the order of the series table. A process's lines follow the whole device's. */
struct series_lines {
	struct series_line *all;
	size_t count;
};

/* @wants says whether to keep a process's own lines. */
void series_lines_find(struct series_lines *lines, const struct timeline *timeline,
		       const struct selection *selection, bool (*wants)(const void *data, s32 pid),
		       const void *data);
void series_lines_free(struct series_lines *lines);

/* The series' name, then each key but the pid, after a colon. Returns @to. */
char *series_line_name(char to[SERIES_NAME_SIZE], const struct series *series, s32 tid, u32 key,
		       const char *text);

#endif /* ANALYSIS_USAGE_SERIES_LINES_H */
