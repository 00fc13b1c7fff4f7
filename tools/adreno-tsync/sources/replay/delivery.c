// SPDX-License-Identifier: GPL-2.0
/* The last step of a replay: moves each result to the timeline's clock, and calls the sink. */
#include "sources/reader.h"
#include "sources/replay/delivery.h"

static s64 trace_shift(const struct delivery *delivery, u64 ns)
{
	return delivery->sink->as_recorded ? 0 : clocks_trace_shift(delivery->input, ns);
}

static s64 record_shift(const struct delivery *delivery, u64 ns, s64 offset_ns)
{
	if (delivery->sink->as_recorded)
		return 0;
	return clocks_record_shift(delivery->input, ns, offset_ns);
}

static void shift_time(u64 *ns, s64 shift_ns)
{
	if (*ns)
		*ns += shift_ns;
}

/* Each reading of an offset has its own error, which must not put events out of order. */
static u64 event_time(struct delivery *delivery, u64 ns)
{
	ns += trace_shift(delivery, ns);
	if ((s64)ns > (s64)delivery->event_ns || delivery->event_ns - ns > OFFSET_NOISE_NS)
		delivery->event_ns = ns;
	return delivery->event_ns;
}

/* Every output classes a batch alike, so this holds even where its times are not shifted. */
static void doubt_offset(struct delivery *delivery, struct adreno_tsync_batch *batch, u64 ns)
{
	u64 doubt_ns = clocks_record_doubt(delivery->input, ns, batch->boot_offset_ns);

	if (!doubt_ns || batch->quality & ADRENO_TSYNC_Q_NO_GPU_TIME)
		return;
	batch->quality |= ADRENO_TSYNC_Q_UNLOCKED | ADRENO_TSYNC_Q_NEAR_SUSPEND;
	batch->error_ns = min_t(u64, batch->error_ns + doubt_ns, U32_MAX);
}

