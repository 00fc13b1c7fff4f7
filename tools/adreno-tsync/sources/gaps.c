// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "formats/fault.h"
#include "sources/gaps.h"
#include "sources/reader.h"
#include "sources/reconcile.h"

/* KGSL's ids are small. Two contexts that share a slot only make the rules blind to them. */
#define SLOTS		4096
#define MAX_IN_FLIGHT	256
/* Events are turned off one by one, and CPUs read out in turn, so the end may be this ragged. */
#define RAGGED_END_NS	(20 * NSEC_PER_MSEC)
#define RAGGED_BATCHES	8
/* At the start, this many more batches than KGSL says were in flight may lack a submit. */
#define START_SLACK	3
/* A GPU that idles for this many ticks, a millisecond, has nothing waiting on its rings. */
#define IDLE_TICKS	(TSYNC_DEFAULT_HZ / 1000)
/* A context has to count by one this many times before a jump in its count means anything. */
#define STEADY_STEPS	8
/* It takes this many records to tell a filter from chance. */
#define FILTER_RECORDS	24
/* The module holds a record for 16 ms. This leaves room for a worker that is starved. */
#define SILENCE_NS	NSEC_PER_SEC
/* Waking the GPU for nothing takes less of a period than this; one long batch takes more. */
#define LEAST_BUSY	1
#define MOST_BUSY	90

struct event_seen {
	u32 timestamp;
	u64 ns;
};

/**
 * struct context_order - what one context has shown. An event whose ns is 0 has not been seen.
 * @id: KGSL's
 * @blind: some of its history was forgotten, so a batch may be in flight unseen
 * @detached: it is being destroyed, and may drop its batches
 * @skips: its timestamps have jumped with no loss, as those that a driver chooses may
 * @first_queued: the first that was seen queued
 * @queued: the latest that was
 * @unqueued: the earliest since then that was submitted with no queued event
 * @submitted: the latest that was submitted
 * @retired: the latest that retired
 * @highest: the highest that was submitted or retired
 * @steps: how many times in a row that has risen by one
 * @steps_from_ns: since when
 * @records: how many of the module's records it has had since then
 * @own_jumps: their jumps, less twice those in which another context's timestamp fell
 * @by_steps_ns: by how much their pauses differ, in all, from a steady time for each timestamp
 * @by_records_ns: and from a steady time for each record
 * @landed_ns: when the latest batch to have left @flight was submitted
 * @strangers: batches in a row that retired with no submit
 * @stranger_room: how many of those can have been in flight when the trace began
 * @flight: a ring of the batches in flight, or NULL
 * @first: its oldest
 * @count: how many it holds
 */
struct context_order {
	u32 id;
	bool blind;
	bool detached;
	bool skips;
	struct event_seen first_queued;
	struct event_seen queued;
	struct event_seen unqueued;
	struct event_seen submitted;
	struct event_seen retired;
	struct event_seen highest;
	u32 steps;
	u64 steps_from_ns;
	u64 records;
	s64 own_jumps;
	double by_steps_ns;
	double by_records_ns;
	u64 landed_ns;
	u32 strangers;
	u32 stranger_room;
	struct event_seen *flight;
	u32 first;
	u32 count;
};

/**
 * struct gaps - one pass over an input
 * @input: what is passed over
 * @filterable: it has the module's records from ftrace, and no other event to check them by
 * @first_ns: its first batch event
 * @first_submit_ns: and its first submitted one
 * @now_ns: the present item's stamp
 * @excused_ns: the end of the latest hole that was told of, or the time of the latest fault
 * @restart_ns: when the GPU last restarted with no sleep, which drops a guilty batch
 * @power_state: the latest
 * @gpu_end: the ticks at which the latest batch ended
 * @record_ns: the stamp of the module's latest record
 * @timestamp: of that record
 * @worked_ns: when KGSL first told, since then, of work that must have finished; or 0
 * @hole: what the present item shows to be missing, or all zeroes
 * @contexts: by id
 */
struct gaps {
	const struct input *input;
	bool filterable;
	u64 first_ns;
	u64 first_submit_ns;
	u64 now_ns;
	u64 excused_ns;
	u64 restart_ns;
	u32 power_state;
	u64 gpu_end;
	u64 record_ns;
	u32 timestamp;
	u64 worked_ns;
	struct span hole;
	struct context_order contexts[SLOTS];
};

struct gaps *gaps_new(const struct input *input)
{
	struct gaps *gaps = xcalloc(1, sizeof(*gaps));
	const struct input_info *info = &input->info;

