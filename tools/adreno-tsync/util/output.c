// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/arguments.h"
#include "util/memory.h"
#include "util/output.h"

/* A shell gives process substitutions descriptors up to 63. */
#define MAX_INHERITED 256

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

	if (!owner)
		atexit(discard_unfinished);
	owner = getpid();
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

/* The descriptor that a name such as /dev/stdout or /dev/fd/3 leads to, or -1 */
static int inherited_descriptor(const struct stat *target)
{
	struct stat status;

	for (int fd = STDOUT_FILENO; fd < MAX_INHERITED; fd++)
		if (!fstat(fd, &status) && status.st_dev == target->st_dev &&
		    status.st_ino == target->st_ino && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
			return fd;
	return -1;
}

/* For a name that is a link, a device or a pipe. None of those is ever replaced. */
static FILE *open_through(struct output *output, const char *path)
{
	struct stat target;
	int fd;

	if (stat(path, &target))
		return fopen(path, "we");
	fd = inherited_descriptor(&target);
	if (fd >= 0)
		return fd == STDOUT_FILENO ? stdout : fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w");
	if (!S_ISREG(target.st_mode) || !target.st_nlink)
		return fopen(path, "we");
	return access(path, W_OK) ? NULL : open_temporary(output, path, target.st_mode & 0777);
}

struct output *output_open(const char *path)
{
	struct output *output = xcalloc(1, sizeof(*output));
	struct stat old;

	output->name = path;
	if (!strcmp(path, "-")) {
		output->name = "standard output";
		output->file = stdout;
	} else if (lstat(path, &old)) {
		output->file = open_temporary(output, path, default_mode());
	} else if (!S_ISREG(old.st_mode)) {
		output->file = open_through(output, path);
	} else if (!access(path, W_OK)) {
		output->file = open_temporary(output, path, old.st_mode & 0777);
	}
	if (!output->file)
		die("cannot write %s: %s", path, ERRNO_TEXT);
	return output;
}

static void forget(struct output *output)
{
	struct output **link = &unfinished;

	while (*link && *link != output)
		link = &(*link)->next;
	if (*link)
		*link = output->next;
	free(output->target);
	free(output->temporary);
	free(output);
}

void output_commit(struct output *output)
{
	if (fflush(output->file) || ferror(output->file) ||
	    (output->file != stdout && fclose(output->file)) ||
	    (output->target && rename(output->temporary, output->target)))
		die("cannot write %s: %s", output->name, ERRNO_TEXT);
	forget(output);
}

int output_save(const char *path, const void *bytes, size_t size)
{
	struct output *output = xcalloc(1, sizeof(*output));
	FILE *file = open_temporary(output, path, default_mode());
	bool saved = file && fwrite(bytes, 1, size, file) == size && !fflush(file) &&
		     !fsync(fileno(file)) && !rename(output->temporary, output->target);
	int error = errno;

	if (file)
		fclose(file);
	if (file && !saved)
		unlink(output->temporary);
	forget(output);
	errno = error;
	return saved ? 0 : -1;
}

/* The first of "NAME.part", "NAME.part2" and so on that is free */
static char *part_name(const char *target)
{
	char *name = xasprintf("%s.part", target);
	struct stat status;

	for (int number = 2; !lstat(name, &status); number++) {
		free(name);
		name = xasprintf("%s.part%d", target, number);
	}
	return name;
}

void output_keep_part(struct output *output, int error)
{
	struct stat status;
	char *kept;

	failure("cannot write %s: %s", output->name, strerror(error));
	if (!output->target || fstat(fileno(output->file), &status) || !status.st_size)
		exit(EXIT_FAILURE);
	/* If the disk has room again, the exit's flush must not add to the file after a hole. */
	close(fileno(output->file));
	kept = part_name(output->target);
	/* A full disk may have no room for another name either. */
	if (rename(output->temporary, kept))
		kept = xasprintf("%s", output->temporary);
	forget(output);
	note("the first %lld bytes are kept as %s, which can be read", (long long)status.st_size,
	     kept);
	exit(EXIT_FAILURE);
}

void output_probe(const char *path)
{
	struct output *output;
	struct stat old;

	/* Closing a pipe would end it for its reader. */
	if (!strcmp(path, "-") || (!stat(path, &old) && S_ISFIFO(old.st_mode)))
		return;
	output = output_open(path);
	if (output->file != stdout)
		fclose(output->file);
	if (output->temporary)
		unlink(output->temporary);
	forget(output);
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
