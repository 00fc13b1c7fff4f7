// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: adreno_tsync
 *
 * The module reports when each of KGSL's command batches ran, in CLOCK_MONOTONIC_RAW.
 * It only listens to KGSL's tracepoints, and never changes what KGSL does.
 *
 * tap/ takes KGSL's events, stamps them and queues them. The worker feeds them to
 * core/, which makes the records. out/ delivers those, as tracepoints and through two
 * devices.
 *
 * Locks, outermost first: attach, the tracer's event_mutex and tracepoints_mutex,
 * consumer, the CPU hotplug lock, tap, worker, timetable, queue, route.
 */
#include <linux/delay.h>
#include <linux/module.h>

#include "out/consumer.h"
#include "out/device.h"
#include "out/ring.h"
#include "params.h"
#include "worker.h"
#include "tap/attach.h"
#include "tap/direct.h"
#include "tap/hotplug.h"
#include "tap/latency.h"
#include "tap/tap.h"

/*
 * Enabled tracepoints do not pin the module, and the kernel empties ftrace's buffers
 * once it has gone. This gives their readers, which poll, time for the last records.
 */
#define LINGER_MS	1200

static int __init tsync_init(void)
{
	int err = tsync_params_check() ?: tsync_latency_measure() ?: tsync_ring_init();

	if (err)
		return err;
	tsync_direct_init();
	err = tsync_worker_init();
	if (err)
		goto err_direct;
	err = tsync_tap_init();
	if (err)
		goto err_worker;
	err = tsync_attach_init();
	if (err)
		goto err_tap;
	err = tsync_hotplug_init();
	if (err)
		goto err_attach;
	/* Last, because init could not unwind once someone has opened a device. */
	err = tsync_device_init();
	if (err)
		goto err_hotplug;
	tsync_consumer_serve(true);
	return 0;

err_hotplug:
	tsync_hotplug_exit();
err_attach:
	tsync_attach_exit();
err_tap:
	tsync_tap_exit();
err_worker:
	tsync_worker_exit();
err_direct:
	tsync_direct_exit();
	tsync_ring_exit();
	return err;
}

static void __exit tsync_exit(void)
{
	tsync_device_exit();
	/* While consumers are still served, so that they get the lost record. */
	tsync_attach_leave();
	if (tsync_consumer_count())
		msleep(LINGER_MS);
	tsync_consumer_serve(false);
	tsync_hotplug_exit();
	tsync_attach_exit();
	tsync_tap_exit();
	tsync_worker_exit();
	tsync_direct_exit();
	tsync_ring_exit();
}

module_init(tsync_init);
module_exit(tsync_exit);

MODULE_DESCRIPTION("Times Adreno KGSL command batches in CLOCK_MONOTONIC_RAW");
MODULE_LICENSE("GPL");
