// SPDX-License-Identifier: GPL-2.0
#include "convert/columns.h"
#include "util/text.h"

/* People's scripts rely on this order: only append. */
const char *const column_names[] = {
	"ctx", "timestamp", "prio", "rb", "flags", "pid", "tid", "thread", "process",
	"queued_ns", "ready_ns", "submit_ns", "ring_ns", "start_ns", "end_ns", "gmu_retire_ns",
	"retired_ns", "active_ns", "start_ticks", "end_ticks", "epoch", "boot_offset_ns",
	"error_ns", "quality", "clock"
};

static struct cell number(u64 value, bool known)
{
	return (struct cell){ known ? CELL_UNSIGNED : CELL_UNKNOWN, .number = value };
}

static struct cell unless_zero(u64 value)
{
	return number(value, value);
}

static struct cell text(const char *value)
{
	return (struct cell){ *value ? CELL_TEXT : CELL_UNKNOWN, .text = value };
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

	*cell++ = number(batch->ctx, true);
	*cell++ = number(batch->timestamp, true);
	*cell++ = number(batch->prio, batch->prio >= 0);
	*cell++ = number(batch->rb, batch->rb >= 0);
	*cell++ = number(batch->flags, true);
	*cell++ = number(batch->pid, batch->pid > 0);
	*cell++ = number(batch->tid, batch->tid > 0);
	*cell++ = text(text_printable(row->thread, sizeof(row->thread), batch->thread));
	*cell++ = text(text_printable(row->process, sizeof(row->process),
				      input_process_name(input, batch->pid)));
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		*cell++ = number(times[i] - shift_ns, times[i]);
	*cell++ = unless_zero(batch->active_ns);
	*cell++ = unless_zero(batch->start_ticks);
	*cell++ = unless_zero(batch->end_ticks);
	*cell++ = unless_zero(batch->epoch);
	*cell++ = (struct cell){
		batch->boot_offset_ns == ADRENO_TSYNC_NO_OFFSET ? CELL_UNKNOWN : CELL_SIGNED,
		.number = batch->boot_offset_ns
	};
	*cell++ = unless_zero(batch->error_ns);
	*cell++ = text(quality_text(row->quality, batch->quality));
	*cell++ = text(clock ? word_for(clock_words, clock) : "");
}
