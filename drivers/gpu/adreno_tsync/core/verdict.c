// SPDX-License-Identifier: GPL-2.0
#include "verdict.h"

/* So many bad ones among the last 32 make a device unreliable. A healthy one has a few. */
#define CONDEMNING_COUNT	8

void tsync_verdict_violation(struct tsync_verdict *verdict, u32 reason)
{
	verdict->violations = verdict->violations << 1 | 1;
	verdict->retired_promptly = false;
	verdict->started_promptly = false;
	if (hweight32(verdict->violations) >= CONDEMNING_COUNT && !verdict->acausal)
		verdict->acausal = reason;
}

static bool mostly_seem_early(const struct tsync_verdict *verdict)
{
	return verdict->seem_early && hweight32(verdict->seem_early) >= TSYNC_HISTORY / 2;
}

void tsync_verdict_causal(struct tsync_verdict *verdict, const struct tsync_waits *waits)
{
	s64 wait_ns = waits->since_submit_ns;
	bool found_free = waits->since_free_ns >= wait_ns;
	bool late = waits->lag_ns > TSYNC_PROMPT_NS;
	bool rules_out_early_ticks = !late || (found_free && wait_ns <= TSYNC_PROMPT_NS);

	verdict->retired_promptly |= !late;
	/*
	 * A very short wait on a busy GPU counts too, as a preemption, unless violations are
	 * recent.
	 */
	verdict->started_promptly |=
		rules_out_early_ticks || (wait_ns <= TSYNC_STALL_NS && !verdict->violations);
	verdict->seem_early = verdict->seem_early << 1 |
			  (late && min_t(s64, wait_ns, waits->since_free_ns) > TSYNC_PROMPT_NS);

	if (!verdict->retired_promptly && mostly_seem_early(verdict)) {
		verdict->violations = ~0U;
		tsync_verdict_violation(verdict, ADRENO_TSYNC_REASON_END_LONG_BEFORE_RETIRED);
		return;
	}
	/* An unreliable device recovers only by batches that rule out early ticks. */
	if (rules_out_early_ticks || !verdict->acausal)
		verdict->violations <<= 1;
	if (!verdict->violations)
		verdict->acausal = ADRENO_TSYNC_REASON_NONE;
}

static bool vouched_for(const struct tsync_verdict *verdict)
{
	return verdict->retired_promptly || verdict->started_promptly;
}

bool tsync_verdict_doubts_batch(const struct tsync_verdict *verdict,
				const struct tsync_waits *waits)
{
	/* A batch that retired promptly is doubted only after two or more recent violations. */
	if (waits->lag_ns <= TSYNC_PROMPT_NS)
		return verdict->violations & (verdict->violations - 1);
	return verdict->violations || !vouched_for(verdict) || mostly_seem_early(verdict) ||
	       (verdict->seem_early & 1 && !verdict->retired_promptly);
}

void tsync_verdict_note_lag(struct tsync_verdict *verdict, s64 lag_ns)
{
	/* A negative or huge lag comes from a step or from bad ticks. */
	if (lag_ns >= 0 && lag_ns < NSEC_PER_SEC)
		verdict->lags_ns[verdict->lag_count++ % TSYNC_HISTORY] = lag_ns;
}

bool tsync_verdict_usual_lag(const struct tsync_verdict *verdict, s64 lag_ns)
{
	int i, alike = 0;

	if (lag_ns <= TSYNC_SHORT_LAG_NS)
		return true;
	/* Two must be as long, since the batch's own lag is among them. */
	for (i = 0; i < TSYNC_HISTORY && alike < 2; i++)
		alike += verdict->lags_ns[i] + verdict->lags_ns[i] / 2 >= lag_ns;
	return alike == 2;
}

void tsync_verdict_samples(struct tsync_verdict *verdict, const struct tsync_clock *clock)
{
	if (!clock->surprises)
		verdict->scattered = false;
	else if (clock->rate_confirmed && hweight32(clock->surprises) >= CONDEMNING_COUNT)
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
	if (clock->epoch->rate_doubted)
		return ADRENO_TSYNC_REASON_RATE_UNKNOWN;
	if (clock->samples < TSYNC_WARM_SAMPLES || !vouched_for(verdict))
		return ADRENO_TSYNC_REASON_FEW_SAMPLES;
	return clock->rate_confirmed ? ADRENO_TSYNC_REASON_NONE : ADRENO_TSYNC_REASON_RATE_UNKNOWN;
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
