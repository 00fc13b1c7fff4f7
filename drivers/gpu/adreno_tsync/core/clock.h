/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The clock
 *
 * The clock takes samples, in order of time, and keeps the map from ticks to time. It
 * judges each sample against those before it. One that agrees improves the fit
 * (envelope.h, rate.h) and adds a stake for the bound (stake.h).
 *
 * A sample that disagrees right after a break begins a new epoch. At any other time it
 * is set aside as a "suspect", because one sample cannot tell a step of the counter
 * from a stalled stamp or a misreading. If the next samples agree with the suspect, the
 * counter has stepped and they begin an epoch. If they agree with the old fit, the
 * suspect was "wild" and is dropped.
 */
#ifndef TSYNC_CLOCK_H
#define TSYNC_CLOCK_H

#include "bound.h"
#include "core.h"
#include "envelope.h"
#include "floor.h"
#include "nominal.h"
#include "rate.h"

/* Epochs kept. A held batch is released once its epoch has ended, so few are needed. */
#define TSYNC_EPOCHS	4

/**
 * struct tsync_clock - the state of the mapping
 * @config: the core's
 * @sink: the core's, for accepted samples
 * @stats: the core's
 * @epochs: a ring, by number
 * @epoch: the newest; NULL before the first sample
 * @rate: the frequency
 * @nominal: the search for another nominal frequency, until one is confirmed
 * @rate_confirmed: samples have confirmed the nominal frequency
 * @samples: how many samples @epoch has accepted; it stops at TSYNC_WARM_SAMPLES
 * @spread_ns: their running mean lateness above the fit
 * @floor: what the order of events has shown of their delay
 * @suspects: consecutive samples that disagree with the fit and agree with each other
 * @suspect_count: entries in @suspects
 * @suspect_late_ns: how much later than predicted the first is
 * @last: the last sample as it came, whatever became of it
 * @break_pending: a break has come since @last, so the next sample may show a step
 * @surprises: a bit for each of the last 32 samples, the newest lowest. It is set if the
 *	sample was wild, or began an epoch with no break before it.
 * @pending_causes: a bit for each enum adreno_tsync_cause that the core has yet to report
 * @envelope: the offset
 * @stakes: the evidence for bounds
 */
struct tsync_clock {
	const struct tsync_config *config;
	const struct tsync_sink *sink;
	struct tsync_stats *stats;
	struct tsync_epoch epochs[TSYNC_EPOCHS];
	struct tsync_epoch *epoch;
	struct tsync_rate rate;
	struct tsync_nominal nominal;
	bool rate_confirmed;
	u32 samples;
	u32 spread_ns;
	struct tsync_floor floor;
	struct tsync_sample suspects[TSYNC_NEIGHBOURS];
	u32 suspect_count;
	s64 suspect_late_ns;
	struct tsync_point last;
	bool break_pending;
	u32 surprises;
	u32 pending_causes;
	struct tsync_envelope envelope;
	struct tsync_stakes stakes;
};

/* @clock must be zeroed. */
void tsync_clock_init(struct tsync_clock *clock, const struct tsync_config *config,
		      const struct tsync_sink *sink, struct tsync_stats *stats);

/* Fills in @sample->after_break. */
void tsync_clock_add(struct tsync_clock *clock, struct tsync_sample *sample);

/*
 * Give the last sample a lower stake: its event's @ticks were read no earlier than @ns.
 * @routine is for tsync_floor_note().
 */
void tsync_clock_read_after(struct tsync_clock *clock, u64 ticks, u64 ns, bool routine);

/* Decide on the suspects now, as a batch cannot wait. Those too far off for a stall are a step. */
void tsync_clock_settle(struct tsync_clock *clock);

/* Use what the history shows of the rate, although the schedule is not due. */
void tsync_clock_measure(struct tsync_clock *clock);

/* The epoch of time @ns; the first if @ns is earlier still; NULL if forgotten or none. */
const struct tsync_epoch *tsync_clock_epoch_at(const struct tsync_clock *clock, u64 ns);

/* The epoch after @epoch, or NULL */
const struct tsync_epoch *tsync_clock_next_epoch(const struct tsync_clock *clock,
						 const struct tsync_epoch *epoch);

/* Fill in the members that describe the mapping. */
void tsync_clock_describe(const struct tsync_clock *clock, struct adreno_tsync_clock *out);

static inline struct tsync_evidence tsync_clock_evidence(const struct tsync_clock *clock,
							 const struct tsync_epoch *epoch)
{
	return (struct tsync_evidence){
		.stakes = &clock->stakes,
		.epoch = epoch,
		.stamp_error_ns = clock->config->stamp_error_ns,
		.believed_ns = tsync_floor_believed_ns(&clock->floor),
		.own = { 0, 0 },
		.slewed = clock->config->steered_ppb,
	};
}

#endif /* TSYNC_CLOCK_H */
