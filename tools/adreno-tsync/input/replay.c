// SPDX-License-Identifier: GPL-2.0
/* Turns an input's items into batches, through the core if need be, on one timeline. */
#include "input/reader.h"
#include "input/spool.h"
#include "trace/core_event.h"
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
 * @input: what is read
 * @sink: the caller's
 * @totals: the outcome
 * @core: for KGSL's own events, else NULL
 * @advance_ns: when to tell it next that time has passed
 * @epoch: the latest in the module's records
 * @recent: some of the latest of those, by a hash
 */
struct replay {
	struct input *input;
	const struct input_sink *sink;
	struct input_totals totals;
	struct tsync_core *core;
	u64 advance_ns;
	u32 epoch;
	struct adreno_tsync_batch recent[RECENT_RECORDS];
};

/* Snapshots come first, as they are what Perfetto places the rest of its trace by. */
static const struct offsets *offsets_from(const struct input *input, enum trace_clock clock)
{
	if (clock == TRACE_CLOCK_MONO_RAW && input->raw_to_boot.count &&
	    (input->info.format != INPUT_PERFETTO || input->info.trace_clock != clock ||
	     !input->to_boot[clock].count))
		return &input->raw_to_boot;
	return &input->to_boot[clock];
}

/* Whether only the stamps of the module's events tie the trace's clock to the module's */
static bool aligned_by_lag(const struct input *input)
{
	enum trace_clock clock = input->info.trace_clock;

	return input->info.from_module && input->has_lag && clock != TRACE_CLOCK_BOOT &&
	       !offsets_from(input, clock)->count;
}

/* What to add to a stamp of the trace's own */
static s64 trace_shift(const struct replay *replay, u64 ns)
{
	const struct input *input = replay->input;

	if (replay->sink->as_recorded)
		return 0;
	if (!aligned_by_lag(input))
		return offsets_at(offsets_from(input, input->info.trace_clock), ns);
	if (!input->info.trace_clock && llabs(input->boot_lag_ns) < llabs(input->raw_lag_ns))
		return -input->boot_lag_ns;
	return offsets_at(&input->raw_to_boot, ns - input->raw_lag_ns) - (u64)input->raw_lag_ns;
}

/* What to add to a time in a record, which may bring its own @offset_ns */
static s64 record_shift(const struct replay *replay, u64 ns, s64 offset_ns)
{
	const struct input *input = replay->input;
	const struct offsets *offsets = offsets_from(input, input->info.record_clock);

	if (replay->sink->as_recorded)
		return 0;
	if (offsets == &input->raw_to_boot && offset_ns != ADRENO_TSYNC_NO_OFFSET)
		return offset_ns;
	return offsets_at(offsets, ns);
}

static void shift_time(u64 *ns, s64 shift_ns)
{
	if (*ns)
		*ns += shift_ns;
}

static void give_batch(void *data, const struct adreno_tsync_batch *record)
{
	struct replay *replay = data;
	const struct input_sink *sink = replay->sink;
	struct adreno_tsync_batch batch = *record;
	s64 shift_ns = record_shift(replay, batch.submit_ns ?: batch.retired_ns,
				    batch.boot_offset_ns);

	replay->totals.placed += !(batch.quality & ADRENO_TSYNC_Q_NO_GPU_TIME);
	replay->totals.unlocked += (batch.quality & ADRENO_TSYNC_Q_DOUBTFUL) ==
				   ADRENO_TSYNC_Q_UNLOCKED;
	if (!sink->batch)
		return;
	if (!sink->as_recorded && replay->input->info.timeline_clock == TRACE_CLOCK_BOOT)
		batch.boot_offset_ns = shift_ns;
	shift_time(&batch.queued_ns, shift_ns);
	shift_time(&batch.ready_ns, shift_ns);
	shift_time(&batch.submit_ns, shift_ns);
	shift_time(&batch.ring_ns, shift_ns);
	shift_time(&batch.start_ns, shift_ns);
	shift_time(&batch.end_ns, shift_ns);
	shift_time(&batch.gmu_retire_ns, shift_ns);
	shift_time(&batch.retired_ns, shift_ns);
	sink->batch(sink->data, &batch);
}

