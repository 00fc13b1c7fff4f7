// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "commands/adb.h"
#include "commands/command.h"
#include "commands/convert.h"
#include "commands/recording_options.h"
#include "formats/event_lists.h"
#include "formats/perfetto_config.h"
#include "sources/perfetto/perfetto.h"
#include "util/memory.h"
#include "util/os.h"
#include "util/output.h"
#include "util/scratch.h"

static const char help[] =
	"Usage: adreno-tsync capture [-s SERIAL] [-t SECONDS] [OPTION]... -o FILE\n"
	"Trace a device over adb with its own Perfetto, and convert the result. Run it on\n"
	"the host. It uses the module's events if they are there, and otherwise KGSL's.\n"
	"A retail device allows neither: then a table has frames, and their report follows.\n"
	"\n"
	"  -o, --output FILE       ends in .pftrace, .csv or .json; '-' gives CSV\n"
	"  -s, --serial SERIAL     the device, if there are several\n"
	"  -t, --time SECONDS      how long to trace (10); Ctrl-C ends it sooner\n"
	RECORDING_OPTIONS_HELP
	"      --config FILE       a Perfetto text config, to which ours is added\n"
	"\n"
	"ADB in the environment names the adb program.\n";

#define DEFAULT_MS	10000
/* The one folder that SELinux lets Perfetto write to */
#define DEVICE_FOLDER	"/data/misc/perfetto-traces"
#define PID_MARK	"perfetto-pid="
#define STATUS_MARK	"perfetto-status="
#define WAKING_MARK	"has-sched-waking"
#define API_MARK	"android-api="
#define ANDROID_11_API	30
#define UNREAD_MARK	"unread-trace="
#define TRACEFS_ROOTS	"/sys/kernel/tracing /sys/kernel/debug/tracing"
#define STAGES_SOURCE	"gpu.renderstages"
/* A shell's status for a program that it cannot find */
#define NOT_FOUND	127

enum { OPTION_CONFIG = 256 };

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "serial", required_argument, NULL, 's' },
	{ "time", required_argument, NULL, 't' },
	{ "config", required_argument, NULL, OPTION_CONFIG },
	RECORDING_LONG_OPTIONS,
	{}
};

static const char *serial;
static char device_path[128];
static char *local_folder, *local_path;
static struct adb *tracer;
static bool unconverted;
static _Atomic int interrupts;

static void count_interrupt(int number)
{
	(void)number;
	interrupts++;
}

/* A trace that may not be had again is kept until it has been converted. */
static void settle_local_copy(void)
{
	if (unconverted) {
		note("the device's trace is kept, unconverted, as %s", local_path);
		return;
	}
	unlink(local_path);
	rmdir(local_folder);
}

static void give_up(struct adb *adb)
{
	adb_finish(adb, true);
	if (tracer && tracer != adb)
		adb_finish(tracer, true);
	if (*device_path)
		die("interrupted; the device may still hold %s", device_path);
	die("interrupted");
}

static int run(struct adb *adb, const char *first, const char *second, const char *third)
{
	int before = interrupts;

	adb_start(adb, serial, -1, (const char *[]){ first, second, third, NULL });
	while (adb_listen(adb))
		if (interrupts != before)
			give_up(adb);
	return adb_finish(adb, false);
}

static void find_device(void)
{
	struct adb adb;

	if (!run(&adb, "get-state", NULL, NULL))
		return;
	adb_relay(&adb, NULL);
	die("adb cannot reach %s; see 'adb devices'", serial ?: "a single device");
}

static void remove_from_device(void)
{
	struct adb adb;

	if (run(&adb, "shell", "rm -f", device_path))
		warning("the device may still hold a trace, as %s", device_path);
}

/* Perfetto may have written most of a trace before it failed. */
static void remove_if_empty(void)
{
	struct adb adb;

	if (run(&adb, "shell", "test -s", device_path))
		remove_from_device();
	else
		note("what Perfetto had written is still on the device, as %s", device_path);
}

static void add_source(struct perfetto_request *request, const char *name, int length)
{
	char *source = xasprintf("%.*s", length, name);

	for (size_t i = 0; i < request->source_count; i++) {
		if (!strcmp(request->sources[i], source)) {
			free(source);
			return;
		}
	}
	request->sources = array_grow(request->sources, request->source_count, sizeof(source));
	request->sources[request->source_count++] = source;
}

