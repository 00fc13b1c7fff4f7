// SPDX-License-Identifier: GPL-2.0
/*
 * Hands each event to the tracker and the clock, and holds each finished batch until
 * the samples after it have come. core.h describes the whole.
 */
#include "core.h"
#include "fault.h"
#include "holdup.h"
#include "place.h"
#include "tracker.h"

/*
 * Under the software dispatcher, the GPU writes each batch's ticks to the next of at
 * least 128 profiling slots, and KGSL reads them when the batch retires. So the ticks
 * may have been overwritten if a full lap of batches was submitted in between. Failed
 * submissions use slots too, and have no event, so a lap is taken to be a little
 * shorter.
 */
#define PROFILING_SLOTS	120
/*
 * That dispatcher has at most 15 batches in flight on each of 4 rings. More show a GMU
 * scheduler.
 */
#define SOFTWARE_IN_FLIGHT 60

/* A finished batch, waiting for the samples that follow it */
struct tsync_held {
	struct adreno_tsync_batch record;
	struct tsync_ticks ticks;
	u64 stakes;	/* how many the clock had made when it retired */
};

/**
 * struct tsync_core - everything between events and records
 * @config: the caller's limits
 * @sink: the caller's outputs
 * @submits_muted: do not call @sink.submit
 * @stats: totals
 * @now_ns: the latest event's time
 * @loss_ns: the end of the latest loss
 * @blind_ns: the end of the latest hole in a recorded trace
 * @reset_ns: the latest sign that the GPU may have been reset
 * @precursor_ns: the latest event that KGSL always fires before its next read of the
 *	counter: a submission, a context switch or a wake. It gives that read a lower stake.
 * @crowded_ns: when more were last in flight than the software dispatcher allows
 * @boot_offset_ns: the latest BOOTTIME offset that a submitted event carried
 * @sync_ticks: the ticks of the latest sync event. The submitted event after it has the
 *	same.
 * @sampled_ticks: those of the latest event that gave a sample
 * @reason: the verdict as last reported
 * @submitted_ns: a ring of the latest submissions' times
 * @oldest_submitted: the index of the oldest entry of @submitted_ns
 * @retired: by ring, the end ticks and the retired event of its latest batch to go to the GPU
 * @held: a ring of config.max_held
 * @held_first: its oldest
 * @held_count: entries in it
 * @faults: the latest
 * @holdup: how late submitted events are
 * @tracker: events to batches
 * @placer: batches to time
 * @clock: ticks to time. It is large, and comes last so that short offsets reach the rest.
 */
