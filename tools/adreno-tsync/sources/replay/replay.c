// SPDX-License-Identifier: GPL-2.0
/*
 * Turns an input's items into batches, through the core if they are KGSL's own events. Each batch
 * then waits for up to a second of later clock samples. The module's records are used as they
 * are, but for the blame for a fault.
 */
#include "formats/core_event.h"
#include "formats/fault.h"
#include "sources/reader.h"
#include "sources/replay/delivery.h"
#include "sources/replay/hole_finder.h"
#include "sources/replay/overlap.h"
#include "sources/replay/skipped_runs.h"
#include "sources/text/widths.h"
#include "util/text.h"

/* More than all of KGSL's contexts can queue, and than a second of any GPU's work */
#define MAX_BATCHES	65536
#define MAX_HELD	32768
#define HOLD_NS		NSEC_PER_SEC
/* The core is told that time has passed only this often, which is all that it needs. */
#define ADVANCE_NS	(10 * NSEC_PER_MSEC)
/* Copies of a record are stamped at about the same time, so few others come between them. */
#define RECENT_RECORDS	251

/**
 * struct replay - one pass over an input
 * @out: the input, and where the results go
 * @core: for KGSL's own events, else NULL
 * @advance_ns: when to tell it next that time has passed
 * @copies: finds KGSL's events that are in the file twice
 * @finder: finds those that are missing
 * @skipped: corrections to the module's records
 * @epoch: the latest in the module's records
 * @recent: some of the latest of those, by a hash
 * @heard_ns: the stamp of the latest event that went into a batch
 */
struct replay {
	struct delivery out;
	struct tsync_core *core;
	u64 advance_ns;
	struct overlap_copies copies;
	struct hole_finder *finder;
	struct skipped_runs skipped;
	u32 epoch;
	struct adreno_tsync_batch recent[RECENT_RECORDS];
	u64 heard_ns;
};

static void note_epoch(struct replay *replay, u32 epoch)
{
	if (epoch > replay->epoch) {
		replay->epoch = epoch;
		replay->out.totals.stats.epochs++;
	}
}

/* As when tracefs's trace was saved twice into one file, or two instances had the event on */
static bool is_repeat(struct replay *replay, const struct adreno_tsync_batch *batch)
{
	struct adreno_tsync_batch *seen =
		&replay->recent[(batch->ctx * 2654435761U + batch->timestamp) % RECENT_RECORDS];

	if ((batch->submit_ns || batch->retired_ns) && !memcmp(seen, batch, sizeof(*seen)))
		return true;
	*seen = *batch;
	return false;
}

/* The core has to hear of a hole before the event that shows it, or it calls batches hung. */
static void look_for_hole(struct replay *replay, const struct item *item)
{
	struct item_hole hole;

	if (!hole_finder_check(replay->finder, item, &hole))
		return;
	deliver_inferred(&replay->out, &hole);
	if (replay->core)
		tsync_core_lost(replay->core, &hole.lost, NULL);
}

/* Earlier releases of the module blamed the wrong batch, or under GMU scheduling none. */
static void correct_blame(struct replay *replay, struct adreno_tsync_batch *batch)
{
	skipped_runs_correct(&replay->skipped, batch);
	if (batch->quality & ADRENO_TSYNC_Q_NEVER_RETIRED &&
	    faults_blame(replay->out.faults, batch,
			 clocks_record_shift(replay->out.input, batch->submit_ns,
					     batch->boot_offset_ns)))
		batch->quality |= ADRENO_TSYNC_Q_FAULTED;
}

static void take_record(struct replay *replay, const struct item *item)
{
	struct adreno_tsync_batch record = item->batch, *batch = &record;
	struct tsync_stats *stats = &replay->out.totals.stats;

	if (is_repeat(replay, batch)) {
		stats->repeated++;
		return;
	}
	look_for_hole(replay, item);
	correct_blame(replay, batch);
	tsync_stats_add_batch(stats, batch->quality);
	note_epoch(replay, batch->epoch);
	deliver_batch(&replay->out, batch);
}

/* What the module lost does not matter to batches that are worked out from KGSL's events. */
static void take_hole(struct replay *replay, const struct item_hole *hole)
{
	if (!replay->core) {
		tsync_stats_add_lost(&replay->out.totals.stats, &hole->lost);
		deliver_hole(&replay->out, hole);
	} else if (hole->lost.where == ADRENO_TSYNC_LOST_TRACE) {
		hole_finder_excuse(replay->finder, &hole->lost);
		tsync_core_lost(replay->core, &hole->lost, NULL);
		deliver_hole(&replay->out, hole);
	}
}

