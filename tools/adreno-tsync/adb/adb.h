/* SPDX-License-Identifier: GPL-2.0 */
/* Running adb: the program that $ADB names, or the one on PATH */
#ifndef TOOL_ADB_H
#define TOOL_ADB_H

#include <kernel_shim.h>
#include <sys/types.h>

/**
 * struct adb - one run of adb
 * @pid: its process
 * @pipe: its standard output and error
 * @text: the start of what it has said
 * @length: the bytes in @text
 */
struct adb {
	pid_t pid;
	int pipe;
	char text[4096];
	size_t length;
};

/*
 * @serial may be NULL, and @input -1 for none. The arguments end with NULL. Ctrl-C
 * does not reach it. Exits if adb cannot be run.
 */
void adb_start(struct adb *adb, const char *serial, int input, const char *const *arguments);

/* Takes what it says within a tenth of a second. False once it has finished. */
bool adb_listen(struct adb *adb);

/* Waits for its end, which @abandon hastens. Returns its exit status. */
int adb_finish(struct adb *adb, bool abandon);

/* Passes on what it said, a line at a time, from @offset of its text. */
void adb_relay(const struct adb *adb, size_t offset);

#endif /* TOOL_ADB_H */
