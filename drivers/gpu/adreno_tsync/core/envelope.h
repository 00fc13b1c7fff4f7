/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The envelope
 *
 * The envelope chooses the point that the fit passes through. No stamp is early, so all
 * samples lie on or above the true line, and the lowest of many is nearest to it. That
 * lower edge of the samples is their envelope.
 *
 * It keeps the least late sample of each block of 50 ms, so that old samples can
 * expire, and anchors the fit on the best of the last few seconds. It assumes that the
 * slope it is given is nearly right, and reports a "tilt" when the blocks show
 * otherwise. It gives the estimate, which can widen the bound. Only on a slewed clock
 * can it also narrow it.
 */
#ifndef TSYNC_ENVELOPE_H
#define TSYNC_ENVELOPE_H

#include "sample.h"

#define TSYNC_BLOCKS	128

/**
 * struct tsync_block - the best of some consecutive samples
 * @upper: the least late sample. The true time of its ticks is no later.
 * @lower: the direct read whose start gives the tightest limit from below; 0 if there is
 *	none
 */
struct tsync_block {
	struct tsync_point upper;
	struct tsync_point lower;
};

/**
 * struct tsync_envelope - the recent blocks
 * @made: blocks ever begun; the newest is still open
 * @opened_ns: when that one began
 * @window_from: no block before this one may anchor the fit
 * @window: all those that may, merged
 * @since_ns: when the envelope last started afresh, or went on after a break
 * @slope: the rate at which samples are compared
 * @aging_ppb: the penalty on a sample's age when two are compared, as @slope is not exact
 * @blocks: a ring
 */
struct tsync_envelope {
	u64 made;
	u64 opened_ns;
	u64 window_from;
	struct tsync_block window;
	u64 since_ns;
	struct tsync_slope slope;
	u32 aging_ppb;
	struct tsync_block blocks[TSYNC_BLOCKS];
};

/* Let no sample so far anchor the fit. */
void tsync_envelope_restart(struct tsync_envelope *envelope, u64 now_ns);

void tsync_envelope_set_rate(struct tsync_envelope *envelope, struct tsync_slope slope,
			     u32 aging_ppb);

/* Returns true if the sample began a block. */
bool tsync_envelope_add(struct tsync_envelope *envelope, const struct tsync_sample *sample);

/* The best guess at a point on the true line */
struct tsync_point tsync_envelope_anchor(const struct tsync_envelope *envelope);

/*
 * If the blocks keep climbing or sinking, the slope is wrong: forget all but the
 * newest and return the tilt in ppb. Otherwise return 0.
 */
u32 tsync_envelope_shed_tilt(struct tsync_envelope *envelope);

#endif /* TSYNC_ENVELOPE_H */
