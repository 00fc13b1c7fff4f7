// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device/system.h"
#include "device/trace_pipe.h"
#include "device/tracefs.h"
#include "formats/event_lists.h"
#include "formats/series.h"
#include "formats/words.h"

/* Followed by its owner's pid */
#define INSTANCE_PREFIX	"instances/adreno-tsync."
/* For each CPU: about 4000 batches or 30000 task switches, read out twenty times a second */
#define BUFFER_KB	"2048"

/**
 * struct instance - the one instance
 * @path: its folder, or "" if there is none
 * @pipe: its events
 * @traced: by series id: one of that series' events is turned on
 */
static struct instance {
	char path[128];
	struct trace_pipe pipe;
	bool traced[SERIES_IDS];
} instance = { .pipe.fd = -1 };

const char *tracefs_reason(const char *format, ...)
{
	static char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return text;
}

static int look_for(const char *root, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", root, name);
	return access(path, F_OK);
}

const char *tracefs_root(void)
{
	static const char *const roots[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

	/* One that only root may enter is there all the same. */
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (!look_for(roots[i], "events") || errno == EACCES)
			return roots[i];
	return NULL;
}

const char *tracefs_obstacle(void)
{
	const char *root = tracefs_root();

	if (!root)
		return "tracefs is not mounted; try 'mount -t tracefs nodev /sys/kernel/tracing'";
	if (!look_for(root, "events/kgsl/adreno_cmdbatch_retired"))
		return NULL;
	return errno == ENOENT ? "this kernel has no KGSL events" :
	       tracefs_reason("cannot look into %s: %m", root);
}

/* A recorder that was killed leaves its instance tracing. rmdir() fails while a pipe is open. */
static void remove_orphans(const char *root)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/" INSTANCE_PREFIX "[1-9]*", root);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *owner = found.gl_pathv[i] + strlen(root) + strlen("/" INSTANCE_PREFIX);

		if (!owner[strspn(owner, "0123456789")])
			rmdir(found.gl_pathv[i]);
	}
	globfree(&found);
}

static void remove_instance(void)
{
	trace_pipe_close(&instance.pipe);
	if (*instance.path && rmdir(instance.path) && errno != ENOENT)
		warning("cannot remove %s: %m", instance.path);
	memset(instance.traced, 0, sizeof(instance.traced));
	*instance.path = '\0';
}

static const char *set(const char *file, const char *value)
{
	return file_write(value, "%s/%s", instance.path, file) ?
	       tracefs_reason("cannot write %s to %s/%s: %m", value, instance.path, file) : NULL;
}

/* No kernel has all the events, so an absent one is no error. */
static const char *turn_on(u32 groups)
{
	const struct event *event;
	bool has_waking = false;

	for_each_event_in(event, groups) {
		if (has_waking && event_is_spare_wakeup(event))
			continue;
		if (!file_write("1", "%s/events/%s/%s/enable", instance.path, event->system,
				event->name)) {
			has_waking |= event->type == ITEM_WAKING;
			if (event->type == ITEM_SERIES)
				instance.traced[event->kind] = true;
		} else if (errno != ENOENT && event->group == EVENTS_BATCHES) {
			return tracefs_reason("cannot enable %s/%s: %m", event->system, event->name);
		} else if (errno != ENOENT) {
			warning("going without %s/%s: %m", event->system, event->name);
		}
	}
	return NULL;
}

/* An instance inherits its options from the top level, where anyone may have changed them. */
static void set_options(void)
{
	static const char *const options[] = {
		"context-info", "record-cmd", "record-tgid", "noraw", "nohex", "nobin",
		"nofields", "nolatency-format", "nostacktrace", "nouserstacktrace",
	};

	/* Not every kernel has them all. */
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		set("trace_options", options[i]);
}

static const char *make_instance(const char *root, enum trace_clock clock, u32 groups)
{
	const char *problem;

	snprintf(instance.path, sizeof(instance.path), "%s/" INSTANCE_PREFIX "%d", root, getpid());
	if (mkdir(instance.path, 0700)) {
		*instance.path = '\0';
		return tracefs_reason("cannot make an instance in %s: %m", root);
	}
	atexit(remove_instance);

	/* All events start at one moment, so that no batch seems to lack one. */
	set_options();
	problem = set("tracing_on", "0") ?: set("trace_clock", word_for(clock_words, clock));
	/* Up to 6.6, a size set before any event is on leaves the main buffer tiny for good. */
	problem = problem ?: turn_on(groups);
	problem = problem ?: set("buffer_size_kb", BUFFER_KB);
	if (!problem && trace_pipe_open(&instance.pipe, instance.path))
		problem = tracefs_reason("cannot open %s/trace_pipe: %m", instance.path);
	instance.pipe.began_ns = trace_clock_ns(clock);
	problem = problem ?: set("tracing_on", "1");
	if (problem)
		remove_instance();
	return problem;
}

const char *tracefs_start(enum trace_clock clock, u32 groups)
{
	const char *problem = tracefs_obstacle(), *root = tracefs_root();
	int lock;

	if (problem)
		return problem;
	/* Held until our pipe is open, as another run would take the instance for an orphan. */
	lock = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	flock(lock, LOCK_EX);
	remove_orphans(root);
	problem = make_instance(root, clock, groups);
	close(lock);
	return problem;
}

bool tracefs_has_series(u32 id)
{
	return instance.traced[id];
}

int tracefs_read(void (*take)(void *data, const struct item *item), void *data)
{
	return trace_pipe_read(&instance.pipe, take, data);
}

int tracefs_stop(void (*take)(void *data, const struct item *item), void *data)
{
	int result = *instance.path && !set("tracing_on", "0");

	while (result > 0)
		result = tracefs_read(take, data);
	remove_instance();
	return result;
}
