// SPDX-License-Identifier: GPL-2.0
#include "clock.h"

/* Twice the spread of a real Adreno 840, until this device's has been seen */
#define FIRST_SPREAD_NS		2000
/* It cannot be known to better than a tick, and beyond the top all is stalls. */
#define MIN_SPREAD_NS		64
#define MAX_SPREAD_NS		NSEC_PER_MSEC
/* Samples in its running mean: a fifth of a second of an XR load */
#define SPREAD_WEIGHT		64
/* A sample further off than this begins an epoch, even if drift could explain it. */
#define MAX_DRIFT_NS		(250 * NSEC_PER_USEC)
/* Two samples this far apart that agree within that confirm the frequency to 0.2%. */
#define CONFIRM_BASELINE_NS	(5 * NSEC_PER_MSEC)
#define CONFIRM_NS		(10 * NSEC_PER_USEC)
/* The bound on the rate is a worst case; its real error is a small part of that. */
#define AGING_SHARE		8
#define MIN_AGING_PPB		4

void tsync_clock_init(struct tsync_clock *clock, const struct tsync_config *config,
		      const struct tsync_sink *sink, struct tsync_stats *stats)
{
	clock->config = config;
	clock->sink = sink;
	clock->stats = stats;
	tsync_rate_init(&clock->rate, config->nominal_hz, TSYNC_CRYSTAL_PPB);
}

static void refit(struct tsync_clock *clock)
{
	struct tsync_point anchor = tsync_envelope_anchor(&clock->envelope);
	struct tsync_epoch *epoch = clock->epoch;

	epoch->witnesses = clock->envelope.window.count;
	if (anchor.ns != epoch->fit.anchor.ns || anchor.ticks != epoch->fit.anchor.ticks ||
	    clock->rate.slope.mult != epoch->fit.cycles.mult)
		tsync_fit_set(&epoch->fit, anchor, clock->rate.slope);
}

static u32 rate_error_ppb(const struct tsync_clock *clock, u64 ns)
{
	return tsync_rate_error_ppb(&clock->rate, ns) + clock->config->slew_ppb;
}

static void apply_rate(struct tsync_clock *clock)
{
	const struct tsync_rate *rate = &clock->rate;
	u32 aging_ppb = rate->measured_ns ? rate->error_ppb / AGING_SHARE : rate->error_ppb;

	clock->epoch->error_ppb = rate_error_ppb(clock, clock->epoch->last.ns);
	tsync_envelope_set_rate(&clock->envelope, rate->slope, aging_ppb + MIN_AGING_PPB);
}

void tsync_clock_measure(struct tsync_clock *clock)
{
	struct tsync_epoch *epoch = clock->epoch;

	if (!epoch)
		return;
	tsync_rate_measure(&clock->rate, epoch->last.ns, epoch->spread_ns, epoch->stamp_early_ns);
	apply_rate(clock);
	refit(clock);
}

static void note_spread(struct tsync_epoch *epoch, s64 late_ns)
{
	s64 spread = epoch->spread_ns;

	/* Clipped, so that a stall barely moves it but a slower system soon does. */
	spread += (clamp_t(s64, late_ns, 0, 8 * spread) - spread) / SPREAD_WEIGHT;
	epoch->spread_ns = clamp_t(s64, spread, MIN_SPREAD_NS, MAX_SPREAD_NS);
}

static void check_tilt(struct tsync_clock *clock)
{
	u32 tilt_ppb = tsync_envelope_shed_tilt(&clock->envelope);
	u64 now_ns = clock->epoch->last.ns;

	clock->epoch->error_ppb = rate_error_ppb(clock, now_ns);
	if (!tilt_ppb)
		return;
	tsync_rate_doubt(&clock->rate, now_ns, tilt_ppb);
	apply_rate(clock);
	clock->news |= 1 << ADRENO_TSYNC_CAUSE_RATE_CHANGE;
}

static bool confirms_rate(const struct tsync_clock *clock, struct tsync_point point)
{
	struct tsync_point first = clock->rate.buckets[0].best;
	u64 baseline_ns = point.ns - first.ns;

	return clock->rate.used && (s64)baseline_ns >= CONFIRM_BASELINE_NS &&
	       tsync_abs(tsync_lateness(point, first, clock->rate.slope)) <=
	       CONFIRM_NS + tsync_drift_ns(baseline_ns, clock->epoch->error_ppb);
}

static void accept(struct tsync_clock *clock, const struct tsync_sample *sample, s64 late_ns)
{
	struct tsync_epoch *epoch = clock->epoch;

	if (!epoch->rate_known)
		epoch->rate_known = confirms_rate(clock, sample->point);
	/* After so long the rate is as stale as after a step. */
	if (sample->point.ns > epoch->last.ns + TSYNC_LAST_PERIOD_NS)
		tsync_rate_restart(&clock->rate, sample->point.ns);
	epoch->last = sample->point;
	if (tsync_envelope_add(&clock->envelope, sample, epoch->number))
		check_tilt(clock);
	if (tsync_rate_add(&clock->rate, sample)) {
		tsync_clock_measure(clock);
		tsync_rate_next_period(&clock->rate, sample->point.ns);
		clock->news |= 1 << ADRENO_TSYNC_CAUSE_RESYNC;
	}
	refit(clock);

	clock->surprises <<= 1;
	clock->stats->samples++;
	if (clock->sink->sample)
		clock->sink->sample(clock->sink->data, sample->point.ns, late_ns);
}

