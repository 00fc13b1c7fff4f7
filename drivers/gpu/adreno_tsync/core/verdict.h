/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the device's ticks can be believed, judged by cause and effect. */
#ifndef TSYNC_VERDICT_H
#define TSYNC_VERDICT_H

#include "clock.h"

/* KGSL's retired event follows a batch's end by 40 to 250 us, unless its thread is starved. */
#define TSYNC_PROMPT_NS		(5 * NSEC_PER_MSEC)

/**
 * struct tsync_verdict - the recent record of the device
 * @violations: a bit for each of the last 32 batches, set if it broke causality
 * @tardy_count: batches in a row whose retired event was not prompt
 * @tardy_since_ns: the first one's retired event
 * @seen_prompt: some batch's was
 * @acausal: why the batches condemn the device, or ADRENO_TSYNC_REASON_NONE
 * @scattered: the samples condemn it
 */
struct tsync_verdict {
	u32 violations;
	u32 tardy_count;
	u64 tardy_since_ns;
	bool seen_prompt;
	u32 acausal;
	bool scattered;
};

void tsync_verdict_violation(struct tsync_verdict *verdict, u32 reason);
void tsync_verdict_causal(struct tsync_verdict *verdict, u64 retired_ns, bool prompt);
void tsync_verdict_samples(struct tsync_verdict *verdict, const struct tsync_clock *clock);

/* Not yet condemned, but a batch that passes the checks may be passing by luck. */
static inline bool tsync_verdict_wary(const struct tsync_verdict *verdict, bool prompt)
{
	if (prompt)
		return verdict->violations & (verdict->violations - 1);
	return verdict->violations || !verdict->seen_prompt;
}

static inline bool tsync_verdict_unreliable(const struct tsync_verdict *verdict)
{
	return verdict->acausal || verdict->scattered;
}

/* An enum adreno_tsync_reason, from which tsync_verdict_state() follows */
u32 tsync_verdict_reason(const struct tsync_verdict *verdict, const struct tsync_clock *clock);
u32 tsync_verdict_state(u32 reason);

#endif /* TSYNC_VERDICT_H */
