/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock judges each sample against the fit. One that agrees improves it. One
 * that does not is held as a suspect until later samples show whether it was
 * wild or the counter has stepped, which begins an epoch.
 */
#ifndef TSYNC_CLOCK_H
#define TSYNC_CLOCK_H

#include "core.h"
#include "epoch.h"
#include "nominal.h"
#include "rate.h"

/* Batches leave as soon as their epoch has ended, so few are needed. */
#define TSYNC_EPOCHS	4
#define TSYNC_SUSPECTS	4

/**
 * struct tsync_clock - the state of the mapping
 * @config: the core's
 * @sink: the core's, for accepted samples
 * @stats: the core's
 * @epochs: a ring, by number
 * @epoch: the newest; NULL before the first sample
 * @rate: the frequency
 * @envelope: the recent samples
 * @nominal: the search for another nominal frequency, until one is confirmed
 * @suspects: consecutive samples that disagree with the fit and agree with each other
 * @suspect_count: entries in @suspects
 * @suspect_late_ns: how far above the fit the first is
 * @last_ns: the time of the last sample, whatever became of it
 * @last_ticks: its ticks
 * @broken: something has happened since then that can make the counter step
 * @surprises: a bit for each recent sample, set if it was wild or began an unexplained epoch
 * @news: a bit for each enum adreno_tsync_cause that the core has yet to report
 */
struct tsync_clock {
	const struct tsync_config *config;
	const struct tsync_sink *sink;
	struct tsync_stats *stats;
	struct tsync_epoch epochs[TSYNC_EPOCHS];
	struct tsync_epoch *epoch;
	struct tsync_rate rate;
	struct tsync_envelope envelope;
	struct tsync_nominal nominal;
	struct tsync_sample suspects[TSYNC_SUSPECTS];
	u32 suspect_count;
	s64 suspect_late_ns;
	u64 last_ns;
	u64 last_ticks;
	bool broken;
	u32 surprises;
	u32 news;
};

/* @clock must be zeroed. */
void tsync_clock_init(struct tsync_clock *clock, const struct tsync_config *config,
		      const struct tsync_sink *sink, struct tsync_stats *stats);

/* Fills in @sample->after_break. */
void tsync_clock_add(struct tsync_clock *clock, struct tsync_sample *sample);

/* No further sample can be waited for: take a suspect that is too far off for a stall as a step. */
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

#endif /* TSYNC_CLOCK_H */
