// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>

#include "commands/command.h"
#include "commands/convert.h"
#include "commands/pacing_options.h"
#include "commands/report.h"
#include "formats/words.h"
#include "render/perfetto/writer.h"
#include "render/rows.h"
#include "sources/perfetto/perfetto.h"
#include "util/message.h"
#include "util/output.h"
#include "util/scratch.h"
#include "util/text.h"

#define OUTPUT_BUFFER_SIZE	(256 << 10)
/* All else is drawn in bounded memory. Finding frames takes about 70 bytes for each event. */
#define MAX_EVENTS_FOR_FRAMES	10000000

static const char help[] =
	"Usage: adreno-tsync convert INPUT -o OUTPUT [OPTION]...\n"
	"Write the GPU batches of a trace as a table or as a Perfetto timeline.\n"
	"\n"
	"INPUT is a capture, a Perfetto trace, a trace.dat, or ftrace, atrace, systrace,\n"
	"trace-cmd or perf script text, with the module's events or only KGSL's own. '-'\n"
	"is standard input or output.\n"
	"\n"
	"  -o, --output FILE       ends in .csv, .json or .pftrace\n"
	"  -f, --format FORMAT     csv, json or pftrace, whatever the name; csv for '-'\n"
	"      --table WHICH       for CSV and JSON: batches (the default); frames, as\n"
	"                          'report' finds them; markers, with their CPU and GPU\n"
	"                          time; or series, such as frequency\n"
	"  -q, --quiet             print no summary\n"
	INPUT_OPTIONS_HELP
	"\n"
	"For frames:\n"
	PACING_OPTIONS_HELP
	"\n"
	"For Perfetto output:\n"
	"      --tracks WHICH      cpu (queuing and waiting), gpu or both (the default)\n"
	"      --no-frames         leave out frames and hitches, which take time and memory\n"
	"      --name-context ID=[CATEGORY:]NAME\n"
	"      --name-process PROCESS=[CATEGORY:]NAME\n"
	"                          name the slices of a context, or of a process given\n"
	"                          by id or name; each may be repeated\n";

enum format { FORMAT_NONE, FORMAT_CSV, FORMAT_JSON, FORMAT_PERFETTO };
enum table_kind { TABLE_BATCHES, TABLE_FRAMES, TABLE_MARKERS, TABLE_SERIES };
enum {
	OPTION_TABLE = 256,
	OPTION_TRACKS,
	OPTION_NO_FRAMES,
	OPTION_NAME_CONTEXT,
	OPTION_NAME_PROCESS
};

struct convert_request {
	const char *input;
	const char *output;
	enum format format;
	enum table_kind table;
	bool has_table;
	bool has_pacing_options;
	struct pacing_options pacing;
	bool quiet;
	bool just_recorded;
	bool no_frames;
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

static enum table_kind table_named(const char *name)
{
	static const struct word tables[] = {
		{ TABLE_BATCHES, "batches" }, { TABLE_FRAMES, "frames" }, { TABLE_MARKERS, "markers" },
		{ TABLE_SERIES, "series" }, {}
	};
	const struct word *table = word_find(tables, name, strlen(name));

