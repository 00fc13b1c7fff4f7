// SPDX-License-Identifier: GPL-2.0
#include "place.h"

/*
 * A batch is flagged "unlocked" if its bound exceeds USEFUL_NS plus a thousandth of its
 * time in flight, which allows for drift. Where the floor is believed to be above a cold
 * stamp's delay, the excess is allowed too, or no batch of that device would pass. A bound
 * above USELESS_NS is always flagged.
 */
#define USEFUL_NS	(100 * NSEC_PER_USEC)
#define USELESS_NS	NSEC_PER_MSEC

/* One end of a batch: its unwrapped ticks, the fit's time for them, and the bound on that */
struct moment {
	u64 ticks;
	s64 ns;
	struct tsync_bound bound;
};

/**
 * struct placement - a batch as one epoch has it
 * @epoch: that epoch
 * @stamp_error_ns: the config's
 * @submit: the fit's time for the submit ticks, if @anchored
 * @start: its start
 * @end: its end
 * @earliest: the batch cannot have started before this
 * @anchored: the submit ticks agree with the submitted event, so this is the right epoch
 */
struct placement {
	const struct tsync_epoch *epoch;
	u32 stamp_error_ns;
	s64 submit;
	struct moment start;
	struct moment end;
	s64 earliest;
	bool anchored;
};

static u64 unwrap(const struct tsync_epoch *epoch, u64 ticks)
{
	return tsync_epoch_unwrap(epoch, ticks, epoch->last.ticks);
}

/* What tsync_fit_ns() gives, without its calls. It is for the ticks around a start and an end. */
static inline s64 time_of(const struct tsync_epoch *epoch, u64 ticks)
{
	const struct tsync_fit *fit = &epoch->fit;

	return fit->anchor.ns +
	       tsync_ticks_to_ns(unwrap(epoch, ticks) - fit->anchor.ticks, tsync_fit_slope(fit));
}

static s64 estimate(const struct moment *moment)
{
	return moment->ns + moment->bound.best;
}

static inline void measure(struct moment *moment, const struct tsync_evidence *evidence,
			   struct tsync_bound_cache *cache, u64 ticks)
{
	moment->ticks = unwrap(evidence->epoch, ticks);
	moment->ns = tsync_fit_ns(&evidence->epoch->fit, moment->ticks);
	tsync_bound_cached(cache, evidence, moment->ticks, &moment->bound);
}

/* Let the truth be as early as @low_ns and as late as @high_ns, for the reason in @cause. */
static void widen(struct moment *moment, s64 low_ns, s64 high_ns, u32 cause)
{
	struct tsync_bound *bound = &moment->bound;
	s64 width = bound->high - bound->low;

	bound->low = min_t(s64, bound->low, low_ns - moment->ns);
	bound->high = max_t(s64, bound->high, high_ns - moment->ns);
	if (bound->high - bound->low - width > width)
		bound->cause = cause;
}

/* A sample @step_ns later than predicted may be wild, or show a step before this moment. */
static void allow_step(struct moment *moment, s64 step_ns)
{
	/* The sample's stamp may be late, which would hide part of a forward step. */
	s64 low_ns = moment->ns + moment->bound.low + (step_ns < 0 ? step_ns - TSYNC_COLD_NS : 0);

	widen(moment, low_ns, moment->ns + moment->bound.high + step_ns,
	      ADRENO_TSYNC_Q_SAMPLES_DISAGREE);
}