struct tsync_core {
	struct tsync_config config;
	struct tsync_sink sink;
	bool submits_muted;
	struct tsync_stats stats;
	u64 now_ns;
	u64 loss_ns;
	u64 blind_ns;
	u64 reset_ns;
	u64 precursor_ns;
	u64 crowded_ns;
	s64 boot_offset_ns;
	u64 sync_ticks;
	u64 sampled_ticks;
	u32 reason;
	u64 submitted_ns[PROFILING_SLOTS];
	u32 oldest_submitted;
	struct tsync_point retired[TSYNC_RINGS];
	struct tsync_held *held;
	u32 held_first;
	u32 held_count;
	struct tsync_faults faults;
	struct tsync_holdup holdup;
	struct tsync_tracker tracker;
	struct tsync_placer placer;
	struct tsync_clock clock;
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

static noinline void send_clock(struct tsync_core *core)
{
	struct adreno_tsync_clock clock;

	if (!core->sink.clock)
		return;
	tsync_core_clock(core, &clock);
	/*
	 * One record describes all pending changes. It names the most important: the lowest
	 * number.
	 */
	while (!(core->clock.pending_causes & 1 << clock.cause))
		clock.cause++;
	core->sink.clock(core->sink.data, &clock);
}

static inline void report_clock(struct tsync_core *core)
{
	u32 reason = tsync_verdict_reason(&core->placer.verdict, &core->clock);

	if (reason != core->reason)
		core->clock.pending_causes |= 1 << ADRENO_TSYNC_CAUSE_VERDICT;
	if (core->clock.pending_causes)
		send_clock(core);
	core->clock.pending_causes = 0;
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
	const struct tsync_clock *clock = &core->clock;
	const struct tsync_epoch *epoch = clock->epoch;
	u64 retired_ns = held->record.retired_ns, later_stakes = clock->stakes.made - held->stakes;

	if (!held->ticks.end)
		return false;
	if (!epoch)
		return true;
	if (epoch->number > 1 && epoch->first_ns > retired_ns)
		return false;
	/*
	 * Wait for a sample that is clearly after the batch's end, and for the cold ones to
	 * pass.
	 */
	if (clock->stakes.opened_ns < retired_ns + 2 * TSYNC_COLD_NS || !clock->rate_confirmed ||
	    tsync_stake_newest(&clock->stakes)->run < TSYNC_WARM_SAMPLES)
		return true;
	/*
	 * With look-ahead, also wait for a full set of later stakes, and while the fit is young
	 * and still improving. Waiting on an old fit gains nothing, and on a slewed clock it
	 * would move away from the batch.
	 */
	return core->config.look_ahead &&
	       (later_stakes <= TSYNC_NEIGHBOURS ||
		retired_ns < clock->envelope.since_ns + core->config.hold_ns);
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

	/* Member by member, as in tsync_event_init() */
	record->queued_ns = batch->queued_ns;
	record->ready_ns = batch->ready_ns;
	record->submit_ns = batch->submitted_ns;
	record->ring_ns = 0;
	record->start_ns = 0;
	record->end_ns = 0;
	record->gmu_retire_ns = 0;
	record->retired_ns = 0;
	record->active_ns = 0;
	record->start_ticks = 0;
	record->end_ticks = 0;
	record->boot_offset_ns = batch->submitted_ns ? batch->boot_offset_ns : core->boot_offset_ns;
	record->ctx = ctx;
	record->timestamp = batch->timestamp;
	record->prio = batch->prio;
	record->rb = batch->rb;
	record->flags = batch->flags;
	record->pid = batch->task.pid;
	record->tid = batch->task.tid;
	record->epoch = 0;
	record->error_ns = 0;
	record->quality = batch->quality;
	memcpy(record->thread, batch->task.comm, sizeof(record->thread));
	record->thread[sizeof(record->thread) - 1] = '\0';
	if (core->loss_ns > first_ns && (first_ns || !(batch->quality & ADRENO_TSYNC_Q_SKIPPED)))
		record->quality |= ADRENO_TSYNC_Q_EVENTS_LOST;
}

/*
 * A batch of @ctx has retired with skipcmd, so the one before it faulted and was run again
 * empty. In a trace without the events of faults, nothing else says so.
 */
static void blame_previous(struct tsync_core *core, u32 ctx)
{
	u32 i = core->held_count;

	while (i--) {
		u32 index = (core->held_first + i) % core->config.max_held;
		struct tsync_held *held = &core->held[index];

		if (held->record.ctx != ctx || held->record.quality & ADRENO_TSYNC_Q_SKIPPED)
			continue;
		if (held->record.quality & ADRENO_TSYNC_Q_REPLAYED) {
			held->record.quality |= ADRENO_TSYNC_Q_FAULTED;
			held->ticks = (struct tsync_ticks){};
		}
		return;
	}
}

static void hold_batch(struct tsync_tracker *tracker, u32 ctx, const struct tsync_batch *batch,
		       const struct tsync_event *retired)
{
	struct tsync_core *core = container_of(tracker, struct tsync_core, tracker);
	u64 lap_began_ns = core->submitted_ns[core->oldest_submitted];
	struct tsync_held *held;

	if (retired && retired->retired.recovery & TSYNC_KGSL_SKIPCMD)
		blame_previous(core, ctx);
	if (core->held_count == core->config.max_held)
		release_first(core);
	held = &core->held[(core->held_first + core->held_count++) % core->config.max_held];
	describe_batch(core, ctx, batch, &held->record);
	if (!retired) {
		held->record.quality |= core->blind_ns > batch->submitted_ns ?
					ADRENO_TSYNC_Q_RETIRE_LOST : ADRENO_TSYNC_Q_NEVER_RETIRED;
		held->ticks = (struct tsync_ticks){};
		return;
	}
	held->record.retired_ns = retired->ns;
	if (retired->retired.inflight >= 0)
		core->retired[(u32)batch->rb % TSYNC_RINGS] =
			(struct tsync_point){ retired->retired.end, retired->ns };
	if (batch->quality & ADRENO_TSYNC_Q_NO_GPU_TIME) {
		held->ticks = (struct tsync_ticks){};
		return;
	}
	held->stakes = core->clock.stakes.made;
	held->ticks = (struct tsync_ticks){
		.submit = batch->submit_ticks,
		.ring = retired->retired.ring,
		.start = retired->retired.start,
		.end = retired->retired.end,
		.gmu = retired->retired.gmu,
		.active = retired->retired.active,
		.maybe_overwritten = !retired->retired.ring && batch->submitted_ns < lap_began_ns &&
				     batch->submitted_ns > core->crowded_ns,
	};
	tsync_place_note_retired(&core->placer, &core->clock, retired);
}

/* A direct read has replaced the event's own ticks, which are then in sync_ticks. */
static u64 kgsl_ticks(const struct tsync_event *event)
{
	return event->sample.before_ns ? event->sample.sync_ticks : event->sample.ticks;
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
	if (source == ADRENO_TSYNC_SOURCE_SUBMITTED)
		sample.holdup_ns = tsync_holdup_ns(&core->holdup, event->ns, event->sample.kgsl_ns);
	core->sampled_ticks = kgsl_ticks(event);
	tsync_clock_add(&core->clock, &sample);
	if (core->clock.suspect_count || core->clock.epoch->first_ns == event->ns)
		core->reset_ns = core->now_ns;
	tsync_verdict_samples(&core->placer.verdict, &core->clock);
	report_clock(core);
}

static void take_sync(struct tsync_core *core, const struct tsync_event *event)
{
	u64 ticks = kgsl_ticks(event);

	/* While the tap changes route, one sync can come twice. */
	if (ticks != core->sync_ticks || event->ns > core->clock.last.ns + TSYNC_STALL_NS)
		take_sample(core, event, ADRENO_TSYNC_SOURCE_SYNC);
	core->sync_ticks = ticks;
}

/*
 * An event comes some time after the ticks that it carries. This gives the fit's time for
 * those ticks, or the event's own if the fit is in doubt or makes it over @most_ns late.
 */
static u64 time_of_ticks(const struct tsync_core *core, struct tsync_point event, u64 most_ns)
{
	const struct tsync_epoch *epoch = core->clock.epoch;
	u64 ns;

	if (!epoch || core->clock.suspect_count || !event.ticks)
		return event.ns;
	ns = tsync_fit_ns(&epoch->fit, tsync_epoch_unwrap(epoch, event.ticks, epoch->last.ticks));
	return event.ns - ns <= most_ns ? ns : event.ns;
}

static noinline void send_submit(struct tsync_core *core, u32 ctx, const struct tsync_batch *batch)
{
	const struct tsync_point submitted = { batch->submit_ticks, batch->submitted_ns };
	struct adreno_tsync_batch record;

	describe_batch(core, ctx, batch, &record);
	record.submit_ns = max_t(u64, time_of_ticks(core, submitted, TSYNC_STALL_NS),
				 record.ready_ns ?: record.queued_ns);
	core->sink.submit(core->sink.data, &record);
}

/*
 * Whether a submitted event only repeats the reading of its sync event. Equal ticks
 * after a silence are a coincidence: a counter that restarts at each wake can give the
 * same value again.
 */
static bool repeats_sample(const struct tsync_core *core, const struct tsync_event *event)
{
	return (event->sample.ticks == core->sync_ticks ||
		event->sample.ticks == core->sampled_ticks) &&
	       (s64)(event->ns - core->clock.last.ns) < TSYNC_SILENCE_NS;
}

static noinline void take_submitted(struct tsync_core *core, const struct tsync_event *event)
{
	const struct tsync_batch *batch;

	if (core->faults.waiting) {
		tsync_faults_back_by(&core->faults, event->ns);
		tsync_faults_send(&core->faults, 0);
	}
	if (event->sample.boot_offset_ns != ADRENO_TSYNC_NO_OFFSET)
		core->boot_offset_ns = event->sample.boot_offset_ns;
	if (!repeats_sample(core, event))
		take_sample(core, event, ADRENO_TSYNC_SOURCE_SUBMITTED);

	core->submitted_ns[core->oldest_submitted++] = core->now_ns;
	if (core->oldest_submitted == PROFILING_SLOTS)
		core->oldest_submitted = 0;

	batch = tsync_tracker_submitted(&core->tracker, event, core->now_ns, core->reset_ns);
	if (!batch)
		return;
	/*
	 * KGSL read the counter after this batch was queued and ready, and after the precursor.
	 * From queued to a submitted stamp is too far to prove a useful floor.
	 */
	if (event->sample.ticks == core->sampled_ticks)
		tsync_clock_read_after(&core->clock, event->sample.ticks,
			max_t(u64, core->precursor_ns, batch->ready_ns ?: batch->queued_ns),
			batch->ready_ns ||
			(batch->queued_ns && event->sample.ticks == core->sync_ticks));
	core->precursor_ns = event->ns;
	if (core->tracker.in_flight > SOFTWARE_IN_FLIGHT)
		core->crowded_ns = core->now_ns;
	if (core->sink.submit && !core->submits_muted)
		send_submit(core, event->ctx, batch);
}

static void send_lost(struct tsync_core *core, const struct adreno_tsync_lost *lost)
{
	tsync_stats_add_lost(&core->stats, lost);
	if (core->sink.lost)
		core->sink.lost(core->sink.data, lost);
}

/* Report batches whose submitted events were lost earlier, and which will now never retire. */
static noinline void report_written_off(struct tsync_core *core)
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

/* Report the submitted events of contexts for which the tracker had no room. */
static void report_ignored(struct tsync_core *core)
{
	const struct adreno_tsync_lost lost = {
		.from_ns = core->now_ns,
		.to_ns = core->now_ns,
		.events = core->tracker.ignored,
		.where = ADRENO_TSYNC_LOST_QUEUE,
		.cpu = -1,
	};

	core->tracker.ignored = 0;
	if (lost.events)
		send_lost(core, &lost);
}

/* Something has happened that can make the counter step, and KGSL submit batches again. */
static void note_break(struct tsync_core *core)
{
	core->clock.break_pending = true;
	core->reset_ns = core->now_ns;
}

static void take_power(struct tsync_core *core, const struct tsync_event *event)
{
	if (event->power_state == TSYNC_KGSL_ACTIVE) {
		core->precursor_ns = event->ns;
		tsync_faults_send(&core->faults, event->ns);
	} else if (event->power_state != TSYNC_KGSL_AWARE && event->power_state != TSYNC_KGSL_NAP) {
		note_break(core);
	}
}

/*
 * When @batch came to the head of its ring, or 0 if the events that would say are missing.
 * It goes by their ticks, since a busy CPU can hold the events up for milliseconds.
 */
static u64 reached_gpu_ns(const struct tsync_core *core, const struct tsync_batch *batch)
{
	const struct tsync_point submitted = { batch->submit_ticks, batch->submitted_ns };
	const struct tsync_point ahead = core->retired[(u32)batch->rb % TSYNC_RINGS];
	u64 ready_ns = batch->ready_ns ?: batch->queued_ns;
	u64 most_ns = ready_ns ? submitted.ns - ready_ns : TSYNC_PROMPT_NS;

	if (!submitted.ns || max_t(u64, submitted.ns, ahead.ns) < core->loss_ns)
		return 0;
	return max_t(u64, time_of_ticks(core, submitted, most_ns),
		     time_of_ticks(core, ahead, ahead.ns));
}

static noinline void take_fault(struct tsync_core *core, const struct tsync_event *event)
{
	const struct tsync_batch *batch = tsync_tracker_fault(&core->tracker, event);
	struct adreno_tsync_fault fault = {
		.fault_ns = core->now_ns,
		.boot_offset_ns = core->boot_offset_ns,
		.ctx = event->ctx,
		.timestamp = event->ctx ? event->timestamp : 0,
	};

	note_break(core);
	if (batch) {
		fault.began_ns = reached_gpu_ns(core, batch);
		fault.pid = batch->task.pid;
		fault.tid = batch->task.tid;
		memcpy(fault.thread, batch->task.comm, sizeof(fault.thread) - 1);
	}
	if (event->type == TSYNC_RECOVERY)
		tsync_faults_recovered(&core->faults, &fault);
	else
		tsync_faults_begin(&core->faults, &fault);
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
		note_break(core);	/* the GMU has just booted */
		tsync_faults_back_by(&core->faults, event->ns);
		take_sync(core, event);
		break;
	case TSYNC_SYNC:
		take_sync(core, event);
		break;
	case TSYNC_SUBMITTED:
		take_submitted(core, event);
		release_due(core, core->now_ns);
		break;
	case TSYNC_RETIRED:
		tsync_tracker_retired(&core->tracker, event);
		break;
	case TSYNC_FAULT:
	case TSYNC_GPU_FAULT:
	case TSYNC_RECOVERY:
		take_fault(core, event);
		break;
	case TSYNC_POWER:
		take_power(core, event);
		break;
	case TSYNC_CONTEXT_SWITCH:
		core->precursor_ns = event->ns;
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
		     const struct tsync_hole *hole)
{
	u64 end_ns = max_t(u64, core->now_ns, lost->to_ns) + 1;
	struct adreno_tsync_lost report = *lost;

	note_break(core);
	/* The end of a reset may be among what is missing. */
	tsync_faults_send(&core->faults, 0);
	core->loss_ns = max_t(u64, core->loss_ns, end_ns);
	if (hole) {
		report.batches = tsync_tracker_hole(&core->tracker, hole);
		report.batches += core->tracker.written_off;
		core->tracker.written_off = 0;
	} else if (lost->where == ADRENO_TSYNC_LOST_TRACE) {
		core->blind_ns = max_t(u64, core->blind_ns, end_ns);
	}
	send_lost(core, &report);
}

u64 tsync_core_advance(struct tsync_core *core, u64 now_ns)
{
	u64 next_ns = tsync_tracker_expire(&core->tracker, now_ns);

	report_ignored(core);
	release_due(core, now_ns);
	if (now_ns >= tsync_faults_deadline(&core->faults))
		tsync_faults_send(&core->faults, 0);
	next_ns = min_t(u64, next_ns, tsync_faults_deadline(&core->faults));
	if (core->held_count)
		next_ns = min_t(u64, next_ns, deadline_of(core, &core->held[core->held_first]));
	return next_ns;
}

u64 tsync_core_recorded_ns(const struct tsync_core *core)
{
	u64 oldest_ns = tsync_tracker_oldest_ns(&core->tracker);
	const struct adreno_tsync_batch *record;
	u32 i;

	for (i = 0; i < core->held_count; i++) {
		record = &core->held[(core->held_first + i) % core->config.max_held].record;
		oldest_ns = min_t(u64, oldest_ns, record->queued_ns ?: record->submit_ns);
	}
	return oldest_ns;
}

void tsync_core_flush(struct tsync_core *core)
{
	tsync_clock_measure(&core->clock);
	tsync_faults_send(&core->faults, 0);
	tsync_tracker_flush(&core->tracker);
	while (core->held_count)
		release_first(core);
	if (core->tracker.written_off)
		report_written_off(core);
	report_ignored(core);
	core->clock.break_pending = true;
}

u32 tsync_core_most_batches(const struct tsync_core *core)
{
	return core->tracker.touched;
}

size_t tsync_core_pool_size(u32 max_batches)
{
	return ((size_t)max_batches + 1) * sizeof(struct tsync_batch);
}

void tsync_core_move_pool(struct tsync_core *core, void *memory, u32 max_batches)
{
	memcpy(memory, core->tracker.pool, tsync_core_pool_size(core->tracker.touched));
	core->tracker.pool = memory;
	core->config.max_batches = max_batches;
}

/* Enough slots to leave the table half empty even if every batch has a context of its own */
static u32 context_slots(const struct tsync_config *config)
{
	u32 slots = TSYNC_CONTEXTS;

	while (slots / 2 < config->max_batches)
		slots *= 2;
	return slots;
}

size_t tsync_core_size(const struct tsync_config *config)
{
	return sizeof(struct tsync_core) + config->max_held * sizeof(struct tsync_held) +
	       context_slots(config) * sizeof(struct tsync_context) +
	       tsync_core_pool_size(config->max_batches);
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
	core->faults.sink = &core->sink;
	core->tracker.config = &core->config;
	core->tracker.stats = &core->stats;
	core->tracker.finished = hold_batch;
	core->tracker.slots = context_slots(config);
	core->tracker.contexts = (struct tsync_context *)(core->held + config->max_held);
	core->tracker.pool = (struct tsync_batch *)(core->tracker.contexts + core->tracker.slots);
	tsync_clock_init(&core->clock, &core->config, &core->sink, &core->stats);
	return core;
}