static void give_clock(void *data, const struct adreno_tsync_clock *record)
{
	struct replay *replay = data;
	struct adreno_tsync_clock clock = *record;
	s64 shift_ns = record_shift(replay, clock.sample_ns, clock.boot_offset_ns);

	shift_time(&clock.sample_ns, shift_ns);
	shift_time(&clock.anchor_ns, shift_ns);
	replay->totals.has_clock = true;
	replay->totals.clock = clock;
	if (replay->sink->clock)
		replay->sink->clock(replay->sink->data, &clock);
}

static s64 loss_shift(const struct replay *replay, const struct adreno_tsync_lost *lost, u64 ns)
{
	if (lost->where == ADRENO_TSYNC_LOST_TRACE)
		return trace_shift(replay, ns);
	return record_shift(replay, ns, ADRENO_TSYNC_NO_OFFSET);
}

static void give_lost(void *data, const struct adreno_tsync_lost *record)
{
	struct replay *replay = data;
	struct adreno_tsync_lost lost = *record;

	shift_time(&lost.from_ns, loss_shift(replay, record, lost.from_ns));
	shift_time(&lost.to_ns, loss_shift(replay, record, lost.to_ns));
	replay->totals.holes++;
	if (replay->sink->lost)
		replay->sink->lost(replay->sink->data, &lost);
}

static void give_sample(void *data, u64 ns, s64 late_ns)
{
	struct replay *replay = data;

	replay->sink->sample(replay->sink->data, ns + trace_shift(replay, ns), late_ns);
}

static void give_counter(struct replay *replay, u64 ns, const struct item_counter *counter)
{
	if (replay->sink->counter)
		replay->sink->counter(replay->sink->data, ns + trace_shift(replay, ns), counter);
}

