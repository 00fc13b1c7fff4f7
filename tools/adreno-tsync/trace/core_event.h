/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_CORE_EVENT_H
#define TOOL_CORE_EVENT_H

#include "core/event.h"
#include "trace/item.h"

/* How abruptly time keeping may change the rate of a clock that it steers, such as BOOTTIME */
#define STEERED_SLEW_PPB 2000

/* The core's form of a KGSL event, which unlike the item's is free to change */
void core_event_from(struct tsync_event *event, u64 ns, const struct item_kgsl *kgsl);

#endif /* TOOL_CORE_EVENT_H */
