/* SPDX-License-Identifier: GPL-2.0 */
/* A Perfetto text config of the user's, looked into just enough to add ours to it */
#ifndef FORMATS_USER_CONFIG_H
#define FORMATS_USER_CONFIG_H

#include <kernel_shim.h>

#define USER_CONFIG_MAX_BYTES (1 << 20)

/**
 * struct user_config - the file, and where things are in it
 * @path: for messages
 * @text: all of it, with its duration_ms blanked out
 * @duration_ms: what that was; 0 is no limit
 * @duration_line: where it was, or 0 if there was none
 * @ftrace_at: the offset just inside its first ftrace_config's brace, or 0
 * @buffers: how many it defines
 * @fields: the names of its outermost fields, each followed by a line end
 * @sources: the names of its data sources, likewise
 */
struct user_config {
	const char *path;
	char *text;
	u64 duration_ms;
	int duration_line;
	size_t ftrace_at;
	u32 buffers;
	char *fields;
	char *sources;
};

/* Exits if @path cannot be read, or is no text config. Perfetto judges its fields later. */
void user_config_read(struct user_config *config, const char *path);

/* Whether @name is in @names, which is a config's @fields or @sources or NULL */
bool user_config_lists(const char *names, const char *name);

#endif /* FORMATS_USER_CONFIG_H */
