// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <unistd.h>

#include "adb/adb.h"
#include "adb/config.h"
#include "command.h"
#include "convert/convert.h"
#include "device/system.h"
#include "util/memory.h"
#include "util/output.h"
#include "util/scratch.h"

static const char help[] =
	"Usage: adreno-tsync capture [-s SERIAL] [-t SECONDS] -o FILE\n"
	"Trace a device over adb with its own Perfetto, and convert the result. Run it on\n"
	"the host. It uses the module's events if they are there, and otherwise KGSL's.\n"
	"\n"
	"  -o, --output FILE       ends in .pftrace, .csv or .json; '-' gives CSV\n"
	"  -s, --serial SERIAL     the device, if there are several\n"
	"  -t, --time SECONDS      how long to trace (10); Ctrl-C ends it sooner\n"
	"\n"
	"ADB in the environment names the adb program.\n";

#define DEFAULT_NS	(10 * NSEC_PER_SEC)
/* The one folder that SELinux lets Perfetto write to */
#define DEVICE_FOLDER	"/data/misc/perfetto-traces"
#define PID_MARK	"perfetto-pid="
/* A shell's status for a program that it cannot find */
#define NOT_FOUND	127

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "serial", required_argument, NULL, 's' },
	{ "time", required_argument, NULL, 't' },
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

static void on_interrupt(void (*handler)(int))
{
	signal(SIGINT, handler);
	signal(SIGTERM, handler);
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
	adb_relay(&adb, 0);
	die("adb cannot reach %s; see 'adb devices'", serial ?: "a single device");
}

static void remove_from_device(void)
{
	struct adb adb;

	if (run(&adb, "shell", "rm -f", device_path))
		warning("the device may still hold a trace, as %s", device_path);
}

static FILE *config_file(u64 duration_ns)
{
	FILE *file = scratch_file();

	config_write(file, duration_ns / NSEC_PER_MSEC);
	if (fflush(file) || lseek(fileno(file), 0, SEEK_SET))
		die("cannot write a temporary file: %m; set TMPDIR");
	return file;
}

/* Returns Perfetto's pid on the device and where the rest of the text starts, or 0. */
static int find_pid(const struct adb *adb, size_t *rest)
{
	const char *mark = strstr(adb->text, PID_MARK);
	const char *newline = mark ? strchr(mark, '\n') : NULL;

	*rest = newline ? newline - adb->text : 0;
	return newline ? atoi(mark + strlen(PID_MARK)) : 0;
}

/* On SIGTERM, Perfetto finishes its file as it would have at the end. */
static bool stop_early(const struct adb *tracing)
{
	size_t rest;
	int pid = find_pid(tracing, &rest);
	char text[16];
	struct adb adb;

	if (pid <= 0)
		return false;
	note("stopping early; Ctrl-C again to give up");
	snprintf(text, sizeof(text), "%d", pid);
	run(&adb, "shell", "kill -TERM", text);
	return true;
}

static void trace(u64 duration_ns)
{
	char *command = xasprintf("echo " PID_MARK "$$; exec perfetto --txt -c - -o %s", device_path);
	u64 began_ns = clock_ns(CLOCK_MONOTONIC);
	FILE *config = config_file(duration_ns);
	bool stopping = false;
	struct adb adb;
	size_t rest;
	int status;

	note("tracing for %g s", duration_ns / 1e9);
	adb_start(&adb, serial, fileno(config), (const char *[]){ "shell", command, NULL });
	tracer = &adb;
	fclose(config);
	free(command);
	while (adb_listen(&adb)) {
		progress("tracing", clock_ns(CLOCK_MONOTONIC) - began_ns, duration_ns);
		if (interrupts > 1)
			give_up(&adb);
		if (interrupts && !stopping)
			stopping = stop_early(&adb);
	}
	progress_end();
	tracer = NULL;
	status = adb_finish(&adb, false);
	if (!status)
		return;

	find_pid(&adb, &rest);
	adb_relay(&adb, rest);
	remove_from_device();
	if (status == NOT_FOUND)
		die("the device has no perfetto; with root, use 'adreno-tsync record' on it");
	die("tracing failed with status %d. %s", status,
	    "Before Android 11, first run 'adb shell setprop persist.traced.enable 1'.");
}

static void fetch_trace(void)
{
	struct adb adb;

	note("pulling the trace");
	if (run(&adb, "pull", device_path, local_path)) {
		adb_relay(&adb, 0);
		die("cannot pull the trace; it is still on the device as %s", device_path);
	}
	unconverted = true;
	remove_from_device();
}

/* Find out now, not after the moment that was to be traced has passed. */
static void prepare_files(const char *path)
{
	convert_check_name(path);
	output_probe(path);
	local_folder = xasprintf("%s/adreno-tsync-XXXXXX", scratch_folder());
	if (!mkdtemp(local_folder))
		die("cannot make %s: %m; set TMPDIR", local_folder);
	local_path = xasprintf("%s/device.pftrace", local_folder);
	atexit(settle_local_copy);
}

static int capture(int argc, char **argv)
{
	u64 duration_ns = DEFAULT_NS;
	const char *path = NULL;
	int option, status;

	while ((option = command_option(argc, argv, "o:s:t:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else if (option == 's')
			serial = optarg;
		else
			duration_ns = seconds_option("--time", optarg);
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
	if (!path)
		usage_error("name the output with -o");

	prepare_files(path);
	on_interrupt(count_interrupt);
	find_device();
	snprintf(device_path, sizeof(device_path), DEVICE_FOLDER "%s.pftrace",
		 strrchr(local_folder, '/'));
	trace(duration_ns);
	fetch_trace();
	on_interrupt(SIG_DFL);

	status = convert_file(local_path, path);
	unconverted = status != EXIT_SUCCESS;
	return status;
}

COMMAND(capture, "trace a device over adb, and convert the result", help, capture)
