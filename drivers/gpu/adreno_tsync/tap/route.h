/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The route
 *
 * KGSL's events reach the module by one of two routes. "By name" reads trace records
 * through perf hooks, and works with any KGSL. "Typed" takes the tracepoints' arguments
 * directly and costs less, but needs KGSL's headers (KGSL_SRC) at build time.
 *
 * The module always starts by name, and changes to typed once the audit has passed,
 * without losing or doubling an event. This file holds that state, and the reason for
 * it.
 */
#ifndef TSYNC_ROUTE_H
#define TSYNC_ROUTE_H

#include <linux/irq_work.h>

/* In the order in which the typed route takes over */
enum tsync_route_state {
	TSYNC_ROUTE_BY_NAME,	/* typed was refused, or is not built in */
	TSYNC_ROUTE_WAITING,	/* the audit needs events, and so a consumer */
	TSYNC_ROUTE_CHECKING,	/* perf delivers, and the probes are audited against it */
	TSYNC_ROUTE_HANDOVER,	/* the probes deliver; perf covers events already under way */
	TSYNC_ROUTE_TYPED,	/* the probes alone deliver */
};

/**
 * struct tsync_route - what the tracepoints consult. It has no lock: each is read once.
 * @state: enum tsync_route_state
 * @listening: KGSL is attached, and there is a consumer
 * @folded: each sync stands for its submitted event too
 */
struct tsync_route {
	int state;
	bool listening;
	bool folded;
};

extern struct tsync_route tsync_route;

static inline enum tsync_route_state tsync_route_state(void)
{
	return READ_ONCE(tsync_route.state);
}

/* @changed is queued after each change that calls for making or releasing something. */
void tsync_route_init(struct irq_work *changed);

/* Start afresh, while no probe or hook can run. */
void tsync_route_reset(enum tsync_route_state state);

/* The rest are for any context. This does nothing unless the state is @from. */
void tsync_route_move(enum tsync_route_state from, enum tsync_route_state to);

/* Stay by name, unless the probes have taken over. The strings are static; two may be NULL. */
void tsync_route_refuse(const char *why, const char *event, const char *field);

void tsync_route_fold(void);

/* The words for sysfs and the log */
#define TSYNC_ROUTE_TEXT	96
void tsync_route_describe(char *text, size_t size);

#endif /* TSYNC_ROUTE_H */
