// SPDX-License-Identifier: GPL-2.0
#include <linux/timekeeping.h>

#include "tap/binding.h"
#include "tap/intake.h"
#include "tap/latency.h"
#include "tap/route.h"

/*
 * How long the BOOTTIME offset is cached. NTP moves it by at most 2 us in this time. A
 * suspend moves it further, but KGSL's power event then clears the cache.
 */
#define BOOT_OFFSET_LIFE_NS	(4 * NSEC_PER_MSEC)

/* BOOTTIME less MONOTONIC_RAW. The queue's lock guards it. */
static struct {
	s64 ns;
	u64 stale_ns;
} boot_offset;

/* Read here rather than in the worker, which may not run until after a suspend. */
s64 tsync_intake_boot_offset(u64 now_ns)
{
	if (now_ns >= boot_offset.stale_ns) {
		boot_offset.ns = ktime_to_ns(ktime_get_boottime());
		boot_offset.ns -= ktime_get_raw_ns();
		boot_offset.stale_ns = now_ns + BOOT_OFFSET_LIFE_NS;
	}
	return boot_offset.ns;
}

void tsync_intake_forget_boot_offset(void)
{
	boot_offset.stale_ns = 0;
}

void tsync_intake_record(struct perf_event *hook, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	const struct tsync_binding *binding = hook->overflow_handler_context;
	enum tsync_route_state state = tsync_route_state();
	struct tsync_event *event;

	if (unlikely(state >= TSYNC_ROUTE_HANDOVER) &&
	    (state == TSYNC_ROUTE_TYPED || tsync_audit_delivered(binding->type)))
		return;

	event = tsync_queue_begin(binding->type, ktime_get_raw_ns() - tsync_latency.perf_hook_ns);
	tsync_binding_decode(binding, data->raw->frag.data, event);
	if (unlikely(state == TSYNC_ROUTE_CHECKING))
		tsync_audit_compare(event);
	tsync_intake_finish(event, event->type);
}

void tsync_intake_reading(const struct tsync_reading *reading)
{
	enum tsync_route_state state = tsync_route_state();
	bool deliver = reading->deliver && !reading->faulted;
	struct tsync_event *event;

	if (state == TSYNC_ROUTE_CHECKING || state == TSYNC_ROUTE_HANDOVER)
		tsync_audit_note(reading, deliver);
	if (deliver) {
		event = tsync_queue_begin(reading->event.type, reading->event.ns);
		*event = reading->event;
		tsync_intake_finish(event, event->type);
	} else if (state == TSYNC_ROUTE_TYPED) {
		pr_warn_once("KGSL_SRC misreads %s, which is ignored; load with scalar_probes=0\n",
			     tsync_event_name(reading->event.type));
	}
}
