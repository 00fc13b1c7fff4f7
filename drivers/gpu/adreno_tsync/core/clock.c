// SPDX-License-Identifier: GPL-2.0
#include "clock.h"

/* Samples in the running mean of their lateness: a fifth of a second of an XR load */
#define SPREAD_WEIGHT		64
/*
 * The rate is not exact, so an old sample is a worse anchor than a new one that is as
 * prompt. The envelope penalises age by the rate's noise divided by this. A higher
 * penalty would throw good samples away.
 */
#define AGING_SHARE		8
#define MIN_AGING_PPB		4

void tsync_clock_init(struct tsync_clock *clock, const struct tsync_config *config,
		      const struct tsync_sink *sink, struct tsync_stats *stats)
{
	clock->config = config;
	clock->sink = sink;
	clock->stats = stats;
	clock->spread_ns = TSYNC_SKEW_NS;	/* a first guess */
	clock->rate.steered_ppb = config->steered_ppb;
	clock->rate.stamp_error_ns = config->stamp_error_ns;
	tsync_rate_init(&clock->rate, config->nominal_hz, TSYNC_CRYSTAL_PPB);
}

static inline void refit(struct tsync_clock *clock)
{
	struct tsync_point anchor = tsync_envelope_anchor(&clock->envelope);
	struct tsync_epoch *epoch = clock->epoch;

	if (anchor.ns != epoch->fit.anchor.ns || anchor.ticks != epoch->fit.anchor.ticks ||
	    clock->rate.slope.mult != epoch->fit.cycles.mult)
		tsync_fit_set(&epoch->fit, anchor, clock->rate.slope);
}

static void apply_rate(struct tsync_clock *clock)
{
	const struct tsync_rate *rate = &clock->rate;
	u32 aging_ppb = rate->measured_ns ? rate->noise_ppb / AGING_SHARE : rate->noise_ppb;

	tsync_rate_limit(rate, clock->epoch->last.ns, clock->epoch);
	tsync_envelope_set_rate(&clock->envelope, rate->slope, aging_ppb + MIN_AGING_PPB);
}

void tsync_clock_measure(struct tsync_clock *clock)
{
	if (!clock->epoch)
		return;
	tsync_rate_measure(&clock->rate, clock->epoch->last.ns, clock->spread_ns);
	apply_rate(clock);
	refit(clock);
}

static void check_tilt(struct tsync_clock *clock)
{
	u32 tilt_ppb = tsync_envelope_shed_tilt(&clock->envelope);
	u64 now_ns = clock->epoch->last.ns;

	tsync_rate_limit(&clock->rate, now_ns, clock->epoch);
	if (!tilt_ppb)
		return;
	tsync_rate_doubt(&clock->rate, now_ns, tilt_ppb);
	apply_rate(clock);
	clock->pending_causes |= 1 << ADRENO_TSYNC_CAUSE_RATE_CHANGE;
}

/* The nominal frequency is confirmed by two samples that agree with it, over more than a stall. */
static bool confirms_nominal(const struct tsync_clock *clock, struct tsync_point point)
{
	struct tsync_point first = clock->rate.buckets[0].best;
	s64 baseline_ns = point.ns - first.ns;

	return clock->rate.used && baseline_ns >= 2 * TSYNC_STALL_NS &&
	       tsync_abs(tsync_lateness(point, first, clock->rate.slope)) <=
	       tsync_drift_ns(baseline_ns, TSYNC_MAX_PPB);
}

/*
 * Until it is confirmed, the nominal frequency is doubted if samples contradict it. One
 * such sample is excused as wild, but only once TSYNC_WARM_SAMPLES have been accepted.
 */
static inline void doubt_nominal(struct tsync_clock *clock)
{
	u32 excused = clock->stats->samples >= TSYNC_WARM_SAMPLES;

	clock->epoch->rate_doubted = !clock->rate_confirmed &&
				     hweight32(clock->surprises) + clock->suspect_count > excused;
}

static void accept(struct tsync_clock *clock, const struct tsync_sample *sample, s64 late_ns)
{
	struct tsync_epoch *epoch = clock->epoch;

	/*
	 * Measure the rate afresh after a long silence, or after any break if the clock is
	 * slewed.
	 */
	if (sample->point.ns > epoch->last.ns + TSYNC_LAST_PERIOD_NS ||
	    (sample->after_break && clock->config->steered_ppb))
		tsync_rate_restart(&clock->rate, sample->point.ns);
	epoch->last = sample->point;
	if (!clock->rate_confirmed)
		clock->rate_confirmed = confirms_nominal(clock, sample->point);
	if (tsync_envelope_add(&clock->envelope, sample))
		check_tilt(clock);
	if (tsync_rate_add(&clock->rate, sample)) {
		tsync_clock_measure(clock);
		tsync_rate_next_period(&clock->rate, sample->point.ns);
		clock->pending_causes |= 1 << ADRENO_TSYNC_CAUSE_RESYNC;
	}
	refit(clock);
	tsync_stake_add(&clock->stakes, epoch, sample);

	clock->samples += clock->samples < TSYNC_WARM_SAMPLES;
	clock->surprises <<= 1;
	clock->stats->samples++;
	if (clock->sink->sample)
		clock->sink->sample(clock->sink->data, sample->point.ns, late_ns);
}