	if (!table)
		usage_error("--table takes batches, frames, markers or series, not '%s'", name);
	return table->value;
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

static void parse_arguments(struct convert_request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "format", required_argument, NULL, 'f' },
		{ "table", required_argument, NULL, OPTION_TABLE },
		{ "quiet", no_argument, NULL, 'q' },
		{ "tracks", required_argument, NULL, OPTION_TRACKS },
		{ "no-frames", no_argument, NULL, OPTION_NO_FRAMES },
		{ "name-context", required_argument, NULL, OPTION_NAME_CONTEXT },
		{ "name-process", required_argument, NULL, OPTION_NAME_PROCESS },
		PACING_LONG_OPTIONS,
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
		} else if (option == OPTION_NO_FRAMES) {
			request->no_frames = true;
			request->has_timeline_options = true;
		} else if (option == OPTION_TABLE) {
			request->table = table_named(optarg);
			request->has_table = true;
		} else if (pacing_option(&request->pacing, option, optarg)) {
			request->has_pacing_options = true;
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
		usage_error("--tracks, --no-frames, --name-context and --name-process %s",
			    "are for Perfetto output");
	if (request->has_table && request->format == FORMAT_PERFETTO)
		usage_error("--table is for CSV and JSON output");
	if (request->has_pacing_options && request->table != TABLE_FRAMES &&
	    request->format != FORMAT_PERFETTO)
		usage_error("--hz and --frame-gap are for --table frames and Perfetto output");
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
	if (totals->retires_lost)
		warning("%llu batch%s no GPU time: the retired events were overwritten, or %s",
			totals->retires_lost, totals->retires_lost == 1 ? " has" : "es have",
			"otherwise lost");
	if (stats->repeated)
		warning("%llu retired events repeat an earlier one, and got no second row",
			stats->repeated);
	if (totals->has_clock && totals->clock.state == ADRENO_TSYNC_STATE_UNRELIABLE)
		warning("this device's GPU times are unreliable (%s); see 'adreno-tsync report'",
			word_for(reason_words, totals->clock.reason));

	if (input_is_coarse(info) || (info->has_intervals && !info->has_batches))
		return;
	if (!stats->batches)
		warning("%s has no batches: was the GPU idle?", info->name);
	else if (!info->from_module && !info->kgsl[KGSL_RETIRED])
		warning("%s has no adreno_cmdbatch_retired events, which hold the GPU's times",
			info->name);
	else if (!info->from_module && !info->no_ticks && !stats->samples)
		warning("%s has no ticks to tie the GPU's clock to: %s", info->name,
			"record adreno_cmdbatch_submitted and adreno_cmdbatch_sync too");
}

static void summarize(const struct convert_request *request, const struct input_info *info,
		      const struct input_totals *totals)
{
	const struct tally *batches = &totals->batches;
	enum trace_clock clock = info->record_clock;

	if (request->format == FORMAT_PERFETTO || request->table == TABLE_FRAMES)
		clock = info->timeline_clock;
	else if (request->table == TABLE_SERIES)
		clock = info->trace_clock;
	if (!input_is_coarse(info))
		note("%llu batch%s from %s: %llu timed, %llu doubtful, %llu with no GPU time",
		     batches->total, plural(batches->total, "es"),
		     info->from_timeline ? "a timeline" : info->from_module ? "the module" :
		     "KGSL's own events", batches->timed, batches->doubtful, batches->untimed);
	if (request->table != TABLE_MARKERS)
		note("times are in %s", describe_clock(clock));
}

static void write_frames(struct cell_table *table, struct input *input,
			 const struct pacing_options *pacing, struct input_totals *totals)
{
	struct timeline timeline;
	struct summary summary;

	die_on(timeline_load(&timeline, input, &(struct timeline_request){}));
	die_on(summary_make(&summary, &timeline, &(struct summary_options){ .pacing = *pacing }));
	rows_of_frames(table, &summary);
	*totals = timeline.totals;
	summary_free(&summary);
	timeline_free(&timeline);
}

static void write_markers(struct cell_table *table, struct input *input,
			  struct input_totals *totals)
{
	struct timeline timeline;

	die_on(timeline_load(&timeline, input, &(struct timeline_request){}));
	rows_of_markers(table, &timeline);
	*totals = timeline.totals;
	timeline_free(&timeline);
}

static void write_table(const struct convert_request *request, struct input *input, FILE *file,
			struct input_totals *totals)
{
	struct cell_table table = { .file = file, .json = request->format == FORMAT_JSON };

	rows_begin(&table, input);
	if (request->table == TABLE_FRAMES)
		write_frames(&table, input, &request->pacing, totals);
	else if (request->table == TABLE_MARKERS)
		write_markers(&table, input, totals);
	else if (request->table == TABLE_SERIES)
		rows_of_series(&table, input, totals);
	else
		rows_of_batches(&table, input, totals);
	if (!table.row_count && request->table != TABLE_BATCHES)
		warning("%s has no %s", input_info(input)->name, request->table == TABLE_SERIES ?
			"series" : request->table == TABLE_MARKERS ? "markers of apps" :
			"frames that could be found; --frame-gap can say where they end");
	rows_end(&table, input, totals);
}

static bool can_find_frames(const struct input_info *info)
{
	u64 count = 0;

	for (int type = 0; type < ITEM_TYPES; type++)
		count += info->items[type];
	if (count > MAX_EVENTS_FOR_FRAMES)
		note("%s has over %d events, so its frames are not drawn; 'report' finds them",
		     info->name, MAX_EVENTS_FOR_FRAMES);
	return count <= MAX_EVENTS_FOR_FRAMES;
}

static void draw(const struct convert_request *request, struct input *input, FILE *file,
		 struct input_totals *totals)
{
	struct timeline_options options = request->timeline;

