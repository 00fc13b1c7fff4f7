// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/moduleparam.h>

#include "core/core.h"
#include "params.h"

#define MIN_ENTRIES	64
#define MAX_ENTRIES	(1 << 20)
#define MIN_HANG_MS	100
#define MAX_HANG_MS	3600000

struct tsync_params tsync_params = {
	.nominal_hz = TSYNC_DEFAULT_HZ,
	.max_batches = 10240,
	.queue_events = 2048,
	.ring_records = 2048,
	.hang_ms = TSYNC_DEFAULT_HANG_MS,
	.direct = TSYNC_DIRECT_IF_NAMED,
	.scalar_probes = true,
};

module_param_named(nominal_hz, tsync_params.nominal_hz, uint, 0400);
MODULE_PARM_DESC(nominal_hz, "The counter's expected frequency (19200000)");
module_param_named(max_batches, tsync_params.max_batches, uint, 0400);
MODULE_PARM_DESC(max_batches, "Batches that can be queued or in flight at once (10240)");
module_param_named(queue_events, tsync_params.queue_events, uint, 0400);
MODULE_PARM_DESC(queue_events, "KGSL events that can await processing, a power of two (2048)");
module_param_named(ring_records, tsync_params.ring_records, uint, 0400);
MODULE_PARM_DESC(ring_records, "Records in the ring, a power of two (2048)");
module_param_named(hang_ms, tsync_params.hang_ms, uint, 0400);
MODULE_PARM_DESC(hang_ms, "Give up on a batch after this long with no progress (60000)");
module_param_named(direct, tsync_params.direct, int, 0400);
MODULE_PARM_DESC(direct, "Read the register: 0 never, 1 yes, -1 if an overlay names it (-1)");
module_param_named(scalar_probes, tsync_params.scalar_probes, bool, 0400);
MODULE_PARM_DESC(scalar_probes, "Use the typed route, if built with KGSL_SRC (Y)");

static bool within(const char *name, long value, long low, long high)
{
	if (value >= low && value <= high)
		return true;
	pr_err("%s=%ld is not between %ld and %ld\n", name, value, low, high);
	return false;
}

static bool fits_a_ring(const char *name, unsigned int entries)
{
	if (is_power_of_2(entries))
		return within(name, entries, MIN_ENTRIES, MAX_ENTRIES);
	pr_err("%s=%u is not a power of two\n", name, entries);
	return false;
}

int tsync_params_check(void)
{
	const struct tsync_params *params = &tsync_params;

	if (within("nominal_hz", params->nominal_hz, TSYNC_MIN_HZ, TSYNC_MAX_HZ) &&
	    within("max_batches", params->max_batches, MIN_ENTRIES, MAX_ENTRIES) &&
	    within("hang_ms", params->hang_ms, MIN_HANG_MS, MAX_HANG_MS) &&
	    within("direct", params->direct, TSYNC_DIRECT_IF_NAMED, TSYNC_DIRECT_DERIVED) &&
	    fits_a_ring("queue_events", params->queue_events) &&
	    fits_a_ring("ring_records", params->ring_records))
		return 0;
	return -EINVAL;
}