/* Returns false if no one epoch can be said to hold the batch. */
static bool locate(struct placement *at, struct tsync_placer *placer,
		   const struct tsync_clock *clock, const struct tsync_ticks *ticks,
		   const struct adreno_tsync_batch *record)
{
	const struct tsync_epoch *epoch =
		tsync_clock_epoch_at(clock, record->submit_ns ?: record->retired_ns);
	struct tsync_evidence evidence = tsync_clock_evidence(clock, epoch);
	s64 back_ns, low_ns, high_ns;

	if (!epoch || tsync_stake_oldest(&clock->stakes, epoch) == epoch->end_stake)
		return false;
	if (ticks->submit)
		evidence.own =
			(struct tsync_point){ unwrap(epoch, ticks->submit), record->submit_ns };
	at->epoch = epoch;
	at->stamp_error_ns = evidence.stamp_error_ns;
	at->submit = time_of(epoch, ticks->submit);
	measure(&at->start, &evidence, &placer->bounds, ticks->start);
	measure(&at->end, &evidence, &placer->bounds, ticks->end);

	at->earliest = record->ready_ns ?: record->queued_ns;
	if (!at->earliest && record->submit_ns > TSYNC_PROMPT_NS)
		at->earliest = record->submit_ns - TSYNC_PROMPT_NS;
	at->earliest -= at->stamp_error_ns;

	/* The start's bound serves for the submit ticks too, with the drift between the two. */
	back_ns = at->submit - at->start.ns;
	low_ns = at->submit + at->start.bound.low - tsync_epoch_fall(epoch, back_ns);
	high_ns = at->submit + at->start.bound.high + tsync_epoch_rise(epoch, back_ns);
	at->anchored = ticks->submit && high_ns >= at->earliest && low_ns <= (s64)record->submit_ns;
	return true;
}

/* With no submitted event to check a start against, use the end of the ring's previous batch. */
static void follow_ring(struct placement *at, const struct tsync_placer *placer, u32 ring)
{
	if (!at->anchored && ring < TSYNC_RINGS)
		at->earliest =
			max_t(s64, at->earliest, placer->rings[ring].end.ns - TSYNC_PROMPT_NS);
}

static inline u32 broken_causality(const struct placement *at,
				   const struct adreno_tsync_batch *record)
{
	/* The ticks of the submission and of the start are each cut to a whole one. */
	s64 slack_ns = TSYNC_SKEW_NS + tsync_epoch_tick_ns(at->epoch);

	if (at->anchored ? at->start.ns + slack_ns < at->submit :
			   at->start.ns + at->start.bound.high < max_t(s64, at->earliest, 1))
		return ADRENO_TSYNC_REASON_START_BEFORE_SUBMIT;
	if (at->end.ns < at->start.ns)
		return ADRENO_TSYNC_REASON_END_BEFORE_START;
	if (at->end.ns + at->end.bound.low > (s64)record->retired_ns + at->stamp_error_ns)
		return ADRENO_TSYNC_REASON_END_AFTER_RETIRED;
	return ADRENO_TSYNC_REASON_NONE;
}

/*
 * Check whether the counter may have stepped while the batch was in flight. It may have
 * if a suspect or a new epoch follows the batch, with no sample of the batch's own
 * epoch after its retired event. A small step widens the bound. Returns true for a
 * large one, which leaves the batch with no time.
 */
static bool spans_step(struct placement *at, const struct tsync_clock *clock,
		       const struct adreno_tsync_batch *record)
{
	const struct tsync_epoch *next = tsync_clock_next_epoch(clock, at->epoch);
	u64 seen_ns = next ? next->first_ns : clock->suspects->point.ns;
	s64 step_ns = next ? next->step_ns : clock->suspect_late_ns;
	s64 other_end_ns = estimate(&at->end) + step_ns;

	if (!record->submit_ns && at->epoch->number > 1 &&
	    estimate(&at->start) + TSYNC_STALL_NS < (s64)at->epoch->first_ns)
		return true;
	/*
	 * A step first seen after a silence came from a sleep, so the batch had finished by
	 * then.
	 */
	if ((!next && !clock->suspect_count) || record->retired_ns <= at->epoch->last.ns ||
	    seen_ns > record->retired_ns + TSYNC_SILENCE_NS)
		return false;

	/* The batch ended before the step, if its times are possible only on that reading. */
	if (!broken_causality(at, record) && estimate(&at->end) <= (s64)seen_ns &&
	    (other_end_ns + TSYNC_COLD_NS < (s64)at->epoch->last.ns ||
	     other_end_ns - TSYNC_COLD_NS > (s64)record->retired_ns))
		return false;
	if (!step_ns || tsync_abs(step_ns) > TSYNC_STALL_NS)
		return true;
	allow_step(&at->start, step_ns);
	allow_step(&at->end, step_ns);
	return false;
}

