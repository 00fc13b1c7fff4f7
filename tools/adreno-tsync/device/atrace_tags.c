// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "device/atrace_tags.h"
#include "formats/atrace.h"
#include "util/child.h"
#include "util/message.h"
#include "util/scratch.h"

#define ATRACE		"/system/bin/atrace"
#define GETPROP		"/system/bin/getprop"
#define TAGS_PROPERTY	"debug.atrace.tags.enableflags"

/* Returns 0, or -1 if it failed. What it prints goes to @output, if that is not -1. */
static int run(const char *const *argv, int output)
{
	struct child_files files = { CHILD_NOTHING, output < 0 ? CHILD_NOTHING : output, -1 };
	pid_t pid = child_start((char *const *)argv, &files, true);

	return pid < 0 || child_wait(pid) ? -1 : 0;
}

int atrace_read_tags(char *tags, size_t size)
{
	int output = scratch_open();
	ssize_t got = run((const char *[]){ GETPROP, TAGS_PROPERTY, NULL }, output) ?:
		      pread(output, tags, size - 1, 0);

	close(output);
	tags[got < 0 ? 0 : got] = '\0';
	tags[strcspn(tags, "\n ")] = '\0';
	return got < 0 ? -1 : 0;
}

/* Without --only_userspace, atrace would change the buffer too. */
int atrace_stop(void)
{
	return run((const char *[]){ ATRACE, "--async_stop", "--only_userspace", NULL }, -1);
}

bool atrace_start(const char *apps)
{
	static const char *const categories[] = { ATRACE_CATEGORIES };
	const char *argv[ARRAY_SIZE(categories) + 6] = {
		ATRACE, "--async_start", "--only_userspace", "-a", apps
	};
	char tags[32];

	if (access(ATRACE, X_OK)) {
		if (apps)
			warning("--app does nothing here: there is no " ATRACE);
		return false;
	}
	if (atrace_read_tags(tags, sizeof(tags)) || strtoull(tags, NULL, 0)) {
		warning("Android's markers are left as another has set them, so some may be missing. %s",
			"If nobody needs that, run 'atrace --async_stop --only_userspace' first");
		return false;
	}
	memcpy(argv + (apps ? 5 : 3), categories, sizeof(categories));
	if (run(argv, -1))
		warning("atrace failed, so Android may write no markers");
	return true;
}