/* The number that the device's shell printed after @mark, or -1 if that line has not come */
static int marked_number(const struct adb *adb, const char *mark)
{
	const char *found = strstr(adb->text, mark);

	return found && strchr(found, '\n') ? atoi(found + strlen(mark)) : -1;
}

/*
 * A source of render stages has to be asked for by its whole name, which differs by vendor.
 * Android lets the shell write to the same events as Perfetto.
 */
static void ask_what_is_offered(struct perfetto_request *request)
{
	static const char name_characters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
	struct adb adb;
	int api;

	run(&adb, "shell",
	    "echo " API_MARK "$(getprop ro.build.version.sdk 2>/dev/null)\n"
	    "for t in " TRACEFS_ROOTS "; do\n"
	    "[ -w $t/events/sched/sched_waking/enable ] && echo " WAKING_MARK "; done;",
	    "perfetto --query 2>/dev/null | grep -F " STAGES_SOURCE);
	request->has_waking = strstr(adb.text, WAKING_MARK);
	api = marked_number(&adb, API_MARK);
	request->before_android_11 = api > 0 && api < ANDROID_11_API;
	for (const char *name = adb.text; (name = strstr(name, STAGES_SOURCE)); name++)
		add_source(request, name, strspn(name, name_characters));
}

/*
 * Perfetto empties ftrace's main buffer as it starts. Records that somebody is reading out, as
 * another Perfetto session does, are in no danger.
 */
static void save_unread_trace(void)
{
	char *copy = xasprintf("%s%cearlier-trace.txt", local_folder, *os_separators), *mark;
	char trace[128];
	struct adb adb;

	run(&adb, "shell",
	    "for t in " TRACEFS_ROOTS "; do\n"
	    "s=$(cat $t/per_cpu/cpu*/stats 2>/dev/null)\n"
	    "echo \"$s\" | grep -q '^entries: [1-9]' || continue\n"
	    "echo \"$s\" | grep -q '^read events: [1-9]' && grep -q 1 $t/tracing_on && continue\n"
	    "echo " UNREAD_MARK "$t/trace; done", NULL);
	mark = strstr(adb.text, UNREAD_MARK);
	if (mark && sscanf(mark, UNREAD_MARK "%127s", trace) == 1) {
		if (run(&adb, "pull", trace, copy))
			die("Perfetto would erase the unread records in the device's %s, and %s", trace,
			    "they cannot be copied. Save them, or clear them with 'echo > trace'");
		note("Perfetto erases the unread records in the device's %s; they are kept as %s",
		     trace, copy);
	}
	free(copy);
}

static FILE *config_file(const struct perfetto_request *request)
{
	FILE *file = scratch_file();

	config_write(file, request);
	scratch_flush(file);
	lseek(fileno(file), 0, SEEK_SET);
	return file;
}

/* On SIGTERM, Perfetto finishes its file as it would have at the end. */
static bool stop_early(const struct adb *tracing)
{
	int pid = marked_number(tracing, PID_MARK);
	char text[16];
	struct adb adb;

	if (pid <= 0)
		return false;
	note("stopping early; Ctrl-C again to give up");
	snprintf(text, sizeof(text), "%d", pid);
	run(&adb, "shell", "kill -TERM", text);
	return true;
}

/*
 * Returns false if the connection ended before Perfetto did. adb's own exit status cannot tell:
 * it is 0 then too.
 */
static bool trace(const struct perfetto_request *request)
{
	char *command = xasprintf("sh -c 'echo " PID_MARK "$$; exec perfetto --txt -c - -o %s'\n"
				  "echo " STATUS_MARK "$?", device_path);
	u64 began_ns = clock_ns(CLOCK_MONOTONIC);
	FILE *config = config_file(request);
	bool stopping = false;
	struct adb adb;
	int status;

	if (request->duration_ms)
		note("tracing for %g s", request->duration_ms / 1e3);
	else
		note("tracing until %sCtrl-C",
		     user_config_lists(request->theirs.fields, "trigger_config") ? "a trigger or " : "");
	adb_start(&adb, serial, fileno(config), (const char *[]){ "shell", command, NULL });
	tracer = &adb;
	fclose(config);
	free(command);
	while (adb_listen(&adb)) {
		if (request->duration_ms)
			progress("tracing", clock_ns(CLOCK_MONOTONIC) - began_ns,
				 request->duration_ms * NSEC_PER_MSEC);
		if (interrupts > 1)
			give_up(&adb);
		if (interrupts && !stopping)
			stopping = stop_early(&adb);
	}
	progress_end();
	tracer = NULL;
	adb_finish(&adb, false);
	status = marked_number(&adb, STATUS_MARK);
	if (!status)
		return true;

	adb_relay(&adb, "perfetto-");
	if (status < 0) {
		warning("the connection to the device dropped while it was tracing");
		return false;
	}
	remove_if_empty();
	if (status == NOT_FOUND)
		die("the device has no perfetto; with root, use 'adreno-tsync record' on it");
	die("tracing failed with status %d. %s", status,
	    "Before Android 11, first run 'adb shell setprop persist.traced.enable 1'.");
}

