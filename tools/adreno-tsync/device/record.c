// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "commands/command.h"
#include "commands/convert.h"
#include "commands/recording_options.h"
#include "device/counters/counter_options.h"
#include "device/module.h"
#include "device/recorder.h"
#include "device/system.h"
#include "formats/event_lists.h"
#include "util/output.h"
#include "util/text.h"

/* Long enough to show what led up to a stutter */
#define DEFAULT_LAST_S		10
/* More than anyone will read, and a small part of a headset's storage */
#define DEFAULT_MAX_FILES	100
#define DEFAULT_MAX_MIB		1024

static const char help[] =
	"Usage: adreno-tsync record -o FILE [-t SECONDS] [OPTION]... [-- COMMAND...]\n"
	"Record GPU batches, and what explains a slow frame: frequency, memory, heat, waits,\n"
	"vsync, scheduling and markers. Run it on the device, as root. Without the module it\n"
	"records KGSL's own events instead. Without root, at most --counters works.\n"
	"\n"
	"  -o, --output FILE       the capture, or - for standard output\n"
	"  -t, --time SECONDS      stop after this long\n"
	"      --last SECONDS      flight recorder: keep only this much of the end\n"
	"      --on EVENT          save that much before each such event, in numbered files,\n"
	"                          and carry on; may be repeated\n"
	"      --process NAME|PID  only this process's events count, and the device's\n"
	"      --max-files COUNT   save at most this many numbered files (100)\n"
	"      --max-mib MIB       and at most this much in all (1024)\n"
	RECORDING_OPTIONS_HELP
	COUNTER_OPTIONS_HELP
	"\n"
	"EVENT is one of these. SIGUSR1 saves a numbered file too, with or without --on.\n"
	"  hitch[=N]    a hitch of at least N refreshes (1)\n"
	"  batch=MS     a batch with over so much GPU time\n"
	"  wait=MS      a batch that waited for over so long, from queuing to its start\n"
	"  fault        a hang or reset of the GPU\n"
	"  cap          a lower cap on the GPU's frequency\n"
	"  marker=NAME  an app's marker\n"
	"\n"
	"It stops, and saves, at the time limit, when COMMAND ends, or on Ctrl-C or SIGTERM.\n"
	"With -t, --last or COMMAND it carries on if the adb connection drops; otherwise\n"
	"that stops it too. If COMMAND fails, its exit status becomes this one's.\n";

enum { OPTION_LAST = 256, OPTION_ON, OPTION_PROCESS, OPTION_MAX_FILES, OPTION_MAX_MIB };

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "time", required_argument, NULL, 't' },
	{ "last", required_argument, NULL, OPTION_LAST },
	{ "on", required_argument, NULL, OPTION_ON },
	{ "process", required_argument, NULL, OPTION_PROCESS },
	{ "max-files", required_argument, NULL, OPTION_MAX_FILES },
	{ "max-mib", required_argument, NULL, OPTION_MAX_MIB },
	RECORDING_LONG_OPTIONS,
	COUNTER_LONG_OPTIONS,
	{}
};

/* @path is NULL where only numbered files were saved. */
static void summarise(const struct session *session, const struct recording *recording,
		      u64 last_ns, const char *path)
{
	const struct tally *records = &recording->records;
	u64 doubtful = records->doubtful + records->untimed - records->skipped;
	char verdict[MODULE_TEXT_SIZE];

	if (path && !strcmp(path, "-"))
		path = "standard output";
	if (!path)
		note("watched %llu batches for %.1f s", recording->batches, recording->span_ns / 1e9);
	else if (session_has_batches(session))
		note("recorded %llu batches in %.1f s to %s", recording->batches,
		     recording->span_ns / 1e9, path);
	else
		note("recorded %.1f s of counters to %s", recording->span_ns / 1e9, path);
	if (recording->span_ns < min_t(u64, last_ns, session->ended_ns - session->began_ns))
		warning("that is less than --last asked for: at most %d MiB are kept; try --gpu-only",
			WINDOW_MAX_MIB);
	if (recording->holes)
		warning("the %s has %llu hole%s: at least %llu batches and %llu %s",
			path ? "capture" : "recording", recording->holes, plural(recording->holes, "s"),
			recording->lost_batches, recording->lost_events, "trace events were lost");
	if (doubtful)
		note("%llu batches have doubtful or unknown GPU times, and are marked so", doubtful);
	if (!recording->batches && session_has_batches(session))
		warning("the GPU finished no work in that time");
	else if (recording->clock.state == ADRENO_TSYNC_STATE_UNRELIABLE)
		warning("the clock is %s. %s", module_verdict_text(verdict, &recording->clock),
			module_verdict_advice(&recording->clock));
}