	gaps->input = input;
	gaps->filterable = info->from_module && info->format != INPUT_CAPTURE &&
			   !info->kgsl[KGSL_SUBMITTED] && !info->kgsl[KGSL_RETIRED];
	return gaps;
}

void gaps_free(struct gaps *gaps)
{
	for (int i = 0; i < SLOTS; i++)
		free(gaps->contexts[i].flight);
	free(gaps);
}

void gaps_note_hole(struct gaps *gaps, const struct adreno_tsync_lost *hole)
{
	gaps->excused_ns = max_t(u64, gaps->excused_ns, hole->to_ns);
}

static bool before(u32 timestamp, u32 other)
{
	return (s32)(timestamp - other) < 0;
}

static bool follows(const struct event_seen *seen, u32 timestamp)
{
	return !seen->ns || before(seen->timestamp, timestamp);
}

/* Something is missing between @from_ns and now. */
static void found(struct gaps *gaps, u64 from_ns)
{
	if (gaps->excused_ns >= from_ns ||
	    reconcile_has_hole(gaps->input, (struct span){ from_ns, gaps->now_ns }))
		return;
	span_extend(&gaps->hole, from_ns);
	span_extend(&gaps->hole, gaps->now_ns);
}

static void restart(struct context_order *context, u32 id, bool blind)
{
	*context = (struct context_order){ .id = id, .blind = blind, .flight = context->flight };
}

static struct context_order *context_of(struct gaps *gaps, u32 id)
{
	struct context_order *context = &gaps->contexts[id % SLOTS];

	if (context->id != id)
		restart(context, id, context->id);
	return context;
}

/*
 * Whole batches can be missing, with all their events. A driver may choose timestamps
 * that jump, though, so this counts as loss only in a context that has always counted by
 * one, and only with a pause about as long as those batches would have taken.
 */
static void check_count(struct gaps *gaps, struct context_order *context, u32 timestamp, bool ran)
{
	u64 pause_ns = gaps->now_ns - context->highest.ns;
	u32 step = timestamp - context->highest.timestamp;

	if (!follows(&context->highest, timestamp))
		return;
	if (!context->highest.ns) {
		context->steps_from_ns = gaps->now_ns;
	} else if (step == 1 || !ran || gaps->excused_ns >= context->highest.ns) {
		context->steps += step;
	} else {
		double usual_ns = (double)(context->highest.ns - context->steps_from_ns) /
				  (context->steps ?: 1);

		context->skips |= context->steps < STEADY_STEPS ||
				  pause_ns < usual_ns * (step + 1.0) / 2 ||
				  pause_ns > usual_ns * step * 4;
		context->steps += step;
		if (!context->skips && !context->detached)
			found(gaps, context->highest.ns);
	}
	context->highest = (struct event_seen){ timestamp, gaps->now_ns };
}

static void check_queued(struct gaps *gaps, struct context_order *context, u32 timestamp)
{
	/* A wait has no timestamp of its own. */
	if (!timestamp)
		return;
	if (!follows(&context->queued, timestamp) || !follows(&context->retired, timestamp))
		restart(context, context->id, true);
	/*
	 * The clocks of two CPUs can disagree by enough to put one batch's own events out of
	 * order.
	 */
	if (context->unqueued.ns && before(context->unqueued.timestamp, timestamp))
		found(gaps, context->queued.ns);
	context->unqueued.ns = 0;
	context->queued = (struct event_seen){ timestamp, gaps->now_ns };
	if (!context->first_queued.ns)
		context->first_queued = context->queued;
}

static void check_submitted(struct gaps *gaps, struct context_order *context, u32 timestamp)
{
	const struct event_seen seen = { timestamp, gaps->now_ns };

	gaps->first_submit_ns = gaps->first_submit_ns ?: gaps->now_ns;
	/* A replay, a new owner of the id, or more in flight than can be followed */
	if (!follows(&context->submitted, timestamp) || !follows(&context->retired, timestamp) ||
	    context->count == MAX_IN_FLIGHT)
		restart(context, context->id, true);
	if (context->queued.ns && follows(&context->queued, timestamp) && !context->unqueued.ns)
		context->unqueued = seen;
	context->submitted = seen;

	/* Without retired events, the markers that KGSL never submits would look like jumps. */
	if (!gaps->input->info.kgsl[KGSL_RETIRED])
		return;
	check_count(gaps, context, timestamp, true);
	if (!context->flight)
		context->flight = xcalloc(MAX_IN_FLIGHT, sizeof(*context->flight));
	context->flight[(context->first + context->count++) % MAX_IN_FLIGHT] = seen;
}

