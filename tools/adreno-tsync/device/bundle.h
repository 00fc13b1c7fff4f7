/* SPDX-License-Identifier: GPL-2.0 */
/* A gzipped tar file of one folder. It carries no owner, date or host name. Any failure exits. */
#ifndef DEVICE_BUNDLE_H
#define DEVICE_BUNDLE_H

#include <zlib.h>

#include "util/output.h"

struct bundle {
	struct output *output;
	gzFile gzip;
};

void bundle_open(struct bundle *bundle, const char *path);
void bundle_add(struct bundle *bundle, const char *name, const void *data, size_t size);

/* Adds all that has been written to @file. */
void bundle_add_file(struct bundle *bundle, const char *name, FILE *file);
void bundle_commit(struct bundle *bundle);

#endif /* DEVICE_BUNDLE_H */
