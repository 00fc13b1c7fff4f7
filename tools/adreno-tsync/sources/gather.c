// SPDX-License-Identifier: GPL-2.0
/* Takes each item that a reader finds: checks it, learns from it, and keeps it for replays. */
#include "formats/fault.h"
#include "sources/bytes/spool.h"
#include "sources/clocks.h"
#include "sources/reader.h"

#define PROGRESS_ITEMS 16384
/* All CPUs have buffers of one size. One with under this share of the most events was not full. */
#define FULL_SHARE 8

static void name_thread(struct input *input, s32 tid, s32 pid, const char *comm)
{
	input_name_thread(input, tid, pid, comm, COMM_MAX);
}

static bool offset_in_range(s64 offset_ns)
{
	return offset_ns > -(s64)MAX_NS && offset_ns < (s64)MAX_NS;
}

static void note_record(struct input *input, const struct item *item)
{
	const struct adreno_tsync_batch *batch = &item->batch;
	u64 last_ns = batch->retired_ns ?: batch->submit_ns;
	s64 offset_ns = batch->boot_offset_ns;

	if (batch->queued_ns >= MAX_NS || batch->ready_ns >= MAX_NS || batch->submit_ns >= MAX_NS ||
	    batch->start_ns > batch->end_ns || batch->end_ns >= MAX_NS || last_ns >= MAX_NS ||
	    (offset_ns != ADRENO_TSYNC_NO_OFFSET && !offset_in_range(offset_ns))) {
		input_fail(input, "batch %u of context %u has impossible times", batch->timestamp,
			   batch->ctx);
		return;
	}
	/* By the time that a record is written, its thread may be dead, and the id another's. */
	input->now_ns = item_queued_ns(item);
	name_thread(input, batch->tid, batch->pid, batch->thread);
	clocks_note_record(input, item);
	input->has_blamed |= !!(batch->quality & ADRENO_TSYNC_Q_FAULTED);
}

static void check_fault(struct input *input, const struct adreno_tsync_fault *fault)
{
	if (!fault_time(fault) ||
	    (fault->fault_ns | fault->began_ns | fault->resumed_ns) >= MAX_NS ||
	    (fault->boot_offset_ns != ADRENO_TSYNC_NO_OFFSET &&
	     !offset_in_range(fault->boot_offset_ns)))
		input_fail(input, "a fault of context %u has impossible times", fault->ctx);
}

static void note_rewind(struct input *input, u64 ns)
{
	if ((s64)(input->submitted_ns - ns) > input->rewind_ns) {
		input->rewind_ns = input->submitted_ns - ns;
		input->rewind_line = input->line;
	}
	input->submitted_ns = ns;
}

static bool note_kgsl(struct input *input, u64 ns, const struct item_kgsl *kgsl)
{
	if (!kgsl->kind || kgsl->kind >= KGSL_KINDS)
		return false;
	input->info.kgsl[kgsl->kind]++;
	if (kgsl->kind == KGSL_SUBMITTED && input->info.format == INPUT_TEXT)
		note_rewind(input, ns);
	if (kgsl->kind == KGSL_SUBMITTED)
		input->last_submit_ns = max_t(u64, input->last_submit_ns, ns);
	if (kgsl->kind == KGSL_RETIRED)
		input->has_ticks |= kgsl->retired.end || kgsl->retired.start;
	if (kgsl->kind == KGSL_QUEUED || kgsl->kind == KGSL_CONTEXT_CREATE)
		name_thread(input, kgsl->task.tid, kgsl->task.pid, kgsl->task.comm);
	return true;
}

static bool note_unload(struct input *input, const struct item_unload *unload)
{
	if (strcmp(unload->module, OUR_MODULE))
		return false;
	if (!input->info.items[ITEM_UNLOAD])
		warning("%s: %s was unloaded during the recording, so batches may be missing. %s",
			input->info.name, OUR_MODULE, hole_meaning(HOLE_UNLOADED)->cure);
	input->causes |= 1U << HOLE_UNLOADED;
	return true;
}

static bool may_show_frames(const struct item_series *item)
{
	return item->id == SERIES_MARKER || item->id == SERIES_APP_VALUE ||
	       item->id == SERIES_FRAME_ACTUAL || item->id == SERIES_FRAME_PLANNED;
}

static bool note_series(struct input *input, const struct item_series *item)
{
	const struct series *series = series_by_id(item->id);

	if (item->id == SERIES_FENCE_MADE && item->numbers[FENCE_DRIVER] != FENCE_OF_KGSL)
		return false;
	input->info.has_markers |= may_show_frames(item);
	input->info.has_intervals |= series && series->shape == SHAPE_INTERVAL;
	input->has_frequency |= item->id == SERIES_FREQUENCY;
	input->has_logged |= series_is_settled(item->id) && item->ticks;
	/* An app's marker says which process its thread is of. */
	if (item->id == SERIES_MARKER || item->id == SERIES_APP_INSTANT)
		input_thread_claims(input, item->tid, item->pid);
	return true;
}

static bool bears_on_settling(const struct item *item)
{
	switch (item->type) {
	case ITEM_SERIES:
		return series_is_settled(item->series.id);
	case ITEM_KGSL:
		return item->kgsl.kind == KGSL_POWER || item->kgsl.kind == KGSL_GMU_SYNC;
	}
	return item->type == ITEM_LOST && item->lost.where == ADRENO_TSYNC_LOST_TRACE;
}

