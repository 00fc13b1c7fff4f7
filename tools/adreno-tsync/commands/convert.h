/* SPDX-License-Identifier: GPL-2.0 */
/* The convert command with no options, for other commands */
#ifndef COMMANDS_CONVERT_H
#define COMMANDS_CONVERT_H

#include "sources/input.h"

/* Exits with a usage error unless the name of @output gives a format. */
void convert_check_name(const char *output);

/* Warns if @path, which is to be a capture, has the name of one of convert's formats. */
void convert_warn_of_capture_name(const char *path);

/*
 * Returns the exit status. If the trace has markers and no batches, a table is one of frames,
 * and the report follows.
 */
int convert_recorded(const char *input, const char *output);

/* Returns a descriptor of @path as a Perfetto timeline, or -1 after reporting why not. */
int convert_for_viewing(const char *path, const struct input_options *reading);

#endif /* COMMANDS_CONVERT_H */
