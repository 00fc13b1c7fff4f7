// SPDX-License-Identifier: GPL-2.0
/* GPU time, waits and latencies of each process and context */
#include "report/sections.h"

enum measure { MEASURE_ACTIVE, MEASURE_WAIT, MEASURE_LATENCY, MEASURES };

/* The batches of a run of contexts: one of them, or all of a process's */
struct group {
	struct context *const *contexts;
	size_t count;
};

struct sums {
	u64 timed;
	u64 doubtful;
	u64 untimed;
	u64 active_ns;
	u64 preempted_ns;
	bool has_queued;
	bool inferred;
};

struct usage {
	u64 extent_ns;
	struct table totals;
	struct table percentiles;
	bool any_timed;
	bool any_inferred;
	bool any_from_submit;
};

static void add_batch(struct sums *sums, const struct batch *batch)
{
	if (batch_skipped(batch))
		return;
	if (batch->quality & ADRENO_TSYNC_Q_NO_GPU_TIME) {
		sums->untimed++;
	} else if (!batch_timed(batch)) {
		sums->doubtful++;
	} else {
		sums->timed++;
		sums->active_ns += batch->active;
		sums->preempted_ns += batch->end - batch->start - batch->active;
		sums->has_queued |= !!batch->queued;
		sums->inferred |= batch->active_inferred && batch->end > batch->start;
	}
}

static void add_percentiles(struct table *table, struct group group, enum measure measure,
			    bool from_queued)
{
	struct figures ns = {};

	for (size_t row = 0; row < group.count; row++) {
		for (size_t i = 0; i < group.contexts[row]->count; i++) {
			const struct batch *batch = &group.contexts[row]->batches[i];
			u64 from = from_queued ? batch->queued : batch->submit;
			u64 to = measure == MEASURE_WAIT ? batch->start : batch->end;

			if (batch_timed(batch) && measure == MEASURE_ACTIVE)
				figures_add(&ns, batch->active);
			else if (batch_timed(batch) && from)
				figures_add(&ns, elapsed(from, to));
		}
	}
	table_percentile(table, &ns, 50);
	table_percentile(table, &ns, 90);
	table_percentile(table, &ns, 99);
	figures_clear(&ns);
}

static void add_rows(struct usage *usage, enum row_kind kind, const char *name, struct group group)
{
	struct table *totals = &usage->totals;
	struct sums sums = {};

	for (size_t row = 0; row < group.count; row++)
		for (size_t i = 0; i < group.contexts[row]->count; i++)
			add_batch(&sums, &group.contexts[row]->batches[i]);

	table_row(totals, kind);
	table_cell(totals, "%s%s", name, sums.inferred ? " ~" : "");
	table_cell(totals, "%llu", sums.timed);
	table_cell(totals, "%llu", sums.doubtful);
	table_cell(totals, "%llu", sums.untimed);
	if (!sums.timed) {
		for (int i = 0; i < 3; i++)
			table_cell(totals, "-");
		return;
	}
	table_cell(totals, "%.3f", to_ms(sums.active_ns));
	table_cell(totals, "%.1f", 100.0 * sums.active_ns / (usage->extent_ns ?: 1));
	table_cell(totals, "%.3f", to_ms(sums.preempted_ns));

	table_row(&usage->percentiles, kind);
	table_cell(&usage->percentiles, "%s%s", name, sums.has_queued ? "" : " *");
	for (int measure = 0; measure < MEASURES; measure++)
		add_percentiles(&usage->percentiles, group, measure, sums.has_queued);
	usage->any_timed = true;
	usage->any_inferred |= sums.inferred;
	usage->any_from_submit |= !sums.has_queued;
}

static void add_processes(struct usage *usage, const struct timeline *timeline)
{
	struct context *const *contexts = timeline->contexts;
	size_t count = timeline->context_count;

	for (size_t first = 0, last = 0; first < count; first = last) {
		while (last < count && contexts[last]->key.pid == contexts[first]->key.pid)
			last++;
		add_rows(usage, ROW_OUTER, contexts[first]->process,
			 (struct group){ contexts + first, last - first });
		for (size_t i = first; i < last; i++)
			add_rows(usage, ROW_INNER, contexts[i]->label,
				 (struct group){ contexts + i, 1 });
	}
}

void section_usage(const struct page *page, const struct timeline *timeline)
{
	static const char *const total_titles[] = {
		"", "timed", "doubtful", "untimed", "GPU ms", "GPU %", "preempted ms", NULL
	};
	static const char *const percentile_titles[] = {
		"", "p50", "p90", "p99", "p50", "p90", "p99", "p50", "p90", "p99", NULL
	};
	static const char *const measures[MEASURES] = { "GPU time", "wait", "latency" };
	struct usage usage = {
		.extent_ns = timeline->extent.to - timeline->extent.from,
		.percentiles = { .groups = measures, .group_size = 3 },
	};

	table_header(&usage.totals, total_titles);
	table_header(&usage.percentiles, percentile_titles);
	add_processes(&usage, timeline);

	page_say(page, STYLE_HEADING, "GPU time");
	page_table(page, &usage.totals);
	if (usage.any_inferred)
		page_say(page, STYLE_NOTE,
			 "~ KGSL gave no active time, so preemption is inferred from how timed batches overlap.");
	if (!usage.any_timed) {
		table_free(&usage.percentiles);
		return;
	}

	page_say(page, STYLE_HEADING, "Per batch, in ms");
	page_table(page, &usage.percentiles);
	page_say(page, STYLE_NOTE, "Wait is from queued to start, and latency from queued to end.");
	if (usage.any_from_submit)
		page_say(page, STYLE_NOTE,
			 "* No queued events: these run from submission, and leave out any wait before it.");
}
