/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the module: times batches from KGSL's events while they arrive */
#ifndef DEVICE_LIVE_CORE_H
#define DEVICE_LIVE_CORE_H

#include "formats/item.h"

struct live_core;

/* @take gets each ITEM_BATCH and ITEM_FAULT, and an ITEM_CLOCK when the fit changes. */
struct live_core *live_core_create(void (*take)(void *data, const struct item *item), void *data);
void live_core_free(struct live_core *live);

void live_core_notice(struct live_core *live, const struct item *item);

/* Call often, so that the last batches before a pause are not held back. */
void live_core_advance(struct live_core *live, u64 now_ns);

#endif /* DEVICE_LIVE_CORE_H */
