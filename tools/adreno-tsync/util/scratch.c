// SPDX-License-Identifier: GPL-2.0
/* Temporary files, unlinked as soon as they are made */
#include <fcntl.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/scratch.h"

#define ANDROID_SCRATCH "/data/local/tmp"

const char *scratch_folder(void)
{
	const char *chosen = getenv("TMPDIR");

	if (chosen && *chosen)
		return chosen;
	if (access("/tmp", W_OK) && !access(ANDROID_SCRATCH, W_OK))
		return ANDROID_SCRATCH;
	return "/tmp";
}

int scratch_open(void)
{
	char *path = xasprintf("%s/adreno-tsync-XXXXXX", scratch_folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		die("cannot make a temporary file in %s: %s; set TMPDIR", scratch_folder(),
		    ERRNO_TEXT);
	unlink(path);
	free(path);
	return fd;
}

FILE *scratch_file(void)
{
	FILE *file = fdopen(scratch_open(), "w+");

	if (!file)
		die("cannot open a temporary file: %s", ERRNO_TEXT);
	return file;
}

static void NORETURN cannot_write(void)
{
	die("cannot write a temporary file in %s: %s; set TMPDIR", scratch_folder(), ERRNO_TEXT);
}

void scratch_flush(FILE *file)
{
	if (fflush(file) || ferror(file))
		cannot_write();
}

void scratch_write(int fd, const void *data, size_t size)
{
	while (size) {
		ssize_t written = write(fd, data, size);

		if (written < 0)
			cannot_write();
		data += written;
		size -= written;
	}
}
