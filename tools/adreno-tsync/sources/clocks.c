// SPDX-License-Identifier: GPL-2.0
/* Learns how an input's clocks relate, and converts its times to the timeline's clock. */
#include "formats/words.h"
#include "sources/clocks.h"
#include "sources/reader.h"

/* The module reads two clocks for its offset, which therefore jitters by about this much. */
#define OFFSET_JITTER_NS 2000

static void add_offset(struct input *input, struct offsets *offsets, u64 ns, s64 offset_ns)
{
	if (!offsets_add(offsets, ns, offset_ns))
		input_fail(input, "it has over %d changes of clock offset", MAX_CLOCK_POINTS);
}

void clocks_note_snapshot(struct input *input, const struct item *item)
{
	add_offset(input, &input->clocks.to_boot[item->snapshot.clock], item->ns,
		   item->snapshot.boot_ns - item->ns);
}

static void note_module_offset(struct input *input, const struct adreno_tsync_batch *batch)
{
	struct offsets *offsets = &input->clocks.by_module;
	/* After a resume, the first batch is queued before the GPU's power events. */
	u64 first_ns = batch->queued_ns ?: batch->submit_ns;
	struct offset_point *last;

	if (!offsets->count ||
	    llabs(batch->boot_offset_ns - offsets->points[offsets->count - 1].offset_ns) >
		    OFFSET_JITTER_NS)
		add_offset(input, offsets, first_ns, batch->boot_offset_ns);
	last = &offsets->points[offsets->count - 1];
	last->ns = min_t(u64, last->ns, first_ns);
	last->until_ns = max_t(u64, last->until_ns, batch->submit_ns);
}

void clocks_note_record(struct input *input, const struct item *item)
{
	const struct adreno_tsync_batch *batch = &item->batch;
	s64 lag_ns = item->ns - (batch->retired_ns ?: batch->submit_ns);
	s64 offset_ns = batch->boot_offset_ns;

	if (offset_ns == ADRENO_TSYNC_NO_OFFSET || !batch->submit_ns)
		return;
	note_module_offset(input, batch);
	if (!input->clocks.has_lag || lag_ns < input->clocks.raw_lag_ns)
		input->clocks.raw_lag_ns = lag_ns;
	if (!input->clocks.has_lag || lag_ns - offset_ns < input->clocks.boot_lag_ns)
		input->clocks.boot_lag_ns = lag_ns - offset_ns;
	input->clocks.has_lag = true;
}

static bool agree(const struct offset_point *a, const struct offset_point *b)
{
	return llabs(a->offset_ns - b->offset_ns) <= OFFSET_NOISE_NS;
}

/* A snapshot counts only where the module is silent, and takes the module's offset if it can. */
static void merge_snapshot(struct clocks *clocks, const struct offset_point *snapshot)
{
	const struct offsets *module = &clocks->by_module;
	const struct offset_point *near = offsets_find(module, snapshot->ns), *best = snapshot;

	if (near && snapshot->ns >= near->ns && snapshot->ns <= near->until_ns)
		return;
	if (near && agree(near, snapshot))
		best = near;
	else if (near && near + 1 < module->points + module->count && agree(near + 1, snapshot))
		best = near + 1;
	offsets_add(&clocks->raw_to_boot, snapshot->ns, best->offset_ns);
}

void clocks_sort(struct input *input)
{
	struct clocks *clocks = &input->clocks;
	const struct offsets *snapshots = &clocks->to_boot[TRACE_CLOCK_MONO_RAW];

	for (size_t i = 0; i < ARRAY_SIZE(clocks->to_boot); i++)
		offsets_sort(&clocks->to_boot[i]);
	offsets_sort(&clocks->by_module);

	free(clocks->raw_to_boot.points);
	clocks->raw_to_boot = (struct offsets){};
	for (size_t i = 0; i < clocks->by_module.count; i++) {
		offsets_add(&clocks->raw_to_boot, 0, 0);
		clocks->raw_to_boot.points[i] = clocks->by_module.points[i];
	}
	for (size_t i = 0; i < snapshots->count; i++)
		merge_snapshot(clocks, &snapshots->points[i]);
	offsets_sort(&clocks->raw_to_boot);
}

