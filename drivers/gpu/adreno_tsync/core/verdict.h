/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The verdict
 *
 * The fit comes from the counter as the CPU reads it, but batches carry ticks that the
 * GPU writes. The verdict says whether those can be believed on this device, by
 * checking recent batches for cause and effect.
 *
 * If the GPU's ticks are too high, batches soon seem to end after their retired events.
 * If they are too low ("early ticks"), batches seem to start before they were
 * submitted, unless they waited long enough to hide that. Early ticks also make retired
 * events seem late. A busy CPU does that too, so lateness alone condemns no device.
 *
 * A device is unreliable if eight of the last 32 batches broke causality, or eight of the
 * last 32 samples were wild or began an unexplained epoch. So it is too if no batch has
 * retired promptly, and half of the last 32 also waited long on a free GPU. It recovers after
 * 32 good samples, or 32 batches that retired promptly or started promptly on a free GPU.
 */
#ifndef TSYNC_VERDICT_H
#define TSYNC_VERDICT_H

#include "clock.h"

/* A GPU that is free starts a batch within this, and a CPU that is free retires it. */
#define TSYNC_PROMPT_NS		(5 * NSEC_PER_MSEC)
/* The longest time from a batch's end to its retired event on a real Adreno 840 */
#define TSYNC_SHORT_LAG_NS	(250 * NSEC_PER_USEC)
/* The verdict goes by this many batches, or samples: the bits of a u32. */
#define TSYNC_HISTORY		32

/**
 * struct tsync_waits - the waits of a batch whose times are in a possible order
 * @since_submit_ns: from its submission to its start
 * @since_free_ns: from the end of all earlier batches to its start; negative if it preempted
 * @lag_ns: from its end to its retired event
 */
struct tsync_waits {
	s64 since_submit_ns;
	s64 since_free_ns;
	s64 lag_ns;
};

/**
 * struct tsync_verdict - the recent record of the device
 * @violations: a bit for each recent batch, set if it broke causality
 * @seem_early: the same, set if it seemed to wait on a free GPU and then to retire late, as
 *	it would with early ticks
 * @retired_promptly: a batch has retired promptly since the last violation, which rules out
 *	early ticks
 * @started_promptly: one has started promptly since then, which makes early ticks unlikely
 * @acausal: why the batches make the device unreliable, or ADRENO_TSYNC_REASON_NONE
 * @scattered: too many samples were wild, which also makes it unreliable
 * @lags_ns: a ring of the latest batches' times from end to retired event
 * @lag_count: how many have been noted
 */
struct tsync_verdict {
	u32 violations;
	u32 seem_early;
	bool retired_promptly;
	bool started_promptly;
	u32 acausal;
	bool scattered;
	u32 lags_ns[TSYNC_HISTORY];
	u32 lag_count;
};

/* Note a batch that broke cause and effect, a batch that did not, and the latest sample. */
void tsync_verdict_violation(struct tsync_verdict *verdict, u32 reason);
void tsync_verdict_causal(struct tsync_verdict *verdict, const struct tsync_waits *waits);
void tsync_verdict_samples(struct tsync_verdict *verdict, const struct tsync_clock *clock);

/* Whether a batch that passed the checks is still in doubt, given the device's recent record */
bool tsync_verdict_doubts_batch(const struct tsync_verdict *verdict,
				const struct tsync_waits *waits);

/*
 * A batch's lag is the time from its end to its retired event. Note each as it retires.
 * A lag is usual if it is short, or if another recent one was at least two thirds as
 * long.
 */
void tsync_verdict_note_lag(struct tsync_verdict *verdict, s64 lag_ns);
bool tsync_verdict_usual_lag(const struct tsync_verdict *verdict, s64 lag_ns);

static inline bool tsync_verdict_unreliable(const struct tsync_verdict *verdict)
{
	return verdict->acausal || verdict->scattered;
}

/* An enum adreno_tsync_reason, from which tsync_verdict_state() follows */
u32 tsync_verdict_reason(const struct tsync_verdict *verdict, const struct tsync_clock *clock);
u32 tsync_verdict_state(u32 reason);

#endif /* TSYNC_VERDICT_H */
