// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "commands/command.h"
#include "commands/pacing_options.h"
#include "render/report/comparison_json.h"
#include "render/report/comparison_print.h"
#include "util/output.h"

#define EXIT_WORSE		3
#define EXIT_CANNOT_JUDGE	4

static const char help[] =
	"Usage: adreno-tsync compare [OPTION]... A B\n"
	"  or:  adreno-tsync compare [OPTION]... -a A1 -a A2... -b B1 -b B2...\n"
	"  or:  adreno-tsync compare [OPTION]... --range-a RANGE --range-b RANGE TRACE\n"
	"Say whether each app is slower in B than in A, and why: its work and its time a\n"
	"frame, its hitches and its markers, with confidence intervals.\n"
	"\n"
	"  -a TRACE, -b TRACE      a run of that side; with several, the intervals come\n"
	"                          from the spread between runs\n"
	"      --fail-over PERCENT exit with 3 if an app's GPU work or mean frame time is\n"
	"                          worse by more than this, and with 4 if that cannot be\n"
	"                          judged\n"
	"      --json FILE         also write every figure, for scripts\n"
	"      --markdown FILE     also write a summary, for a pull request\n"
	"                          (for either, - writes it instead of the text)\n"
	"      --process NAME|PID  compare only this process\n"
	"      --range-a RANGE     use only this part of A: FROM..TO, the spans of the app\n"
	"      --range-b RANGE     marker with this name, or when an app's COUNTER=VALUE\n"
	PACING_OPTIONS_HELP
	INPUT_OPTIONS_HELP
	"  -h, --help              show this help\n"
	"\n"
	"Example: adreno-tsync compare --fail-over 5 before.pftrace after.pftrace\n";

struct compare_request {
	const char *traces[2][ESTIMATE_MOST_RUNS];
	size_t counts[2];
	const char *ranges[2];
	const char *json;
	const char *markdown;
	double limit;
	struct input_options input;
	struct summary_options summary;
};

/* Each trace that is named, loaded once */
struct loaded_traces {
	const char *paths[2 * ESTIMATE_MOST_RUNS];
	struct timeline timelines[2 * ESTIMATE_MOST_RUNS];
	size_t count;
};

static void add_trace(struct compare_request *request, int side, const char *path)
{
	if (request->counts[side] == ESTIMATE_MOST_RUNS)
		usage_error("a side can have at most %d runs", ESTIMATE_MOST_RUNS);
	request->traces[side][request->counts[side]++] = path;
}

static void check_request(const struct compare_request *request)
{
	if (request->json && request->markdown && !strcmp(request->json, request->markdown))
		usage_error("--json and --markdown cannot both write to '%s'", request->json);
	for (int side = 0; side < 2; side++) {
		for_each_in(path, request->traces[side], request->counts[side]) {
			if (request->json)
				output_refuse_input(request->json, *path);
			if (request->markdown)
				output_refuse_input(request->markdown, *path);
		}
	}
}

static void parse_arguments(struct compare_request *request, int argc, char **argv)
{
	enum { FAIL_OVER = 0x100, JSON, MARKDOWN, PROCESS, RANGE_A, RANGE_B };
	static const struct option options[] = {
		{ "fail-over", required_argument, NULL, FAIL_OVER },
		{ "json", required_argument, NULL, JSON },
		{ "markdown", required_argument, NULL, MARKDOWN },
		{ "process", required_argument, NULL, PROCESS },
		{ "range-a", required_argument, NULL, RANGE_A },
		{ "range-b", required_argument, NULL, RANGE_B },
		PACING_LONG_OPTIONS,
		INPUT_LONG_OPTIONS,
		{}
	};
	int option;

	while ((option = command_option(argc, argv, "a:b:", options)) != -1) {
		if (option == 'a' || option == 'b')
			add_trace(request, option == 'b', optarg);
		else if (option == FAIL_OVER)
			request->limit = command_number("--fail-over", optarg, 0, 10000) / 100;
		else if (option == JSON)
			request->json = optarg;
		else if (option == MARKDOWN)
			request->markdown = optarg;
		else if (option == PROCESS)
			request->summary.process = optarg;
		else if (option == RANGE_A || option == RANGE_B)
			request->ranges[option == RANGE_B] = optarg;
		else if (!pacing_option(&request->summary.pacing, option, optarg))
			input_option(&request->input, option, optarg);
	}
	if (request->counts[0] || request->counts[1]) {
		if (!request->counts[0] || !request->counts[1] || optind < argc)
			usage_error("give each of A's runs with -a, and each of B's with -b");
	} else if (argc - optind == 2 ||
		   (argc - optind == 1 && request->ranges[0] && request->ranges[1])) {
		add_trace(request, 0, argv[optind]);
		add_trace(request, 1, argv[argc - 1]);
	} else {
		usage_error("name two traces, or one with --range-a and --range-b");
	}
	check_request(request);
}

static const struct timeline *load(struct loaded_traces *loaded, const char *path,
				   const struct input_options *options)
{
	struct input *input;

	for (size_t i = 0; i < loaded->count; i++)
		if (!strcmp(loaded->paths[i], path))
			return &loaded->timelines[i];
	input = input_open(path, options);
	if (!input)
		exit(EXIT_FAILURE);
	die_on(timeline_load(&loaded->timelines[loaded->count], input,
			     &(struct timeline_request){}));
	input_close(input);
	loaded->paths[loaded->count] = path;
	return &loaded->timelines[loaded->count++];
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
	struct loaded_traces *loaded = xcalloc(1, sizeof(*loaded));
	struct comparison comparison = {};
	struct output *json, *markdown;
	struct summary *runs[2];
	bool wants_text;
	int status;

	parse_arguments(&request, argc, argv);
	json = request.json ? output_open(request.json) : NULL;
	markdown = request.markdown ? output_open(request.markdown) : NULL;
	wants_text = !(json && json->file == stdout) && !(markdown && markdown->file == stdout);
	for (int side = 0; side < 2; side++) {
		runs[side] = xcalloc(request.counts[side], sizeof(*runs[side]));
		request.summary.times.range = request.ranges[side];
		for (size_t i = 0; i < request.counts[side]; i++)
			die_on(summary_make(&runs[side][i],
					    load(loaded, request.traces[side][i], &request.input),
					    &request.summary));
		comparison.runs[side] = runs[side];
		comparison.run_counts[side] = request.counts[side];
	}
	comparison.limit = request.limit;
	comparison_make(&comparison);

	if (json) {
		comparison_write_json(json->file, &comparison);
		output_commit(json);
	}
	if (markdown) {
		comparison_write_markdown(markdown->file, &comparison);
		output_commit(markdown);
	}
	if (wants_text)
		comparison_write_text(stdout, &comparison);
	status = status_of(&comparison);
	comparison_free(&comparison);
	for (int side = 0; side < 2; side++) {
		for_each_in(run, runs[side], request.counts[side])
			summary_free(run);
		free(runs[side]);
	}
	for_each_in(timeline, loaded->timelines, loaded->count)
		timeline_free(timeline);
	free(loaded);
	return status;
}

COMMAND(compare, "say whether one run is slower than another, and why", help, run_compare);
