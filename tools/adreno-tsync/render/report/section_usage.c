// SPDX-License-Identifier: GPL-2.0
/* GPU time, waits and latencies of each process and context */
#include "render/report/sections.h"

typedef void add_row_fn(struct table *table, enum row_kind kind, const char *name,
			const struct gpu_use *use);

static void add_processes(struct table *table, const struct summary *summary, add_row_fn *add_row)
{
	for (size_t i = 0; i < summary->process_count; i++) {
		const struct process_summary *process = &summary->processes[i];

		add_row(table, ROW_OUTER, process->contexts->context->process, &process->use);
		for (size_t j = 0; j < process->count; j++)
			add_row(table, ROW_INNER, process->contexts[j].context->label,
				&process->contexts[j].use);
	}
}

static void add_totals(struct table *table, enum row_kind kind, const char *name,
		       const struct gpu_use *use)
{
	table_row(table, kind);
	table_cell(table, "%s%s", name, use->inferred ? " ~" : "");
	table_cell(table, "%llu", use->batches.timed);
	table_cell(table, "%llu", use->batches.doubtful);
	table_cell(table, "%llu", use->batches.untimed);
	table_ms(table, use->gpu_ns, use->active.count);
	table_real(table, 1, use->percent, use->active.count);
	table_ms(table, use->preempted_ns, use->batches.timed);
}

void section_usage(const struct page *page, const struct summary *summary)
{
	static const char *const titles[] = {
		"", "timed", "doubtful", "untimed", "GPU ms", "GPU %", "preempted ms", NULL
	};
	bool inferred = false, unplaced = false, unowned = false;
	struct table table = {};

	if (!summary->process_count)
		return;
	for (size_t i = 0; i < summary->process_count; i++) {
		const struct process_summary *process = &summary->processes[i];

		inferred |= process->use.inferred;
		unplaced |= process->use.active.count > process->use.batches.timed;
		unowned |= !process->contexts->context->key.pid;
	}
	table_header(&table, titles);
	add_processes(&table, summary, add_totals);

	page_say(page, STYLE_HEADING, "GPU time");
	page_table(page, &table);
	if (inferred)
		page_say(page, STYLE_NOTE,
			 "~ KGSL gave no active time, so preemption is inferred from how timed batches overlap.");
	if (unplaced)
		page_say(page, STYLE_NOTE,
			 "GPU time includes batches whose duration is known though their place is not.");
	if (unowned)
		page_say(page, STYLE_NOTE,
			 "To learn whose a context is, record adreno_cmdbatch_queued, with ftrace's record-tgid option on.");
}

static void add_spread(struct table *table, const struct spread *spread)
{
	table_ms(table, spread->p50, spread->count);
	table_ms(table, spread->p90, spread->count);
	table_ms(table, spread->p99, spread->count);
}

static bool runs_from_submission(const struct gpu_use *use)
{
	return use->wait.count && !use->has_queued;
}

static void add_percentiles(struct table *table, enum row_kind kind, const char *name,
			    const struct gpu_use *use)
{
	if (!use->active.count)
		return;
	table_row(table, kind);
	table_cell(table, "%s%s", name, runs_from_submission(use) ? " *" : "");
	add_spread(table, &use->active);
	add_spread(table, &use->wait);
	add_spread(table, &use->latency);
}

void section_batches(const struct page *page, const struct summary *summary)
{
	static const char *const titles[] = {
		"", "p50", "p90", "p99", "p50", "p90", "p99", "p50", "p90", "p99", NULL
	};
	static const char *const measures[] = { "GPU time", "wait", "latency" };
	struct table table = { .groups = measures, .group_size = 3 };
	bool any = false, from_submission = false;

	for (size_t i = 0; i < summary->context_count; i++) {
		any |= !!summary->contexts[i].use.active.count;
		from_submission |= runs_from_submission(&summary->contexts[i].use);
	}
	if (!any)
		return;
	table_header(&table, titles);
	add_processes(&table, summary, add_percentiles);

	page_say(page, STYLE_HEADING, "Per batch, in ms");
	page_table(page, &table);
	page_say(page, STYLE_NOTE, "Wait is from queued to start, and latency from queued to end.");
	if (from_submission)
		page_say(page, STYLE_NOTE,
			 "* No queued events: these run from submission, and leave out any wait before it.");
}
