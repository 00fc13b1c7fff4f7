// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "device/markers.h"
#include "device/system.h"
#include "device/trace_pipe.h"
#include "device/tracefs.h"
#include "formats/atrace.h"
#include "formats/words.h"
#include "util/child.h"

/* For each CPU. The kernel gives the main buffer a few pages until its first real use. */
#define BUFFER_KB	"1408"
#define SETTING_SIZE	128
#define ATRACE		"/system/bin/atrace"

/**
 * struct borrowed_setting - a file of the main buffer that is changed, in this order
 * @file: its name
 * @ours: what it is set to
 * @theirs: what to put back, or "" if it was not changed
 */
static struct borrowed_setting {
	const char *file;
	const char *ours;
	char theirs[SETTING_SIZE];
} settings[] = {
	{ "trace_clock", NULL, "" },
	{ "buffer_size_kb", BUFFER_KB, "" },
	{ "options/markers", "1", "" },
	{ "options/context-info", "1", "" },
	{ "options/latency-format", "0", "" },
	{ "options/printk-msg-only", "0", "" },
	{ "tracing_on", "1", "" },
};

static struct borrowed_setting *const clock_setting = &settings[0];
static struct trace_pipe main_pipe = { .fd = -1 };
static const char *root;
static bool atrace_started;

/* Gives the value that a file would be set to: "boot" of "local [boot]", "7" of "7 (expanded..." */
static int read_setting(char value[SETTING_SIZE], const char *file)
{
	char text[SETTING_SIZE];
	const char *chosen;

	if (file_read(text, sizeof(text), "%s/%s", root, file))
		return -1;
	chosen = strchr(text, '[');
	chosen = chosen ? chosen + 1 : text;
	*(char *)mempcpy(value, chosen, strcspn(chosen, " ]")) = '\0';
	return 0;
}

static bool setting_is(const char *file, const char *value)
{
	char actual[SETTING_SIZE];

	return !read_setting(actual, file) && !strcmp(actual, value);
}

static bool another_tracer_has_it(void)
{
	return !setting_is("events/enable", "0") || !setting_is("current_tracer", "nop");
}

static int change_settings(void)
{
	for (struct borrowed_setting *each = settings; each < settings + ARRAY_SIZE(settings);
	     each++) {
		/* Setting the clock also empties the buffer, so it is set even if it is right. */
		if (each != clock_setting && setting_is(each->file, each->ours))
			continue;
		if (read_setting(each->theirs, each->file) ||
		    file_write(each->ours, "%s/%s", root, each->file))
			return -1;
	}
	return 0;
}

/* Returns its exit status. Without --only_userspace, atrace would change the buffer too. */
static int run_atrace(const char *action, bool with_categories, const char *apps)
{
	static const char *const categories[] = { ATRACE_CATEGORIES };
	const char *argv[ARRAY_SIZE(categories) + 6] = { ATRACE, action, "--only_userspace" };
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC), count = 3;
	struct child_files files = { nothing, nothing, -1 };
	pid_t pid;

	if (apps) {
		argv[count++] = "-a";
		argv[count++] = apps;
	}
	if (with_categories)
		memcpy(argv + count, categories, sizeof(categories));
	pid = child_start((char *const *)argv, &files, true);
	close(nothing);
	return pid < 0 ? -1 : child_wait(pid);
}

static void give_back(void)
{
	if (main_pipe.fd < 0)
		return;
	/* Another tracer has made the settings its own. */
	if (!another_tracer_has_it()) {
		if (atrace_started)
			run_atrace("--async_stop", false, NULL);
		for (int i = ARRAY_SIZE(settings) - 1; i >= 0; i--)
			if (*settings[i].theirs)
				file_write(settings[i].theirs, "%s/%s", root, settings[i].file);
	}
	trace_pipe_close(&main_pipe);
}

static void ask_android(const char *apps)
{
	if (access(ATRACE, X_OK)) {
		if (apps)
			warning("--app does nothing here: there is no " ATRACE);
		return;
	}
	atrace_started = true;
	if (run_atrace("--async_start", true, apps))
		warning("atrace failed, so Android may write no markers");
}

void markers_start(enum trace_clock clock, const char *apps)
{
	root = tracefs_root();
	if (!root)
		return;
	/* The lock keeps out a second recorder of ours, which has no event on either. */
	if (trace_pipe_open(&main_pipe, root) && errno != EBUSY) {
		warning("going without app markers: cannot open %s/trace_pipe: %m", root);
		return;
	}
	if (main_pipe.fd < 0 || flock(main_pipe.fd, LOCK_EX | LOCK_NB) || another_tracer_has_it()) {
		warning("going without app markers: another tracer is using the buffer in %s", root);
		trace_pipe_close(&main_pipe);
		return;
	}

	atexit(give_back);
	clock_setting->ours = word_for(clock_words, clock);
	main_pipe.began_ns = trace_clock_ns(clock);
	if (change_settings()) {
		warning("going without app markers: cannot set up the buffer in %s: %m", root);
		give_back();
		return;
	}
	ask_android(apps);
}

int markers_read(void (*take)(void *data, const struct item *item), void *data)
{
	/* Reading consumes events, so it must stop as soon as they may be someone else's. */
	if (main_pipe.fd >= 0 &&
	    (another_tracer_has_it() || !setting_is(clock_setting->file, clock_setting->ours))) {
		warning("app markers end here: another tracer has taken the buffer in %s", root);
		trace_pipe_close(&main_pipe);
	}
	return trace_pipe_read(&main_pipe, take, data);
}

int markers_stop(void (*take)(void *data, const struct item *item), void *data)
{
	int result = markers_read(take, data);

	give_back();
	return result < 0 ? -1 : 0;
}