static void add_rule(struct watch_request *request, const char *text)
{
	char *problem;

	if (request->rule_count == MAX_TRIGGERS)
		usage_error("--on can be given at most %d times", MAX_TRIGGERS);
	problem = rule_parse(&request->rules[request->rule_count++], text);
	if (problem)
		usage_error("--on '%s': %s", text, problem);
}

/* Returns false for an @option that is not the flight recorder's. */
static bool watch_option(struct watch_request *request, struct clips *clips, int option)
{
	if (option == OPTION_LAST)
		request->last_ns = seconds_option("--last", optarg);
	else if (option == OPTION_ON)
		add_rule(request, optarg);
	else if (option == OPTION_PROCESS)
		request->process = optarg;
	else if (option == OPTION_MAX_FILES)
		clips->max_files = command_integer("--max-files", optarg, 1, U32_MAX);
	else if (option == OPTION_MAX_MIB)
		clips->max_bytes = command_integer("--max-mib", optarg, 1, U32_MAX) * MIB;
	else
		return false;
	return true;
}

static void watch_options_end(struct watch_request *request, struct clips *clips, u32 events)
{
	if (request->rule_count)
		request->last_ns = request->last_ns ?: DEFAULT_LAST_S * NSEC_PER_SEC;
	if (!request->last_ns && (clips->max_files || clips->max_bytes))
		usage_error("--max-files and --max-mib limit the files of --last and --on");
	if (request->process && !request->rule_count)
		usage_error("--process chooses among the events of --on");
	if (request->rule_count && !clips_can_number(clips->path))
		usage_error("--on saves numbered files: give -o a file's name, not '%s'", clips->path);
	for_each_in(rule, request->rules, request->rule_count)
		if (rule->name && !(events & EVENTS_MARKERS))
			usage_error("--gpu-only leaves out the markers that --on %s needs", rule->text);
	clips->max_files = clips->max_files ?: DEFAULT_MAX_FILES;
	clips->max_bytes = clips->max_bytes ?: (u64)DEFAULT_MAX_MIB * MIB;
}

static int record(int argc, char **argv)
{
	struct recording_options wanted = {};
	struct watch_request request = {};
	struct watch watch = { .request = &request };
	struct session session = {};
	struct output *output = NULL;
	struct recording recording;
	const char *path = NULL;
	int option, result;

	while ((option = command_option(argc, argv, "+o:t:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else if (option == 't')
			session.duration_ns = seconds_option("--time", optarg);
		else if (!watch_option(&request, &watch.clips, option) &&
			 !recording_option(&wanted, option, optarg))
			counter_option(&session.counters, option, argc, argv);
	}
	counter_options_end(&session.counters);
	session.events = recording_events(&wanted) | EVENTS_SUBMITS;
	session.apps = wanted.apps;
	if (!path)
		usage_error("name the capture with -o");
	watch.clips.path = path;
	watch_options_end(&request, &watch.clips, session.events);
	output_refuse_terminal(path);
	convert_warn_of_capture_name(path);
	session.command = optind < argc ? argv + optind : NULL;
	session.command_to_stderr = !strcmp(path, "-");
	/* Anything else would fill the disk with nobody watching. */
	session.outlive_terminal = session.duration_ns || session.command || request.last_ns;
	session.takes_requests = request.last_ns;

	if (request.rule_count)
		output_probe(path);
	else
		output = output_open(path);
	if (session_open(&session))
		return EXIT_FAILURE;
	if (request.rule_count && !session_has_batches(&session))
		die("--on needs the GPU's batches, and so root");
	if (!session.duration_ns && !session.command)
		note("recording; stop with Ctrl-C or 'kill %d'", getpid());
	if (request.last_ns && clips_can_number(path))
		note("'kill -USR1 %d' saves a numbered file, up to %llu files and %llu MiB in all",
		     getpid(), watch.clips.max_files, watch.clips.max_bytes / MIB);
	result = recorder_run(&session, output ? output->file : NULL,
			      request.last_ns ? &watch : NULL, &recording);
	if (recording.write_error)
		output_keep_part(output, recording.write_error);
	if (output)
		output_commit(output);
	summarise(&session, &recording, request.last_ns, output ? path : NULL);
	return result ? EXIT_FAILURE : session.command_status;
}

COMMAND(record, "record the GPU's work, on the device", help, record)
