// SPDX-License-Identifier: GPL-2.0
#include "place.h"

/* The CPU reads the GMU's copy of the counter and the GPU writes the CP's. */
#define SKEW_NS		(2 * NSEC_PER_USEC)
/* A wider bound than this is of no use for finding a missed frame. */
#define USEFUL_NS	(100 * NSEC_PER_USEC)
/* A retired event this soon shows that the counter did not stop on the way. */
#define UNBROKEN_NS	NSEC_PER_MSEC

/**
 * struct placement - a batch as one epoch's fit has it
 * @epoch: that epoch
 * @submit: the fit's time for the submit ticks, if @anchored
 * @start: and for the start
 * @end: and for the end
 * @end_ticks: the end, unwrapped
 * @earliest: the batch cannot have started before this
 * @interval: where the truth lies
 * @anchored: the submit ticks agree with the submitted event, so this is the right epoch
 */
struct placement {
	const struct tsync_epoch *epoch;
	s64 submit;
	s64 start;
	s64 end;
	u64 end_ticks;
	s64 earliest;
	struct tsync_interval interval;
	bool anchored;
};

static s64 time_of(const struct tsync_epoch *epoch, u64 ticks)
{
	return tsync_fit_ns(&epoch->fit, tsync_epoch_unwrap(epoch, ticks, epoch->last.ticks));
}

static bool could_end_at(const struct placement *at, s64 ns,
			 const struct adreno_tsync_batch *record)
{
	return ns >= at->start &&
	       ns <= (s64)(record->retired_ns + tsync_epoch_late_limit(at->epoch));
}

/* A suspect may be a stall, or a step at any time since the sample before it. */
static bool touched_by_suspect(const struct placement *at, const struct tsync_clock *clock,
			       const struct adreno_tsync_batch *record)
{
	const struct tsync_sample *suspect = clock->suspects;
	s64 other_end = at->end + clock->suspect_late_ns;

	if (suspect->point.ns <= record->retired_ns)
		return true;
	return !suspect->after_break && record->retired_ns > at->epoch->last.ns &&
	       could_end_at(at, other_end, record);
}

/* Returns false if no one epoch can be said to hold the batch. */
static bool locate(struct placement *at, const struct tsync_clock *clock,
		   const struct tsync_ticks *ticks, const struct adreno_tsync_batch *record)
{
	u64 known_ns = record->submit_ns ?: record->retired_ns;
	const struct tsync_epoch *epoch = tsync_clock_epoch_at(clock, known_ns);
	struct tsync_block evidence;
	u64 from_ns;

	if (!epoch ||
	    !tsync_envelope_evidence(&clock->envelope, epoch->number, known_ns, &evidence))
		return false;

	at->epoch = epoch;
	at->submit = time_of(epoch, ticks->submit);
	at->start = time_of(epoch, ticks->start);
	at->end_ticks = tsync_epoch_unwrap(epoch, ticks->end, epoch->last.ticks);
	at->end = tsync_fit_ns(&epoch->fit, at->end_ticks);
	from_ns = record->submit_ns ?: (u64)clamp_t(s64, at->start, 0, known_ns);
	at->interval = tsync_epoch_interval(epoch, &evidence, from_ns, record->retired_ns);

	if (clock->suspect_count && epoch == clock->epoch &&
	    touched_by_suspect(at, clock, record)) {
		if (tsync_abs(clock->suspect_late_ns) > TSYNC_STALL_NS)
			return false;
		at->interval.low += min_t(s64, clock->suspect_late_ns, 0);
		at->interval.high += max_t(s64, clock->suspect_late_ns, 0);
	}

	at->earliest = record->ready_ns ?: record->queued_ns;
	if (!at->earliest && record->submit_ns > TSYNC_PROMPT_NS)
		at->earliest = record->submit_ns - TSYNC_PROMPT_NS;
	at->earliest -= epoch->stamp_early_ns;
	at->anchored = ticks->submit && at->submit + at->interval.high >= at->earliest &&
		       at->submit + at->interval.low <= (s64)record->submit_ns + SKEW_NS;
	return true;
}

