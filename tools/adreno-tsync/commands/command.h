/* SPDX-License-Identifier: GPL-2.0 */
/* How a command makes itself known, and reads its options */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include <getopt.h>
#include <kernel_shim.h>

#include "util/arguments.h"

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

#endif /* COMMANDS_COMMAND_H */
