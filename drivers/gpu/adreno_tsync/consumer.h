/* SPDX-License-Identifier: GPL-2.0 */
/* Each enabled tracepoint and each open file is a consumer. With none, nothing runs. */
#ifndef TSYNC_CONSUMER_H
#define TSYNC_CONSUMER_H

#include <linux/types.h>

/* Always returns 0. These are also tracepoint hooks, so they run under event_mutex. */
int tsync_consumer_get(void);
void tsync_consumer_put(void);

/* Our events can be enabled before the module's init has run, and after its exit has. */
void tsync_consumer_serve(bool serve);

unsigned int tsync_consumer_count(void);

#endif /* TSYNC_CONSUMER_H */