/* Where the ticks cannot be vouched for, the batch's own events still bound it. */
static void widen_to_events(struct placement *at, const struct adreno_tsync_batch *record,
			    u32 cause)
{
	s64 last_ns = record->retired_ns + at->stamp_error_ns;
	s64 first_ns = at->anchored ? at->submit + at->start.bound.low :
		       at->earliest > 0 ? at->earliest : at->start.ns + at->start.bound.low;

	widen(&at->start, first_ns, last_ns, cause);
	widen(&at->end, first_ns, last_ns, cause);
}

static bool followed(const struct placement *at, const struct adreno_tsync_batch *record)
{
	return at->end.bound.followed && at->epoch->last.ns >= record->retired_ns;
}

/* Returns the flags that explain why the batch gets no time, or 0. */
static u32 check_batch(struct placement *at, struct tsync_placer *placer,
		       const struct tsync_ticks *ticks, const struct adreno_tsync_batch *record)
{
	bool tests_device = at->anchored && !at->epoch->rate_doubted && !ticks->maybe_overwritten;
	const struct tsync_waits waits = {
		.since_submit_ns = at->start.ns - at->submit,
		.since_free_ns = estimate(&at->start) - placer->free_ns,
		.lag_ns = record->retired_ns - estimate(&at->end),
	};
	struct tsync_verdict *verdict = &placer->verdict;
	u32 reason = broken_causality(at, record);

	if (!reason || reason == ADRENO_TSYNC_REASON_START_BEFORE_SUBMIT)
		placer->free_ns = max_t(s64, placer->free_ns,
					min_t(s64, estimate(&at->end), record->retired_ns));
	if (reason) {
		if (tests_device)
			tsync_verdict_violation(verdict, reason);
		return ADRENO_TSYNC_Q_IMPLAUSIBLE;
	}
	/* With no sample of its own, only a timely retired event shows that this is its epoch. */
	if (!at->anchored && waits.lag_ns > TSYNC_PROMPT_NS &&
	    !tsync_verdict_usual_lag(verdict, waits.lag_ns))
		return ADRENO_TSYNC_Q_DISJOINT;

	if (tests_device)
		tsync_verdict_causal(verdict, &waits);

	if (at->epoch->rate_doubted) {
		widen_to_events(at, record, ADRENO_TSYNC_Q_RATE_UNKNOWN);
	} else if (ticks->maybe_overwritten || tsync_verdict_doubts_batch(verdict, &waits)) {
		widen_to_events(at, record, ADRENO_TSYNC_Q_TICKS_DOUBTED);
	} else if (!followed(at, record) && !tsync_verdict_usual_lag(verdict, waits.lag_ns)) {
		/*
		 * The event may be late, or the counter may have stepped back. No later sample says
		 * which.
		 */
		widen(&at->end, estimate(&at->end), record->retired_ns + at->stamp_error_ns,
		      ADRENO_TSYNC_Q_LATE_RETIRE);
	}
	return 0;
}

/*
 * Move the estimates, if need be, to after the batch was ready and its ring free, and
 * before it retired.
 */
static void put_in_order(struct placement *at, struct tsync_placer *placer,
			 struct adreno_tsync_batch *record)
{
	struct tsync_bound *start = &at->start.bound, *end = &at->end.bound;
	struct tsync_ring_end *ring =
		(u32)record->rb < TSYNC_RINGS ? &placer->rings[record->rb] : NULL;
	s64 room_ns = record->retired_ns - at->end.ns;
	s64 first_ns = record->ready_ns ?: record->queued_ns;

	end->high = min_t(s64, end->high, room_ns + at->stamp_error_ns);
	if (end->best > room_ns) {
		end->best = room_ns;
		record->quality |= ADRENO_TSYNC_Q_CLAMPED;
	}
	/*
	 * Shift both ends alike, keeping the ticks' exact duration, unless the clock has
	 * drifted.
	 */
	if (tsync_abs(end->best - start->best) <= TSYNC_SYNC_FLOOR_NS ||
	    estimate(&at->end) < estimate(&at->start)) {
		start->best = min_t(s64, start->best, end->best);
		end->best = start->best;
	}