/* Returns whether the batch was in flight. Those before it cannot have hung, as it has run. */
static bool land(struct gaps *gaps, struct context_order *context, u32 timestamp)
{
	u64 from_ns = 0;
	bool known = false;

	while (context->count && !before(timestamp, context->flight[context->first].timestamp)) {
		const struct event_seen *oldest = &context->flight[context->first];

		known = oldest->timestamp == timestamp;
		if (!known && !from_ns && oldest->ns > gaps->excused_ns &&
		    oldest->ns > gaps->restart_ns)
			from_ns = oldest->ns;
		context->landed_ns = oldest->ns;
		context->first = (context->first + 1) % MAX_IN_FLIGHT;
		context->count--;
	}
	if (from_ns && !context->detached)
		found(gaps, from_ns);
	return known;
}

/* A batch has retired with no submit. Those that were in flight as the trace began do that. */
static void check_stranger(struct gaps *gaps, struct context_order *context,
			   const struct item_kgsl *kgsl)
{
	const struct event_seen *queued = &context->first_queued;
	bool after_idle = kgsl->retired.start > gaps->gpu_end + IDLE_TICKS;

	if (!context->strangers++)
		context->stranger_room = kgsl->retired.inflight + START_SLACK;
	if (context->detached || (gaps->now_ns + RAGGED_END_NS > gaps->input->last_submit_ns &&
				  context->strangers <= RAGGED_BATCHES))
		return;
	if (context->landed_ns)
		found(gaps, context->landed_ns);
	else if (context->blind)
		return;
	else if (gaps->first_submit_ns && queued->ns > gaps->first_submit_ns &&
		 !before(kgsl->timestamp, queued->timestamp))
		found(gaps, queued->ns);
	else if (context->strangers > context->stranger_room + (after_idle ? 0 : MAX_IN_FLIGHT))
		found(gaps, gaps->first_ns);
}

static void check_retired(struct gaps *gaps, struct context_order *context,
			  const struct item_kgsl *kgsl)
{
	bool ran = kgsl->retired.inflight >= 0;

	if (kgsl->retired.recovery)
		gaps->excused_ns = max_t(u64, gaps->excused_ns, gaps->now_ns);
	if (ran && !follows(&context->retired, kgsl->timestamp)) {
		/* The same event again, or else the id has a new owner. */
		if (context->retired.timestamp != kgsl->timestamp)
			restart(context, context->id, true);
		return;
	}
	check_count(gaps, context, kgsl->timestamp, ran);
	if (!ran)
		return;
	if (land(gaps, context, kgsl->timestamp))
		context->strangers = 0;
	else if (gaps->input->info.kgsl[KGSL_SUBMITTED])
		check_stranger(gaps, context, kgsl);
	context->retired = (struct event_seen){ kgsl->timestamp, gaps->now_ns };
	gaps->gpu_end = kgsl->retired.end;
}

static void check_kgsl(struct gaps *gaps, const struct item_kgsl *kgsl)
{
	gaps->first_ns = gaps->first_ns ?: gaps->now_ns;
	switch (kgsl->kind) {
	case KGSL_QUEUED:
		check_queued(gaps, context_of(gaps, kgsl->ctx), kgsl->timestamp);
		break;
	case KGSL_SUBMITTED:
		check_submitted(gaps, context_of(gaps, kgsl->ctx), kgsl->timestamp);
		break;
	case KGSL_RETIRED:
		check_retired(gaps, context_of(gaps, kgsl->ctx), kgsl);
		break;
	case KGSL_FAULT:
	case KGSL_GPU_FAULT:
	case KGSL_RECOVERY:
		gaps->excused_ns = max_t(u64, gaps->excused_ns, gaps->now_ns);
		break;
	case KGSL_POWER:
		if (power_restarts(gaps->power_state, kgsl->power_state))
			gaps->restart_ns = gaps->now_ns;
		gaps->power_state = kgsl->power_state;
		break;
	case KGSL_CONTEXT_DETACH:
		context_of(gaps, kgsl->ctx)->detached = true;
		break;
	case KGSL_CONTEXT_CREATE:
	case KGSL_CONTEXT_DESTROY:
		restart(context_of(gaps, kgsl->ctx), kgsl->ctx, true);
		break;
	}
}

