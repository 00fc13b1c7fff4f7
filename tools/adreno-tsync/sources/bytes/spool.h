/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sorts any number of items by time in bounded memory, keeping the order of
 * equals. What does not fit goes to a temporary file in sorted runs.
 */
#ifndef SOURCES_BYTES_SPOOL_H
#define SOURCES_BYTES_SPOOL_H

#include "formats/item.h"

struct spool;

struct spool *spool_new(void);
void spool_free(struct spool *spool);
void spool_add(struct spool *spool, const struct item *item);

/* May be called again, and more may be added after it, though not during it. */
void spool_replay(struct spool *spool, void (*take)(void *data, const struct item *item),
		  void *data);

#endif /* SOURCES_BYTES_SPOOL_H */
