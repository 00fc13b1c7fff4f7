/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files that appear whole or not at all. Until output_commit() the data goes to
 * a temporary file beside the target, which an exit or a fatal signal removes.
 * "-", a device, a pipe, or a link to a file that is already open for writing, such as
 * /dev/stdout, is written through. Any failure exits.
 */
#ifndef UTIL_OUTPUT_H
#define UTIL_OUTPUT_H

#include <stdio.h>

#include "util/macros.h"

/**
 * struct output - a file being written
 * @file: write here; errors are checked at the commit
 * @name: for messages
 * @target: the path with links resolved, or NULL if it is written directly
 * @temporary: where @file is meanwhile
 * @next: another unfinished one
 */
struct output {
	FILE *file;
	const char *name;
	char *target;
	char *temporary;
	struct output *next;
};

struct output *output_open(const char *path);
void output_commit(struct output *output);

/*
 * A write failed with @error, and what came before cannot be had again. Keeps that beside
 * the target under a name of its own, says so, and exits.
 */
void output_keep_part(struct output *output, int error) ATTRIBUTE(__noreturn__);

/*
 * Puts a whole file at @path, and has it reach the disk. This one does not exit: it returns 0, or
 * -1 with errno set and nothing left behind.
 */
int output_save(const char *path, const void *bytes, size_t size);

/* Exits if output_open() would, and leaves @path as it is. */
void output_probe(const char *path);

/* Exits with a usage error if writing @path would destroy @input_path. */
void output_refuse_input(const char *path, const char *input_path);

/* Exits with a usage error if @path is "-" and that is a terminal: for binary formats. */
void output_refuse_terminal(const char *path);

#endif /* UTIL_OUTPUT_H */
