/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the processes that use the GPU, read from /proc while they still live */
#ifndef TOOL_PROCESS_H
#define TOOL_PROCESS_H

#include "trace/item.h"

/*
 * Looks up the process behind @item, if there is one. Returns true with an
 * ITEM_NAME in @name if that is new or has changed.
 */
bool process_notice(const struct item *item, struct item *name);

/* The last name that was noticed, or "". See text_printable(). */
const char *process_name(s32 pid);

/* The process of a living thread, or 0 */
s32 process_of_thread(s32 tid);

#endif /* TOOL_PROCESS_H */
