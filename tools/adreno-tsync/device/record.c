// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "commands/command.h"
#include "commands/convert.h"
#include "commands/recording_options.h"
#include "device/counters/counter_options.h"
#include "device/module.h"
#include "device/recorder.h"
#include "device/system.h"
#include "device/window.h"
#include "formats/event_lists.h"
#include "util/output.h"
#include "util/text.h"

static const char help[] =
	"Usage: adreno-tsync record -o FILE [-t SECONDS] [OPTION]... [-- COMMAND...]\n"
	"Record GPU batches, and what explains a slow frame: frequency, memory, heat, waits,\n"
	"vsync, scheduling and markers. Run it on the device, as root. Without the module it\n"
	"records KGSL's own events instead. Without root, at most --counters works.\n"
	"\n"
	"  -o, --output FILE       the capture, or - for standard output\n"
	"  -t, --time SECONDS      stop after this long\n"
	"      --last SECONDS      flight recorder: keep only this much of the end\n"
	RECORDING_OPTIONS_HELP
	COUNTER_OPTIONS_HELP
	"\n"
	"It stops, and saves, at the time limit, when COMMAND ends, or on Ctrl-C or SIGTERM.\n"
	"With -t, --last or COMMAND it carries on if the adb connection drops; otherwise\n"
	"that stops it too. If COMMAND fails, its exit status becomes this one's.\n";

enum { OPTION_LAST = 256 };

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "time", required_argument, NULL, 't' },
	{ "last", required_argument, NULL, OPTION_LAST },
	RECORDING_LONG_OPTIONS,
	COUNTER_LONG_OPTIONS,
	{}
};

static void summarise(const struct session *session, const struct recording *recording,
		      u64 last_ns, const char *path)
{
	const struct tally *records = &recording->records;
	u64 doubtful = records->doubtful + records->untimed - records->skipped;
	char verdict[MODULE_TEXT_SIZE];

	if (!strcmp(path, "-"))
		path = "standard output";
	if (session_has_batches(session))
		note("recorded %llu batches in %.1f s to %s", recording->batches,
		     recording->span_ns / 1e9, path);
	else
		note("recorded %.1f s of counters to %s", recording->span_ns / 1e9, path);
	if (recording->span_ns < min_t(u64, last_ns, session->ended_ns - session->began_ns))
		warning("that is less than --last asked for: at most %d MiB are kept; try --gpu-only",
			WINDOW_MAX_MIB);
	if (recording->holes)
		warning("the capture has %llu hole%s: at least %llu batches and %llu %s",
			recording->holes, plural(recording->holes, "s"), recording->lost_batches,
			recording->lost_events, "trace events were lost");
	if (doubtful)
		note("%llu batches have doubtful or unknown GPU times, and are marked so", doubtful);
	if (!recording->batches && session_has_batches(session))
		warning("the GPU finished no work in that time");
	else if (recording->clock.state == ADRENO_TSYNC_STATE_UNRELIABLE)
		warning("the clock is %s. %s", module_verdict_text(verdict, &recording->clock),
			module_verdict_advice(&recording->clock));
}

static int record(int argc, char **argv)
{
	struct recording_options wanted = {};
	struct session session = {};
	struct recording recording;
	struct output *output;
	const char *path = NULL;
	u64 last_ns = 0;
	int option, result;

	while ((option = command_option(argc, argv, "+o:t:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else if (option == 't')
			session.duration_ns = seconds_option("--time", optarg);
		else if (option == OPTION_LAST)
			last_ns = seconds_option("--last", optarg);
		else if (!recording_option(&wanted, option, optarg))
			counter_option(&session.counters, option, argc, argv);
	}
	counter_options_end(&session.counters);
	session.events = recording_events(&wanted) | EVENTS_SUBMITS;
	session.apps = wanted.apps;
	if (!path)
		usage_error("name the capture with -o");
	output_refuse_terminal(path);
	convert_warn_of_capture_name(path);
	session.command = optind < argc ? argv + optind : NULL;
	session.command_to_stderr = !strcmp(path, "-");
	/* Anything else would fill the disk with nobody watching. */
	session.outlive_terminal = session.duration_ns || session.command || last_ns;

	output = output_open(path);
	if (session_open(&session))
		return EXIT_FAILURE;
	if (!session.duration_ns && !session.command)
		note("recording; stop with Ctrl-C or 'kill %d'", getpid());
	result = recorder_run(&session, output->file, last_ns, &recording);
	if (recording.write_error)
		output_keep_part(output, recording.write_error);
	output_commit(output);
	summarise(&session, &recording, last_ns, path);
	return result ? EXIT_FAILURE : session.command_status;
}

COMMAND(record, "record the GPU's work, on the device", help, record)
