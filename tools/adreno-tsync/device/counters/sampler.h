/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the hardware counters while the GPU works, and turns each two reads into an interval:
 * an item for each metric, or a SERIES_COUNTER_GAP. A read wakes the GPU, so there is none
 * while KGSL's events show it idle; without them, there are only a few a second. An interval is
 * held back until the batches around it have been timed.
 *
 * A read also restarts the GPU's idle timer, so it sleeps about one period later than it would
 * have. The first period's work after a sleep is not counted. Without events, an interval longer
 * than that timer may hold a sleep and is discarded, and a fault shows only if a counter jumps.
 *
 * The first use of a shader or texture counter drains the GPU, so slots are taken before the
 * recording begins.
 */
#ifndef DEVICE_COUNTERS_SAMPLER_H
#define DEVICE_COUNTERS_SAMPLER_H

#include "formats/item.h"

/**
 * struct sampler_request - what the user asked for
 * @list: metrics, sets and countables, joined by commas; NULL for no counters
 * @period_ns: the time between reads
 * @may_switch: KGSL's perfcounter switch may be turned on
 */
struct sampler_request {
	const char *list;
	u64 period_ns;
	bool may_switch;
};

struct sampler;

/* Takes the slots and the switch, which can stall the GPU. NULL after reporting why it cannot. */
struct sampler *sampler_open(const struct sampler_request *request);

/*
 * From now on, give sampler_notice() all of KGSL's batch and power events if @has_events, and the
 * module's records if @from_module. Intervals go to @take, with times in @clock.
 */
void sampler_start(struct sampler *sampler, enum trace_clock clock, bool has_events,
		   bool from_module, void (*take)(void *data, const struct item *item), void *data);
void sampler_notice(struct sampler *sampler, const struct item *item);

/* Call when every event up to @now_ns has been noticed. Returns when to call again. */
u64 sampler_step(struct sampler *sampler, u64 now_ns);

/*
 * Hands over the last intervals, says how many there were, and gives everything back. Returns
 * 0, or -1 if a read failed for good or the switch could not be restored, which was reported.
 */
int sampler_close(struct sampler *sampler);

#endif /* DEVICE_COUNTERS_SAMPLER_H */
