/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The tap
 *
 * The tap is the module's connection to KGSL's tracepoints. It keeps a perf hook on
 * each of KGSL's events and each CPU, until typed probes take over, and reports the
 * times when it could not see.
 *
 * Creating or releasing a hook takes event_mutex, which is already held when a consumer
 * enables one of our tracepoints. So hooks are made ahead of time, disabled, and a
 * consumer only switches them on.
 */
#ifndef TSYNC_TAP_H
#define TSYNC_TAP_H

#include "tap/binding.h"

enum tsync_cpu_change {
	TSYNC_CPU_CHANGING,	/* it is about to come or go: its hooks are in doubt from now */
	TSYNC_CPU_ARRIVED,
	TSYNC_CPU_GONE,
};

int tsync_tap_init(void);
void tsync_tap_exit(void);

/* The caller serialises these three, and holds neither event_mutex nor the hotplug lock. */
int tsync_tap_attach(const struct tsync_kgsl *kgsl);
void tsync_tap_detach(void);
/* Replace dead hooks, and make or release what depends on a consumer or on the route. */
int tsync_tap_update(void);

/* These may be called under either of those locks. */
void tsync_tap_enable(bool enable);
void tsync_tap_cpu(unsigned int cpu, enum tsync_cpu_change change);

/* If KGSL was let go and has not been attached since, tell the consumers for how long. */
void tsync_tap_report_hole(void);

#endif /* TSYNC_TAP_H */
