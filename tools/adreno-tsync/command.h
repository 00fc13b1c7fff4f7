/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_COMMAND_H
#define TOOL_COMMAND_H

#include <getopt.h>
#include <kernel_shim.h>

#include "util/macros.h"

/**
 * struct command - a subcommand
 * @name: what the user types
 * @summary: its line in the list of commands
 * @help: all that its --help prints
 * @run: gets the arguments from its own name on, and returns the exit status
 * @next: the following one in alphabetical order
 */
struct command {
	const char *name;
	const char *summary;
	const char *help;
	int (*run)(int argc, char **argv);
	struct command *next;
};

void command_register(struct command *command);
int command_main(int argc, char **argv);

/* Linking a file that says this is all it takes to add a command. */
#define COMMAND(word, summary_text, help_text, function)			\
	static void __attribute__((__constructor__)) register_##word(void)	\
	{									\
		static struct command command = {				\
			#word, summary_text, help_text, function, NULL		\
		};								\
										\
		command_register(&command);					\
	}

/*
 * getopt_long() that deals with -h, --help and mistakes itself, and exits. List
 * neither in @letters or @options.
 */
int command_option(int argc, char **argv, const char *letters, const struct option *options);

/* These exit with a usage error that names @option unless @text is in range. */
u64 command_integer(const char *option, const char *text, u64 low, u64 high);
double command_number(const char *option, const char *text, double low, double high);

/* Exits with EXIT_USAGE, pointing to the command's --help. */
void usage_error(const char *format, ...) PRINTF_LIKE(1, 2) NORETURN;

#endif /* TOOL_COMMAND_H */
