// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <unistd.h>

#include "core/core.h"
#include "device/counters/dating.h"
#include "device/counters/plan.h"
#include "device/counters/sampler.h"
#include "device/counters/switch.h"
#include "device/live_core.h"
#include "device/system.h"
#include "formats/quality.h"
#include "util/memory.h"
#include "util/text.h"

/* By this long after a read, the batches around it have had their records. */
#define HOLD_NS		(100 * NSEC_PER_MSEC)
/* Reads that may fail in a row because the GPU is occupied or suspending */
#define MAX_REFUSALS	200
/* A read that takes twice the quickest's time, and this many ticks more, was interrupted. */
#define STALL_TICKS	400
/* Busy cycles above this rate are work. No Adreno is clocked under twice as fast. */
#define WORKING_HZ	50e6
/* KGSL puts the GPU to sleep after this long with no work and no read. */
#define IDLE_TIMER_NS	(80 * NSEC_PER_MSEC)
/* With no events: reads go on for this long after the last work, which is over a slow frame, */
#define LINGER_NS	(100 * NSEC_PER_MSEC)
/* and then one looks for new work this often, which leaves the GPU asleep for most of the time. */
#define PROBE_NS	(500 * NSEC_PER_MSEC)
/* More busy cycles than this between two such reads are work: 0.4 ms of it, at the slowest. */
#define WORK_CYCLES	50000

static const char *const upset_names[UPSETS] = {
	[UPSET_SLEEP] = "sleep", [UPSET_FAULT] = "fault", [UPSET_LOST] = "lost events",
	[UPSET_DECREASE] = "decrease", [UPSET_STEP] = "clock step",
};

/**
 * struct counter_read - one read of the counters
 * @next: the following one
 * @dating: the evidence for when it was
 * @span: the conclusion, once it is the oldest that is kept
 * @hz: the frequency that was set
 * @values: one for each entry of the plan
 */
struct counter_read {
	struct counter_read *next;
	struct dating dating;
	struct span span;
	u64 hz;
	u64 values[KGSL_MAX_READ];
};

/**
 * struct sampler - the counters, while they are held
 * @gpu: the device
 * @plan: what is read
 * @activity: what the GPU has been doing
 * @core: times the batches if the module does not
 * @clock: of all times
 * @take: gets the intervals
 * @data: its first argument
 * @period_ns: the time between reads
 * @due_ns: when the next is
 * @ns_per_tick: ALWAYSON's period
 * @latest: the latest anchor, for a read that is yet to come
 * @oldest: the read at which the next interval to be handed over begins
 * @newest: the last read
 * @working: the GPU was busy between the last two reads, or may have been
 * @has_events: KGSL's events tell when it works; otherwise only the counters do
 * @worked_ns: the last read that found WORK_CYCLES, or the first of all
 * @quickest_ticks: the least time that a read has taken from its first entry to its last
 * @refusals: reads that have failed since the last
 * @failed: one has failed for good, so there will be no more
 * @intervals: how many were handed over, under UPSET_NONE, or discarded for each reason
 */
struct sampler {
	struct gpu gpu;
	struct plan plan;
	struct activity activity;
	struct live_core *core;
	enum trace_clock clock;
	void (*take)(void *data, const struct item *item);
	void *data;
	u64 period_ns;
	u64 due_ns;
	double ns_per_tick;
	struct anchor latest;
	struct counter_read *oldest;
	struct counter_read *newest;
	bool working;
	bool has_events;
	u64 worked_ns;
	u64 quickest_ticks;
	u32 refusals;
	bool failed;
	u64 intervals[UPSETS];
};

static void free_sampler(struct sampler *sampler)
{
	close(sampler->gpu.fd);
	activity_free(&sampler->activity);
	live_core_free(sampler->core);
	free(sampler->plan.choices);
	free(sampler->oldest);
	free(sampler);
}

struct sampler *sampler_open(const struct sampler_request *request)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));

	/* The switch comes last, so that a list that cannot work costs no power cycle. */
	if (gpu_open(&sampler->gpu) || plan_make(&sampler->plan, request->list, &sampler->gpu) ||
	    switch_check(request->may_switch) || plan_take_slots(&sampler->plan) ||
	    switch_hold(request->may_switch)) {
		free_sampler(sampler);
		return NULL;
	}
	sampler->period_ns = request->period_ns;
	sampler->quickest_ticks = U32_MAX;
	sampler->ns_per_tick = (double)NSEC_PER_SEC / TSYNC_DEFAULT_HZ;
	note("reading the whole GPU's counters every %g ms while it works. %s",
	     request->period_ns / 1e6,
	     "Each read keeps it from powering down between frames, and puts off its sleep.");
	return sampler;
}

static void offer_anchor(struct sampler *sampler, struct anchor anchor)
{
	for (struct counter_read *reading = sampler->oldest; reading; reading = reading->next)
		dating_offer(&reading->dating, &anchor);
	if (anchor.ns > sampler->latest.ns)
		sampler->latest = anchor;
}

