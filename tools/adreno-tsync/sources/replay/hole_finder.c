// SPDX-License-Identifier: GPL-2.0
#include "formats/fault.h"
#include "formats/quality.h"
#include "sources/reader.h"
#include "sources/replay/counting.h"
#include "sources/replay/hole_finder.h"
#include "sources/replay/reconcile.h"
#include "sources/replay/settled.h"
#include "sources/replay/silence.h"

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
/* KGSL_DRAWOBJ_MARKER, in a batch's flags */
#define MARKER_FLAG	0x2

struct event_seen {
	u32 timestamp;
	u64 ns;
};

/**
 * struct context_order - what one context has shown. An event whose ns is 0 has not been seen.
 * @id: KGSL's
 * @blind: some of its history was forgotten, so a batch may be in flight unseen
 * @detached: it is being destroyed, and may drop its batches
 * @first_queued: the first that was seen queued
 * @queued: the latest that was
 * @unqueued: the earliest since then that was submitted with no queued event
 * @submitted: the latest that was submitted
 * @retired: the latest that retired
 * @counting: the timestamps that were submitted or retired
 * @backlog: the batches that wait for their end to be told of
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
	struct event_seen first_queued;
	struct event_seen queued;
	struct event_seen unqueued;
	struct event_seen submitted;
	struct event_seen retired;
	struct counting counting;
	struct backlog backlog;
	u64 landed_ns;
	u32 strangers;
	u32 stranger_room;
	struct event_seen *flight;
	u32 first;
	u32 count;
};

/**
 * struct hole_finder - one pass over an input
 * @input: what is passed over
 * @first_ns: its first batch event
 * @first_submit_ns: and its first submitted one
 * @now_ns: the present item's stamp
 * @excused_ns: the end of the latest hole that was told of, or the time of the latest fault
 * @restart_ns: when the GPU last restarted with no sleep, which drops a guilty batch
 * @power_state: the latest
 * @gpu_end: the ticks at which the latest batch ended
 * @timestamp: the latest to be counted, in any context
 * @overdue: a record has told of a batch that had not retired long before the end
 * @silence: since the latest batch finished
 * @hole: what the present item shows to be missing, or all zeroes
 * @hole_ctx: the context that it is missing from, or 0 if it may be any
 * @contexts: by id
 */
struct hole_finder {
	const struct input *input;
	u64 first_ns;
	u64 first_submit_ns;
	u64 now_ns;
	u64 excused_ns;
	u64 restart_ns;
	u32 power_state;
	u64 gpu_end;
	u32 timestamp;
	bool overdue;
	struct silence silence;
	struct span hole;
	u32 hole_ctx;
	struct context_order contexts[SLOTS];
};

struct hole_finder *hole_finder_new(const struct input *input)
{
	struct hole_finder *finder = xcalloc(1, sizeof(*finder));

	finder->input = input;
	finder->silence.from_ns = input->info.recorded.from;
	return finder;
}

void hole_finder_free(struct hole_finder *finder)
{
	for (int i = 0; i < SLOTS; i++)
		free(finder->contexts[i].flight);
	free(finder);
}

void hole_finder_excuse(struct hole_finder *finder, const struct adreno_tsync_lost *hole)
{
	finder->excused_ns = max_t(u64, finder->excused_ns, hole->to_ns);
}

static bool follows(const struct event_seen *seen, u32 timestamp)
{
	return !seen->ns || tsync_timestamp_before(seen->timestamp, timestamp);
}

/* Something of context @ctx is missing from @span, unless that is all zeroes. */
static void found_in(struct hole_finder *finder, u32 ctx, struct span span)
{
	if (!span.to || finder->excused_ns >= span.from || reconcile_has_hole(finder->input, span))
		return;
	finder->hole_ctx = !finder->hole.to || finder->hole_ctx == ctx ? ctx : 0;
	span_extend(&finder->hole, span.from);
	span_extend(&finder->hole, span.to);
}

static void found(struct hole_finder *finder, const struct context_order *context, u64 from_ns)
{
	found_in(finder, context->id, (struct span){ from_ns, finder->now_ns });
}

static void restart(struct context_order *context, u32 id, bool blind)
{
	*context = (struct context_order){ .id = id, .blind = blind, .flight = context->flight };
}

static struct context_order *context_of(struct hole_finder *finder, u32 id)
{
	struct context_order *context = &finder->contexts[id % SLOTS];

	if (context->id != id)
		restart(context, id, context->id);
	return context;
}

static void check_count(struct hole_finder *finder, struct context_order *context, u32 timestamp,
			bool ran)
{
	struct span missing = counting_take(&context->counting, &(struct counted){
		finder->now_ns, timestamp, finder->timestamp,
		.excused = !ran || finder->excused_ns >= context->counting.ns,
		.sees_markers = finder->input->info.kgsl[KGSL_QUEUED],
	});

	finder->timestamp = timestamp;
	if (!context->detached)
		found_in(finder, context->id, missing);
}

/* Whichever event comes last of those that the trace has for each batch */
static void check_finish(struct hole_finder *finder, struct context_order *context, u32 timestamp)
{
	found_in(finder, context->id, backlog_finish(&context->backlog, timestamp));
	found_in(finder, 0, silence_end(&finder->silence, finder->now_ns, true));
}

