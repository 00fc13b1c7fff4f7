// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "command.h"
#include "convert/convert.h"
#include "convert/table.h"
#include "convert/timeline.h"
#include "util/message.h"
#include "util/output.h"
#include "util/text.h"
#include "util/words.h"

#define OUTPUT_BUFFER_SIZE (256 << 10)

static const char help[] =
	"Usage: adreno-tsync convert INPUT -o OUTPUT [OPTION]...\n"
	"Write the GPU batches of a trace as a table or as a Perfetto timeline.\n"
	"\n"
	"INPUT is a capture, a Perfetto trace, a trace.dat, or ftrace, atrace, systrace\n"
	"or trace-cmd text, with the module's events or only KGSL's own. '-' is standard\n"
	"input or output.\n"
	"\n"
	"  -o, --output FILE       ends in .csv, .json or .pftrace\n"
	"  -f, --format FORMAT     csv, json or pftrace, whatever the name; csv for '-'\n"
	"  -q, --quiet             print no summary\n"
	INPUT_OPTIONS_HELP
	"\n"
	"For Perfetto output:\n"
	"      --tracks WHICH      cpu (queuing and waiting), gpu or both (the default)\n"
	"      --name-context ID=[CATEGORY:]NAME\n"
	"      --name-process PROCESS=[CATEGORY:]NAME\n"
	"                          name the slices of a context, or of a process given\n"
	"                          by id or name; each may be repeated\n";

enum format { FORMAT_NONE, FORMAT_CSV, FORMAT_JSON, FORMAT_PERFETTO };
enum { OPTION_TRACKS = 256, OPTION_NAME_CONTEXT, OPTION_NAME_PROCESS };

struct request {
	const char *input;
	const char *output;
	enum format format;
	bool quiet;
	bool has_timeline_options;
	struct input_options reading;
	struct timeline_options timeline;
};

static enum format format_named(const char *name)
{
	static const struct word formats[] = {
		{ FORMAT_CSV, "csv" }, { FORMAT_JSON, "json" }, { FORMAT_PERFETTO, "pftrace" },
		{ FORMAT_PERFETTO, "perfetto-trace" }, { FORMAT_PERFETTO, "perfetto" }
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(name, formats[i].name))
			return formats[i].value;
	return FORMAT_NONE;
}

static enum format format_of_path(const char *path, const char *advice)
{
	const char *dot = strrchr(path, '.');
	enum format format = dot ? format_named(dot + 1) : FORMAT_NONE;

	if (!strcmp(path, "-"))
		return FORMAT_CSV;
	if (!format)
		usage_error("'%s' does not end in .csv, .json or .pftrace%s", path, advice);
	return format;
}

static void take_timeline_option(struct timeline_options *timeline, int option, const char *value)
{
	if (option != OPTION_TRACKS) {
		labels_add(&timeline->labels, option == OPTION_NAME_CONTEXT, value);
		return;
	}
	timeline->cpu = !strcmp(value, "cpu") || !strcmp(value, "both");
	timeline->gpu = !strcmp(value, "gpu") || !strcmp(value, "both");
	if (!timeline->cpu && !timeline->gpu)
		usage_error("--tracks takes cpu, gpu or both, not '%s'", value);
}

static void parse_arguments(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "format", required_argument, NULL, 'f' },
		{ "quiet", no_argument, NULL, 'q' },
		{ "tracks", required_argument, NULL, OPTION_TRACKS },
		{ "name-context", required_argument, NULL, OPTION_NAME_CONTEXT },
		{ "name-process", required_argument, NULL, OPTION_NAME_PROCESS },
		INPUT_LONG_OPTIONS,
		{}
	};
	int option;

	while ((option = command_option(argc, argv, "o:f:q", options)) != -1) {
		if (option == 'o') {
			request->output = optarg;
		} else if (option == 'f') {
			request->format = format_named(optarg);
			if (!request->format)
				usage_error("--format takes csv, json or pftrace, not '%s'",
					    optarg);
		} else if (option == 'q') {
			request->quiet = true;
		} else if (option >= INPUT_OPTION_CLOCK) {
			input_option(&request->reading, option, optarg);
		} else {
			take_timeline_option(&request->timeline, option, optarg);
			request->has_timeline_options = true;
		}
	}
	if (argc - optind != 1)
		usage_error("name one input");
	if (!request->output)
		usage_error("name the output with -o");
	request->input = argv[optind];
	if (!request->format)
		request->format = format_of_path(request->output, ": say which with --format");
	if (request->has_timeline_options && request->format != FORMAT_PERFETTO)
		usage_error("--tracks, --name-context and --name-process are for Perfetto output");
}

