/* SPDX-License-Identifier: GPL-2.0 */
/* The names of processes and threads, read from /proc while they still live */
#ifndef DEVICE_PROCESS_H
#define DEVICE_PROCESS_H

#include "formats/item.h"

/*
 * Looks up the process behind @item, if there is one. Returns true with an
 * ITEM_NAME in @name if that is new or has changed.
 */
bool process_notice(const struct item *item, struct item *name);

/* The same for the thread that a trace event fired in at @ns. Its ITEM_NAME gives its process. */
bool thread_notice(const struct item_task *task, u64 ns, struct item *name);

/* The thread has died. If its id is used again, that is news. */
void thread_forget(s32 tid);

/* The last name that was noticed, or "". See text_printable(). */
const char *process_name(s32 pid);

/* The process of a thread that was noticed, or 0 */
s32 process_of_thread(s32 tid);

#endif /* DEVICE_PROCESS_H */