/*
 * Unloading the module makes the kernel empty the trace buffer, so whatever had
 * not been read out is gone. KGSL's events then resume, but the module's do not.
 */
static void take_unload(struct replay *replay, u64 ns)
{
	struct item_hole hole = hole_in_trace(HOLE_UNLOADED, replay->heard_ns ?: ns,
					      replay->core ? ns : 0);

	take_hole(replay, &hole);
}

static void complete_task(const struct input *input, u64 ns, struct tsync_task *task)
{
	const struct life *thread = input_thread_at(input, task->tid, ns);

	/* Text gives a reused id's last name and process on all of its lines. */
	if (input->info.format == INPUT_TEXT &&
	    (task->pid != thread->pid || thread->name != input_thread_name(input, task->tid)))
		*task = (struct tsync_task){ .tid = task->tid };
	task->pid = task->pid ?: thread->pid;
	if (!*task->comm)
		text_copy(task->comm, sizeof(task->comm), thread->name, sizeof(task->comm));
}

static void feed_core(struct replay *replay, u64 ns, const struct item_kgsl *kgsl)
{
	struct item_kgsl believed = *kgsl;
	struct tsync_event event;

	if (replay->out.input->causes & 1U << HOLE_LINES_CUT)
		widths_drop_ends(&believed);
	core_event_from(&event, ns, &believed);
	if (kgsl->kind == KGSL_QUEUED || kgsl->kind == KGSL_CONTEXT_CREATE)
		complete_task(replay->out.input, ns, &event.task);
	else if (kgsl->kind == KGSL_SUBMITTED)
		event.sample.boot_offset_ns = clocks_boot_offset(replay->out.input, ns);
	if (ns >= replay->advance_ns) {
		tsync_core_advance(replay->core, ns);
		replay->advance_ns = ns + ADVANCE_NS;
	}
	tsync_core_event(replay->core, &event);
}

static void take_kgsl(struct replay *replay, const struct item *item)
{
	if (overlap_is_copy(&replay->copies, item)) {
		replay->out.totals.stats.repeated +=
			replay->core && item->kgsl.kind == KGSL_RETIRED;
		return;
	}
	look_for_hole(replay, item);
	if (item->kgsl.kind == KGSL_POWER) {
		deliver_points(&replay->out, item, &(struct item_series){
			.id = SERIES_POWER, .numbers = { item->kgsl.power_state } });
		faults_notice_power(replay->out.faults,
				    input_on_timeline(replay->out.input, item->ns),
				    item->kgsl.power_state);
	}
	if (replay->core)
		feed_core(replay, item->ns, &item->kgsl);
}

static void take_item(void *data, const struct item *item)
{
	struct replay *replay = data;
	struct item copy;

	if (item->type == (replay->core ? ITEM_KGSL : ITEM_BATCH))
		replay->heard_ns = item->ns;
	switch (item->type) {
	case ITEM_KGSL:
		take_kgsl(replay, item);
		break;
	case ITEM_BATCH:
	case ITEM_OVERDUE:
		if (!replay->core)
			take_record(replay, item);
		break;
	case ITEM_SUBMIT:
		look_for_hole(replay, item);
		if (replay->core || replay->out.input->info.items[ITEM_BATCH])
			break;
		copy = *item;
		copy.batch.quality |= ADRENO_TSYNC_Q_NO_GPU_TIME | ADRENO_TSYNC_Q_CUT_SHORT;
		take_record(replay, &copy);
		break;
	case ITEM_CLOCK:
		if (replay->core)
			break;
		note_epoch(replay, item->clock.epoch);
		deliver_clock(&replay->out, &item->clock);
		break;
	case ITEM_LOST:
	case ITEM_UNRECORDED:
		take_hole(replay, &item->hole);
		break;
	case ITEM_UNLOAD:
		take_unload(replay, item->ns);
		break;
	case ITEM_SERIES:
		look_for_hole(replay, item);
		if (!series_is_settled(item->series.id))
			deliver_points(&replay->out, item, &item->series);
		break;
	case ITEM_SETTLED:
		deliver_points(&replay->out, item, &item->series);
		break;
	case ITEM_SWITCH:
	case ITEM_WAKING:
		deliver_sched(&replay->out, item);
		break;
	case ITEM_STAGE:
		deliver_stage(&replay->out, item);
		break;
	}
}

