/* SPDX-License-Identifier: GPL-2.0 */
/* Checking the values on a command line. A mistake exits with EXIT_USAGE. */
#ifndef UTIL_ARGUMENTS_H
#define UTIL_ARGUMENTS_H

#include "util/message.h"

/* Long enough for a week of recording, and short enough for any count of milliseconds */
#define MAX_SECONDS 604800

/* Names the command whose --help usage_error() points to. */
void usage_set_command(const char *name);
void usage_error(const char *format, ...) PRINTF_LIKE(1, 2) NORETURN;

/* Each returns the value of @text, or names @option in an error if it is out of range. */
u64 command_integer(const char *option, const char *text, u64 low, u64 high);
double command_number(const char *option, const char *text, double low, double high);
/* @text is in seconds, and the result in nanoseconds. */
u64 seconds_option(const char *option, const char *text);

#endif /* UTIL_ARGUMENTS_H */