static void notice_record(void *data, const struct item *item)
{
	const struct adreno_tsync_batch *batch = &item->batch;
	struct sampler *sampler = data;

	if (item->type == ITEM_CLOCK && item->clock.epoch)
		sampler->ns_per_tick = ldexp(item->clock.mult, -(int)item->clock.shift);
	if (item->type != ITEM_BATCH || batch_class(batch->quality) != BATCH_TIMED)
		return;
	offer_anchor(sampler, (struct anchor){ batch->start_ns, batch->start_ticks,
					       batch->error_ns });
	offer_anchor(sampler, (struct anchor){ batch->end_ns, batch->end_ticks, batch->error_ns });
}

void sampler_start(struct sampler *sampler, enum trace_clock clock, bool has_events,
		   bool from_module, void (*take)(void *data, const struct item *item), void *data)
{
	sampler->clock = clock;
	sampler->has_events = has_events;
	sampler->take = take;
	sampler->data = data;
	sampler->core = from_module ? NULL : live_core_create(notice_record, sampler);
	sampler->activity.blind = true;
}

void sampler_notice(struct sampler *sampler, const struct item *item)
{
	activity_notice(&sampler->activity, item);
	if (sampler->core)
		live_core_notice(sampler->core, item);
	else
		notice_record(sampler, item);
}

static bool worth_a_read(const struct sampler *sampler, u64 now_ns)
{
	const struct activity *activity = &sampler->activity;

	if (sampler->failed || activity->power == POWER_ASLEEP)
		return false;
	if (!sampler->newest || activity->stirred_ns > sampler->newest->dating.call.to)
		return true;
	if (!sampler->has_events)
		return now_ns < sampler->worked_ns + LINGER_NS ||
		       now_ns >= sampler->newest->dating.call.to + PROBE_NS;
	/* A batch whose retired event was lost stays in flight, so the counters must agree. */
	return sampler->working && (activity->in_flight || activity->blind);
}

static void handle_failed_read(struct sampler *sampler)
{
	bool passing = errno == EAGAIN || errno == EINTR || errno == EINVAL;

	if (passing && ++sampler->refusals < MAX_REFUSALS)
		return;
	/* After a timeout KGSL resets the GPU, so another try could do harm. */
	failure("the counters end here: %s", errno == EPERM ?
		"something has turned " SWITCH_FILE " off" : ERRNO_TEXT);
	sampler->failed = true;
}

static bool worked_between(const struct counter_read *from, const struct counter_read *to)
{
	double seconds = (to->dating.call.to - from->dating.call.to) / 1e9;

	return (s64)(to->values[ENTRY_BUSY] - from->values[ENTRY_BUSY]) > WORKING_HZ * seconds;
}

/* A sleep can start the count again. */
static u64 busy_cycles_between(const struct counter_read *from, const struct counter_read *to)
{
	u64 before = from->values[ENTRY_BUSY], after = to->values[ENTRY_BUSY];

	return after < before ? after : after - before;
}

/* Returns whether the entries were read nearly at once. A ratio of any others is off. */
static bool read_was_prompt(struct sampler *sampler)
{
	const struct plan *plan = &sampler->plan;
	u64 ticks = plan->entries[plan->entry_count - 1].value - plan->entries[0].value;

	sampler->quickest_ticks = min_t(u64, sampler->quickest_ticks, ticks);
	return ticks <= 2 * sampler->quickest_ticks + STALL_TICKS;
}

static void read_counters(struct sampler *sampler)
{
	struct plan *plan = &sampler->plan;
	struct counter_read *reading;
	struct span call;
	int tries = 2;

	do {
		call.from = trace_clock_ns(sampler->clock);
		if (gpu_read(&sampler->gpu, plan->entries, plan->entry_count)) {
			handle_failed_read(sampler);
			return;
		}
		call.to = trace_clock_ns(sampler->clock);
	} while (!read_was_prompt(sampler) && --tries);
	sampler->refusals = 0;

	reading = xcalloc(1, sizeof(*reading));
	for (u32 i = 0; i < plan->entry_count; i++)
		reading->values[i] = plan->entries[i].value;
	reading->dating.call = call;
	reading->dating.first_ticks = reading->values[0];
	reading->dating.last_ticks = reading->values[plan->entry_count - 1];
	dating_offer(&reading->dating, &sampler->latest);
	reading->hz = gpu_frequency_hz();

	sampler->working = !sampler->newest || worked_between(sampler->newest, reading);
	if (!sampler->newest || busy_cycles_between(sampler->newest, reading) > WORK_CYCLES)
		sampler->worked_ns = call.to;
	*(sampler->newest ? &sampler->newest->next : &sampler->oldest) = reading;
	sampler->newest = reading;
}