	if (ring && ring->epoch == at->epoch->number &&
	    (s64)(at->start.ticks - ring->end.ticks) >= 0)
		first_ns = max_t(s64, first_ns, ring->end.ns);
	if (estimate(&at->start) < first_ns) {
		end->best += first_ns - estimate(&at->start);
		start->best = first_ns - at->start.ns;
		record->quality |= ADRENO_TSYNC_Q_CLAMPED;
	}
	if (ring)
		*ring = (struct tsync_ring_end){ { at->end.ticks, estimate(&at->end) },
						 at->epoch->number };
}

/* The time of optional @ticks, if they are there and fall between @from and @to */
static u64 time_between(const struct placement *at, u64 ticks, s64 shift, u64 from, u64 to)
{
	u64 ns = ticks ? time_of(at->epoch, ticks) + shift : 0;

	return ns >= from && ns <= to ? ns : 0;
}

static void fill_times(const struct placement *at, const struct tsync_ticks *ticks,
		       struct adreno_tsync_batch *record)
{
	u64 active_ns = tsync_ticks_to_ns(ticks->active, tsync_fit_slope(&at->epoch->fit));

	record->start_ns = estimate(&at->start);
	record->end_ns = estimate(&at->end);
	if (record->submit_ns) {
		u64 ready_ns = record->ready_ns ?: record->queued_ns, submit_ns = record->submit_ns;

		if (at->anchored)
			submit_ns = min_t(u64, submit_ns, at->submit + at->start.bound.best);
		record->submit_ns = clamp_t(u64, submit_ns, ready_ns, record->start_ns);
		if (record->submit_ns != submit_ns)
			record->quality |= ADRENO_TSYNC_Q_CLAMPED;
	}
	record->ring_ns = time_between(at, ticks->ring, at->start.bound.best, record->submit_ns,
				       record->start_ns);
	record->gmu_retire_ns = time_between(at, ticks->gmu, at->end.bound.best, record->end_ns,
					     record->retired_ns + record->error_ns);
	/* The GPU counts active time apart, so it can exceed the span by a tick or two. */
	if (active_ns <= (u64)(at->end.ns - at->start.ns) + TSYNC_SKEW_NS)
		record->active_ns = min_t(u64, active_ns, record->end_ns - record->start_ns);
}

static u64 error_of(const struct moment *moment)
{
	return tsync_bound_error(&moment->bound, moment->bound.best);
}

/* Rounded to the nearest, so that a whole number of milliseconds reads as one */
static u64 duration_ns(u64 ticks, struct tsync_slope slope)
{
	return (tsync_ticks_to_ns(2 * min_t(u64, ticks, TSYNC_FAR_TICKS), slope) + 1) / 2;
}

/*
 * Whether the batch's start is before the end of its ring's previous batch. A ring runs
 * in order, so such a start is stale. The ticks and the retired events must both show
 * it: the counter may have restarted, and an event may be late.
 */
static bool overlaps_previous(struct tsync_placer *placer, u64 span_ticks, u64 span_ns,
			      const struct adreno_tsync_batch *record)
{
	struct tsync_point previous;

	if ((u32)record->rb >= TSYNC_RINGS)
		return false;
	previous = placer->unplaced[record->rb];
	placer->unplaced[record->rb].ticks = record->end_ticks;
	placer->unplaced[record->rb].ns = record->retired_ns;
	return record->end_ticks - previous.ticks < span_ticks &&
	       record->retired_ns - previous.ns + TSYNC_PROMPT_NS < span_ns;
}

/*
 * A batch with no place still has a duration, if its ticks give one that fits its flight.
 * Where KGSL counts no active time, all that is known is the span, with any preemption.
 */
static void fill_duration(struct tsync_placer *placer, const struct tsync_clock *clock,
			  const struct tsync_ticks *ticks, struct adreno_tsync_batch *record)
{
	u64 first_ns = record->queued_ns ?: record->ready_ns ?: record->submit_ns;
	u64 longest_ns = first_ns ? record->retired_ns - first_ns + TSYNC_STALL_NS :
				    TSYNC_DEFAULT_HANG_MS * NSEC_PER_MSEC;
	u64 span_ticks = ticks->end - ticks->start, span_ns, active_ns;

	if ((ticks->start | ticks->end) <= U32_MAX)
		span_ticks = (u32)span_ticks;
	span_ns = duration_ns(span_ticks, clock->rate.slope);
	active_ns = duration_ns(ticks->active ?: span_ticks, clock->rate.slope);
	if (overlaps_previous(placer, span_ticks, span_ns, record) || ticks->maybe_overwritten ||
	    tsync_verdict_unreliable(&placer->verdict) ||
	    (clock->epoch && clock->epoch->rate_doubted))
		return;
	if (span_ns <= longest_ns && active_ns <= span_ns + TSYNC_SKEW_NS)
		record->active_ns = min_t(u64, active_ns, span_ns);
}