/* Returns the core's memory. */
static void *start_core(struct replay *replay, const struct tsync_sink *sink)
{
	enum trace_clock clock = replay->out.input->info.trace_clock;
	bool steered = clock == TRACE_CLOCK_BOOT || clock == TRACE_CLOCK_MONO || !clock;
	const struct tsync_config config = {
		.nominal_hz = TSYNC_DEFAULT_HZ,
		.max_batches = min_t(u64, replay->out.input->total + 1, MAX_BATCHES),
		.max_held = min_t(u64, replay->out.input->total + 1, MAX_HELD),
		.hold_ns = HOLD_NS,
		.look_ahead = true,
		.stamp_error_ns = replay->out.input->info.stamp_early_ns,
		.steered_ppb = steered ? TSYNC_STEERED_PPB : 0,
	};
	void *memory = xcalloc(1, tsync_core_size(&config));

	replay->core = tsync_core_init(memory, &config, sink);
	return memory;
}

static void replay_through_core(struct replay *replay)
{
	const struct tsync_sink sink = {
		.batch = deliver_batch,
		.clock = deliver_clock,
		.lost = deliver_lost,
		.fault = deliver_fault,
		.sample = replay->out.sink->sample ? deliver_sample : NULL,
		.data = &replay->out,
	};
	void *memory = start_core(replay, &sink);
	struct adreno_tsync_clock last;
	u64 copies;

	spool_replay(replay->out.input->spool, take_item, replay);
	tsync_core_flush(replay->core);

	copies = replay->out.totals.stats.repeated;
	replay->out.totals.stats = *tsync_core_stats(replay->core);
	replay->out.totals.stats.repeated += copies;
	tsync_core_clock(replay->core, &last);
	deliver_last_clock(&replay->out, &last);
	free(memory);
}

static void take_fault_record(void *data, const struct item *item)
{
	const struct adreno_tsync_fault *fault = &item->fault;
	struct replay *replay = data;

	if (item->type == ITEM_FAULT)
		faults_add_recorded(replay->out.faults, fault,
				    clocks_record_shift(replay->out.input, fault_time(fault),
							fault->boot_offset_ns));
}

static void take_for_faults(void *data, const struct item *item)
{
	struct replay *replay = data;

	if (item->type == ITEM_KGSL && !overlap_is_copy(&replay->copies, item))
		feed_core(replay, item->ns, &item->kgsl);
	else if (item->type == ITEM_LOST && item->lost.where == ADRENO_TSYNC_LOST_TRACE)
		tsync_core_lost(replay->core, &item->lost, NULL);
}

/* Only a trace that has faults pays for these passes, which its records' flags depend on. */
static void replay_records(struct replay *replay)
{
	const struct input *input = replay->out.input;
	const u64 *kgsl = input->info.kgsl;

	if (input->info.items[ITEM_FAULT])
		spool_replay(input->spool, take_fault_record, replay);
	else if (input->has_blamed)
		skipped_runs_find(&replay->skipped, input->spool);
	if (kgsl[KGSL_FAULT] || kgsl[KGSL_GPU_FAULT] || kgsl[KGSL_RECOVERY]) {
		void *memory = start_core(replay, &(struct tsync_sink){ .fault = deliver_fault,
									 .data = &replay->out });

		spool_replay(input->spool, take_for_faults, replay);
		tsync_core_flush(replay->core);
		free(memory);
		replay->core = NULL;
		replay->copies.count = 0;
	}
	spool_replay(input->spool, take_item, replay);
	free(replay->skipped.all);
}

void input_replay(struct input *input, const struct input_sink *sink, struct input_totals *totals)
{
	struct replay replay = {
		.out = { .input = input, .sink = sink },
		.finder = hole_finder_new(input),
	};
	struct item_hole hole;

	replay.out.faults = faults_new(input);
	deliver_warn_of_alignment(input, sink);
	if (input->info.from_module)
		replay_records(&replay);
	else
		replay_through_core(&replay);
	if (hole_finder_check_end(replay.finder, &hole))
		deliver_inferred(&replay.out, &hole);
	deliver_inferred(&replay.out, NULL);
	deliver_recorded(&replay.out);
	hole_finder_free(replay.finder);
	faults_finish(replay.out.faults, sink);
	if (totals)
		*totals = replay.out.totals;
}

void input_items(struct input *input, void (*take)(void *data, const struct item *item), void *data)
{
	spool_replay(input->spool, take, data);
}