const struct offsets *clocks_to_boot(const struct input *input, enum trace_clock clock)
{
	return clock == TRACE_CLOCK_MONO_RAW ? &input->clocks.raw_to_boot :
					       &input->clocks.to_boot[clock];
}

void clocks_settle(struct input *input)
{
	struct input_info *info = &input->info;

	clocks_sort(input);
	/* A timeline has said all this itself. */
	if (info->from_timeline)
		return;
	if (info->trace_clock == TRACE_CLOCK_UNKNOWN)
		info->trace_clock = input->options.clock;
	else if (input->options.clock && input->options.clock != info->trace_clock)
		warning("%s says that its clock is %s; ignoring --trace-clock", info->name,
			word_for(clock_words, info->trace_clock));

	info->record_clock = info->from_module ? TRACE_CLOCK_MONO_RAW : info->trace_clock;
	info->timeline_clock = info->record_clock;
	if (clocks_to_boot(input, info->trace_clock)->count ||
	    clocks_to_boot(input, info->record_clock)->count)
		info->timeline_clock = TRACE_CLOCK_BOOT;
}

bool clocks_aligned_by_lag(const struct input *input)
{
	enum trace_clock clock = input->info.trace_clock;

	return input->info.from_module && input->clocks.has_lag && clock != TRACE_CLOCK_BOOT &&
	       !clocks_to_boot(input, clock)->count;
}

s64 clocks_trace_shift(const struct input *input, u64 ns)
{
	if (!clocks_aligned_by_lag(input))
		return offsets_at(clocks_to_boot(input, input->info.trace_clock), ns);
	if (!input->info.trace_clock &&
	    llabs(input->clocks.boot_lag_ns) < llabs(input->clocks.raw_lag_ns))
		return -input->clocks.boot_lag_ns;
	return offsets_at(&input->clocks.raw_to_boot, ns - input->clocks.raw_lag_ns) -
	       (u64)input->clocks.raw_lag_ns;
}

u64 input_on_timeline(const struct input *input, u64 ns)
{
	return ns + clocks_trace_shift(input, ns);
}

static bool has_own_offset(const struct input *input, s64 offset_ns)
{
	return input->info.from_module && offset_ns != ADRENO_TSYNC_NO_OFFSET;
}

s64 clocks_record_shift(const struct input *input, u64 ns, s64 offset_ns)
{
	if (has_own_offset(input, offset_ns) && input->info.timeline_clock == TRACE_CLOCK_BOOT)
		return offset_ns;
	return offsets_at(clocks_to_boot(input, input->info.record_clock), ns);
}

s64 clocks_loss_shift(const struct input *input, const struct adreno_tsync_lost *lost, u64 ns)
{
	if (lost->where == ADRENO_TSYNC_LOST_TRACE)
		return clocks_trace_shift(input, ns);
	return clocks_record_shift(input, ns, ADRENO_TSYNC_NO_OFFSET);
}

u64 clocks_record_doubt(const struct input *input, u64 ns, s64 offset_ns)
{
	if (has_own_offset(input, offset_ns))
		return 0;
	return offsets_doubt(clocks_to_boot(input, input->info.record_clock), ns);
}

s64 clocks_boot_offset(const struct input *input, u64 ns)
{
	if (input->info.timeline_clock != TRACE_CLOCK_BOOT)
		return ADRENO_TSYNC_NO_OFFSET;
	return offsets_at(clocks_to_boot(input, input->info.trace_clock), ns);
}

void clocks_free(struct clocks *clocks)
{
	for (size_t i = 0; i < ARRAY_SIZE(clocks->to_boot); i++)
		free(clocks->to_boot[i].points);
	free(clocks->by_module.points);
	free(clocks->raw_to_boot.points);
}
