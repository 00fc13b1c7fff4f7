// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "util/memory.h"
#include "util/output.h"

#define ANDROID_SCRATCH "/data/local/tmp"

static struct output *unfinished;
static pid_t owner;

static void discard_unfinished(void)
{
	/* A forked child must leave its parent's files alone. */
	if (getpid() != owner)
		return;
	for (const struct output *output = unfinished; output; output = output->next)
		unlink(output->temporary);
}

static void discard_and_raise(int number)
{
	discard_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

static void discard_at_exit(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ };
	struct sigaction action;

	if (owner)
		return;
	owner = getpid();
	atexit(discard_unfinished);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &action) && action.sa_handler == SIG_DFL)
			signal(fatal[i], discard_and_raise);
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static FILE *open_temporary(struct output *output, const char *path, mode_t mode)
{
	const char *slash;
	int fd;

	output->target = realpath(path, NULL) ?: xasprintf("%s", path);
	slash = strrchr(output->target, '/');
	output->temporary = xasprintf("%.*s.adreno-tsync-XXXXXX",
				      slash ? (int)(slash + 1 - output->target) : 0,
				      output->target);
	discard_at_exit();
	fd = mkostemp(output->temporary, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	output->next = unfinished;
	unfinished = output;
	/* Some file systems, such as a device's /sdcard, have no modes to set. */
	fchmod(fd, mode);
	return fdopen(fd, "w");
}

struct output *output_open(const char *path)
{
	struct output *output = xcalloc(1, sizeof(*output));
	struct stat old;

	output->name = path;
	if (!strcmp(path, "-")) {
		output->name = "standard output";
		output->file = stdout;
	} else if (stat(path, &old)) {
		output->file = open_temporary(output, path, default_mode());
	} else if (!S_ISREG(old.st_mode)) {
		output->file = fopen(path, "we");
	} else if (!access(path, W_OK)) {
		output->file = open_temporary(output, path, old.st_mode & 0777);
	}
	if (!output->file)
		die("cannot write %s: %m", path);
	return output;
}

void output_commit(struct output *output)
{
	struct output **link = &unfinished;

	if (fflush(output->file) || ferror(output->file) ||
	    (output->file != stdout && fclose(output->file)) ||
	    (output->target && rename(output->temporary, output->target)))
		die("cannot write %s: %m", output->name);

	while (*link && *link != output)
		link = &(*link)->next;
	if (*link)
		*link = output->next;
	free(output->target);
	free(output->temporary);
	free(output);
}

void output_refuse_input(const char *path, const char *input_path)
{
	struct stat to, from;

	if (!strcmp(path, "-") || stat(path, &to) || !S_ISREG(to.st_mode))
		return;
	if (strcmp(input_path, "-") ? stat(input_path, &from) : fstat(STDIN_FILENO, &from))
		return;
	if (to.st_dev == from.st_dev && to.st_ino == from.st_ino)
		usage_error("%s is also the input: choose another name for the output", path);
}

void output_refuse_terminal(const char *path)
{
	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		usage_error("this output is binary: redirect it, or name a file with -o");
}

static const char *scratch_folder(void)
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
		die("cannot make a temporary file in %s: %m; set TMPDIR", scratch_folder());
	unlink(path);
	free(path);
	return fd;
}

void scratch_write(int fd, const void *data, size_t size)
{
	while (size) {
		ssize_t written = write(fd, data, size);

		if (written < 0)
			die("cannot write a temporary file in %s: %m; set TMPDIR",
			    scratch_folder());
		data += written;
		size -= written;
	}
}
