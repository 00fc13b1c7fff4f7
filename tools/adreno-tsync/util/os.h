/* SPDX-License-Identifier: GPL-2.0 */
/* What the portable commands need of the operating system, where systems differ */
#ifndef UTIL_OS_H
#define UTIL_OS_H

#include <kernel_shim.h>
#include <time.h>

u64 clock_ns(clockid_t clock);

/* pipe(), with ends that other programs do not inherit. Exits on failure. */
void os_pipe(int ends[2]);

/* This process's variables, in the form that posix_spawn() takes */
char **os_environment(void);

/* The program that opens a link in the desktop's browser */
const char *os_link_opener(void);

/* memchr() from the end: the last @byte among the @size at @memory, or NULL */
const char *find_last_byte(const char *memory, char byte, size_t size);

#endif /* UTIL_OS_H */
