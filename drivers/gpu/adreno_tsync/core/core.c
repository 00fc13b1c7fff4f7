// SPDX-License-Identifier: GPL-2.0
#include "core.h"
#include "place.h"
#include "tracker.h"

/* With this many samples since a break, waiting for more gains a batch little. */
#define SETTLED_SAMPLES	4

/*
 * The software dispatcher has batches write their ticks into 128 or more slots in
 * turn, and reads them at retirement. Failed submissions take slots too, unseen.
 */
#define PROFILING_SLOTS	120

/* A finished batch, waiting for the samples that follow it */
struct tsync_held {
	struct adreno_tsync_batch record;
	struct tsync_ticks ticks;
};

/**
 * struct tsync_core - everything between events and records
 * @config: the caller's limits
 * @sink: the caller's outputs
 * @submits_muted: do not call @sink.submit
 * @stats: totals
 * @now_ns: the latest event's time
 * @loss_ns: the end of the latest loss
 * @boot_offset_ns: the latest seen
 * @sync_ticks: the ticks of the latest sync, which its submitted event repeats
 * @unbroken: samples since a break
 * @reason: the verdict as last reported
 * @submitted_ns: a ring of the latest submissions' times
 * @oldest_submitted: the oldest in it
 * @held: a ring of config.max_held
 * @held_first: its oldest
 * @held_count: entries in it
 * @clock: ticks to time
 * @placer: batches to time
 * @tracker: events to batches
 */
struct tsync_core {
	struct tsync_config config;
	struct tsync_sink sink;
	bool submits_muted;
	struct tsync_stats stats;
	u64 now_ns;
	u64 loss_ns;
	s64 boot_offset_ns;
	u64 sync_ticks;
	u32 unbroken;
	u32 reason;
	u64 submitted_ns[PROFILING_SLOTS];
	u32 oldest_submitted;
	struct tsync_held *held;
	u32 held_first;
	u32 held_count;
	struct tsync_clock clock;
	struct tsync_placer placer;
	struct tsync_tracker tracker;
};

void tsync_core_mute_submits(struct tsync_core *core, bool mute)
{
	core->submits_muted = mute;
}

const struct tsync_stats *tsync_core_stats(const struct tsync_core *core)
{
	return &core->stats;
}

void tsync_core_clock(const struct tsync_core *core, struct adreno_tsync_clock *clock)
{
	memset(clock, 0, sizeof(*clock));
	tsync_clock_describe(&core->clock, clock);
	clock->boot_offset_ns = core->boot_offset_ns;
	clock->reason = tsync_verdict_reason(&core->placer.verdict, &core->clock);
	clock->state = tsync_verdict_state(clock->reason);
}

static void send_clock(struct tsync_core *core)
{
	struct adreno_tsync_clock clock;

	if (!core->sink.clock)
		return;
	tsync_core_clock(core, &clock);
	/* Causes are numbered by weight, and the record describes the outcome of them all. */
	while (!(core->clock.news & 1 << clock.cause))
		clock.cause++;
	core->sink.clock(core->sink.data, &clock);
}

static void report_clock(struct tsync_core *core)
{
	u32 reason = tsync_verdict_reason(&core->placer.verdict, &core->clock);

	if (reason != core->reason)
		core->clock.news |= 1 << ADRENO_TSYNC_CAUSE_VERDICT;
	if (core->clock.news)
		send_clock(core);
	core->clock.news = 0;
	core->reason = reason;
}

static void release_first(struct tsync_core *core)
{
	struct tsync_held *held = &core->held[core->held_first];

	if (core->clock.suspect_count && held->ticks.end &&
	    core->clock.suspects->point.ns <= held->record.retired_ns) {
		tsync_clock_settle(&core->clock);
		report_clock(core);
	}
	tsync_place(&core->placer, &core->clock, &held->ticks, &held->record);
	if (core->placer.verdict.violations || core->reason)
		report_clock(core);

	tsync_stats_add_batch(&core->stats, held->record.quality);
	if (core->sink.batch)
		core->sink.batch(core->sink.data, &held->record);
	if (++core->held_first == core->config.max_held)
		core->held_first = 0;
	core->held_count--;
}

static u64 deadline_of(const struct tsync_core *core, const struct tsync_held *held)
{
	return held->record.retired_ns + core->config.hold_ns;
}

/* Whether more samples could still change what is said of the batch */
static bool worth_holding(const struct tsync_core *core, const struct tsync_held *held)
{
	const struct tsync_epoch *epoch = core->clock.epoch;
	u64 retired_ns = held->record.retired_ns;

	if (!held->ticks.end)
		return false;
	if (!epoch)
		return true;
	if (epoch->number > 1 && epoch->first_ns > retired_ns)
		return false;
	return core->config.always_hold || epoch->last.ns < retired_ns || !epoch->rate_known ||
	       core->unbroken < SETTLED_SAMPLES;
}