static void note_epoch(struct replay *replay, u32 epoch)
{
	if (epoch > replay->epoch) {
		replay->epoch = epoch;
		replay->totals.stats.epochs++;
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

static void take_record(struct replay *replay, const struct adreno_tsync_batch *batch)
{
	struct tsync_stats *stats = &replay->totals.stats;

	if (is_repeat(replay, batch)) {
		stats->repeated++;
		return;
	}
	tsync_stats_add_batch(stats, batch->quality);
	note_epoch(replay, batch->epoch);
	give_batch(replay, batch);
}

static void take_lost(struct replay *replay, const struct adreno_tsync_lost *lost)
{
	if (!replay->core) {
		tsync_stats_add_lost(&replay->totals.stats, lost);
		give_lost(replay, lost);
	} else if (lost->where == ADRENO_TSYNC_LOST_TRACE) {
		tsync_core_lost(replay->core, lost, NULL);
	}
}

static void complete_task(const struct input *input, struct tsync_task *task)
{
	if (!task->pid)
		task->pid = input_thread_pid(input, task->tid);
	if (!*task->comm)
		text_copy(task->comm, sizeof(task->comm), input_thread_name(input, task->tid),
			  sizeof(task->comm));
}

static s64 boot_offset_at(const struct input *input, u64 ns)
{
	if (input->info.timeline_clock != TRACE_CLOCK_BOOT)
		return ADRENO_TSYNC_NO_OFFSET;
	return offsets_at(offsets_from(input, input->info.trace_clock), ns);
}

static void feed_core(struct replay *replay, u64 ns, const struct item_kgsl *kgsl)
{
	struct tsync_event event;

	core_event_from(&event, ns, kgsl);
	if (kgsl->kind == KGSL_QUEUED || kgsl->kind == KGSL_CONTEXT_CREATE)
		complete_task(replay->input, &event.task);
	else if (kgsl->kind == KGSL_SUBMITTED)
		event.sample.boot_offset_ns = boot_offset_at(replay->input, ns);
	if (ns >= replay->advance_ns) {
		tsync_core_advance(replay->core, ns);
		replay->advance_ns = ns + ADVANCE_NS;
	}
	tsync_core_event(replay->core, &event);
}

static void take_kgsl(struct replay *replay, const struct item *item)
{
	struct item_counter power = { .kind = COUNTER_POWER, .value = item->kgsl.power_state };

	if (item->kgsl.kind == KGSL_POWER)
		give_counter(replay, item->ns, &power);
	if (replay->core)
		feed_core(replay, item->ns, &item->kgsl);
}

/* A render stage is in BOOTTIME, and can be shown only on a timeline that is too. */
static void take_stage(struct replay *replay, const struct item *item)
{
	if (replay->sink->stage && replay->input->info.timeline_clock == TRACE_CLOCK_BOOT)
		replay->sink->stage(replay->sink->data, item->ns, &item->stage);
}

static void take_item(void *data, const struct item *item)
{
	struct replay *replay = data;
	struct item copy;

	switch (item->type) {
	case ITEM_KGSL:
		take_kgsl(replay, item);
		break;
	case ITEM_BATCH:
		if (!replay->core)
			take_record(replay, &item->batch);
		break;
	case ITEM_SUBMIT:
		if (replay->core || replay->input->info.items[ITEM_BATCH])
			break;
		copy = *item;
		copy.batch.quality |= ADRENO_TSYNC_Q_NO_GPU_TIME | ADRENO_TSYNC_Q_CUT_SHORT;
		take_record(replay, &copy.batch);
		break;
	case ITEM_CLOCK:
		if (replay->core)
			break;
		note_epoch(replay, item->clock.epoch);
		give_clock(replay, &item->clock);
		break;
	case ITEM_LOST:
		take_lost(replay, &item->lost);
		break;
	case ITEM_COUNTER:
		give_counter(replay, item->ns, &item->counter);
		break;
	case ITEM_SWITCH:
	case ITEM_WAKING:
		if (!replay->sink->sched)
			break;
		copy = *item;
		copy.ns += trace_shift(replay, item->ns);
		replay->sink->sched(replay->sink->data, &copy);
		break;
	case ITEM_STAGE:
		take_stage(replay, item);
		break;
	}
}

static void replay_through_core(struct replay *replay)
{
	enum trace_clock clock = replay->input->info.trace_clock;
	bool steered = clock == TRACE_CLOCK_BOOT || clock == TRACE_CLOCK_MONO || !clock;
	const struct tsync_config config = {
		.nominal_hz = TSYNC_DEFAULT_HZ,
		.max_batches = min_t(u64, replay->input->total + 1, MAX_BATCHES),
		.max_held = min_t(u64, replay->input->total + 1, MAX_HELD),
		.hold_ns = HOLD_NS,
		.always_hold = true,
		.stamp_early_ns = replay->input->info.stamp_early_ns,
		.slew_ppb = steered ? STEERED_SLEW_PPB : 0,
	};
	const struct tsync_sink sink = {
		.batch = give_batch,
		.clock = give_clock,
		.lost = give_lost,
		.sample = replay->sink->sample ? give_sample : NULL,
		.data = replay,
	};
	void *memory = xcalloc(1, tsync_core_size(&config));
	struct adreno_tsync_clock *last = &replay->totals.clock;
	s64 shift_ns;

	replay->core = tsync_core_init(memory, &config, &sink);
	spool_replay(replay->input->spool, take_item, replay);
	tsync_core_flush(replay->core);

	replay->totals.stats = *tsync_core_stats(replay->core);
	replay->totals.has_clock = true;
	tsync_core_clock(replay->core, last);
	shift_ns = trace_shift(replay, last->sample_ns);
	shift_time(&last->sample_ns, shift_ns);
	shift_time(&last->anchor_ns, shift_ns);
	free(memory);
}

static void warn_of_alignment(struct input *input, const struct input_sink *sink)
{
	const struct input_info *info = &input->info;
	bool counters = sink->counter && (info->items[ITEM_COUNTER] || info->kgsl[KGSL_POWER]);

	if (sink->as_recorded || input->warned_of_alignment || !aligned_by_lag(input) ||
	    !(counters || (sink->sched && info->items[ITEM_SWITCH])))
		return;
	input->warned_of_alignment = true;
	warning("%s: other events may show early beside the batches, by the module's delay. %s",
		info->name, "Record with trace_clock boot, and say so with --trace-clock boot");
}

void input_replay(struct input *input, const struct input_sink *sink, struct input_totals *totals)
{
	struct replay replay = { .input = input, .sink = sink };

	warn_of_alignment(input, sink);
	if (input->info.from_module)
		spool_replay(input->spool, take_item, &replay);
	else
		replay_through_core(&replay);
	if (totals)
		*totals = replay.totals;
}

void input_items(struct input *input, void (*take)(void *data, const struct item *item), void *data)
{
	spool_replay(input->spool, take, data);
}
