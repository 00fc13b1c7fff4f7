// SPDX-License-Identifier: GPL-2.0
#include "commands/command.h"
#include "commands/pacing_options.h"
#include "commands/report.h"
#include "render/report/digest_print.h"
#include "render/report/html.h"
#include "render/report/plain.h"
#include "render/report/sections.h"
#include "render/report/summary_json.h"
#include "util/os.h"
#include "util/output.h"

#define DEFAULT_LISTED 5

static const char help[] =
	"Usage: adreno-tsync report [OPTION]... TRACE...\n"
	"Say what limits each app and how much room it has, how far the trace can be\n"
	"trusted, who used the GPU, which frames stuttered, and why. TRACE is anything\n"
	"that 'convert' reads, or - for standard input. Several, such as the files of\n"
	"'record --on', are summed by cause.\n"
	"\n"
	"      --html FILE         also write one self-contained page, with plots\n"
	"      --json FILE         also write every figure, for scripts\n"
	"                          (for either, - writes it instead of the text)\n"
	"      --process NAME|PID  show only this process\n"
	"      --from TIME         show only what follows: seconds as the report gives them,\n"
	"                          +SECONDS after the first batch, or an app marker's name\n"
	"      --to TIME           show only what comes before\n"
	"      --range RANGE       show only FROM..TO, the spans of the app marker with this\n"
	"                          name, or the times when an app's COUNTER=VALUE\n"
	"      --late N|all        explain each context's N worst hitches (default: 5), and\n"
	"                          its N frames of the longest latency\n"
	PACING_OPTIONS_HELP
	INPUT_OPTIONS_HELP
	"  -h, --help              show this help\n"
	"\n"
	"The exit status is 0 whatever the verdict.\n"
	"\n"
	"Example: adreno-tsync report --html report.html trace.pftrace\n";

struct report_request {
	char **traces;
	size_t trace_count;
	const char *html;
	const char *json;
	struct input_options input;
	struct summary_options summary;
};

static void check_request(const struct report_request *request)
{
	const struct selection_request *times = &request->summary.times;

	if (times->range && (times->from || times->to))
		usage_error("give either --range, or --from and --to");
	if (request->html && request->json && !strcmp(request->html, request->json))
		usage_error("--html and --json cannot both write to '%s'", request->html);
	for_each_in(trace, request->traces, request->trace_count) {
		if (request->html)
			output_refuse_input(request->html, *trace);
		if (request->json)
			output_refuse_input(request->json, *trace);
	}
}

static void parse_arguments(struct report_request *request, int argc, char **argv)
{
	enum { HTML = 0x100, JSON, PROCESS, FROM, TO, RANGE, LATE };
	static const struct option options[] = {
		{ "html", required_argument, NULL, HTML },
		{ "json", required_argument, NULL, JSON },
		{ "process", required_argument, NULL, PROCESS },
		{ "from", required_argument, NULL, FROM },
		{ "to", required_argument, NULL, TO },
		{ "range", required_argument, NULL, RANGE },
		{ "late", required_argument, NULL, LATE },
		PACING_LONG_OPTIONS,
		INPUT_LONG_OPTIONS,
		{}
	};
	struct summary_options *summary = &request->summary;
	bool has_late = false;
	int option;

	summary->listed = DEFAULT_LISTED;
	while ((option = command_option(argc, argv, "", options)) != -1) {
		switch (option) {
		case HTML:
			request->html = optarg;
			break;
		case JSON:
			request->json = optarg;
			break;
		case PROCESS:
			summary->process = optarg;
			break;
		case FROM:
			summary->times.from = optarg;
			break;
		case TO:
			summary->times.to = optarg;
			break;
		case RANGE:
			summary->times.range = optarg;
			break;
		case LATE:
			has_late = true;
			summary->listed = !strcmp(optarg, "all") ? SIZE_MAX :
					  command_integer("--late", optarg, 0, REPORT_MAX_BATCHES);
			break;
		default:
			if (!pacing_option(&summary->pacing, option, optarg))
				input_option(&request->input, option, optarg);
		}
	}
	if (optind == argc)
		usage_error("name a trace to report on");
	request->traces = argv + optind;
	request->trace_count = argc - optind;
	os_expand_wildcards(&request->traces, &request->trace_count);
	check_request(request);

	/* With two frames in flight all take over a refresh, so only a number lists usual ones. */
	if (has_late || summary->pacing.hz)
		summary->latency = (struct latency_options){
			summary->listed, !has_late || summary->listed == SIZE_MAX };
}

void report_input(struct input *input, FILE *file)
{
	const struct summary_options options = { .listed = DEFAULT_LISTED };
	struct timeline timeline;
	struct summary summary;

	die_on(timeline_load(&timeline, input, &(struct timeline_request){}));
	die_on(summary_make(&summary, &timeline, &options));
	text_report_write(file, &summary);
	summary_free(&summary);
	timeline_free(&timeline);
}

static void load(struct timeline *timeline, const char *trace, const struct report_request *request)
{
	bool for_plots = request->html && request->trace_count == 1;
	struct input *input = input_open(trace, &request->input);

	if (!input)
		exit(EXIT_FAILURE);
	die_on(timeline_load(timeline, input,
			     &(struct timeline_request){ .for_plots = for_plots }));
	input_close(input);
}

/* A process or a range need not be in each of them. */
static void report_on_several(const struct report_request *request, struct output *html,
			      struct output *json, bool wants_text)
{
	const struct page page = plain_page(stdout);
	struct digest digest = {};
	size_t empty = 0;

	for_each_in(trace, request->traces, request->trace_count) {
		struct timeline timeline;
		struct summary summary;
		char *why_empty;

		load(&timeline, *trace, request);
		why_empty = summary_make(&summary, &timeline, &request->summary);
		if (!why_empty) {
			digest_add(&digest, &summary);
			summary_free(&summary);
		} else if (++empty < request->trace_count) {
			digest_add_empty(&digest, &summary, why_empty);
			free(why_empty);
		} else {
			die_on(why_empty);
		}
		timeline_free(&timeline);
	}
	digest_end(&digest);
	if (html) {
		html_write_digest(html->file, &digest);
		output_commit(html);
	}
	if (json) {
		digest_write_json(json->file, &digest);
		output_commit(json);
	}
	if (wants_text)
		digest_print(&page, &digest);
	digest_free(&digest);
}

static void report_on_one(const struct report_request *request, struct output *html,
			  struct output *json, bool wants_text)
{
	struct timeline timeline;
	struct summary summary;

	load(&timeline, *request->traces, request);
	die_on(summary_make(&summary, &timeline, &request->summary));

	/* The files come first, since the text may go to a pager that is closed early. */
	if (html) {
		html_write(html->file, &summary);
		output_commit(html);
	}
	if (json) {
		summary_json_write(json->file, &summary);
		output_commit(json);
	}
	if (wants_text)
		text_report_write(stdout, &summary);
	summary_free(&summary);
	timeline_free(&timeline);
}

static int run_report(int argc, char **argv)
{
	struct report_request request = { .input.sched = true };
	struct output *html, *json;
	bool wants_text;

	parse_arguments(&request, argc, argv);
	html = request.html ? output_open(request.html) : NULL;
	json = request.json ? output_open(request.json) : NULL;
	wants_text = !(html && html->file == stdout) && !(json && json->file == stdout);
	if (request.trace_count > 1)
		report_on_several(&request, html, json, wants_text);
	else
		report_on_one(&request, html, json, wants_text);
	return EXIT_SUCCESS;
}

COMMAND(report, "say what limits an app, which frames stuttered, and why", help, run_report);
