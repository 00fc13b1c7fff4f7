/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The core
 *
 * The core turns KGSL's events into one record for each batch, with CPU times and an
 * error bound. The module and the tool both build it. Its parts are the tracker, which
 * matches each batch's events; the clock, which learns how ticks of the GPU's always-on
 * counter map to time; and the placer, which applies that map to a batch. "The counter"
 * always means that one.
 *
 * It has no I/O, locks, floats or allocation. The caller gives it memory, serialises
 * all calls, and feeds it events in the order in which they happened. Any event may be
 * missing, repeated or nonsense. Records come back through the sink, from inside those
 * calls, in the time base of the events.
 */
#ifndef TSYNC_CORE_H
#define TSYNC_CORE_H

#include "event.h"

#define TSYNC_DEFAULT_HZ	19200000
#define TSYNC_MIN_HZ		1000000
#define TSYNC_MAX_HZ		1000000000
#define TSYNC_NEVER		(~0ULL)
/* A held batch needs the stakes from its start, and the clock keeps only two seconds for sure. */
#define TSYNC_MAX_HOLD_NS	1500000000ULL
/* The kernel slews BOOTTIME and MONOTONIC by up to 500 ppm. 25 more are allowed for the crystal. */
#define TSYNC_STEERED_PPB	525000
/* How long to wait for a batch to retire. It is generous, as compute batches run for seconds. */
#define TSYNC_DEFAULT_HANG_MS	60000

struct tsync_core;
struct tsync_hole;

/**
 * struct tsync_sink - where the core's results go. Any callback may be NULL.
 * @submit: a batch went to the GPU; only its CPU side is filled in
 * @batch: a batch's one final record
 * @clock: the fit or the verdict changed
 * @lost: something was lost
 * @fault: the GPU faulted, and is back or is not expected back
 * @sample: the clock accepted a sample, taken at ns and late_ns above the fit
 * @data: the first argument of each
 */
struct tsync_sink {
	void (*submit)(void *data, const struct adreno_tsync_batch *batch);
	void (*batch)(void *data, const struct adreno_tsync_batch *batch);
	void (*clock)(void *data, const struct adreno_tsync_clock *clock);
	void (*lost)(void *data, const struct adreno_tsync_lost *lost);
	void (*fault)(void *data, const struct adreno_tsync_fault *fault);
	void (*sample)(void *data, u64 ns, s64 late_ns);
	void *data;
};

/**
 * struct tsync_config - the core's limits, and what is known of its input
 * @nominal_hz: the expected frequency, TSYNC_MIN_HZ to TSYNC_MAX_HZ. If the
 *	first samples contradict it, the core measures the true one.
 * @max_batches: batches queued or in flight at once, at least 1. There is room for
 *	as many live contexts, and never for fewer than KGSL can have.
 * @max_held: retired batches waiting for later samples, at least 1
 * @hold_ns: how long after its retired event one may wait, up to TSYNC_MAX_HOLD_NS
 * @look_ahead: hold a batch until every sample that can tighten its bound has come. If
 *	false, it is released at the first sample after it.
 * @hang_ns: give up on a batch whose context makes no progress for this long; 0 for never
 * @stamp_error_ns: how far rounding or correction can have moved an event's time
 * @steered_ppb: if the events' clock is slewed, how far from nominal that can make the
 *	counter seem to run at any moment; 0 for MONOTONIC_RAW
 */
struct tsync_config {
	u32 nominal_hz;
	u32 max_batches;
	u32 max_held;
	u64 hold_ns;
	bool look_ahead;
	u64 hang_ns;
	u32 stamp_error_ns;
	u32 steered_ppb;
};

/**
 * struct tsync_stats - totals since tsync_core_init()
 * @events: events taken
 * @batches: records given
 * @doubtful: records with an ADRENO_TSYNC_Q_DOUBTFUL flag, unless skipped or cut short
 * @never_retired: records of batches that did not retire, unless cut short
 * @cut_short: records of batches that were given up early
 * @no_submit: records of batches that retired with no submitted event
 * @never_submitted: queued objects that KGSL dropped, such as expired markers; no record
 * @repeated: retired events of batches that already had their record
 * @implausible: batches whose ticks broke causality
 * @samples: clock samples accepted
 * @outliers: clock samples rejected
 * @epochs: lives of the counter
 * @lost_events: events known to be lost
 * @lost_batches: batches known to have no record
 * @blind_intervals: times that a CPU was unwatched
 */
