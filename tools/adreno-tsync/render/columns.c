// SPDX-License-Identifier: GPL-2.0
#include "render/columns.h"
#include "util/text.h"

/* People's scripts rely on this order: only append. */
const char *const column_names[] = {
	"ctx", "timestamp", "prio", "rb", "flags", "pid", "tid", "thread", "process",
	"queued_ns", "ready_ns", "submit_ns", "ring_ns", "start_ns", "end_ns", "gmu_retire_ns",
	"retired_ns", "active_ns", "start_ticks", "end_ticks", "epoch", "boot_offset_ns",
	"error_ns", "quality", "clock"
};

struct cell clock_cell(enum trace_clock clock)
{
	return cell_text(clock ? word_for(clock_words, clock) : "");
}

void row_fill(struct row *row, const struct input *input, const struct adreno_tsync_batch *batch,
	      s64 shift_ns)
{
	const u64 times[] = {
		batch->queued_ns, batch->ready_ns, batch->submit_ns, batch->ring_ns,
		batch->start_ns, batch->end_ns, batch->gmu_retire_ns, batch->retired_ns
	};
	enum trace_clock clock = input_info(input)->record_clock;
	struct cell *cell = row->cells;

	*cell++ = cell_number(batch->ctx, true);
	*cell++ = cell_number(batch->timestamp, true);
	*cell++ = cell_number(batch->prio, batch->prio >= 0);
	*cell++ = cell_number(batch->rb, batch->rb >= 0);
	*cell++ = cell_number(batch->flags, true);
	*cell++ = cell_number(batch->pid, batch->pid > 0);
	*cell++ = cell_number(batch->tid, batch->tid > 0);
	*cell++ = cell_text(text_printable(row->thread, sizeof(row->thread), batch->thread));
	*cell++ = cell_text(text_printable(row->process, sizeof(row->process),
					   input_batch_process(input, batch, shift_ns)));
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		*cell++ = cell_number(times[i] - shift_ns, times[i]);
	*cell++ = cell_unless_zero(batch->active_ns);
	*cell++ = cell_unless_zero(batch->start_ticks);
	*cell++ = cell_unless_zero(batch->end_ticks);
	*cell++ = cell_unless_zero(batch->epoch);
	*cell++ = (struct cell){
		batch->boot_offset_ns == ADRENO_TSYNC_NO_OFFSET ? CELL_UNKNOWN : CELL_SIGNED,
		.number = batch->boot_offset_ns
	};
	*cell++ = cell_unless_zero(batch->error_ns);
	*cell++ = cell_text(quality_text(row->quality, batch->quality));
	*cell++ = clock_cell(clock);
}
