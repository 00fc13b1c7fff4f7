// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/arguments.h"
#include "util/memory.h"
#include "util/os.h"
#include "util/output.h"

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

static FILE *open_temporary(struct output *output, const char *path)
{
	int fd;

	output->target = realpath(path, NULL) ?: xasprintf("%s", path);
	output->temporary = xasprintf("%.*s.adreno-tsync-XXXXXX",
				      (int)(path_name(output->target) - output->target),
				      output->target);
	if (!owner)
		atexit(discard_unfinished);
	owner = getpid();
	os_on_fatal_signal(discard_unfinished);
	fd = mkostemp(output->temporary, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	output->next = unfinished;
	unfinished = output;
	os_draft_begin(fd, output->temporary, output->target);
	return fdopen(fd, "w");
}

struct output *output_open(const char *path)
{
	struct output *output = xcalloc(1, sizeof(*output));

	output->name = path;
	if (!strcmp(path, "-")) {
		output->name = "standard output";
		output->file = stdout;
	} else if (os_takes_draft(path, &output->file)) {
		output->file = open_temporary(output, path);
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
	    (output->target ? os_draft_finish(output->file, output->temporary, output->target) :
			      output->file != stdout && fclose(output->file)))
		die("cannot write %s: %s", output->name, ERRNO_TEXT);
	forget(output);
}

int output_save(const char *path, const void *bytes, size_t size)
{
	struct output *output = xcalloc(1, sizeof(*output));
	FILE *file = open_temporary(output, path);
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
	if (strcmp(path, "-") && os_same_file(path, strcmp(input_path, "-") ? input_path : NULL))
		usage_error("%s is also the input: choose another name for the output", path);
}

void output_refuse_terminal(const char *path)
{
	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		usage_error("this output is binary: redirect it, or name a file with -o");
}
