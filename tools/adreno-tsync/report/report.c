// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "command.h"
#include "report/html.h"
#include "report/sections.h"
#include "util/output.h"

#define DEFAULT_LISTED	5
#define GAPS_PER_BUDGET	4

static const char help[] =
	"Usage: adreno-tsync report [OPTION]... TRACE\n"
	"Say how far a trace's GPU times can be trusted, who used the GPU, and why frames\n"
	"were late. TRACE is anything that 'convert' reads, or - for standard input.\n"
	"\n"
	"      --hz RATE           find frames that took longer than 1/RATE seconds\n"
	"      --frame-gap MS      in a context with no EOF flag, a frame ends when no batch\n"
	"                          arrives for this long (default: a quarter of the budget;\n"
	"                          0 makes each batch a frame)\n"
	"      --late N|all        explain each context's N worst frames (default: 5)\n"
	"      --html FILE         also write one self-contained page, with a timeline and a\n"
	"                          clock plot; - writes it instead of the text\n"
	INPUT_OPTIONS_HELP
	"  -h, --help              show this help\n"
	"\n"
	"The exit status is 0 whatever the verdict.\n"
	"\n"
	"Example: adreno-tsync report --hz 90 --html report.html trace.pftrace\n";

struct request {
	const char *trace;
	const char *html;
	struct input_options input;
	struct frame_rules rules;
	size_t listed;
};

static void parse_arguments(struct request *request, int argc, char **argv)
{
	enum { OPTION_HZ = 0x100, OPTION_FRAME_GAP, OPTION_LATE, OPTION_HTML };
	static const struct option options[] = {
		{ "hz", required_argument, NULL, OPTION_HZ },
		{ "frame-gap", required_argument, NULL, OPTION_FRAME_GAP },
		{ "late", required_argument, NULL, OPTION_LATE },
		{ "html", required_argument, NULL, OPTION_HTML },
		INPUT_LONG_OPTIONS,
		{}
	};
	struct frame_rules *rules = &request->rules;
	const char *needs_hz = NULL;
	double gap_ms = -1;
	int option;

	while ((option = command_option(argc, argv, "", options)) != -1) {
		switch (option) {
		case OPTION_HZ:
			rules->hz = command_number("--hz", optarg, 1, 1000);
			rules->budget_ns = NSEC_PER_SEC / rules->hz + 0.5;
			break;
		case OPTION_FRAME_GAP:
			needs_hz = "--frame-gap";
			gap_ms = command_number(needs_hz, optarg, 0, 1000);
			break;
		case OPTION_LATE:
			needs_hz = "--late";
			request->listed = !strcmp(optarg, "all") ? SIZE_MAX :
					  command_integer(needs_hz, optarg, 0, REPORT_MAX_BATCHES);
			break;
		case OPTION_HTML:
			request->html = optarg;
			break;
		default:
			input_option(&request->input, option, optarg);
		}
	}
	if (needs_hz && !rules->hz)
		usage_error("%s needs --hz, the display's refresh rate", needs_hz);
	if (optind != argc - 1)
		usage_error("name one trace to report on");
	request->trace = argv[optind];
	rules->gap_ns = gap_ms < 0 ? rules->budget_ns / GAPS_PER_BUDGET :
				     gap_ms * NSEC_PER_MSEC + 0.5;
}

static void say_source(const struct page *page, const struct timeline *timeline)
{
	const struct input_info *info = timeline->info;
	const struct span *extent = &timeline->extent;

	page_say(page, STYLE_TITLE, "GPU report for %s", info->name);
	page_say(page, STYLE_NOTE, "From %s: %.6f s, starting at %.6f s on the %s clock.",
		 info->from_module ? "the module's records" : "KGSL's own events",
		 to_seconds(extent->to - extent->from), to_seconds(extent->from),
		 timeline_clock_name(timeline));
}

static void write_report(const struct page *page, struct timeline *timeline,
			 const struct request *request)
{
	if (page->html)
		html_begin(page->html, timeline);
	say_source(page, timeline);
	section_verdict(page, timeline);
	if (page->html)
		html_plots(page->html, timeline);
	if (timeline->context_count)
		section_usage(page, timeline);
	if (timeline->info->items[ITEM_STAGE])
		section_stages(page, timeline);
	if (timeline->context_count && request->rules.hz) {
		section_frames(page, timeline, &request->rules, request->listed);
	} else if (timeline->totals.placed) {
		page_say(page, STYLE_HEADING, "Frames");
		page_say(page, STYLE_NOTE, "Give --hz, the display's rate, to find late ones.");
	}
	if (page->html)
		html_end(page->html, timeline);
}

/* The page is wanted even if the text goes to a pager that is closed early. */
static void hold_broken_pipe(bool hold)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGPIPE);
	sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

static int run_report(int argc, char **argv)
{
	struct request request = { .listed = DEFAULT_LISTED };
	struct page page = { .text = stdout };
	struct output *html = NULL;
	struct timeline timeline;
	struct input *input;

	parse_arguments(&request, argc, argv);
	if (request.html) {
		output_refuse_input(request.html, request.trace);
		html = output_open(request.html);
		page.html = html->file;
		if (page.html == stdout)
			page.text = NULL;
	}
	input = input_open(request.trace, &request.input);
	if (!input)
		exit(EXIT_FAILURE);

	timeline_load(&timeline, input, html);
	hold_broken_pipe(page.html && page.text);
	write_report(&page, &timeline, &request);
	if (html)
		output_commit(html);
	hold_broken_pipe(false);
	timeline_free(&timeline);
	input_close(input);
	return EXIT_SUCCESS;
}

COMMAND(report, "judge a trace, total GPU time and explain late frames", help, run_report);