/* A ring runs in order, which is all that can expose a stale start when no submit was seen. */
static void follow_ring(struct placement *at, const struct tsync_placer *placer, u32 ring)
{
	if (!at->anchored && ring < TSYNC_RINGS)
		at->earliest =
			max_t(s64, at->earliest, placer->rings[ring].end.ns - TSYNC_PROMPT_NS);
}

static u32 broken_causality(const struct placement *at, const struct adreno_tsync_batch *record)
{
	if (at->anchored ? at->start + SKEW_NS < at->submit :
			   at->start + at->interval.high < max_t(s64, at->earliest, 1))
		return ADRENO_TSYNC_REASON_START_BEFORE_SUBMIT;
	if (at->end < at->start)
		return ADRENO_TSYNC_REASON_END_BEFORE_START;
	if (at->end + at->interval.low > (s64)(record->retired_ns + at->epoch->stamp_early_ns))
		return ADRENO_TSYNC_REASON_END_AFTER_RETIRED;
	return ADRENO_TSYNC_REASON_NONE;
}

static bool spans_step(const struct placement *at, const struct tsync_clock *clock,
		       const struct adreno_tsync_batch *record, bool acausal)
{
	const struct tsync_epoch *next = tsync_clock_next_epoch(clock, at->epoch);

	if (!record->submit_ns && at->epoch->number > 1 &&
	    at->start + TSYNC_STALL_NS < (s64)at->epoch->first_ns)
		return true;
	if (!next || record->retired_ns <= at->epoch->last.ns ||
	    next->first_ns > record->retired_ns + TSYNC_SILENCE_NS)
		return false;
	if (acausal || at->end > (s64)next->first_ns)
		return true;

	/* The step came near its end. Could those ticks as well be the next epoch's? */
	return could_end_at(at, time_of(next, record->end_ticks), record);
}

/* Where the clock alone cannot vouch for a batch, its own events still bound it. */
static void widen_to_events(struct placement *at, const struct adreno_tsync_batch *record,
			    bool distrust_ticks)
{
	s64 room_after = record->retired_ns + at->epoch->stamp_early_ns - at->end;
	bool followed = at->epoch->last.ns >= record->retired_ns;

	if (!at->epoch->rate_known || distrust_ticks) {
		s64 first = at->anchored ? at->submit : at->earliest;

		/* With the wrong frequency, the end can be as early as the submission. */
		at->interval.low -= max_t(s64, at->end - (first > 0 ? first : at->start), 0);
		room_after += at->end - at->start;
	} else if (followed || (at->anchored && room_after <= UNBROKEN_NS)) {
		return;
	}
	at->interval.high = max_t(s64, at->interval.high, room_after);
}

/* What to add to the fit, so as to stay inside the interval and in order. */
static s64 choose_shift(const struct placement *at, struct tsync_placer *placer,
			struct adreno_tsync_batch *record)
{
	s64 best = clamp_t(s64, 0, at->interval.low, at->interval.high);
	s64 shift = min_t(s64, best, record->retired_ns - at->end);

	if ((u32)record->rb < TSYNC_RINGS) {
		struct tsync_point *last = &placer->rings[record->rb].end;
		u64 start_ticks = tsync_epoch_unwrap(at->epoch, record->start_ticks, at->end_ticks);

		if (placer->rings[record->rb].epoch == at->epoch->number &&
		    (s64)(start_ticks - last->ticks) >= 0)
			shift = max_t(s64, shift, last->ns - at->start);
		*last = (struct tsync_point){ at->end_ticks, at->end + shift };
		placer->rings[record->rb].epoch = at->epoch->number;
	}
	if (shift != best)
		record->quality |= ADRENO_TSYNC_Q_CLAMPED;
	return shift;
}

/* The time of optional @ticks, if they are there and fall between @from and @to */
static u64 time_between(const struct placement *at, u64 ticks, s64 shift, u64 from, u64 to)
{
	u64 ns = ticks ? time_of(at->epoch, ticks) + shift : 0;

	return ns >= from && ns <= to ? ns : 0;
}

