// SPDX-License-Identifier: GPL-2.0
/*
 * adreno_tsync: KGSL's command batches in CLOCK_MONOTONIC_RAW.
 *
 *	KGSL's tracepoints -> tap -> intake -> queue -> pump (core) -> tracepoints, ring
 *
 * Locks, outermost first: attach, the tracer's event_mutex and tracepoints_mutex,
 * consumer, the CPU hotplug lock, tap, pump, queue.
 */
#include <linux/module.h>

#include "attach.h"
#include "consumer.h"
#include "device.h"
#include "direct.h"
#include "hotplug.h"
#include "latency.h"
#include "params.h"
#include "pump.h"
#include "queue.h"
#include "ring.h"
#include "tap.h"

static int __init tsync_init(void)
{
	int err = tsync_params_check() ?: tsync_latency_measure() ?: tsync_ring_init();

	if (err)
		return err;
	tsync_direct_init();
	err = tsync_queue_init();
	if (err)
		goto err_direct;
	err = tsync_pump_init();
	if (err)
		goto err_queue;
	err = tsync_tap_init();
	if (err)
		goto err_pump;
	err = tsync_attach_init();
	if (err)
		goto err_tap;
	err = tsync_hotplug_init();
	if (err)
		goto err_attach;
	/* Last, as an open file cannot be taken back. */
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
err_pump:
	tsync_pump_exit();
err_queue:
	tsync_queue_exit();
err_direct:
	tsync_direct_exit();
	tsync_ring_exit();
	return err;
}

static void __exit tsync_exit(void)
{
	tsync_consumer_serve(false);
	tsync_device_exit();
	tsync_hotplug_exit();
	tsync_attach_exit();
	tsync_tap_exit();
	tsync_pump_exit();
	tsync_queue_exit();
	tsync_direct_exit();
	tsync_ring_exit();
}

module_init(tsync_init);
module_exit(tsync_exit);

MODULE_DESCRIPTION("Times Adreno KGSL command batches in CLOCK_MONOTONIC_RAW");
MODULE_LICENSE("GPL");
