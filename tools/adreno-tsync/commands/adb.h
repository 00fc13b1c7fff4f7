/* SPDX-License-Identifier: GPL-2.0 */
/* Running adb: the program that $ADB names, or the one on PATH */
#ifndef COMMANDS_ADB_H
#define COMMANDS_ADB_H

#include <kernel_shim.h>
#include <sys/types.h>

/**
 * struct adb - one run of adb
 * @pid: its process
 * @pipe: its standard output and error
 * @text: what it has said; if that is too much, its start and its end
 * @length: the bytes in @text
 */
struct adb {
	pid_t pid;
	int pipe;
	char text[16384];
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

/* Passes on what it said, but for lines that begin with @hidden, which may be NULL. */
void adb_relay(const struct adb *adb, const char *hidden);

#endif /* COMMANDS_ADB_H */
