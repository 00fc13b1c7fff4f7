// SPDX-License-Identifier: GPL-2.0
/* Names the ftrace events of a Perfetto trace that nothing read. */
#include "sources/perfetto/perfetto_reader.h"

/* A trace has only a number for an event that Perfetto knows. These are the usual ones. */
static const struct word typed_names[] = {
	{ 12, "cpu_frequency_limits" }, { 14, "clock_enable" }, { 15, "clock_disable" },
	{ 16, "clock_set_rate" }, { 18, "sched_blocked_reason" }, { 24, "softirq_entry" },
	{ 25, "softirq_exit" }, { 26, "softirq_raise" }, { 36, "irq_handler_entry" },
	{ 37, "irq_handler_exit" }, { 50, "binder_transaction" },
	{ 51, "binder_transaction_received" }, { 57, "workqueue_execute_end" },
	{ 58, "workqueue_execute_start" }, { 114, "sched_wakeup_new" },
	{ 238, "sched_process_exit" }, { 239, "sched_process_fork" }, { 240, "sched_process_free" },
	{ 313, "rss_stat" }, { 326, "oom_score_adj_update" }, { 329, "sys_enter" },
	{ 330, "sys_exit" }, { 351, "dma_heap_stat" },
	{ 410, "drm_vblank_event_delivered" }, { 411, "drm_sched_job" }, { 412, "drm_run_job" },
	{ 413, "drm_sched_process_job" }, { 414, "dma_fence_init" }, { 415, "dma_fence_emit" },
	{ 417, "dma_fence_wait_start" }, { 418, "dma_fence_wait_end" },
	{ 488, "gpu_work_period" }, { 491, "sched_migrate_task" }, {}
};

void perfetto_report_skipped(struct perfetto_reader *reader, struct definition *dense)
{
	if (dense->value)
		input_left_out(reader->input, dense->name, strlen(dense->name), dense->value);
	dense->value = 0;
}

void perfetto_report_all_skipped(struct perfetto_reader *reader)
{
	for (struct definition *each = reader->definitions; each; each = each->hh.next)
		if (each->key.kind == DEFINED_DENSE_EVENT)
			perfetto_report_skipped(reader, each);

	for (u32 number = 0; number < MAX_TYPED_NUMBER; number++) {
		const struct word *word = typed_names;
		char name[32];

		if (!reader->skipped[number])
			continue;
		while (word->name && word->value != number)
			word++;
		if (word->name)
			snprintf(name, sizeof(name), "%s", word->name);
		else
			snprintf(name, sizeof(name), "FtraceEvent %u", number);
		input_left_out(reader->input, name, strlen(name), reader->skipped[number]);
	}
}