/* Fit the newest epoch to @sample alone. The rate is kept; its schedule starts again. */
static void restart(struct tsync_clock *clock, const struct tsync_sample *sample)
{
	struct tsync_epoch *epoch = clock->epoch;

	epoch->last = sample->point;
	epoch->wide = sample->point.ticks > U32_MAX;
	epoch->stamp_early_ns = clock->config->stamp_early_ns;
	epoch->stamp_late_ns = clock->config->stamp_late_ns;
	tsync_envelope_restart(&clock->envelope);
	tsync_rate_restart(&clock->rate, sample->point.ns);
	apply_rate(clock);
	accept(clock, sample, 0);
}

static void begin_epoch(struct tsync_clock *clock, const struct tsync_sample *sample, u32 cause)
{
	const struct tsync_epoch *old = clock->epoch;
	u32 number = ++clock->stats->epochs;

	clock->epoch = &clock->epochs[number % TSYNC_EPOCHS];
	*clock->epoch = (struct tsync_epoch){
		.first_ns = sample->point.ns,
		.step_ns = old ? clock->suspect_late_ns : 0,
		.number = number,
		.spread_ns = old ? old->spread_ns : FIRST_SPREAD_NS,
		.rate_known = old && old->rate_known,
	};
	restart(clock, sample);
	clock->news |= 1 << cause;
}

static u64 unwrap_sample(const struct tsync_epoch *epoch, struct tsync_point point)
{
	u64 idle_ns = point.ns - epoch->last.ns, near = epoch->last.ticks;

	/* Half a wrap takes 2 s at the highest frequency: beyond one, count wraps by the CPU. */
	if (!epoch->wide && (s64)idle_ns > NSEC_PER_SEC)
		near += div64_u64(idle_ns, tsync_ticks_to_ns(1 << 24, tsync_fit_slope(&epoch->fit)))
			<< 24;
	return tsync_epoch_unwrap(epoch, point.ticks, near);
}

static bool agrees(const struct tsync_clock *clock, struct tsync_point point, s64 late_ns)
{
	const struct tsync_epoch *epoch = clock->epoch;
	u64 limit_ns = tsync_epoch_late_limit(epoch);
	struct tsync_block evidence;

	if (late_ns >= 0 && (u64)late_ns <= limit_ns)
		return true;
	/* No sample is earlier than the truth, so early ones get only the fit's own error. */
	if (late_ns < 0 && epoch->witnesses > 1 &&
	    tsync_envelope_evidence(&clock->envelope, epoch->number, epoch->last.ns, &evidence))
		limit_ns = min_t(u64, limit_ns, tsync_interval_error(
			tsync_epoch_interval(epoch, &evidence, epoch->last.ns, epoch->last.ns), 0));

	return tsync_abs(late_ns) <=
	       limit_ns + min_t(u64, MAX_DRIFT_NS,
				tsync_drift_ns(tsync_abs(point.ns - epoch->last.ns),
					       rate_error_ppb(clock, point.ns)));
}

/* Add @sample to the newest epoch, or return false and how far above its fit it is. */
static bool admit(struct tsync_clock *clock, const struct tsync_sample *raw, s64 *late_ns)
{
	struct tsync_epoch *epoch = clock->epoch;
	struct tsync_sample sample = *raw;

	sample.point.ticks = unwrap_sample(epoch, raw->point);
	*late_ns = sample.point.ns - tsync_fit_ns(&epoch->fit, sample.point.ticks);
	if (agrees(clock, sample.point, *late_ns)) {
		epoch->wide |= raw->point.ticks > U32_MAX;
		if (sample.source != ADRENO_TSYNC_SOURCE_DIRECT)
			note_spread(epoch, *late_ns);
		accept(clock, &sample, *late_ns);
		return true;
	}
	if (epoch->witnesses > 1 || sample.after_break || *late_ns > 0 ||
	    *late_ns < -TSYNC_STALL_NS)
		return false;

	/* The fit stood on one sample, and that was a stall. */
	tsync_envelope_retract(&clock->envelope);
	restart(clock, raw);
	return true;
}

static void reject(struct tsync_clock *clock, u32 count, s64 late_ns)
{
	clock->stats->outliers += count;
	clock->surprises = clock->surprises << 1 | 1;
	note_spread(clock->epoch, late_ns);
}

static void take_step(struct tsync_clock *clock)
{
	const struct tsync_sample *suspects = clock->suspects;
	s64 late_ns;
	u32 i;

	tsync_clock_measure(clock);
	begin_epoch(clock, suspects, suspects->after_break ? ADRENO_TSYNC_CAUSE_WAKE :
							     ADRENO_TSYNC_CAUSE_STEP);
	clock->surprises |= !suspects->after_break;
	for (i = 1; i < clock->suspect_count; i++)
		if (!admit(clock, &suspects[i], &late_ns))
			reject(clock, 1, late_ns);
	clock->suspect_count = 0;
}

