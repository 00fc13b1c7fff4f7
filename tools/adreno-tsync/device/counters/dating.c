// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "core/core.h"
#include "device/counters/dating.h"

void dating_offer(struct dating *dating, const struct anchor *anchor)
{
	if (anchor->ns <= dating->call.to) {
		if (anchor->ns > dating->before.ns)
			dating->before = *anchor;
	} else if (!dating->after.ns || anchor->ns < dating->after.ns) {
		dating->after = *anchor;
	}
}

/*
 * How wrong @ns can be, if it was worked out from ticks. Each end is rounded to a tick, and
 * both the measured rate and the true one can be as far from nominal as a slewed clock is.
 */
static double slack_ns(double ns, double ns_per_tick)
{
	return fabs(ns) * 2 * TSYNC_STEERED_PPB / NSEC_PER_SEC + 2 * ns_per_tick;
}

/* Batches can carry the low 32 bits alone. */
static double ns_after(const struct anchor *anchor, u64 ticks, double ns_per_tick)
{
	return (s32)(ticks - anchor->ticks) * ns_per_tick;
}

/* Widens @span to what @anchor allows, unless ALWAYSON may have stepped between it and the read. */
static void allow_for(struct span *span, const struct dating *dating, const struct anchor *anchor,
		      const struct activity *activity, double ns_per_tick)
{
	struct span between = { min_t(u64, anchor->ns, dating->call.from),
				max_t(u64, anchor->ns, dating->call.to) };
	double first_ns = ns_after(anchor, dating->first_ticks, ns_per_tick);
	double last_ns = ns_after(anchor, dating->last_ticks, ns_per_tick);

	if (!anchor->ns || activity_upset(activity, between))
		return;
	first_ns -= anchor->error_ns + slack_ns(first_ns, ns_per_tick);
	last_ns += anchor->error_ns + slack_ns(last_ns, ns_per_tick);
	span->from = min_t(u64, span->from, anchor->ns + (s64)fmax(first_ns, -(double)anchor->ns));
	span->to = max_t(u64, span->to, anchor->ns + (s64)fmax(last_ns, -(double)anchor->ns));
}

struct span dating_span(const struct dating *dating, const struct activity *activity,
			double ns_per_tick)
{
	struct span span = { TSYNC_NEVER, 0 };

	/* If ALWAYSON stepped unseen, one of the two is still right. */
	allow_for(&span, dating, &dating->before, activity, ns_per_tick);
	allow_for(&span, dating, &dating->after, activity, ns_per_tick);
	span.from = max_t(u64, span.from, dating->call.from);
	span.to = min_t(u64, span.to, dating->call.to);
	/*
	 * Later drivers add a total of their own to an a6xx's ALWAYSON, which then fits no
	 * batch.
	 */
	return span.from < span.to ? span : dating->call;
}

double dating_between(const struct dating *from, const struct dating *to, double ns_per_tick)
{
	double ns = ((double)(s64)(to->first_ticks - from->first_ticks) +
		     (double)(s64)(to->last_ticks - from->last_ticks)) / 2 * ns_per_tick;
	double slack = slack_ns(ns, ns_per_tick);

	if (ns + slack < to->call.from - from->call.to ||
	    ns - slack > to->call.to - from->call.from)
		return 0;
	return fmax(ns, 0);
}