static const char *describe_clock(enum trace_clock clock)
{
	switch (clock) {
	case TRACE_CLOCK_BOOT:
		return "CLOCK_BOOTTIME";
	case TRACE_CLOCK_MONO:
		return "CLOCK_MONOTONIC";
	case TRACE_CLOCK_MONO_RAW:
		return "CLOCK_MONOTONIC_RAW";
	case TRACE_CLOCK_LOCAL:
		return "ftrace's local clock";
	case TRACE_CLOCK_GLOBAL:
		return "ftrace's global clock";
	default:
		return "the trace's own clock, which it does not name";
	}
}

static void warn_of_trouble(const struct input_info *info, const struct input_totals *totals)
{
	const struct tsync_stats *stats = &totals->stats;

	if (totals->holes)
		warning("events were lost in %llu place%s, so batches may be missing",
			totals->holes, plural(totals->holes, "s"));
	if (stats->repeated)
		warning("%llu retired events repeat an earlier one, and got no second row",
			stats->repeated);
	if (totals->has_clock && totals->clock.state == ADRENO_TSYNC_STATE_UNRELIABLE)
		warning("this device's GPU times are unreliable (%s); see 'adreno-tsync report'",
			word_for(reason_words, totals->clock.reason));

	if (!stats->batches)
		warning("%s has no batches: was the GPU idle?", info->name);
	else if (!info->from_module && !info->kgsl[KGSL_RETIRED])
		warning("%s has no adreno_cmdbatch_retired events, which hold the GPU's times",
			info->name);
	else if (!info->from_module && !info->no_ticks && !stats->samples)
		warning("%s has no ticks to tie the GPU's clock to: %s", info->name,
			"record adreno_cmdbatch_submitted and adreno_cmdbatch_sync too");
}

static void summarize(const struct request *request, const struct input_info *info,
		      const struct input_totals *totals)
{
	u64 batches = totals->stats.batches, untimed = batches - totals->placed;
	u64 unlocked = totals->unlocked;

	note("%llu batch%s from %s: %llu timed, %llu doubtful, %llu with no GPU time", batches,
	     plural(batches, "es"), info->from_module ? "the module" : "KGSL's own events",
	     totals->placed - unlocked, unlocked, untimed);
	note("times are in %s", describe_clock(request->format == FORMAT_PERFETTO ?
					       info->timeline_clock : info->record_clock));
}

static int carry_out(struct request *request)
{
	static char buffer[OUTPUT_BUFFER_SIZE];
	struct input_totals totals;
	struct output *output;
	struct input *input;

	output_refuse_input(request->output, request->input);
	if (request->format == FORMAT_PERFETTO)
		output_refuse_terminal(request->output);
	output = output_open(request->output);
	setvbuf(output->file, buffer, _IOFBF, sizeof(buffer));

	request->reading.sched = request->format == FORMAT_PERFETTO;
	request->reading.copies_perfetto = true;
	input = input_open(request->input, &request->reading);
	if (!input)
		return EXIT_FAILURE;
	if (request->format == FORMAT_CSV)
		write_csv(input, output->file, &totals);
	else if (request->format == FORMAT_JSON)
		write_json(input, output->file, &totals);
	else
		write_timeline(input, output->file, &request->timeline, &totals);
	output_commit(output);

	warn_of_trouble(input_info(input), &totals);
	if (!request->quiet)
		summarize(request, input_info(input), &totals);
	input_close(input);
	return EXIT_SUCCESS;
}

int convert_file(const char *input, const char *output)
{
	struct request request = {
		.input = input,
		.output = output,
		.format = format_of_path(output, ""),
		.timeline = { .cpu = true, .gpu = true },
	};

	return carry_out(&request);
}

void convert_check_name(const char *output)
{
	format_of_path(output, "");
}

void convert_warn_of_capture_name(const char *path)
{
	const char *dot = strrchr(path, '.');

	if (dot && format_named(dot + 1))
		warning("%s will be a capture despite its name; 'adreno-tsync convert' makes %s of it",
			path, dot);
}

static int convert(int argc, char **argv)
{
	struct request request = { .timeline = { .cpu = true, .gpu = true } };
	int status;

	parse_arguments(&request, argc, argv);
	status = carry_out(&request);
	free(request.timeline.labels.list);
	return status;
}

COMMAND(convert, "write a trace's GPU batches as CSV, JSON or a Perfetto timeline", help, convert)
