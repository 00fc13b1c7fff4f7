// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <sys/utsname.h>

#include "commands/command.h"
#include "render/redaction/redaction.h"
#include "device/audit.h"
#include "device/bundle.h"
#include "device/module.h"
#include "device/system.h"
#include "device/tracefs.h"
#include "formats/event_lists.h"
#include "util/scratch.h"

static const char help[] =
	"Usage: adreno-tsync check -o FILE.tar.gz [-t SECONDS] [-- COMMAND...]\n"
	"The first run on a new device. Checks that the module is attached, that its clock\n"
	"locks, that no batch seems to run before it was sent or after it retired, and that\n"
	"KGSL's own trace agrees. Run it as root while the GPU is busy, or name a COMMAND\n"
	"that makes it so.\n"
	"\n"
	"  -o, --output FILE       a bundle to send with a report, whatever the outcome. It\n"
	"                          holds no process's or thread's name or id.\n"
	"  -t, --time SECONDS      how long to watch, at most (10)\n"
	"\n"
	"Exit status: 0 if every check passes, otherwise 1.\n";

#define DEFAULT_NS	(10 * NSEC_PER_SEC)
/* The batches are compared in memory, and the bundle is meant to be small. */
#define LIMIT_SECONDS	120

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "time", required_argument, NULL, 't' },
	{}
};

/* Nothing among these may tell one unit, owner or app from another. */
static const char *const system_files[] = {
	"/sys/class/kgsl/kgsl-3d0/gpu_model",
	"/sys/devices/system/cpu/online",
	"/sys/devices/system/clocksource/clocksource0/current_clocksource",
	"/proc/sys/kernel/perf_event_paranoid",
	"/sys/fs/selinux/enforce",
	"/sys/module/adreno_tsync/parameters/*",
	MODULE_SYSFS "/*",
	MODULE_SYSFS "/stats/*",
};

static void add_system(struct bundle *bundle)
{
	FILE *file = scratch_file();
	char text[MODULE_TEXT_SIZE];
	struct utsname kernel;
	glob_t found;

	uname(&kernel);
	fprintf(file, "tool: %s\nkernel: %s %s\n", QUOTE(TOOL_VERSION), kernel.release,
		kernel.machine);
	for (size_t i = 0; i < ARRAY_SIZE(system_files); i++) {
		if (glob(system_files[i], 0, NULL, &found))
			continue;
		for (char **path = found.gl_pathv; *path; path++)
			if (!file_read(text, sizeof(text), "%s", *path) && !strchr(text, '\n'))
				fprintf(file, "%s: %s\n", *path, text);
		globfree(&found);
	}
	bundle_add_file(bundle, "system.txt", file);
	fclose(file);
}

/* From these a developer can adapt the module to a KGSL that it calls incompatible. */
static void add_formats(struct bundle *bundle)
{
	const char *root = tracefs_root();
	FILE *file = scratch_file();
	const struct event *event;
	char text[8192];

	for_each_event_in(event, EVENTS_BATCHES | EVENTS_GPU | EVENTS_WAITS)
		if (root && !file_read(text, sizeof(text), "%s/events/%s/%s/format", root,
				       event->system, event->name))
			fprintf(file, "%s\n\n", text);
	bundle_add_file(bundle, "formats.txt", file);
	fclose(file);
}

static void add_capture(struct bundle *bundle, struct input *input)
{
	FILE *file = scratch_file();

	redact_write(input, file, NULL, 0);
	bundle_add_file(bundle, "capture.tsync", file);
	fclose(file);
}

static struct input *read_back(FILE *capture, bool from_kgsl)
{
	/* Static, because the input keeps the name for its messages. */
	static char path[32];
	struct input *input;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(capture));
	input = input_open(path, &(struct input_options){ .from_kgsl = from_kgsl });
	if (!input)
		die("cannot read back what was just recorded");
	return input;
}

static void examine(struct audit *audit, const struct session *session, FILE *capture,
		    struct bundle *bundle)
{
	struct input *input = read_back(capture, false), *from_kgsl;

	audit_batches(audit, input);
	if (session->from_module && input_info(input)->kgsl[KGSL_RETIRED]) {
		from_kgsl = read_back(capture, true);
		audit_agreement(audit, session, input, from_kgsl);
		input_close(from_kgsl);
	} else if (session->from_module) {
		fputs("skip  agreement   KGSL's own trace could not be recorded\n", audit->file);
	}
	add_capture(bundle, input);
	input_close(input);
}

static void run_checks(struct audit *audit, struct session *session, struct bundle *bundle)
{
	struct recording recording = {};
	FILE *capture = scratch_file();
	struct module_state state;
	int result = session_open(session);

	if (!result)
		result = recorder_run(session, capture, NULL, &recording);
	if (fflush(capture) || ferror(capture))
		die("cannot write a temporary file: %m; set TMPDIR");
	if (session->command_status)
		warning("%s ended with status %d", *session->command, session->command_status);

	/* Checked last, because the module can become detached when a CPU comes back online. */
	module_state(&state);
	if (state.attached)
		audit_finding(audit, true, "attachment", "attached to KGSL");
	else
		audit_finding(audit, false, "attachment", "%s. %s", state.text, state.advice);

	if (result)
		audit_finding(audit, false, "recording", "the GPU could not be watched");
	if (recording.batches)
		examine(audit, session, capture, bundle);
	else if (!result)
		audit_batches(audit, NULL);
	fclose(capture);
}

static int check(int argc, char **argv)
{
	struct session session = {
		.duration_ns = DEFAULT_NS,
		.command_to_stderr = true,
		.events = EVENTS_BATCHES | EVENTS_GPU,
		.outlive_terminal = true,
	};
	struct audit audit = {};
	const char *path = NULL;
	struct bundle bundle;
	char *findings;
	size_t length;
	int option;

	while ((option = command_option(argc, argv, "+o:t:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else
			session.duration_ns = NSEC_PER_SEC *
					      command_number("--time", optarg, 0.01, LIMIT_SECONDS);
	}
	if (!path)
		usage_error("name the bundle with -o");
	output_refuse_terminal(path);
	session.command = optind < argc ? argv + optind : NULL;
	audit.file = xopen_memstream(&findings, &length);

	bundle_open(&bundle, path);
	run_checks(&audit, &session, &bundle);
	xclose_memstream(audit.file);
	bundle_add(&bundle, "findings.txt", findings, length);
	add_system(&bundle);
	add_formats(&bundle);
	bundle_commit(&bundle);

	fputs(findings, strcmp(path, "-") ? stdout : stderr);
	fflush(stdout);
	free(findings);
	note("%s; the bundle to send is %s", audit.failed ? "not all checks passed" :
	     "all checks passed", strcmp(path, "-") ? path : "on standard output");
	return audit.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

COMMAND(check, "test a new device, and write a bundle for a report", help, check)