/* Flag a bound that is too wide to be of use. One too wide for the record leaves no times. */
static void fill_gpu_side(const struct placement *at, const struct tsync_clock *clock,
			  const struct tsync_ticks *ticks, struct adreno_tsync_batch *record)
{
	const struct moment *worse =
		error_of(&at->start) > error_of(&at->end) ? &at->start : &at->end;
	u64 flight_ns = at->end.ns - (at->anchored ? at->submit : at->start.ns);
	u32 floor_ns = tsync_floor_believed_ns(&clock->floor) ?: TSYNC_COLD_NS;
	u64 useful_ns = USEFUL_NS + (flight_ns >> 10) + floor_ns - TSYNC_COLD_NS;
	u64 error_ns = error_of(worse);

	if (at->epoch->rate_doubted)
		record->quality |= ADRENO_TSYNC_Q_UNLOCKED | ADRENO_TSYNC_Q_RATE_UNKNOWN;
	else if (error_ns > min_t(u64, useful_ns, USELESS_NS))
		record->quality |= ADRENO_TSYNC_Q_UNLOCKED | worse->bound.cause;
	if (error_ns > U32_MAX)
		return;
	record->error_ns = error_ns;
	record->quality &= ~ADRENO_TSYNC_Q_NO_GPU_TIME;
	fill_times(at, ticks, record);
}

void tsync_place_note_retired(struct tsync_placer *placer, const struct tsync_clock *clock,
			      const struct tsync_event *retired)
{
	const struct tsync_epoch *epoch = clock->epoch;
	struct tsync_point end = { retired->retired.end, retired->ns };

	/* A lag that was measured across a step, or from a wild sample, must excuse no other. */
	if (!epoch || !end.ticks || clock->suspect_count || clock->surprises & 1)
		return;
	/* Measure from the last sample: the fit may not have caught up with a step. */
	end.ticks = tsync_epoch_unwrap(epoch, end.ticks, clock->last.ticks);
	tsync_verdict_note_lag(&placer->verdict,
			       tsync_lateness(end, clock->last, tsync_fit_slope(&epoch->fit)));
}

void tsync_place(struct tsync_placer *placer, const struct tsync_clock *clock,
		 const struct tsync_ticks *ticks, struct adreno_tsync_batch *record)
{
	struct placement at;
	bool stepped;
	u32 flags;

	record->start_ticks = ticks->start;
	record->end_ticks = ticks->end;
	record->quality |= ADRENO_TSYNC_Q_NO_GPU_TIME;
	if (!ticks->start || !ticks->end)
		return;
	if (!locate(&at, placer, clock, ticks, record)) {
		record->quality |= clock->epoch ? ADRENO_TSYNC_Q_DISJOINT :
				   ADRENO_TSYNC_Q_UNLOCKED | ADRENO_TSYNC_Q_FEW_SAMPLES;
		fill_duration(placer, clock, ticks, record);
		return;
	}

	record->epoch = at.epoch->number;
	follow_ring(&at, placer, record->rb);
	stepped = spans_step(&at, clock, record);
	flags = stepped ? ADRENO_TSYNC_Q_DISJOINT : check_batch(&at, placer, ticks, record);
	if (tsync_verdict_unreliable(&placer->verdict))
		flags |= ADRENO_TSYNC_Q_UNRELIABLE;
	record->quality |= flags;
	if (!flags) {
		put_in_order(&at, placer, record);
		fill_gpu_side(&at, clock, ticks, record);
	}
	if (record->quality & ADRENO_TSYNC_Q_NO_GPU_TIME && !stepped &&
	    !(flags & ADRENO_TSYNC_Q_IMPLAUSIBLE))
		fill_duration(placer, clock, ticks, record);
}
