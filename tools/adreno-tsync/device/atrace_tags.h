/* SPDX-License-Identifier: GPL-2.0 */
/* Android's switches for who writes markers. There is one set for the whole system. */
#ifndef DEVICE_ATRACE_TAGS_H
#define DEVICE_ATRACE_TAGS_H

#include <kernel_shim.h>

/*
 * Turns on the graphics stack's markers, and those of @apps: package names joined by commas, or
 * NULL. Returns whether it changed anything. Tags that another has set are left as they are.
 */
bool atrace_start(const char *apps);

/* Both return 0, or -1 if they fail. */
int atrace_stop(void);
int atrace_read_tags(char *tags, size_t size);

#endif /* DEVICE_ATRACE_TAGS_H */
