// SPDX-License-Identifier: GPL-2.0
#include "commands/command.h"
#include "commands/convert.h"
#include "render/redaction/redaction.h"
#include "util/memory.h"
#include "util/output.h"

static const char help[] =
	"Usage: adreno-tsync redact [--keep WHO]... INPUT -o OUTPUT\n"
	"Write a capture that can be shared, from anything that convert reads.\n"
	"\n"
	"All timing stays, and a kept app's frames, hitches and causes. Whoever is not\n"
	"kept loses their names and ids, and becomes part of \"" REDACTED_NAME "\".\n"
	"\n"
	"  -k, --keep WHO          a process by ID, NAME or ID:NAME; failing that, a\n"
	"                          thread; or ctx:ID, for the threads of that context\n"
	"  -o, --output FILE       '-' is standard output\n"
	"      --trace-clock NAME  the clock of a text or trace.dat input: boot, mono,\n"
	"                          mono_raw, local or global\n";

static int redact(int argc, char **argv)
{
	static const struct option options[] = {
		{ "keep", required_argument, NULL, 'k' },
		{ "output", required_argument, NULL, 'o' },
		{ "trace-clock", required_argument, NULL, INPUT_OPTION_CLOCK },
		{}
	};
	const char **keep = xcalloc(argc, sizeof(*keep));
	struct input_options reading = { .sched = true };
	const char *path = NULL;
	struct output *output;
	struct input *input;
	size_t count = 0;
	int option;

	while ((option = command_option(argc, argv, "k:o:", options)) != -1) {
		if (option == 'k')
			keep[count++] = optarg;
		else if (option == 'o')
			path = optarg;
		else
			input_option(&reading, option, optarg);
	}
	if (argc - optind != 1)
		usage_error("name one input");
	if (!path)
		usage_error("name the output with -o");
	output_refuse_input(path, argv[optind]);
	output_refuse_terminal(path);
	convert_warn_of_capture_name(path);

	output = output_open(path);
	input = input_open(argv[optind], &reading);
	if (!input)
		exit(EXIT_FAILURE);
	redact_write(input, output->file, keep, count);
	output_commit(output);
	if (!count)
		note("no --keep was given, so no name or id was kept");
	input_say_coarser(input);
	input_close(input);
	free(keep);
	return EXIT_SUCCESS;
}

COMMAND(redact, "remove other processes' names and ids, so that a trace can be shared", help,
	redact)
