// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "binding.h"
#include "direct.h"
#include "intake.h"
#include "latency.h"
#include "queue.h"
#include "scalar.h"

/* NTP slews BOOTTIME by at most 500 ppm, or 2 us in this time. A suspend has a power event. */
#define BOOT_OFFSET_LIFE_NS	(4 * NSEC_PER_MSEC)

/* BOOTTIME less MONOTONIC_RAW. The queue's lock guards it. */
static struct {
	s64 ns;
	u64 stale_ns;
} boot_offset;

/* Read here rather than in the pump, which may not run until after a suspend. */
static s64 boot_offset_at(u64 now_ns)
{
	if (now_ns >= boot_offset.stale_ns) {
		boot_offset.ns = ktime_to_ns(ktime_get_boottime());
		boot_offset.ns -= ktime_get_raw_ns();
		boot_offset.stale_ns = now_ns + BOOT_OFFSET_LIFE_NS;
	}
	return boot_offset.ns;
}

void tsync_intake(struct perf_event *counter, struct perf_sample_data *data, struct pt_regs *regs)
{
	u64 now_ns = ktime_get_raw_ns() - tsync_latency.counter_ns;
	const struct tsync_binding *binding = counter->overflow_handler_context;
	struct tsync_event *event = tsync_queue_begin(binding->type, now_ns);

	tsync_binding_decode(binding, data->raw->frag.data, event);
	switch (event->type) {
	case TSYNC_QUEUED:
	case TSYNC_CONTEXT_CREATE:
		event->task.pid = current->tgid;
		event->task.tid = current->pid;
		memcpy(event->task.comm, current->comm, sizeof(event->task.comm));
		break;
	case TSYNC_SUBMITTED:
		event->sample.boot_offset_ns = boot_offset_at(now_ns);
		break;
	case TSYNC_SYNC:
		tsync_scalar_compare(event);
		tsync_direct_sample(event);
		break;
	case TSYNC_GMU_SYNC:
		tsync_direct_sample(event);
		break;
	case TSYNC_READY:
		tsync_scalar_compare(event);
		break;
	case TSYNC_POWER:
		boot_offset.stale_ns = 0;
		break;
	}
	tsync_queue_push(event);
}
