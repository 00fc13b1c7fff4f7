// SPDX-License-Identifier: GPL-2.0
/* The list of commands, and the handling of options that they share */
#include <stdio.h>

#include "commands/command.h"
#include "util/memory.h"
#include "util/message.h"

#define MAX_OPTIONS 32

/* A build for Windows or macOS lacks these. */
static const char *const device_commands[] = { "check", "counters", "record", "status", "top" };

static struct command *commands;
static const struct command *running;

void command_register(struct command *command)
{
	struct command **link = &commands;

	while (*link && strcmp((*link)->name, command->name) < 0)
		link = &(*link)->next;
	command->next = *link;
	*link = command;
}

static int finish(int status)
{
	if ((fflush(stdout) || ferror(stdout)) && !status)
		die("cannot write to standard output: %s", ERRNO_TEXT);
	return status;
}

int command_option(int argc, char **argv, const char *letters, const struct option *options)
{
	struct option all[MAX_OPTIONS + 2] = { { "help", no_argument, NULL, 'h' } };
	bool in_order = *letters == '+';
	char spec[2 * MAX_OPTIONS + 4];
	int option;

	for (int i = 0; i < MAX_OPTIONS && options && options[i].name; i++)
		all[i + 1] = options[i];
	snprintf(spec, sizeof(spec), "%s:h%s", in_order ? "+" : "", letters + in_order);

	option = getopt_long(argc, argv, spec, all, NULL);
	if (option == 'h') {
		fputs(running->help, stdout);
		exit(finish(EXIT_SUCCESS));
	}
	if (option == ':')
		usage_error("%s needs a value", argv[optind - 1]);
	if (option == '?' && optopt && strncmp(argv[optind - 1], "--", 2))
		usage_error("unknown option -%c", optopt);
	if (option == '?')
		usage_error("unknown option %s", argv[optind - 1]);
	return option;
}

static void list_commands(FILE *to)
{
	fputs("Usage: adreno-tsync COMMAND [OPTION]...\n"
	      "Put Adreno GPU command batches on the CPU's timeline.\n\n", to);
	for (const struct command *command = commands; command; command = command->next)
		fprintf(to, "  %-9s %s\n", command->name, command->summary);
	fputs("\n'adreno-tsync COMMAND --help' describes one.\n"
	      "Exit status: 0 for success, 1 for failure, 2 for a mistake in the arguments.\n", to);
}

static const struct command *find_command(const char *name)
{
	for (const struct command *command = commands; command; command = command->next)
		if (!strcmp(command->name, name))
			return command;
	for (size_t i = 0; i < ARRAY_SIZE(device_commands); i++)
		if (!strcmp(device_commands[i], name))
			usage_error("'%s' runs on the device: push the arm64 build there with adb", name);
	usage_error("'%s' is not a command", name);
}

int command_main(int argc, char **argv)
{
	if (argc < 2) {
		list_commands(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("adreno-tsync " QUOTE(TOOL_VERSION));
		return finish(EXIT_SUCCESS);
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		if (argc > 2)
			fputs(find_command(argv[2])->help, stdout);
		else
			list_commands(stdout);
		return finish(EXIT_SUCCESS);
	}
	running = find_command(argv[1]);
	usage_set_command(running->name);
	return finish(running->run(argc - 1, argv + 1));
}