static void note_work(struct hole_finder *finder, const struct item_kgsl *kgsl)
{
	struct context_order *context = context_of(finder, kgsl->ctx);

	if (kgsl->kind == KGSL_QUEUED && kgsl->flags & MARKER_FLAG)
		counting_take_marker(&context->counting, kgsl->timestamp);
	else if (kgsl->timestamp)
		backlog_add(&context->backlog, finder->now_ns, kgsl->timestamp);
}

static void check_queued(struct hole_finder *finder, struct context_order *context, u32 timestamp)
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
	if (context->unqueued.ns && tsync_timestamp_before(context->unqueued.timestamp, timestamp))
		found(finder, context, context->queued.ns);
	context->unqueued.ns = 0;
	context->queued = (struct event_seen){ timestamp, finder->now_ns };
	if (!context->first_queued.ns)
		context->first_queued = context->queued;
}

static void check_submitted(struct hole_finder *finder, struct context_order *context,
			    u32 timestamp)
{
	const struct event_seen seen = { timestamp, finder->now_ns };

	finder->first_submit_ns = finder->first_submit_ns ?: finder->now_ns;
	/* A replay, a new owner of the id, or more in flight than can be followed */
	if (!follows(&context->submitted, timestamp) || !follows(&context->retired, timestamp) ||
	    context->count == MAX_IN_FLIGHT)
		restart(context, context->id, true);
	if (context->queued.ns && follows(&context->queued, timestamp) && !context->unqueued.ns)
		context->unqueued = seen;
	context->submitted = seen;

	/* Without retired events, the markers that KGSL never submits would look like jumps. */
	if (!finder->input->info.kgsl[KGSL_RETIRED]) {
		check_finish(finder, context, timestamp);
		return;
	}
	backlog_add(&context->backlog, finder->now_ns, timestamp);
	check_count(finder, context, timestamp, true);
	if (!context->flight)
		context->flight = xcalloc(MAX_IN_FLIGHT, sizeof(*context->flight));
	context->flight[(context->first + context->count++) % MAX_IN_FLIGHT] = seen;
}

/* Returns whether the batch was in flight. Those before it cannot have hung, as it has run. */
static bool land(struct hole_finder *finder, struct context_order *context, u32 timestamp)
{
	u64 from_ns = 0;
	bool known = false;

	while (context->count &&
	       !tsync_timestamp_before(timestamp, context->flight[context->first].timestamp)) {
		const struct event_seen *oldest = &context->flight[context->first];

		known = oldest->timestamp == timestamp;
		if (!known && !from_ns && oldest->ns > finder->excused_ns &&
		    oldest->ns > finder->restart_ns)
			from_ns = oldest->ns;
		context->landed_ns = oldest->ns;
		context->first = (context->first + 1) % MAX_IN_FLIGHT;
		context->count--;
	}
	if (from_ns && !context->detached)
		found(finder, context, from_ns);
	return known;
}

/* A batch has retired with no submit. Those that were in flight as the trace began do that. */
static void check_stranger(struct hole_finder *finder, struct context_order *context,
			   const struct item_kgsl *kgsl)
{
	const struct event_seen *queued = &context->first_queued;
	bool after_idle = kgsl->retired.start > finder->gpu_end + IDLE_TICKS;

	if (!context->strangers++)
		context->stranger_room = kgsl->retired.inflight + START_SLACK;
	if (context->detached || (finder->now_ns + RAGGED_END_NS > finder->input->last_submit_ns &&
				  context->strangers <= RAGGED_BATCHES))
		return;
	if (context->landed_ns)
		found(finder, context, context->landed_ns);
	else if (context->blind)
		return;
	else if (finder->first_submit_ns && queued->ns > finder->first_submit_ns &&
		 !tsync_timestamp_before(kgsl->timestamp, queued->timestamp))
		found(finder, context, queued->ns);
	else if (context->strangers > context->stranger_room + (after_idle ? 0 : MAX_IN_FLIGHT))
		found(finder, context, finder->first_ns);
}

static void check_retired(struct hole_finder *finder, struct context_order *context,
			  const struct item_kgsl *kgsl)
{
	bool ran = kgsl->retired.inflight >= 0;

	if (kgsl->retired.recovery)
		finder->excused_ns = max_t(u64, finder->excused_ns, finder->now_ns);
	if (ran && !follows(&context->retired, kgsl->timestamp)) {
		/* The same event again, or else the id has a new owner. */
		if (context->retired.timestamp != kgsl->timestamp)
			restart(context, context->id, true);
		return;
	}
	check_count(finder, context, kgsl->timestamp, ran);
	check_finish(finder, context, kgsl->timestamp);
	if (!ran)
		return;
	if (land(finder, context, kgsl->timestamp))
		context->strangers = 0;
	else if (finder->input->info.kgsl[KGSL_SUBMITTED])
		check_stranger(finder, context, kgsl);
	context->retired = (struct event_seen){ kgsl->timestamp, finder->now_ns };
	finder->gpu_end = kgsl->retired.end;
}

