// SPDX-License-Identifier: GPL-2.0
/* Runs adb as a child process, and collects what it says */
#include <unistd.h>

#include "commands/adb.h"
#include "util/child.h"
#include "util/message.h"
#include "util/os.h"
#include "util/text.h"

#define MAX_ARGUMENTS	8
#define LISTEN_MS	100

void adb_start(struct adb *adb, const char *serial, int input, const char *const *arguments)
{
	const char *argv[MAX_ARGUMENTS + 4] = { getenv("ADB") ?: "adb", "-s", serial };
	const char **next = argv + (serial ? 3 : 1);
	struct child_files files;
	int ends[2];

	for (int i = 0; i < MAX_ARGUMENTS && arguments[i]; i++)
		*next++ = arguments[i];
	*next = NULL;
	if (os_pipe(ends))
		die("cannot make a pipe: %s", ERRNO_TEXT);

	files = (struct child_files){ input < 0 ? CHILD_NOTHING : input, ends[1], ends[1] };
	*adb = (struct adb){ .pipe = ends[0] };
	adb->pid = child_start((char *const *)argv, &files, true);
	if (adb->pid < 0)
		die("cannot run %s: %s. Install Android's platform tools, or set ADB to its path.",
		    *argv, ERRNO_TEXT);
	close(ends[1]);
}

bool adb_listen(struct adb *adb)
{
	char said[sizeof(adb->text) / 4];
	bool ended = child_ended(adb->pid);
	ssize_t got;

	/* The server that adb may start can keep the pipe open, so its end is not waited for. */
	if (!os_wait_readable(adb->pipe, ended ? 0 : LISTEN_MS))
		return !ended;
	got = read(adb->pipe, said, sizeof(said));
	if (got <= 0)
		return false;
	/* When it is full, drop its second quarter. */
	if (adb->length + got >= sizeof(adb->text)) {
		adb->length -= sizeof(said);
		memmove(adb->text + sizeof(said), adb->text + 2 * sizeof(said),
			adb->length - sizeof(said));
	}
	memcpy(adb->text + adb->length, said, got);
	adb->length += got;
	adb->text[adb->length] = '\0';
	return true;
}

int adb_finish(struct adb *adb, bool abandon)
{
	if (abandon)
		child_stop(adb->pid);
	close(adb->pipe);
	return child_wait(adb->pid);
}

void adb_relay(const struct adb *adb, const char *hidden)
{
	const char *line = adb->text;

	while (*(line += strspn(line, "\r\n"))) {
		int length = strcspn(line, "\r\n");

		if (!hidden || !text_begins(line, hidden))
			note("  %.*s", length, line);
		line += length;
	}
}
