/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions of POSIX that the tool uses, and that Windows' C library lacks or gets wrong.
 * A build for Windows includes this before every file.
 */
#ifndef UTIL_WINDOWS_LIBC_H
#define UTIL_WINDOWS_LIBC_H

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define O_CLOEXEC	O_NOINHERIT
#define fsync		_commit
#define lstat		stat
#define putc_unlocked	putc
/* The C library is MinGW's own here, and to gcc plain "printf" would mean Microsoft's. */
#define __printf__	__MINGW_PRINTF_FORMAT
#define isatty		windows_isatty
#define open		windows_open_to_read
#define strerror	windows_strerror

/* As on Linux. By default Windows allows a path only 260 characters. */
#define PATH_SIZE 4096

/* An errno for an error of Windows' own, which strerror() then has Windows describe */
#define WINDOWS_ERRNO(code) (0x10000 + (int)(code))

int isatty(int fd);
/* For reading alone, whatever the @flags */
int open(const char *path, int flags);
char *strerror(int error);

void *memmem(const void *text, size_t size, const void *wanted, size_t wanted_size);
char *stpcpy(char *to, const char *from);
char *strsep(char **rest, const char *separators);
ssize_t pread(int fd, void *to, size_t size, off_t offset);
/* The file can be renamed or unlinked while it is open. */
int mkostemp(char *template, int flags);
char *mkdtemp(char *template);
/* @resolved must be NULL. */
char *realpath(const char *path, char *resolved);

/* Sets errno from GetLastError(), and returns -1. */
int windows_failure(void);

/* CreateFile() that bars nobody from the file, and sets errno */
void *windows_open(const char *path, unsigned int access, unsigned int creation);

#endif /* UTIL_WINDOWS_LIBC_H */