/* Its id changes hands. It may have dropped a full queue as it went. */
static void end_context(struct hole_finder *finder, u32 id)
{
	struct context_order *context = context_of(finder, id);

	found_in(finder, id, backlog_left(&context->backlog, true));
	restart(context, id, true);
}

static void check_kgsl(struct hole_finder *finder, const struct item_kgsl *kgsl)
{
	finder->first_ns = finder->first_ns ?: finder->now_ns;
	switch (kgsl->kind) {
	case KGSL_QUEUED:
		check_queued(finder, context_of(finder, kgsl->ctx), kgsl->timestamp);
		note_work(finder, kgsl);
		break;
	case KGSL_SUBMITTED:
		check_submitted(finder, context_of(finder, kgsl->ctx), kgsl->timestamp);
		break;
	case KGSL_RETIRED:
		check_retired(finder, context_of(finder, kgsl->ctx), kgsl);
		break;
	case KGSL_FAULT:
	case KGSL_GPU_FAULT:
	case KGSL_RECOVERY:
		finder->excused_ns = max_t(u64, finder->excused_ns, finder->now_ns);
		break;
	case KGSL_POWER:
		if (power_restarts(finder->power_state, kgsl->power_state))
			finder->restart_ns = finder->now_ns;
		finder->power_state = kgsl->power_state;
		break;
	case KGSL_CONTEXT_DETACH:
		context_of(finder, kgsl->ctx)->detached = true;
		break;
	case KGSL_CONTEXT_CREATE:
	case KGSL_CONTEXT_DESTROY:
		end_context(finder, kgsl->ctx);
		break;
	}
}

static void check_record(struct hole_finder *finder, const struct item *item)
{
	const struct adreno_tsync_batch *batch = &item->batch;
	struct context_order *context = context_of(finder, batch->ctx);
	bool ran = record_ran(batch);

	finder->overdue |= !!(batch->quality & ADRENO_TSYNC_Q_CUT_SHORT);
	if (batch->quality & (ADRENO_TSYNC_Q_FAULTED | ADRENO_TSYNC_Q_REPLAYED))
		finder->excused_ns = finder->now_ns;
	if (ran && !follows(&context->retired, batch->timestamp))
		restart(context, context->id, true);
	check_finish(finder, context, batch->timestamp);
	/* The ring tells of all that it loses, so a jump there is a marker that KGSL skipped. */
	if (!is_reading(finder->input, item))
		check_count(finder, context, batch->timestamp, ran);
	if (ran)
		context->retired = (struct event_seen){ batch->timestamp, finder->now_ns };
}

/* Beside the module's records, KGSL's events only say what to expect. */
static void check_module(struct hole_finder *finder, const struct item *item)
{
	u32 kind = item->type == ITEM_KGSL ? item->kgsl.kind : 0;

	if (item->type == ITEM_BATCH || item->type == ITEM_OVERDUE)
		check_record(finder, item);
	else if (item->type == ITEM_SUBMIT)
		backlog_add(&context_of(finder, item->batch.ctx)->backlog, item->ns,
			    item->batch.timestamp);
	else if (kind == KGSL_QUEUED || kind == KGSL_SUBMITTED)
		note_work(finder, &item->kgsl);
	else if (kind == KGSL_CONTEXT_DESTROY)
		end_context(finder, item->kgsl.ctx);
}

static bool give(struct hole_finder *finder, struct item_hole *hole)
{
	if (!finder->hole.to)
		return false;
	*hole = hole_in_trace(finder->input->info.from_module ? HOLE_RECORDS_SKIP :
								HOLE_EVENTS_SKIP,
			      finder->hole.from, finder->hole.to);
	hole->ctx = finder->hole_ctx;
	finder->hole = (struct span){};
	return true;
}

bool hole_finder_check(struct hole_finder *finder, const struct item *item, struct item_hole *hole)
{
	const struct input_info *info = &finder->input->info;

	/* A timeline has marked what was inferred when it was drawn. */
	if (info->from_module && (info->from_timeline || !info->items[ITEM_BATCH]))
		return false;
	finder->now_ns = item->ns;
	if (item->type == ITEM_SERIES && item->series.id == SERIES_BUSY)
		silence_take_busy(&finder->silence, item->ns, &item->series);
	else if (info->from_module)
		check_module(finder, item);
	else if (item->type == ITEM_KGSL)
		check_kgsl(finder, &item->kgsl);
	return give(finder, hole);
}

bool hole_finder_check_end(struct hole_finder *finder, struct item_hole *hole)
{
	const struct context_order *context, *end = finder->contexts + SLOTS;
	u64 end_ns = finder->input->info.recorded.to;
	bool hung = finder->overdue;

	for (context = finder->contexts; context < end; context++)
		hung |= context->count &&
			elapsed(context->flight[context->first].ns, end_ns) >= OVERDUE_NS;
	for (context = finder->contexts; context < end; context++)
		found_in(finder, context->id,
			 backlog_left(&context->backlog, hung || context->detached));
	found_in(finder, 0, silence_end(&finder->silence, finder->now_ns, hung));
	return give(finder, hole);
}