static enum upset measure(const struct sampler *sampler, const struct counter_read *from,
			  const struct counter_read *to, struct growth *growth)
{
	enum upset upset = activity_upset(&sampler->activity,
					  (struct span){ from->span.from, to->span.to });

	if (upset)
		return upset;
	if (!sampler->has_events && to->dating.call.to - from->dating.call.from > IDLE_TIMER_NS)
		return UPSET_SLEEP;
	growth->ns = dating_between(&from->dating, &to->dating, sampler->ns_per_tick);
	growth->hz = min_t(u64, from->hz, to->hz);
	if (!growth->ns)
		return UPSET_STEP;
	for (u32 i = 0; i < sampler->plan.entry_count; i++) {
		if (to->values[i] < from->values[i])
			return UPSET_DECREASE;
		growth->counts[i] = to->values[i] - from->values[i];
	}
	return UPSET_NONE;
}

static u64 middle(struct span span)
{
	return span.from + (span.to - span.from) / 2;
}

static void give_discarded(struct sampler *sampler, struct span span, enum upset upset)
{
	struct item item = { span.from, ITEM_SERIES, -1,
			     .series = { .id = SERIES_COUNTER_GAP, .edge = EDGE_BEGIN } };

	strcpy(item.series.text, upset_names[upset]);
	sampler->take(sampler->data, &item);
	item.ns = span.to;
	item.series.edge = EDGE_END;
	sampler->take(sampler->data, &item);
}

static void give_interval(struct sampler *sampler, const struct counter_read *from,
			  const struct counter_read *to)
{
	struct span span = { middle(from->span), middle(to->span) };
	struct item item = { .ns = span.from, .type = ITEM_SERIES, .cpu = -1 };
	s64 *numbers = item.series.numbers;
	struct growth growth;
	enum upset upset = measure(sampler, from, to, &growth);

	sampler->intervals[upset]++;
	if (upset) {
		give_discarded(sampler, span, upset);
		return;
	}
	item.series.pid = activity_sole_process(&sampler->activity,
						(struct span){ from->span.from, to->span.to });
	numbers[INTERVAL_LENGTH_NS] = span.to - span.from;
	numbers[INTERVAL_ERROR_NS] = max_t(u64, from->span.to - span.from, to->span.to - span.to);
	for (size_t i = 0; i < sampler->plan.choice_count; i++) {
		const struct choice *choice = &sampler->plan.choices[i];
		u32 weight;
		double value = plan_value(&sampler->plan, choice, &growth, &weight);

		if (isnan(value))
			continue;
		item.series.id = choice->series->id;
		strncpy(item.series.text, choice->text, sizeof(item.series.text));
		numbers[INTERVAL_THOUSANDTHS] = llround(fmin(value * 1000, 0x1p62));
		numbers[INTERVAL_WEIGHT] = weight;
		sampler->take(sampler->data, &item);
	}
}

/* Hands over the intervals that ended before @ns. */
static void give_intervals(struct sampler *sampler, u64 ns)
{
	struct counter_read *from = sampler->oldest, *to;

	for (; from && from->next && from->next->dating.call.to < ns; from = to) {
		to = from->next;
		if (!from->span.to)
			from->span = dating_span(&from->dating, &sampler->activity,
						 sampler->ns_per_tick);
		to->span = dating_span(&to->dating, &sampler->activity, sampler->ns_per_tick);
		give_interval(sampler, from, to);
		/* A later read's anchor can be as old as this one's. */
		activity_forget(&sampler->activity, to->dating.call.from, to->dating.before.ns);
		sampler->oldest = to;
		free(from);
	}
}

u64 sampler_step(struct sampler *sampler, u64 now_ns)
{
	if (sampler->core)
		live_core_advance(sampler->core, now_ns);
	if (now_ns >= sampler->due_ns) {
		if (worth_a_read(sampler, now_ns))
			read_counters(sampler);
		sampler->due_ns += sampler->period_ns;
		if (sampler->due_ns <= now_ns)
			sampler->due_ns = now_ns + sampler->period_ns;
	}
	give_intervals(sampler, elapsed(HOLD_NS, now_ns));
	if (sampler->failed && sampler->oldest == sampler->newest)
		activity_forget(&sampler->activity, now_ns, now_ns);
	return sampler->due_ns;
}

int sampler_close(struct sampler *sampler)
{
	u64 kept;
	int result;

	give_intervals(sampler, TSYNC_NEVER);
	kept = sampler->intervals[UPSET_NONE];
	note("the counters gave %llu interval%s", kept, plural(kept, "s"));
	for (int upset = UPSET_NONE + 1; upset < UPSETS; upset++)
		if (sampler->intervals[upset])
			note("  discarded %llu more for: %s", sampler->intervals[upset],
			     upset_names[upset]);
	result = sampler->failed ? -1 : 0;
	free_sampler(sampler);
	return switch_release() | result;
}