/* Fit a new epoch to @sample alone. The rate is kept; its schedule starts again. */
static void begin_epoch(struct tsync_clock *clock, const struct tsync_sample *sample, s64 step_ns,
			u32 cause)
{
	u32 number = ++clock->stats->epochs;

	clock->epoch = &clock->epochs[number % TSYNC_EPOCHS];
	*clock->epoch = (struct tsync_epoch){
		.first_ns = sample->point.ns,
		.last = sample->point,
		.step_ns = step_ns,
		.first_stake = clock->stakes.made,
		.number = number,
		.wide = sample->point.ticks > U32_MAX,
	};
	clock->samples = 0;
	tsync_envelope_restart(&clock->envelope, sample->point.ns);
	tsync_rate_restart(&clock->rate, sample->point.ns);
	apply_rate(clock);
	accept(clock, sample, 0);
	clock->pending_causes |= 1 << cause;
}

static u64 unwrap_sample(const struct tsync_epoch *epoch, struct tsync_point point)
{
	u64 idle_ns = point.ns - epoch->last.ns, near = epoch->last.ticks;

	/*
	 * A 32-bit counter can be unwrapped from its last value only within half a wrap, which
	 * is 2 s at the highest frequency. After a longer pause, start from the value that the
	 * elapsed CPU time predicts.
	 */
	if (!epoch->wide && (s64)idle_ns > NSEC_PER_SEC)
		near += div64_u64(idle_ns, tsync_ticks_to_ns(1 << 24, tsync_fit_slope(&epoch->fit)))
			<< 24;
	return tsync_epoch_unwrap(epoch, point.ticks, near);
}

static bool could_be_stall(s64 late_ns)
{
	return late_ns > 0 && late_ns <= TSYNC_STALL_NS;
}

/*
 * Whether @sample, which is *@late_ns above the fit, is one that the counter can
 * give without a step. If not, *@late_ns becomes its distance from the estimate.
 */
static noinline bool agrees(struct tsync_clock *clock, const struct tsync_sample *sample,
			    s64 *late_ns)
{
	const struct tsync_evidence evidence = tsync_clock_evidence(clock, clock->epoch);
	u64 ticks = sample->point.ticks, last_ticks = clock->epoch->last.ticks;
	struct tsync_bound bound;

	/* If the ticks went backwards, take the bound at the newest sample instead. */
	tsync_bound(&evidence, (s64)(ticks - last_ticks) > 0 ? ticks : last_ticks, &bound);
	if (*late_ns >= bound.low && *late_ns <= bound.high + TSYNC_COLD_NS + sample->holdup_ns)
		return true;

	/*
	 * Early in an epoch, every stamp so far may have been stalled. A prompt one then seems
	 * too early, but is right.
	 */
	if (clock->samples < TSYNC_WARM_SAMPLES && !sample->after_break &&
	    could_be_stall(bound.low - *late_ns)) {
		tsync_rate_restart(&clock->rate, sample->point.ns);
		clock->surprises |= 1;
		return true;
	}
	*late_ns -= bound.best;
	return false;
}

/* Add @raw to the newest epoch, or return false and how much later than predicted it is. */
static bool admit(struct tsync_clock *clock, const struct tsync_sample *raw, s64 *late_ns)
{
	struct tsync_epoch *epoch = clock->epoch;
	struct tsync_sample sample = *raw;

	sample.point.ticks = unwrap_sample(epoch, raw->point);
	*late_ns = tsync_above_fit(epoch, sample.point);
	if (sample.after_break)
		tsync_rate_limit(&clock->rate, sample.point.ns, epoch);
	/* Most samples are so near the fit that they need no bound to agree. */
	if ((*late_ns < 0 || *late_ns > TSYNC_SYNC_FLOOR_NS) && !agrees(clock, &sample, late_ns))
		return false;

	epoch->wide |= raw->point.ticks > U32_MAX;
	if (sample.source != ADRENO_TSYNC_SOURCE_DIRECT)
		clock->spread_ns += (clamp_t(s64, *late_ns, 0, TSYNC_SUBMITTED_FLOOR_NS) -
				     clock->spread_ns) / SPREAD_WEIGHT;
	accept(clock, &sample, *late_ns);
	return true;
}