/* Learns from @item, and returns whether replays need it too. */
static bool note_item(struct input *input, const struct item *item)
{
	switch (item->type) {
	case ITEM_BATCH:
	case ITEM_SUBMIT:
		note_record(input, item);
		return true;
	case ITEM_FAULT:
		check_fault(input, &item->fault);
		return true;
	case ITEM_KGSL:
		return note_kgsl(input, item->ns, &item->kgsl);
	case ITEM_NAME:
		input_add_name(input, item);
		return false;
	case ITEM_SWITCH:
		name_thread(input, item->sched_switch.prev_tid, 0, item->sched_switch.prev_comm);
		name_thread(input, item->sched_switch.next_tid, 0, item->sched_switch.next_comm);
		if (item_is_death(item))
			input_thread_died(input, item->sched_switch.prev_tid);
		return input->options.sched && item->cpu >= 0;
	case ITEM_WAKING:
		name_thread(input, item->waking.tid, 0, item->waking.comm);
		return input->options.sched && item->cpu >= 0;
	case ITEM_SERIES:
		return note_series(input, &item->series);
	case ITEM_LOST:
		/* The module's own losses matter only if its records are used. */
		if (item->lost.where == ADRENO_TSYNC_LOST_TRACE)
			input_warn_of_hole(input, hole_cause(&item->hole));
		return true;
	case ITEM_LEFT_OUT:
		input_left_out(input, item->left_out.event,
			       strnlen(item->left_out.event, sizeof(item->left_out.event)),
			       item->left_out.count);
		return false;
	case ITEM_UNLOAD:
		return note_unload(input, &item->unload);
	case ITEM_SNAPSHOT:
		if (item->snapshot.clock >= TRACE_CLOCK_IDS || item->snapshot.boot_ns >= MAX_NS)
			return false;
		clocks_note_snapshot(input, item);
		return true;
	}
	return true;
}

const struct input_info *input_info(const struct input *input)
{
	return &input->info;
}

void input_add(struct input *input, const struct item *item)
{
	if (input->failed)
		return;
	if (item->ns >= MAX_NS || item->cpu < -1 || item->cpu >= MAX_CPUS) {
		input_fail(input, "an event has an impossible time or CPU");
		return;
	}
	if (++input->total > MAX_ITEMS) {
		input_fail(input, "it has over %d events; record for a shorter time", MAX_ITEMS);
		return;
	}
	if (input->total % PROGRESS_ITEMS == 0 && input->source)
		progress("reading", source_file_offset(input->source), input->size);
	if (item->cpu >= 0 && !input->cpus[item->cpu].count++)
		input->cpus[item->cpu].first_ns = item->ns;
	if ((item->cpu >= 0 && item->type != ITEM_NAME) || item->type == ITEM_BATCH ||
	    item->type == ITEM_KGSL)
		input_note_time(input, item->ns);
	input->now_ns = item->ns ?: input->now_ns;
	if (note_item(input, item)) {
		input->info.items[item->type]++;
		spool_add(input->spool, item);
		if (bears_on_settling(item))
			spool_add(input->unsettled, item);
	}
}

void input_add_hole(struct input *input, struct item_hole hole)
{
	struct adreno_tsync_lost *lost = &hole.lost;

	if (!lost->from_ns || (lost->to_ns && lost->from_ns > lost->to_ns))
		lost->from_ns = lost->to_ns;
	/* At its start, so that the core doubts every batch that was in flight during it */
	input_add(input, &(struct item){ lost->from_ns, ITEM_LOST, lost->cpu, .hole = hole });
}

void input_add_overflow(struct input *input, s32 cpu, u64 from_ns, u64 to_ns, u64 events)
{
	struct item_hole hole = hole_in_trace(HOLE_OVERFLOW, from_ns, to_ns);

	hole.lost.cpu = cpu;
	hole.lost.events = events;
	input_add_hole(input, hole);
}

void input_add_unreadable(struct input *input, u64 events)
{
	struct item_hole hole = hole_in_trace(HOLE_UNREADABLE, 0, 0);

	hole.lost.events = events;
	input_add_hole(input, hole);
}

void input_note_overwritten(struct input *input, u64 events, u64 written)
{
	events += input->overwritten.lost.events;
	written += input->overwritten.written;
	input->overwritten = hole_in_trace(HOLE_OVERFLOW, 0, 0);
	input->overwritten.lost.events = events;
	input->overwritten.written = written;
}

/* The trace is whole only from where the last of the full buffers begins. */
void input_settle_overwritten(struct input *input)
{
	const struct cpu_items *cpu, *end = input->cpus + MAX_CPUS;
	u64 most = 0, from_ns = MAX_NS, to_ns = 0;

	if (!input->overwritten.lost.events)
		return;
	for (cpu = input->cpus; cpu < end; cpu++)
		most = max_t(u64, most, cpu->count);
	for (cpu = input->cpus; cpu < end; cpu++) {
		if (cpu->count)
			from_ns = min_t(u64, from_ns, cpu->first_ns);
		if (cpu->count * FULL_SHARE >= most)
			to_ns = max_t(u64, to_ns, cpu->first_ns);
	}
	input->overwritten.lost.from_ns = from_ns;
	input->overwritten.lost.to_ns = to_ns;
	input_add_hole(input, input->overwritten);
}
