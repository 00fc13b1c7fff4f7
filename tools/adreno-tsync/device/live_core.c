// SPDX-License-Identifier: GPL-2.0
#include "core/core.h"
#include "device/live_core.h"
#include "formats/core_event.h"
#include "formats/ftrace_line.h"
#include "util/memory.h"

#define MAX_BATCHES	10240
#define MAX_HELD	1024
#define HOLD_NS		(10 * NSEC_PER_MSEC)

struct live_core {
	struct tsync_core *core;
	void *memory;
	void (*take)(void *data, const struct item *item);
	void *data;
};

static void give_batch(void *data, const struct adreno_tsync_batch *batch)
{
	const struct live_core *live = data;

	live->take(live->data,
		   &(struct item){ batch->retired_ns, ITEM_BATCH, -1, .batch = *batch });
}

static void give_clock(void *data, const struct adreno_tsync_clock *clock)
{
	const struct live_core *live = data;

	live->take(live->data, &(struct item){ clock->sample_ns, ITEM_CLOCK, -1, .clock = *clock });
}

static void give_fault(void *data, const struct adreno_tsync_fault *fault)
{
	const struct live_core *live = data;

	live->take(live->data, &(struct item){ fault->fault_ns, ITEM_FAULT, -1, .fault = *fault });
}

struct live_core *live_core_create(void (*take)(void *data, const struct item *item), void *data)
{
	static const struct tsync_config config = {
		.nominal_hz = TSYNC_DEFAULT_HZ,
		.max_batches = MAX_BATCHES,
		.max_held = MAX_HELD,
		.hold_ns = HOLD_NS,
		.hang_ns = TSYNC_DEFAULT_HANG_MS * NSEC_PER_MSEC,
		.stamp_error_ns = FTRACE_ROUNDING_NS,
		.steered_ppb = TSYNC_STEERED_PPB,
	};
	struct live_core *live = xcalloc(1, sizeof(*live));
	const struct tsync_sink sink = {
		.batch = give_batch, .clock = give_clock, .fault = give_fault, .data = live
	};

	live->take = take;
	live->data = data;
	live->memory = xcalloc(1, tsync_core_size(&config));
	live->core = tsync_core_init(live->memory, &config, &sink);
	return live;
}

void live_core_free(struct live_core *live)
{
	if (live)
		free(live->memory);
	free(live);
}

void live_core_notice(struct live_core *live, const struct item *item)
{
	struct tsync_event event;

	if (item->type == ITEM_LOST) {
		tsync_core_lost(live->core, &item->lost, NULL);
	} else if (item->type == ITEM_KGSL) {
		core_event_from(&event, item->ns, &item->kgsl);
		tsync_core_event(live->core, &event);
	}
}

void live_core_advance(struct live_core *live, u64 now_ns)
{
	tsync_core_advance(live->core, now_ns - HOLD_NS);
}