static void reject(struct tsync_clock *clock, u32 count)
{
	clock->stats->outliers += count;
	clock->surprises = clock->surprises << 1 | 1;
}

static void take_step(struct tsync_clock *clock)
{
	struct tsync_sample *suspects = clock->suspects;
	bool explained = suspects->after_break;
	s64 late_ns;
	u32 i;

	/*
	 * With so few suspects they may only be stalled stamps, so the bound must allow for
	 * that.
	 */
	if (could_be_stall(clock->suspect_late_ns) && clock->suspect_count < TSYNC_NEIGHBOURS)
		for (i = 0; i < clock->suspect_count; i++)
			suspects[i].holdup_ns = clock->suspect_late_ns;

	if (!explained)
		doubt_nominal(clock);
	tsync_clock_measure(clock);
	begin_epoch(clock, suspects, clock->suspect_late_ns,
		    explained ? ADRENO_TSYNC_CAUSE_WAKE : ADRENO_TSYNC_CAUSE_STEP);
	clock->surprises |= !explained;
	for (i = 1; i < clock->suspect_count; i++)
		if (!admit(clock, &suspects[i], &late_ns))
			reject(clock, 1);
	clock->suspect_count = 0;
}

static void drop_suspects(struct tsync_clock *clock)
{
	reject(clock, clock->suspect_count);
	clock->suspect_count = 0;
}

void tsync_clock_settle(struct tsync_clock *clock)
{
	if (!clock->suspect_count || tsync_abs(clock->suspect_late_ns) <= TSYNC_STALL_NS)
		return;
	take_step(clock);
	doubt_nominal(clock);
}

/*
 * One suspect shows a step after a break. Otherwise it takes two, or four if they could
 * be stalls.
 */
static bool step_is_shown(const struct tsync_clock *clock)
{
	u32 needed = could_be_stall(clock->suspect_late_ns) ? TSYNC_NEIGHBOURS : 2;

	return clock->suspects->after_break || clock->suspect_count >= needed;
}

static bool joins_suspects(const struct tsync_clock *clock, const struct tsync_sample *sample)
{
	struct tsync_point first = clock->suspects->point, point = sample->point;

	point.ticks = tsync_epoch_unwrap(clock->epoch, point.ticks, first.ticks);
	return !sample->after_break &&
	       tsync_abs(tsync_lateness(point, first, clock->rate.slope)) <= TSYNC_STALL_NS;
}

/*
 * Whether the counter can have reached @now by starting from zero since the sample @before.
 * Where no power events are recorded, nothing else shows a short sleep.
 */
static bool looks_restarted(const struct tsync_clock *clock, struct tsync_point before,
			    struct tsync_point now)
{
	return clock->rate_confirmed && now.ticks != before.ticks && now.ticks <= U32_MAX &&
	       (s64)tsync_ticks_to_ns(now.ticks, clock->rate.slope) < (s64)(now.ns - before.ns);
}

static void judge(struct tsync_clock *clock, struct tsync_sample *sample, struct tsync_point before)
{
	s64 late_ns;

	for (;;) {
		if (admit(clock, sample, &late_ns)) {
			if (clock->suspect_count)
				drop_suspects(clock);
			return;
		}
		sample->after_break |= looks_restarted(clock, before, sample->point);
		if (!clock->suspect_count || joins_suspects(clock, sample))
			break;
		/* It fits neither the epoch nor the suspects: settle those, and judge it again. */
		if (sample->after_break || clock->suspect_count > 1)
			take_step(clock);
		else
			drop_suspects(clock);
	}

	if (!clock->suspect_count)
		clock->suspect_late_ns = late_ns;
	clock->suspects[clock->suspect_count++] = *sample;
	if (step_is_shown(clock))
		take_step(clock);
}

/* What looked like steps was a counter that runs at @hz. Refit from the samples that showed it. */
static void adopt_nominal(struct tsync_clock *clock, u32 hz, u8 source)
{
	struct tsync_sample sample = { .point = clock->nominal.points[0], .source = source };
	s64 late_ns;
	int i;

	for (i = 0; i < TSYNC_EPOCHS; i++)
		clock->epochs[i].rate_doubted = true;
	clock->suspect_count = 0;
	clock->surprises = 0;
	tsync_rate_init(&clock->rate, hz, TSYNC_MAX_PPB);
	begin_epoch(clock, &sample, 0, ADRENO_TSYNC_CAUSE_RATE_CHANGE);
	for (i = 1; i < TSYNC_NOMINAL_POINTS; i++) {
		sample.point = clock->nominal.points[i];
		admit(clock, &sample, &late_ns);
	}
}