	if (!request->no_frames && options.gpu && can_find_frames(input_info(input)))
		options.frames = &request->pacing;
	die_on(write_timeline(input, file, &options, totals));
}

/* A capture of an idle GPU gives an empty table. */
static bool lacks_batches(const struct convert_request *request, const struct input *input)
{
	const struct input_info *info = input_info(input);

	if (info->has_batches || info->format == INPUT_CAPTURE ||
	    request->format == FORMAT_PERFETTO || request->table != TABLE_BATCHES)
		return false;
	failure("%s: it has no GPU batches. %s. For its frames, use --table frames", info->name,
		input_why_no_batches(input));
	return true;
}

static int carry_out(struct convert_request *request)
{
	static char buffer[OUTPUT_BUFFER_SIZE];
	struct input_totals totals;
	struct output *output;
	struct input *input;
	bool reports;

	output_refuse_input(request->output, request->input);
	if (request->format == FORMAT_PERFETTO)
		output_refuse_terminal(request->output);
	output = output_open(request->output);
	setvbuf(output->file, buffer, _IOFBF, sizeof(buffer));

	request->reading.sched = request->format == FORMAT_PERFETTO ||
				 request->table == TABLE_FRAMES ||
				 request->table == TABLE_MARKERS || request->just_recorded;
	request->reading.copies_perfetto = request->format == FORMAT_PERFETTO && request->no_frames;
	input = input_open(request->input, &request->reading);
	if (!input)
		return EXIT_FAILURE;
	reports = request->just_recorded && input_is_coarse(input_info(input));
	if (reports && request->format != FORMAT_PERFETTO) {
		note("the table has a row for each frame");
		request->table = TABLE_FRAMES;
	}
	if (lacks_batches(request, input)) {
		input_close(input);
		return EXIT_FAILURE;
	}
	if (request->format == FORMAT_PERFETTO)
		draw(request, input, output->file, &totals);
	else
		write_table(request, input, output->file, &totals);
	output_commit(output);

	warn_of_trouble(input_info(input), &totals);
	if (!request->quiet)
		summarize(request, input_info(input), &totals);
	/* A Perfetto trace is copied whole into a timeline. */
	if (!request->quiet && !(request->format == FORMAT_PERFETTO && input_perfetto(input)))
		input_say_left_out(input);
	if (reports)
		report_input(input, strcmp(request->output, "-") ? stdout : stderr);
	else if (!request->quiet && request->table != TABLE_SERIES)
		input_say_coarser(input);
	input_close(input);
	return EXIT_SUCCESS;
}

int convert_recorded(const char *input, const char *output)
{
	struct convert_request request = {
		.input = input,
		.output = output,
		.just_recorded = true,
		.format = format_of_path(output, ""),
		.timeline = { .cpu = true, .gpu = true },
	};

	return carry_out(&request);
}

static int draw_into_scratch(struct input *input)
{
	struct convert_request request = { .timeline = { .cpu = true, .gpu = true } };
	FILE *file = scratch_file();
	struct input_totals totals;

	draw(&request, input, file, &totals);
	scratch_flush(file);
	warn_of_trouble(input_info(input), &totals);
	return fileno(file);
}

/* A timeline is left as it is, so that it keeps the names and tracks that its maker chose. */
int convert_for_viewing(const char *path, const struct input_options *reading)
{
	struct input_options options = *reading;
	struct input *input;
	struct stat status;
	int fd = -1;

	options.sched = true;
	input = input_open(path, &options);
	if (!input)
		return -1;
	if (input_info(input)->is_timeline && !reading->from_kgsl && strcmp(path, "-") &&
	    !stat(path, &status) && S_ISREG(status.st_mode))
		fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		fd = draw_into_scratch(input);
	input_say_coarser(input);
	input_close(input);
	return fd;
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
	struct convert_request request = { .timeline = { .cpu = true, .gpu = true } };
	int status;

	parse_arguments(&request, argc, argv);
	status = carry_out(&request);
	free(request.timeline.labels.list);
	return status;
}

COMMAND(convert, "write a trace's GPU batches as CSV, JSON or a Perfetto timeline", help, convert)