static void drop_suspects(struct tsync_clock *clock)
{
	reject(clock, clock->suspect_count, clock->suspect_late_ns);
	clock->suspect_count = 0;
}

static bool could_be_stall(s64 late_ns)
{
	return late_ns > 0 && late_ns <= TSYNC_STALL_NS;
}

void tsync_clock_settle(struct tsync_clock *clock)
{
	if (clock->suspect_count && tsync_abs(clock->suspect_late_ns) > TSYNC_STALL_NS)
		take_step(clock);
}

static void judge(struct tsync_clock *clock, struct tsync_sample *sample)
{
	bool after_break = sample->after_break;
	s64 late_ns;

	for (;;) {
		/* Should the suspects prove wild, a break before them is one before this. */
		sample->after_break = after_break ||
				      (clock->suspect_count && clock->suspects->after_break);
		if (admit(clock, sample, &late_ns)) {
			if (clock->suspect_count)
				drop_suspects(clock);
			return;
		}
		if (!clock->suspect_count ||
		    (!after_break && tsync_abs(late_ns - clock->suspect_late_ns) <= TSYNC_STALL_NS))
			break;
		/* It agrees with neither. A suspect that followed a break was a short epoch. */
		if (clock->suspects->after_break || clock->suspect_count > 1)
			take_step(clock);
		else
			drop_suspects(clock);
	}

	sample->after_break = after_break;
	if (!clock->suspect_count)
		clock->suspect_late_ns = late_ns;
	clock->suspects[clock->suspect_count++] = *sample;
	if (clock->suspect_count >= (could_be_stall(clock->suspect_late_ns) ? TSYNC_SUSPECTS : 2))
		take_step(clock);
}

/* The counter never stepped: it runs at @hz. Refit from the samples that showed it. */
static void adopt_nominal(struct tsync_clock *clock, u32 hz, u8 source)
{
	struct tsync_sample sample = { .point = clock->nominal.points[0], .source = source };
	s64 late_ns;
	int i;

	clock->suspect_count = 0;
	clock->suspect_late_ns = 0;
	tsync_rate_init(&clock->rate, hz, TSYNC_NOMINAL_PPB);
	begin_epoch(clock, &sample, ADRENO_TSYNC_CAUSE_RATE_CHANGE);
	for (i = 1; i < TSYNC_NOMINAL_POINTS; i++) {
		sample.point = clock->nominal.points[i];
		admit(clock, &sample, &late_ns);
	}
	clock->surprises = 0;
}

void tsync_clock_add(struct tsync_clock *clock, struct tsync_sample *sample)
{
	u32 hz = 0;

	sample->after_break = clock->broken ||
			      (s64)(sample->point.ns - clock->last_ns) > TSYNC_SILENCE_NS;
	clock->broken = false;
	clock->last_ns = sample->point.ns;
	clock->last_ticks = sample->point.ticks;

	if (!clock->epoch || !clock->epoch->rate_known)
		hz = tsync_nominal_add(&clock->nominal, sample, clock->rate.nominal_hz);
	if (!clock->epoch)
		begin_epoch(clock, sample, ADRENO_TSYNC_CAUSE_FIRST_SAMPLE);
	else if (hz)
		adopt_nominal(clock, hz, min_t(u8, sample->source, ADRENO_TSYNC_SOURCE_SYNC));
	else
		judge(clock, sample);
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
	struct tsync_block evidence;
	u64 error_ns;

	out->nominal_hz = clock->rate.nominal_hz;
	out->rate_ppb = tsync_rate_ppb(&clock->rate, clock->rate.slope);
	out->period_ms = div64_u64(clock->rate.period_ns, NSEC_PER_MSEC);
	if (!epoch ||
	    !tsync_envelope_evidence(&clock->envelope, epoch->number, epoch->last.ns, &evidence))
		return;

	error_ns = tsync_interval_error(tsync_epoch_interval(epoch, &evidence, epoch->last.ns,
							     epoch->last.ns), 0);
	if (clock->suspect_count)
		error_ns += tsync_abs(clock->suspect_late_ns);
	out->error_ns = min_t(u64, error_ns, U32_MAX);
	out->error_ppb = epoch->error_ppb;
	out->sample_ns = epoch->last.ns;
	out->anchor_ticks = epoch->wide ? epoch->fit.anchor.ticks : (u32)epoch->fit.anchor.ticks;
	out->anchor_ns = epoch->fit.anchor.ns;
	out->mult = epoch->fit.cycles.mult;
	out->shift = epoch->fit.cycles.shift;
	out->width = epoch->wide ? 64 : 32;
	out->epoch = epoch->number;
	out->step_ns = epoch->step_ns;
	out->spread_ns = epoch->spread_ns;
	if (evidence.lower.ns)
		out->source = ADRENO_TSYNC_SOURCE_DIRECT;
	else if (evidence.sync_count)
		out->source = ADRENO_TSYNC_SOURCE_SYNC;
	else
		out->source = ADRENO_TSYNC_SOURCE_SUBMITTED;
}