/* The last sample was read between @ns and its stamp. */
static void note_bracket(struct tsync_clock *clock, u64 ns, bool routine)
{
	u64 width_ns = clock->last.ns - ns + 2ULL * clock->config->stamp_error_ns;

	if (tsync_floor_note(&clock->floor, width_ns, routine))
		clock->pending_causes |= 1 << ADRENO_TSYNC_CAUSE_VERDICT;
}

void tsync_clock_add(struct tsync_clock *clock, struct tsync_sample *sample)
{
	struct tsync_point before = clock->last;
	u32 hz = 0;

	sample->after_break = clock->break_pending ||
			      (s64)(sample->point.ns - before.ns) > TSYNC_SILENCE_NS;
	clock->break_pending = false;
	clock->last = sample->point;
	if (sample->before_ns)
		note_bracket(clock, sample->before_ns, false);

	if (!clock->rate_confirmed)
		hz = tsync_nominal_add(&clock->nominal, sample, clock->rate.nominal_hz);
	if (!clock->epoch)
		begin_epoch(clock, sample, 0, ADRENO_TSYNC_CAUSE_FIRST_SAMPLE);
	else if (hz)
		adopt_nominal(clock, hz, min_t(u8, sample->source, ADRENO_TSYNC_SOURCE_SYNC));
	else
		judge(clock, sample, before);
	doubt_nominal(clock);
}

void tsync_clock_read_after(struct tsync_clock *clock, u64 ticks, u64 ns, bool routine)
{
	const struct tsync_epoch *epoch = clock->epoch;

	if (!epoch || !ticks || !ns || ns > clock->last.ns)
		return;
	note_bracket(clock, ns, routine);
	if (epoch->last.ns == clock->last.ns)
		tsync_stake_add_lower(&clock->stakes, epoch, (struct tsync_point){
			tsync_epoch_unwrap(epoch, ticks, epoch->last.ticks), ns });
}

const struct tsync_epoch *tsync_clock_epoch_at(const struct tsync_clock *clock, u64 ns)
{
	const struct tsync_epoch *epoch = clock->epoch;

	while (epoch && epoch->first_ns > ns && epoch->number > 1) {
		const struct tsync_epoch *before =
			&clock->epochs[(epoch->number - 1) % TSYNC_EPOCHS];

		epoch = before == clock->epoch ? NULL : before;
	}
	return epoch;
}

const struct tsync_epoch *tsync_clock_next_epoch(const struct tsync_clock *clock,
						 const struct tsync_epoch *epoch)
{
	return epoch == clock->epoch ? NULL : &clock->epochs[(epoch->number + 1) % TSYNC_EPOCHS];
}

void tsync_clock_describe(const struct tsync_clock *clock, struct adreno_tsync_clock *out)
{
	const struct tsync_epoch *epoch = clock->epoch;
	const struct tsync_evidence evidence = tsync_clock_evidence(clock, epoch);
	struct tsync_bound bound;
	u64 error_ns;

	out->nominal_hz = clock->rate.nominal_hz;
	out->rate_ppb = tsync_rate_ppb(&clock->rate, clock->rate.slope);
	out->period_ms = div64_u64(clock->rate.period_ns, NSEC_PER_MSEC);
	out->bracket_ns = clock->floor.bracket_ns;
	if (!epoch)
		return;

	tsync_bound(&evidence, epoch->last.ticks, &bound);
	error_ns = tsync_bound_error(&bound, 0);
	if (clock->suspect_count)
		error_ns += tsync_abs(clock->suspect_late_ns);
	out->error_ns = min_t(u64, error_ns, U32_MAX);
	out->error_ppb = max_t(u32, epoch->faster_ppb, epoch->slower_ppb);
	out->sample_ns = epoch->last.ns;
	out->anchor_ticks = epoch->wide ? epoch->fit.anchor.ticks : (u32)epoch->fit.anchor.ticks;
	out->anchor_ns = epoch->fit.anchor.ns;
	out->mult = epoch->fit.cycles.mult;
	out->shift = epoch->fit.cycles.shift;
	out->width = epoch->wide ? 64 : 32;
	out->epoch = epoch->number;
	out->step_ns = epoch->step_ns;
	out->floor = clock->floor.shown_ns ? ADRENO_TSYNC_FLOOR_SHOWN : ADRENO_TSYNC_FLOOR_ASSUMED;
	out->spread_ns = clock->spread_ns;
	if (clock->envelope.window.lower.ns)
		out->source = ADRENO_TSYNC_SOURCE_DIRECT;
	else if (tsync_stake_newest(&clock->stakes)->from_sync)
		out->source = ADRENO_TSYNC_SOURCE_SYNC;
	else
		out->source = ADRENO_TSYNC_SOURCE_SUBMITTED;
}
