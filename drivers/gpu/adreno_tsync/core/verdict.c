// SPDX-License-Identifier: GPL-2.0
#include "verdict.h"

/* Of the last 32. A healthy device has the odd stale slot or wild sample. */
#define CONDEMNING_COUNT	8
/* A starved thread retires a burst late, but is not late without pause for this long. */
#define TARDY_NS		(500 * NSEC_PER_MSEC)
/* The best of eight samples is within about two spreads of the floor. */
#define LOCKED_WITNESSES	8

void tsync_verdict_violation(struct tsync_verdict *verdict, u32 reason)
{
	verdict->violations = verdict->violations << 1 | 1;
	if (hweight32(verdict->violations) >= CONDEMNING_COUNT && !verdict->acausal)
		verdict->acausal = reason;
}

void tsync_verdict_causal(struct tsync_verdict *verdict, u64 retired_ns, bool prompt)
{
	if (prompt) {
		verdict->seen_prompt = true;
		verdict->tardy_count = 0;
	} else if (!verdict->tardy_count++) {
		verdict->tardy_since_ns = retired_ns;
	}

	if (verdict->tardy_count >= CONDEMNING_COUNT &&
	    retired_ns >= verdict->tardy_since_ns + TARDY_NS) {
		tsync_verdict_violation(verdict, ADRENO_TSYNC_REASON_END_LONG_BEFORE_RETIRED);
		return;
	}
	verdict->violations <<= 1;
	if (!verdict->violations)
		verdict->acausal = ADRENO_TSYNC_REASON_NONE;
}

void tsync_verdict_samples(struct tsync_verdict *verdict, const struct tsync_clock *clock)
{
	if (!clock->surprises)
		verdict->scattered = false;
	else if (clock->epoch->rate_known && hweight32(clock->surprises) >= CONDEMNING_COUNT)
		verdict->scattered = true;
}

u32 tsync_verdict_reason(const struct tsync_verdict *verdict, const struct tsync_clock *clock)
{
	if (verdict->acausal)
		return verdict->acausal;
	if (verdict->scattered)
		return ADRENO_TSYNC_REASON_SAMPLES_SCATTERED;
	if (!clock->epoch)
		return ADRENO_TSYNC_REASON_NO_SAMPLES;
	if (!clock->epoch->rate_known)
		return ADRENO_TSYNC_REASON_RATE_UNKNOWN;
	if (clock->epoch->witnesses < LOCKED_WITNESSES || !verdict->seen_prompt)
		return ADRENO_TSYNC_REASON_FEW_SAMPLES;
	return ADRENO_TSYNC_REASON_NONE;
}

u32 tsync_verdict_state(u32 reason)
{
	switch (reason) {
	case ADRENO_TSYNC_REASON_NONE:
		return ADRENO_TSYNC_STATE_LOCKED;
	case ADRENO_TSYNC_REASON_NO_SAMPLES:
	case ADRENO_TSYNC_REASON_FEW_SAMPLES:
	case ADRENO_TSYNC_REASON_RATE_UNKNOWN:
		return ADRENO_TSYNC_STATE_CONVERGING;
	default:
		return ADRENO_TSYNC_STATE_UNRELIABLE;
	}
}
