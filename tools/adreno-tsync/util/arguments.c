// SPDX-License-Identifier: GPL-2.0
/* Numbers on the command line, and the message for a mistake there */
#include <ctype.h>
#include <stdio.h>

#include "util/arguments.h"

static const char *command_name = "";

void usage_set_command(const char *name)
{
	command_name = name;
}

void usage_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vmessage("", format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try 'adreno-tsync %s%s--help'.\n", command_name, *command_name ? " " : "");
	exit(EXIT_USAGE);
}

u64 command_integer(const char *option, const char *text, u64 low, u64 high)
{
	char *end;
	u64 value;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < low || value > high)
		usage_error("%s takes a whole number from %llu to %llu, not '%s'", option, low,
			    high, text);
	return value;
}

double command_number(const char *option, const char *text, double low, double high)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !(value >= low && value <= high))
		usage_error("%s takes a number from %g to %g, not '%s'", option, low, high, text);
	return value;
}

u64 seconds_option(const char *option, const char *text)
{
	return command_number(option, text, 0.01, MAX_SECONDS) * NSEC_PER_SEC + 0.5;
}