static void fill_times(const struct placement *at, const struct tsync_ticks *ticks, s64 shift,
		       struct adreno_tsync_batch *record)
{
	u64 active_ns = tsync_ticks_to_ns(ticks->active, tsync_fit_slope(&at->epoch->fit));
	u64 span_ns = at->end - at->start;

	record->start_ns = at->start + shift;
	record->end_ns = at->end + shift;
	if (record->submit_ns) {
		u64 submit_ns = at->anchored ? (u64)(at->submit + shift) : record->submit_ns;
		u64 ready_ns = record->ready_ns ?: record->queued_ns;

		record->submit_ns = max_t(u64, submit_ns, ready_ns);
		record->submit_ns = min_t(u64, record->submit_ns, record->start_ns);
		if (record->submit_ns != submit_ns)
			record->quality |= ADRENO_TSYNC_Q_CLAMPED;
	}
	record->ring_ns = time_between(at, ticks->ring, shift, record->submit_ns, record->start_ns);
	record->gmu_retire_ns = time_between(at, ticks->gmu, shift, record->end_ns,
					     record->retired_ns + record->error_ns);
	/* The GPU counts active time apart, so it can exceed the span by a tick or two. */
	if (active_ns <= span_ns + SKEW_NS)
		record->active_ns = min_t(u64, active_ns, span_ns);
}

/* Returns the flags that explain why the batch gets no time, or 0. */
static u32 objection(struct placement *at, struct tsync_verdict *verdict,
		     const struct tsync_clock *clock, const struct tsync_ticks *ticks,
		     const struct adreno_tsync_batch *record)
{
	u32 reason = broken_causality(at, record);
	bool prompt = (s64)record->retired_ns - at->end <= TSYNC_PROMPT_NS;
	bool tests_device = at->anchored && at->epoch->rate_known && !ticks->maybe_overwritten;

	if (spans_step(at, clock, record, reason))
		return ADRENO_TSYNC_Q_DISJOINT;
	if (reason) {
		if (tests_device)
			tsync_verdict_violation(verdict, reason);
		return ADRENO_TSYNC_Q_IMPLAUSIBLE;
	}
	/* Only its retired event ties such a batch to this epoch. */
	if (!at->anchored && !prompt)
		return ADRENO_TSYNC_Q_DISJOINT;

	if (tests_device)
		tsync_verdict_causal(verdict, record->retired_ns, prompt);
	widen_to_events(at, record,
			ticks->maybe_overwritten || tsync_verdict_wary(verdict, prompt));
	return 0;
}

void tsync_place(struct tsync_placer *placer, const struct tsync_clock *clock,
		 const struct tsync_ticks *ticks, struct adreno_tsync_batch *record)
{
	struct placement at;
	u64 error_ns;
	s64 shift;
	u32 flags;

	record->start_ticks = ticks->start;
	record->end_ticks = ticks->end;
	record->quality |= ADRENO_TSYNC_Q_NO_GPU_TIME;
	if (!ticks->start || !ticks->end)
		return;
	if (!locate(&at, clock, ticks, record)) {
		record->quality |= clock->epoch ? ADRENO_TSYNC_Q_DISJOINT : ADRENO_TSYNC_Q_UNLOCKED;
		return;
	}

	record->epoch = at.epoch->number;
	follow_ring(&at, placer, record->rb);
	flags = objection(&at, &placer->verdict, clock, ticks, record);
	if (tsync_verdict_unreliable(&placer->verdict))
		flags |= ADRENO_TSYNC_Q_UNRELIABLE;
	if (!flags && tsync_interval_error(at.interval, 0) > U32_MAX / 2)
		flags = ADRENO_TSYNC_Q_UNLOCKED;
	record->quality |= flags;
	if (flags)
		return;

	shift = choose_shift(&at, placer, record);
	error_ns = tsync_interval_error(at.interval, shift);
	record->error_ns = min_t(u64, error_ns, U32_MAX);
	record->quality &= ~ADRENO_TSYNC_Q_NO_GPU_TIME;
	if (error_ns > USEFUL_NS || !at.epoch->rate_known)
		record->quality |= ADRENO_TSYNC_Q_UNLOCKED;
	fill_times(&at, ticks, shift, record);
}
