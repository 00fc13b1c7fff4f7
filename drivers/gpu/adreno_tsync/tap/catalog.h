/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The catalog
 *
 * The catalog finds KGSL's trace events, whether KGSL is built in or a module. It
 * assumes only that they are in the trace system "kgsl". It enables and changes none of
 * them.
 */
#ifndef TSYNC_CATALOG_H
#define TSYNC_CATALOG_H

#include <linux/module.h>
#include <linux/trace_events.h>

typedef void (*tsync_catalog_fn)(struct trace_event_call *call, void *data);

/*
 * Call @visit on each of KGSL's events, with the tracer's event_mutex held. One caller
 * at a time. If the module of a visited event leaves, our module notifier is sure to
 * hear of it afterwards.
 */
int tsync_catalog_scan(tsync_catalog_fn visit, void *data);

bool tsync_catalog_is_kgsl(const struct module *module);

#endif /* TSYNC_CATALOG_H */