void deliver_batch(void *data, const struct adreno_tsync_batch *record)
{
	struct delivery *delivery = data;
	const struct input_sink *sink = delivery->sink;
	struct adreno_tsync_batch batch = *record;
	u64 ns = batch.submit_ns ?: batch.retired_ns;
	s64 shift_ns = record_shift(delivery, ns, batch.boot_offset_ns);

	if (sink->fault)
		faults_notice(delivery->faults, record, shift_ns);
	doubt_offset(delivery, &batch, ns);
	/* The core knows an offset only for a batch that it saw submitted. */
	if (!delivery->input->info.from_module)
		batch.boot_offset_ns = clocks_boot_offset(delivery->input, ns);
	tally_add(&delivery->totals.batches, batch.quality);
	delivery->totals.retires_lost += !!(batch.quality & ADRENO_TSYNC_Q_RETIRE_LOST);
	if (!sink->batch)
		return;
	if (!sink->as_recorded && delivery->input->info.timeline_clock == TRACE_CLOCK_BOOT)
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

void deliver_clock(void *data, const struct adreno_tsync_clock *record)
{
	struct delivery *delivery = data;
	struct adreno_tsync_clock clock = *record;
	s64 shift_ns = record_shift(delivery, clock.sample_ns, clock.boot_offset_ns);

	shift_time(&clock.sample_ns, shift_ns);
	shift_time(&clock.anchor_ns, shift_ns);
	delivery->totals.has_clock = true;
	delivery->totals.clock = clock;
	if (delivery->sink->clock)
		delivery->sink->clock(delivery->sink->data, &clock);
}

void deliver_hole(struct delivery *delivery, const struct item_hole *given)
{
	struct input *input = delivery->input;
	struct item_hole hole = *given;
	struct adreno_tsync_lost *lost = &hole.lost;

	if (!delivery->sink->as_recorded) {
		shift_time(&lost->from_ns, clocks_loss_shift(input, lost, lost->from_ns));
		shift_time(&lost->to_ns, clocks_loss_shift(input, lost, lost->to_ns));
	}
	input_warn_of_hole(input, hole_cause(&hole));
	delivery->totals.holes++;
	if (delivery->sink->lost)
		delivery->sink->lost(delivery->sink->data, &hole);
}

/* The core repeats each hole in the trace that it is told of, without the cause. */
void deliver_lost(void *data, const struct adreno_tsync_lost *record)
{
	if (record->where != ADRENO_TSYNC_LOST_TRACE)
		deliver_hole(data, &(struct item_hole){ .lost = *record });
}

void deliver_fault(void *data, const struct adreno_tsync_fault *fault)
{
	struct delivery *delivery = data;

	faults_add_traced(delivery->faults, fault,
			  clocks_trace_shift(delivery->input, fault->fault_ns));
}

void deliver_inferred(struct delivery *delivery, const struct item_hole *hole)
{
	struct item_hole *last = &delivery->inferred;

	if (last->cause && hole && hole->lost.from_ns <= last->lost.to_ns &&
	    hole->lost.to_ns >= last->lost.from_ns) {
		last->lost.from_ns = min_t(u64, last->lost.from_ns, hole->lost.from_ns);
		last->lost.to_ns = max_t(u64, last->lost.to_ns, hole->lost.to_ns);
		last->ctx = last->ctx == hole->ctx ? last->ctx : 0;
		return;
	}
	if (last->cause)
		deliver_hole(delivery, last);
	*last = hole ? *hole : (struct item_hole){};
}

void deliver_sample(void *data, u64 ns, s64 late_ns)
{
	struct delivery *delivery = data;

	delivery->sink->sample(delivery->sink->data, ns + trace_shift(delivery, ns), late_ns);
}

void deliver_points(struct delivery *delivery, const struct item *item,
		    const struct item_series *series)
{
	const struct input_sink *sink = delivery->sink;

	if (sink->point)
		series_points(event_time(delivery, item->ns), item->cpu, series, sink->point,
			      sink->data);
}

/* A render stage is in BOOTTIME, and can be shown only on a timeline that is too. */
void deliver_stage(struct delivery *delivery, const struct item *item)
{
	if (delivery->sink->stage && delivery->input->info.timeline_clock == TRACE_CLOCK_BOOT)
		delivery->sink->stage(delivery->sink->data, item->ns, &item->stage);
}

void deliver_sched(struct delivery *delivery, const struct item *item)
{
	struct item copy;

	if (!delivery->sink->sched)
		return;
	copy = *item;
	copy.ns = event_time(delivery, item->ns);
	delivery->sink->sched(delivery->sink->data, &copy);
}

void deliver_last_clock(struct delivery *delivery, const struct adreno_tsync_clock *record)
{
	struct adreno_tsync_clock *clock = &delivery->totals.clock;
	s64 shift_ns = trace_shift(delivery, record->sample_ns);

	*clock = *record;
	shift_time(&clock->sample_ns, shift_ns);
	shift_time(&clock->anchor_ns, shift_ns);
	delivery->totals.has_clock = true;
}

void deliver_recorded(struct delivery *delivery)
{
	struct span *recorded = &delivery->totals.recorded;

	*recorded = delivery->input->info.recorded;
	shift_time(&recorded->from, trace_shift(delivery, recorded->from));
	shift_time(&recorded->to, trace_shift(delivery, recorded->to));
}

void deliver_warn_of_alignment(struct input *input, const struct input_sink *sink)
{
	const struct input_info *info = &input->info;
	bool series = sink->point && (info->items[ITEM_SERIES] || info->kgsl[KGSL_POWER]);

	if (sink->as_recorded || input->warned_of_alignment || !clocks_aligned_by_lag(input) ||
	    !(series || (sink->sched && info->items[ITEM_SWITCH])))
		return;
	input->warned_of_alignment = true;
	warning("%s: other events may show early beside the batches, by the module's delay. %s",
		info->name, "Record with trace_clock boot, and say so with --trace-clock boot");
}