/* As when the module was unloaded, and the trace lacks the event that says so */
static bool check_silence(struct gaps *gaps)
{
	if (gaps->worked_ns && gaps->now_ns > gaps->worked_ns + SILENCE_NS)
		found(gaps, gaps->record_ns);
	return gaps->hole.to;
}

/*
 * An ftrace filter can thin out a context's records from the very start, so that it never
 * counts by one. The pause before a record then grows with the jump in its timestamp, as it
 * does not where a driver chooses them, unless it numbers several contexts' batches together.
 */
static void check_filter(struct gaps *gaps, struct context_order *context, u32 timestamp)
{
	double so_far_ns = context->highest.ns - context->steps_from_ns;
	double pause_ns = gaps->now_ns - context->highest.ns;
	u32 step = timestamp - context->highest.timestamp;
	bool shared = gaps->timestamp - context->highest.timestamp - 1 < step;

	if (!context->highest.ns || !follows(&context->highest, timestamp) ||
	    context->records++ < STEADY_STEPS)
		return;
	if (step > 1)
		context->own_jumps += shared ? -1 : 1;
	context->by_steps_ns += fabs(pause_ns - so_far_ns / (context->steps ?: 1) * step);
	context->by_records_ns += fabs(pause_ns - so_far_ns / (context->records - 1));
	if (context->skips && context->own_jumps > 0 && context->records >= FILTER_RECORDS &&
	    2 * context->by_steps_ns < context->by_records_ns)
		found(gaps, context->steps_from_ns);
}

static void check_record(struct gaps *gaps, const struct adreno_tsync_batch *batch)
{
	struct context_order *context = context_of(gaps, batch->ctx);
	bool ran = batch->retired_ns && !(batch->quality & ADRENO_TSYNC_Q_SKIPPED);

	gaps->record_ns = gaps->now_ns;
	gaps->worked_ns = 0;
	if (batch->quality & (ADRENO_TSYNC_Q_FAULTED | ADRENO_TSYNC_Q_REPLAYED))
		gaps->excused_ns = gaps->now_ns;
	if (ran && !follows(&context->retired, batch->timestamp))
		restart(context, context->id, true);
	if (gaps->filterable && ran)
		check_filter(gaps, context, batch->timestamp);
	gaps->timestamp = batch->timestamp;
	check_count(gaps, context, batch->timestamp, ran);
	if (ran)
		context->retired = (struct event_seen){ batch->timestamp, gaps->now_ns };
}

static void note_busy(struct gaps *gaps, const struct item_series *series)
{
	double busy_us = series->numbers[BUSY_US], period_us = series->numbers[TOTAL_US];

	if (gaps->record_ns && !gaps->worked_ns && period_us > 0 &&
	    period_us * NSEC_PER_USEC < gaps->now_ns - gaps->record_ns &&
	    100 * busy_us > LEAST_BUSY * period_us && 100 * busy_us < MOST_BUSY * period_us)
		gaps->worked_ns = gaps->now_ns;
}

static bool give(struct gaps *gaps, u32 ctx, struct item_hole *hole)
{
	if (!gaps->hole.to)
		return false;
	*hole = hole_in_trace(gaps->input->info.from_module ? HOLE_RECORDS_SKIP : HOLE_EVENTS_SKIP,
			      gaps->hole.from, gaps->hole.to);
	hole->ctx = ctx;
	gaps->hole = (struct span){};
	return true;
}

bool gaps_check(struct gaps *gaps, const struct item *item, struct item_hole *hole)
{
	const struct input_info *info = &gaps->input->info;

	gaps->now_ns = item->ns;
	if (!info->from_module && item->type == ITEM_KGSL) {
		check_kgsl(gaps, &item->kgsl);
		return give(gaps, item->kgsl.ctx, hole);
	}
	/* A timeline has marked what was inferred when it was drawn. */
	if (!info->from_module || info->from_timeline)
		return false;
	if (item->type == ITEM_BATCH) {
		bool was_silent = check_silence(gaps);

		check_record(gaps, &item->batch);
		return give(gaps, was_silent ? 0 : item->batch.ctx, hole);
	}
	if (item->type == ITEM_SERIES && item->series.id == SERIES_BUSY)
		note_busy(gaps, &item->series);
	return false;
}

bool gaps_check_end(struct gaps *gaps, struct item_hole *hole)
{
	return check_silence(gaps) && give(gaps, 0, hole);
}
