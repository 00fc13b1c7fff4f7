/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FORMATS_CORE_EVENT_H
#define FORMATS_CORE_EVENT_H

#include "core/event.h"
#include "formats/item.h"

/* The core's form of a KGSL event, which unlike the item's is free to change */
void core_event_from(struct tsync_event *event, u64 ns, const struct item_kgsl *kgsl);

#endif /* FORMATS_CORE_EVENT_H */
