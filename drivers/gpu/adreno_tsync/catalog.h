/* SPDX-License-Identifier: GPL-2.0 */
/* Finds KGSL's trace events, whether it is built in or a module. */
#ifndef TSYNC_CATALOG_H
#define TSYNC_CATALOG_H

#include <linux/module.h>
#include <linux/trace_events.h>

typedef void (*tsync_catalog_fn)(struct trace_event_call *call, void *data);

/*
 * Call @visit on each, with the tracer's event_mutex held. One caller at a time.
 * Module notifiers have yet to be told of the going of any event that it visits.
 */
int tsync_catalog_scan(tsync_catalog_fn visit, void *data);

bool tsync_catalog_is_kgsl(const struct module *module);

#endif /* TSYNC_CATALOG_H */