struct tsync_stats {
	u64 events;
	u64 batches;
	u64 doubtful;
	u64 never_retired;
	u64 cut_short;
	u64 no_submit;
	u64 never_submitted;
	u64 repeated;
	u64 implausible;
	u64 samples;
	u64 outliers;
	u64 epochs;
	u64 lost_events;
	u64 lost_batches;
	u64 blind_intervals;
};

/* Add a record to the totals. The core uses these two, and so can a reader of stored records. */
static inline void tsync_stats_add_batch(struct tsync_stats *stats, u32 quality)
{
	stats->batches++;
	stats->cut_short += !!(quality & ADRENO_TSYNC_Q_CUT_SHORT);
	if (!quality || quality & (ADRENO_TSYNC_Q_SKIPPED | ADRENO_TSYNC_Q_CUT_SHORT))
		return;
	stats->doubtful += !!(quality & ADRENO_TSYNC_Q_DOUBTFUL);
	stats->never_retired += !!(quality & ADRENO_TSYNC_Q_NEVER_RETIRED);
	stats->no_submit += !!(quality & ADRENO_TSYNC_Q_NO_SUBMIT);
	stats->implausible += !!(quality & ADRENO_TSYNC_Q_IMPLAUSIBLE);
}

static inline void tsync_stats_add_lost(struct tsync_stats *stats,
					const struct adreno_tsync_lost *lost)
{
	stats->lost_events += lost->events;
	stats->lost_batches += lost->batches;
	stats->blind_intervals += lost->where == ADRENO_TSYNC_LOST_BLIND;
}

/* tsync_core_init() wants this many bytes, zeroed and aligned to 8. It copies its arguments. */
size_t tsync_core_size(const struct tsync_config *config);
struct tsync_core *tsync_core_init(void *memory, const struct tsync_config *config,
				   const struct tsync_sink *sink);

/*
 * A caller may start with a low max_batches and raise it between calls.
 * tsync_core_most_batches() is the most batches that have been tracked at once, and
 * each event adds at most one. tsync_core_move_pool() moves them to zeroed memory of
 * tsync_core_pool_size() bytes.
 */
u32 tsync_core_most_batches(const struct tsync_core *core);
size_t tsync_core_pool_size(u32 max_batches);
void tsync_core_move_pool(struct tsync_core *core, void *memory, u32 max_batches);

/* Save the work of the sink's submit calls while no one wants them. */
void tsync_core_mute_submits(struct tsync_core *core, bool mute);

void tsync_core_event(struct tsync_core *core, const struct tsync_event *event);

/*
 * Events went missing at this point of the input. @hole, which may be NULL, says which
 * batches they concerned. The sink gets @lost with its batches filled in. Report a hole
 * in a recorded trace when it starts; if its start is unknown, report it before the
 * first event. Holes may overlap, as those of several CPUs do.
 */
void tsync_core_lost(struct tsync_core *core, const struct adreno_tsync_lost *lost,
		     const struct tsync_hole *hole);

/*
 * Every event up to @now_ns has been given: release what has waited long enough.
 * Returns when to call again if no event comes, or TSYNC_NEVER.
 */
u64 tsync_core_advance(struct tsync_core *core, u64 now_ns);

/* Every batch that went to the GPU before this has had its record. TSYNC_NEVER if all have. */
u64 tsync_core_recorded_ns(const struct tsync_core *core);

/* The input has ended, for now: give a record for every batch that was submitted. */
void tsync_core_flush(struct tsync_core *core);

void tsync_core_clock(const struct tsync_core *core, struct adreno_tsync_clock *clock);
const struct tsync_stats *tsync_core_stats(const struct tsync_core *core);

#endif /* TSYNC_CORE_H */