static void pull_trace(void)
{
	struct adb adb;

	/* Ctrl-C during the conversion leaves it there, with no chance to say so. */
	note("pulling the trace to %s", local_path);
	if (run(&adb, "pull", device_path, local_path)) {
		adb_relay(&adb, NULL);
		die("cannot pull the trace; it is still on the device as %s", device_path);
	}
	unconverted = true;
}

/* An old Perfetto marks neither a trace's start nor its end, so there its exit has to do. */
static bool trace_is_whole(bool perfetto_exited)
{
	int fd = open(local_path, O_RDONLY | O_CLOEXEC);
	struct perfetto_ends ends;

	if (fd < 0)
		die("cannot read %s: %s", local_path, ERRNO_TEXT);
	ends = perfetto_find_ends(fd);
	close(fd);
	return ends.whole_packets && (ends.ended_ns || (!ends.started_ns && perfetto_exited));
}

/* Find out now, not after the moment that was to be traced has passed. */
static void prepare_files(const char *path)
{
	convert_check_name(path);
	output_probe(path);
	local_folder = xasprintf("%s%cadreno-tsync-XXXXXX", scratch_folder(), *os_separators);
	if (!mkdtemp(local_folder))
		die("cannot make %s: %s; set TMPDIR", local_folder, ERRNO_TEXT);
	local_path = xasprintf("%s%cdevice.pftrace", local_folder, *os_separators);
	atexit(settle_local_copy);
}

static const char *read_options(int argc, char **argv, struct perfetto_request *request)
{
	const struct user_config *theirs = &request->theirs;
	struct recording_options wanted = {};
	const char *path = NULL;
	bool has_triggers;
	int option;

	while ((option = command_option(argc, argv, "o:s:t:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else if (option == 's')
			serial = optarg;
		else if (option == 't')
			request->duration_ms = seconds_option("--time", optarg) / NSEC_PER_MSEC;
		else if (option == OPTION_CONFIG && request->theirs.text)
			usage_error("--config can be given only once");
		else if (option == OPTION_CONFIG)
			user_config_read(&request->theirs, optarg);
		else
			recording_option(&wanted, option, optarg);
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
	if (!path)
		usage_error("name the output with -o");

	request->events = EVENTS_MODULE | EVENTS_BATCHES | recording_events(&wanted);
	request->apps = wanted.apps;
	has_triggers = user_config_lists(theirs->fields, "trigger_config");
	if (has_triggers && request->duration_ms)
		usage_error("a config with triggers sets its own time, so leave out --time");
	if (!has_triggers && !request->duration_ms)
		request->duration_ms = theirs->duration_line ? theirs->duration_ms : DEFAULT_MS;
	return path;
}

static int capture(int argc, char **argv)
{
	struct perfetto_request request = {};
	const char *path = read_options(argc, argv, &request);
	bool perfetto_exited, whole;
	int status;

	prepare_files(path);
	os_on_interrupt(count_interrupt);
	find_device();
	ask_what_is_offered(&request);
	save_unread_trace();
	snprintf(device_path, sizeof(device_path), DEVICE_FOLDER "/%s.pftrace",
		 path_name(local_folder));
	perfetto_exited = trace(&request);
	pull_trace();
	whole = trace_is_whole(perfetto_exited);
	/* Otherwise Perfetto may still be writing to it. */
	if (whole || perfetto_exited)
		remove_from_device();
	os_on_interrupt(NULL);

	status = convert_recorded(local_path, path);
	unconverted = status != EXIT_SUCCESS;
	if (whole)
		return status;
	failure("the trace was cut short%s", unconverted ? "" : ", and the output has only its start");
	if (!perfetto_exited)
		note("the device keeps it, and may yet finish it, as %s", device_path);
	return EXIT_FAILURE;
}

COMMAND(capture, "trace a device over adb, and convert the result", help, capture)
