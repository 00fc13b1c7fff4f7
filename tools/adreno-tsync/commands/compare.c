// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "commands/command.h"
#include "commands/pacing_options.h"
#include "render/report/comparison_print.h"
#include "util/output.h"

#define EXIT_WORSE		3
#define EXIT_CANNOT_JUDGE	4

static const char help[] =
	"Usage: adreno-tsync compare [OPTION]... A B\n"
	"  or:  adreno-tsync compare [OPTION]... --range-a RANGE --range-b RANGE TRACE\n"
	"Say whether B is slower than A, and why: GPU time and cycles a frame, frame\n"
	"times and hitches, each with a confidence interval.\n"
	"\n"
	"      --fail-over PERCENT exit with 3 if B's GPU time a frame is worse by more\n"
	"                          than this, and with 4 if that cannot be judged\n"
	"      --json FILE         also write every figure; - writes it instead of the text\n"
	"      --process NAME|PID  compare only this process\n"
	"      --range-a RANGE     use only this part of A: FROM..TO, the spans of the app\n"
	"      --range-b RANGE     marker with this name, or when an app's COUNTER=VALUE\n"
	PACING_OPTIONS_HELP
	INPUT_OPTIONS_HELP
	"  -h, --help              show this help\n"
	"\n"
	"Example: adreno-tsync compare --fail-over 5 before.pftrace after.pftrace\n";

struct compare_request {
	const char *traces[2];
	const char *ranges[2];
	const char *json;
	double limit;
	struct input_options input;
	struct summary_options summary;
};

static void parse_arguments(struct compare_request *request, int argc, char **argv)
{
	enum { FAIL_OVER = 0x100, JSON, PROCESS, RANGE_A, RANGE_B };
	static const struct option options[] = {
		{ "fail-over", required_argument, NULL, FAIL_OVER },
		{ "json", required_argument, NULL, JSON },
		{ "process", required_argument, NULL, PROCESS },
		{ "range-a", required_argument, NULL, RANGE_A },
		{ "range-b", required_argument, NULL, RANGE_B },
		PACING_LONG_OPTIONS,
		INPUT_LONG_OPTIONS,
		{}
	};
	int option;

	while ((option = command_option(argc, argv, "", options)) != -1) {
		if (option == FAIL_OVER)
			request->limit = command_number("--fail-over", optarg, 0, 10000) / 100;
		else if (option == JSON)
			request->json = optarg;
		else if (option == PROCESS)
			request->summary.process = optarg;
		else if (option == RANGE_A || option == RANGE_B)
			request->ranges[option == RANGE_B] = optarg;
		else if (!pacing_option(&request->summary.pacing, option, optarg))
			input_option(&request->input, option, optarg);
	}
	if (argc - optind != 2 && !(argc - optind == 1 && request->ranges[0] && request->ranges[1]))
		usage_error("name two traces, or one with --range-a and --range-b");
	request->traces[0] = argv[optind];
	request->traces[1] = argv[argc - 1];
	for (int side = 0; request->json && side < 2; side++)
		output_refuse_input(request->json, request->traces[side]);
}

static int status_of(const struct comparison *comparison)
{
	if (isnan(comparison->limit) || comparison->outcome == OUTCOME_PASS)
		return EXIT_SUCCESS;
	return comparison->outcome == OUTCOME_WORSE ? EXIT_WORSE : EXIT_CANNOT_JUDGE;
}

static int run_compare(int argc, char **argv)
{
	struct compare_request request = { .limit = NAN, .input.sched = true };
	struct comparison comparison;
	struct timeline timelines[2];
	struct summary summaries[2];
	struct output *json;
	int count, status;
	bool wants_text;

	parse_arguments(&request, argc, argv);
	json = request.json ? output_open(request.json) : NULL;
	wants_text = !json || json->file != stdout;
	count = strcmp(request.traces[0], request.traces[1]) ? 2 : 1;
	for (int i = 0; i < count; i++) {
		struct input *input = input_open(request.traces[i], &request.input);

		if (!input)
			exit(EXIT_FAILURE);
		die_on(timeline_load(&timelines[i], input, &(struct timeline_request){}));
		input_close(input);
	}
	for (int side = 0; side < 2; side++) {
		request.summary.times.range = request.ranges[side];
		die_on(summary_make(&summaries[side], &timelines[side % count], &request.summary));
	}
	comparison_make(&comparison, &summaries[0], &summaries[1], request.limit);

	if (json) {
		comparison_write_json(json->file, &comparison);
		output_commit(json);
	}
	if (wants_text)
		comparison_write_text(stdout, &comparison);
	status = status_of(&comparison);
	comparison_free(&comparison);
	summary_free(&summaries[0]);
	summary_free(&summaries[1]);
	for (int i = 0; i < count; i++)
		timeline_free(&timelines[i]);
	return status;
}

COMMAND(compare, "say whether one run is slower than another, and why", help, run_compare);
