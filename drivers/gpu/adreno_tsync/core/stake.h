/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Stakes
 *
 * A stake is a time that a reading of the counter must have come before, or after,
 * because of the order in which KGSL does things. The upper stake is the reading's own
 * stamp. The lower stake is the latest event that KGSL always fires before it reads:
 *
 * - the batch's queued and ready events, as it submits only what is queued and ready;
 * - the previous submitted event, as it submits one batch at a time, under a lock;
 * - adreno_drawctxt_switch, as it switches context first, under the same lock;
 * - the ACTIVE power event, as it wakes the GPU first.
 *
 * Neither stake assumes anything about delays.
 *
 * This file keeps the stakes of the last few seconds, from which bound.c works.
 */
#ifndef TSYNC_STAKE_H
#define TSYNC_STAKE_H

#include "epoch.h"
#include "sample.h"

/* Samples this close together share one entry, so that the ring spans at least 2 s. */
#define TSYNC_STAKE_SPAN_NS	(4 * NSEC_PER_MSEC)
#define TSYNC_STAKES		512

/**
 * struct tsync_stake - the tightest stakes among a few consecutive samples
 * @upper: these ticks were read no later than this time
 * @lower: and these no earlier than this one, which is 0 if none is known
 * @first_ticks: the first sample's
 * @last_ticks: the last one's
 * @holdup_ns: how late other evidence suggests that @upper's stamp is; usually 0
 * @samples: how many it stands for
 * @run: this entry's position since the last break, from 1; it stops at TSYNC_WARM_SAMPLES
 * @from_sync: @upper is not the stamp of a submitted event
 */
struct tsync_stake {
	struct tsync_point upper;
	struct tsync_point lower;
	u64 first_ticks;
	u64 last_ticks;
	u32 holdup_ns;
	u16 samples;
	u8 run;
	bool from_sync;
};

/**
 * struct tsync_stakes - the recent stakes, of all epochs
 * @made: how many there have ever been. The newest may still take samples.
 * @opened_ns: the time of the newest one's first sample
 * @ring: by number
 */
struct tsync_stakes {
	u64 made;
	u64 opened_ns;
	struct tsync_stake ring[TSYNC_STAKES];
};

static inline const struct tsync_stake *tsync_stake_at(const struct tsync_stakes *stakes,
						       u64 number)
{
	return &stakes->ring[number % TSYNC_STAKES];
}

static inline const struct tsync_stake *tsync_stake_newest(const struct tsync_stakes *stakes)
{
	return tsync_stake_at(stakes, stakes->made - 1);
}

static inline bool tsync_stake_follows_break(const struct tsync_stake *stake)
{
	return stake->run == 1;
}

/* The number of the oldest stake of @epoch that is still kept; its end if none is */
static inline u64 tsync_stake_oldest(const struct tsync_stakes *stakes,
				     const struct tsync_epoch *epoch)
{
	return clamp_t(s64, stakes->made - TSYNC_STAKES, epoch->first_stake, epoch->end_stake);
}

/* @epoch is the newest, and @sample's ticks are unwrapped. */
void tsync_stake_add(struct tsync_stakes *stakes, struct tsync_epoch *epoch,
		     const struct tsync_sample *sample);

/* The ticks of the sample just added, or of its event, were read no earlier than @lower.ns. */
void tsync_stake_add_lower(struct tsync_stakes *stakes, const struct tsync_epoch *epoch,
			   struct tsync_point lower);

/* The number of @epoch's first kept stake that begins beyond @ticks, or else its end */
u64 tsync_stake_after(const struct tsync_stakes *stakes, const struct tsync_epoch *epoch,
		      u64 ticks);

#endif /* TSYNC_STAKE_H */
