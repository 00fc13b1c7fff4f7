/* SPDX-License-Identifier: GPL-2.0 */
/* Temporary files that have no name, and so go with the process. Any failure exits. */
#ifndef UTIL_SCRATCH_H
#define UTIL_SCRATCH_H

#include <stdio.h>

/* $TMPDIR, /tmp or Android's /data/local/tmp. On Windows, os_start() gives $TMPDIR a default. */
const char *scratch_folder(void);

int scratch_open(void);
FILE *scratch_file(void);
void scratch_write(int fd, const void *data, size_t size);
/* Afterwards all that was written to @file can be read by its descriptor. */
void scratch_flush(FILE *file);

#endif /* UTIL_SCRATCH_H */