static void release_due(struct tsync_core *core, u64 now_ns)
{
	while (core->held_count) {
		const struct tsync_held *held = &core->held[core->held_first];

		if (now_ns < deadline_of(core, held) && worth_holding(core, held))
			break;
		release_first(core);
	}
}

static void describe_batch(const struct tsync_core *core, u32 ctx, const struct tsync_batch *batch,
			   struct adreno_tsync_batch *record)
{
	u64 first_ns = batch->queued_ns ?: batch->submitted_ns;

	*record = (struct adreno_tsync_batch){
		.queued_ns = batch->queued_ns,
		.ready_ns = batch->ready_ns,
		.submit_ns = batch->submitted_ns,
		.boot_offset_ns = batch->submitted_ns ? batch->boot_offset_ns :
							core->boot_offset_ns,
		.ctx = ctx,
		.timestamp = batch->timestamp,
		.prio = batch->prio,
		.rb = batch->rb,
		.flags = batch->flags,
		.pid = batch->task.pid,
		.tid = batch->task.tid,
		.quality = batch->quality,
	};
	memcpy(record->thread, batch->task.comm, sizeof(record->thread));
	record->thread[sizeof(record->thread) - 1] = '\0';
	if (core->loss_ns > first_ns && (first_ns || !(batch->quality & ADRENO_TSYNC_Q_SKIPPED)))
		record->quality |= ADRENO_TSYNC_Q_EVENTS_LOST;
}

static void hold_batch(struct tsync_tracker *tracker, u32 ctx, const struct tsync_batch *batch,
		       const struct tsync_event *retired)
{
	struct tsync_core *core = container_of(tracker, struct tsync_core, tracker);
	u64 lap_began_ns = core->submitted_ns[core->oldest_submitted];
	struct tsync_held *held;

	if (core->held_count == core->config.max_held)
		release_first(core);
	held = &core->held[(core->held_first + core->held_count++) % core->config.max_held];
	describe_batch(core, ctx, batch, &held->record);
	if (!retired) {
		held->record.quality |= ADRENO_TSYNC_Q_NEVER_RETIRED;
		held->ticks = (struct tsync_ticks){};
		return;
	}
	held->record.retired_ns = retired->ns;
	held->ticks = (struct tsync_ticks){
		.submit = batch->submit_ticks,
		.ring = retired->retired.ring,
		.start = retired->retired.start,
		.end = retired->retired.end,
		.gmu = retired->retired.gmu,
		.active = retired->retired.active,
		.maybe_overwritten = !retired->retired.ring && batch->submitted_ns &&
				     batch->submitted_ns < lap_began_ns,
	};
}

static void take_sample(struct tsync_core *core, const struct tsync_event *event, u8 source)
{
	struct tsync_sample sample = {
		.point = { event->sample.ticks, event->ns },
		.before_ns = event->sample.before_ns,
		.source = event->sample.before_ns ? ADRENO_TSYNC_SOURCE_DIRECT : source,
	};

	if (!sample.point.ticks)
		return;
	tsync_clock_add(&core->clock, &sample);
	core->unbroken = sample.after_break ? 1 : min_t(u32, core->unbroken + 1, SETTLED_SAMPLES);
	tsync_verdict_samples(&core->placer.verdict, &core->clock);
	report_clock(core);
	release_due(core, core->now_ns);
}

static void take_sync(struct tsync_core *core, const struct tsync_event *event)
{
	/* A direct read stands in for the sync that it was made in, whose ticks it carries too. */
	u64 ticks = event->sample.before_ns ? event->sample.sync_ticks : event->sample.ticks;

	/* While the tap changes route, one sync can come twice. */
	if (ticks != core->sync_ticks || event->ns > core->clock.last_ns + TSYNC_STALL_NS)
		take_sample(core, event, ADRENO_TSYNC_SOURCE_SYNC);
	core->sync_ticks = ticks;
}

static void send_submit(struct tsync_core *core, u32 ctx, const struct tsync_batch *batch)
{
	const struct tsync_epoch *epoch = core->clock.epoch;
	struct adreno_tsync_batch record;

	describe_batch(core, ctx, batch, &record);
	if (epoch && !core->clock.suspect_count) {
		u64 ticks = tsync_epoch_unwrap(epoch, batch->submit_ticks, epoch->last.ticks);
		u64 ns = tsync_fit_ns(&epoch->fit, ticks);

		if (record.submit_ns - ns < TSYNC_STALL_NS)
			record.submit_ns = max_t(u64, ns, record.ready_ns ?: record.queued_ns);
	}
	core->sink.submit(core->sink.data, &record);
}

