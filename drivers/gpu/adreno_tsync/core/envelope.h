/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lower envelope of the last few seconds' samples, kept as the best sample
 * of each block of about 50 ms. The best of many blocks anchors the fit. A
 * batch's bound rests only on the blocks beside it, so it holds even where the
 * fit has gone wrong.
 */
#ifndef TSYNC_ENVELOPE_H
#define TSYNC_ENVELOPE_H

#include "sample.h"

#define TSYNC_BLOCKS	128

/**
 * struct tsync_block - a run of samples with no break in it
 * @upper: the least late; the truth is at or below it
 * @lower: the direct read that began latest; the truth is above it, less a tick. 0 if none.
 * @first_ns: the first sample's time
 * @last_ns: the last one's
 * @count: samples
 * @sync_count: those that did not come from a submitted event
 * @epoch: the epoch's number
 * @after_break: the counter may have stepped slightly since the block before
 */
struct tsync_block {
	struct tsync_point upper;
	struct tsync_point lower;
	u64 first_ns;
	u64 last_ns;
	u32 count;
	u32 sync_count;
	u32 epoch;
	bool after_break;
};

/**
 * struct tsync_envelope - the recent blocks
 * @blocks: a ring
 * @made: blocks ever begun; the newest is still open
 * @window_from: no block before this one may anchor the fit
 * @window: all those that may, merged
 * @slope: the rate at which samples are compared
 * @aging_ppb: how fast an old sample loses to a new one, as @slope is not exact
 */
struct tsync_envelope {
	struct tsync_block blocks[TSYNC_BLOCKS];
	u64 made;
	u64 window_from;
	struct tsync_block window;
	struct tsync_slope slope;
	u32 aging_ppb;
};

/* Let no sample so far anchor the fit. */
void tsync_envelope_restart(struct tsync_envelope *envelope);

/* Take back the open block, which holds one bad sample. Restart next. */
void tsync_envelope_retract(struct tsync_envelope *envelope);

void tsync_envelope_set_rate(struct tsync_envelope *envelope, struct tsync_slope slope,
			     u32 aging_ppb);

/* Returns true if the sample began a block. */
bool tsync_envelope_add(struct tsync_envelope *envelope, const struct tsync_sample *sample,
			u32 epoch);

/* The best guess at a point on the true line */
struct tsync_point tsync_envelope_anchor(const struct tsync_envelope *envelope);

/*
 * If the window's newest blocks lie wholly above or below its oldest, forget
 * all but those and return the tilt in ppb. Otherwise return 0.
 */
u32 tsync_envelope_shed_tilt(struct tsync_envelope *envelope);

/* Merge the blocks of @epoch that bear on time @ns. Returns false if none is left. */
bool tsync_envelope_evidence(const struct tsync_envelope *envelope, u32 epoch, u64 ns,
			     struct tsync_block *evidence);

#endif /* TSYNC_ENVELOPE_H */
