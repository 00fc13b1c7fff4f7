/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tap keeps a perf counter on each of KGSL's events and each CPU, and reports
 * the times when it could not.
 *
 * Creating or releasing a counter takes event_mutex, under which consumers come
 * and go. So counters are made ahead, disabled, and only switched for consumers.
 */
#ifndef TSYNC_TAP_H
#define TSYNC_TAP_H

#include "binding.h"

/* KGSL's events by type, and how to read them. An absent one has no call. */
struct tsync_kgsl {
	struct trace_event_call *calls[TSYNC_EVENT_TYPES];
	struct tsync_binding bindings[TSYNC_EVENT_TYPES];
};

enum tsync_cpu_change {
	TSYNC_CPU_CHANGING,	/* it is about to come or go: its counters are in doubt from now */
	TSYNC_CPU_ARRIVED,
	TSYNC_CPU_GONE,
};

int tsync_tap_init(void);
void tsync_tap_exit(void);

/* The caller serialises these three, and holds neither event_mutex nor the hotplug lock. */
int tsync_tap_attach(const struct tsync_kgsl *kgsl);
void tsync_tap_detach(void);
/* Replace dead counters, and make or release those that depend on a consumer. */
int tsync_tap_tend(void);

/* These may be called under either of those locks. */
void tsync_tap_enable(bool enable);
void tsync_tap_cpu(unsigned int cpu, enum tsync_cpu_change change);

#endif /* TSYNC_TAP_H */