static void take_submitted(struct tsync_core *core, const struct tsync_event *event)
{
	const struct tsync_batch *batch;

	if (event->sample.boot_offset_ns != ADRENO_TSYNC_NO_OFFSET)
		core->boot_offset_ns = event->sample.boot_offset_ns;
	if (event->sample.ticks != core->sync_ticks &&
	    event->sample.ticks != core->clock.last_ticks)
		take_sample(core, event, ADRENO_TSYNC_SOURCE_SUBMITTED);

	core->submitted_ns[core->oldest_submitted++] = core->now_ns;
	if (core->oldest_submitted == PROFILING_SLOTS)
		core->oldest_submitted = 0;

	batch = tsync_tracker_submitted(&core->tracker, event, core->now_ns);
	if (batch && core->sink.submit && !core->submits_muted)
		send_submit(core, event->ctx, batch);
}

static void send_lost(struct tsync_core *core, const struct adreno_tsync_lost *lost)
{
	tsync_stats_add_lost(&core->stats, lost);
	if (core->sink.lost)
		core->sink.lost(core->sink.data, lost);
}

/* Batches submitted during an earlier loss, which have turned out never to retire */
static void report_written_off(struct tsync_core *core)
{
	const struct adreno_tsync_lost lost = {
		.from_ns = core->loss_ns,
		.to_ns = core->loss_ns,
		.batches = core->tracker.written_off,
		.where = ADRENO_TSYNC_LOST_QUEUE,
		.cpu = -1,
	};

	core->tracker.written_off = 0;
	send_lost(core, &lost);
}

static bool counter_keeps_running(u32 power_state)
{
	return power_state == TSYNC_KGSL_ACTIVE || power_state == TSYNC_KGSL_AWARE ||
	       power_state == TSYNC_KGSL_NAP;
}

void tsync_core_event(struct tsync_core *core, const struct tsync_event *event)
{
	core->stats.events++;
	core->now_ns = max_t(u64, core->now_ns, event->ns);

	switch (event->type) {
	case TSYNC_QUEUED:
		tsync_tracker_queued(&core->tracker, event);
		break;
	case TSYNC_READY:
		tsync_tracker_ready(&core->tracker, event);
		break;
	case TSYNC_GMU_SYNC:
		core->clock.broken = true;	/* the GMU has just booted */
		take_sync(core, event);
		break;
	case TSYNC_SYNC:
		take_sync(core, event);
		break;
	case TSYNC_SUBMITTED:
		take_submitted(core, event);
		break;
	case TSYNC_RETIRED:
		tsync_tracker_retired(&core->tracker, event);
		break;
	case TSYNC_FAULT:
		core->clock.broken = true;
		tsync_tracker_fault(&core->tracker, event);
		break;
	case TSYNC_POWER:
		core->clock.broken |= !counter_keeps_running(event->power_state);
		break;
	case TSYNC_CONTEXT_CREATE:
	case TSYNC_CONTEXT_DETACH:
	case TSYNC_CONTEXT_DESTROY:
		tsync_tracker_context(&core->tracker, event);
		break;
	}
	if (core->tracker.written_off)
		report_written_off(core);
}

void tsync_core_lost(struct tsync_core *core, const struct adreno_tsync_lost *lost,
		     const struct tsync_gap *gap)
{
	struct adreno_tsync_lost report = *lost;

	core->clock.broken = true;
	core->loss_ns = max_t(u64, core->now_ns, lost->to_ns) + 1;
	if (gap) {
		report.batches = tsync_tracker_gap(&core->tracker, gap);
		report.batches += core->tracker.written_off;
		core->tracker.written_off = 0;
	}
	send_lost(core, &report);
}

u64 tsync_core_advance(struct tsync_core *core, u64 now_ns)
{
	u64 next_ns = tsync_tracker_expire(&core->tracker, now_ns);

	release_due(core, now_ns);
	if (core->held_count)
		next_ns = min_t(u64, next_ns, deadline_of(core, &core->held[core->held_first]));
	return next_ns;
}

void tsync_core_flush(struct tsync_core *core)
{
	tsync_clock_measure(&core->clock);
	tsync_tracker_flush(&core->tracker);
	while (core->held_count)
		release_first(core);
	if (core->tracker.written_off)
		report_written_off(core);
	core->clock.broken = true;
}

size_t tsync_core_size(const struct tsync_config *config)
{
	return sizeof(struct tsync_core) + config->max_held * sizeof(struct tsync_held) +
	       (config->max_batches + 1UL) * sizeof(struct tsync_batch);
}

struct tsync_core *tsync_core_init(void *memory, const struct tsync_config *config,
				   const struct tsync_sink *sink)
{
	struct tsync_core *core = memory;

	core->config = *config;
	core->sink = *sink;
	core->boot_offset_ns = ADRENO_TSYNC_NO_OFFSET;
	core->reason = ADRENO_TSYNC_REASON_NO_SAMPLES;
	core->held = (struct tsync_held *)(core + 1);
	core->tracker.config = &core->config;
	core->tracker.stats = &core->stats;
	core->tracker.finished = hold_batch;
	core->tracker.pool = (struct tsync_batch *)(core->held + config->max_held);
	tsync_clock_init(&core->clock, &core->config, &core->sink, &core->stats);
	return core;
}
