/* SPDX-License-Identifier: GPL-2.0 */
/* The convert command with no options, for other commands */
#ifndef TOOL_CONVERT_H
#define TOOL_CONVERT_H

/* Exits with a usage error unless the name of @output gives a format. */
void convert_check_name(const char *output);

/* Warns if @path, which is to be a capture, has the name of one of convert's formats. */
void convert_warn_of_capture_name(const char *path);

/* Returns the exit status. */
int convert_file(const char *input, const char *output);

#endif /* TOOL_CONVERT_H */
