// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device/events.h"
#include "device/system.h"
#include "device/tracefs.h"
#include "trace/ftrace.h"
#include "util/words.h"

/* Followed by its owner's pid */
#define INSTANCE_PREFIX	"instances/adreno-tsync."
/* For each CPU: about 4000 batches, which are read out twenty times a second */
#define BUFFER_KB	"2048"
/* Each gives at most a page. Then the caller gets its turn. */
#define MAX_READS	256
#define MAX_CPUS	64

/**
 * struct instance - the one instance
 * @path: its folder, or "" if there is none
 * @pipe: its trace_pipe
 * @text: what has been read but not yet parsed: never a whole line
 * @length: the bytes in @text
 * @hole: a loss whose end the next event will tell, if its type is set
 * @began_ns: when tracing was turned on
 * @newest_ns: the time of each CPU's last event
 * @damaged: how many events could not be parsed
 */
static struct instance {
	char path[128];
	int pipe;
	char text[65536];
	size_t length;
	struct item hole;
	u64 began_ns;
	u64 newest_ns[MAX_CPUS];
	u64 damaged;
} instance = { .pipe = -1 };

static PRINTF_LIKE(1, 2) const char *reason(const char *format, ...)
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
	       reason("cannot look into %s: %m", root);
}

/* A recorder that was killed leaves its instance tracing. One in use refuses to go. */
static void remove_orphans(const char *root)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/" INSTANCE_PREFIX "[1-9]*", root);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		pid_t owner = atoi(strrchr(found.gl_pathv[i], '.') + 1);

		if (owner == getpid() || (kill(owner, 0) && errno == ESRCH))
			rmdir(found.gl_pathv[i]);
	}
	globfree(&found);
}

static void remove_instance(void)
{
	if (instance.pipe >= 0)
		close(instance.pipe);
	if (*instance.path && rmdir(instance.path))
		warning("cannot remove %s: %m", instance.path);
	instance.pipe = -1;
	*instance.path = '\0';
}

static const char *set(const char *file, const char *value)
{
	return file_write(value, "%s/%s", instance.path, file) ?
	       reason("cannot write %s to %s/%s: %m", value, instance.path, file) : NULL;
}

static const char *turn_on(const char *const *events)
{
	for (; *events; events++)
		if (file_write("1", "%s/events/%s/enable", instance.path, *events) &&
		    errno != ENOENT)
			return reason("cannot enable %s: %m", *events);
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

static const char *open_pipe(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/trace_pipe", instance.path);
	instance.pipe = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return instance.pipe < 0 ? reason("cannot open %s: %m", path) : NULL;
}

const char *tracefs_start(enum trace_clock clock, bool batches)
{
	const char *problem = tracefs_obstacle(), *root = tracefs_root();

	if (problem)
		return problem;
	remove_orphans(root);
	snprintf(instance.path, sizeof(instance.path), "%s/" INSTANCE_PREFIX "%d", root, getpid());
	if (mkdir(instance.path, 0700)) {
		*instance.path = '\0';
		return reason("cannot make an instance in %s: %m", root);
	}
	atexit(remove_instance);

	/* All events start at one moment, so that no batch seems to lack one. */
	set_options();
	problem = set("tracing_on", "0") ?: set("trace_clock", word_for(clock_words, clock));
	problem = problem ?: set("buffer_size_kb", BUFFER_KB);
	problem = problem ?: turn_on(kgsl_counter_events);
	problem = problem ?: batches ? turn_on(kgsl_batch_events) : NULL;
	problem = problem ?: open_pipe();
	instance.began_ns = trace_clock_ns(clock);
	problem = problem ?: set("tracing_on", "1");
	if (problem)
		remove_instance();
	return problem;
}

static void take_line(const char *text, size_t length,
		      void (*take)(void *data, const struct item *item), void *data)
{
	struct item *hole = &instance.hole;
	struct ftrace_line line;
	enum ftrace_result result = ftrace_parse_line(text, length, &line);
	u64 *newest_ns;

	if (result == FTRACE_DAMAGED && !instance.damaged++)
		warning("leaving out an event of KGSL's: %s: %.*s", line.problem, (int)length, text);
	if (result != FTRACE_ITEM)
		return;

	newest_ns = &instance.newest_ns[(u32)line.item.cpu % MAX_CPUS];
	if (line.item.type == ITEM_LOST) {
		line.item.lost.events += hole->type ? hole->lost.events : 0;
		*hole = line.item;
		hole->lost.from_ns = *newest_ns ?: instance.began_ns;
		return;
	}
	if (hole->type) {
		/* At its start, so that the core doubts every batch that was in flight in it */
		hole->ns = hole->lost.from_ns;
		hole->lost.to_ns = line.item.ns;
		take(data, hole);
		hole->type = 0;
	}
	*newest_ns = line.item.ns;
	take(data, &line.item);
}

/* Returns 1 if more may be waiting. */
static int read_once(void (*take)(void *data, const struct item *item), void *data)
{
	ssize_t got = read(instance.pipe, instance.text + instance.length,
			   sizeof(instance.text) - instance.length);
	char *line = instance.text, *end, *newline;

	if (got < 0 && errno != EAGAIN && errno != EINTR)
		return failure("cannot read %s/trace_pipe: %m", instance.path);
	if (got <= 0)
		return 0;

	end = instance.text + instance.length + got;
	for (; (newline = memchr(line, '\n', end - line)); line = newline + 1)
		take_line(line, newline - line, take, data);
	instance.length = end - line;
	memmove(instance.text, line, instance.length);
	return 1;
}

int tracefs_read(void (*take)(void *data, const struct item *item), void *data)
{
	int result = instance.pipe >= 0;

	for (int i = 0; i < MAX_READS && result > 0; i++)
		result = read_once(take, data);
	return result < 0 ? -1 : 0;
}

int tracefs_stop(void (*take)(void *data, const struct item *item), void *data)
{
	int result = instance.pipe >= 0 && !set("tracing_on", "0");

	while (result > 0)
		result = read_once(take, data);
	if (instance.damaged > 1)
		warning("left out %llu events of KGSL's that could not be read", instance.damaged);
	remove_instance();
	return result;
}
