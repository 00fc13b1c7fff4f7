// SPDX-License-Identifier: GPL-2.0
/*
 * Each item is built anew from the members that are known to be harmless, so that nothing
 * gets through by being overlooked.
 */
#include "analysis/kept.h"
#include "formats/capture_file.h"
#include "formats/fault.h"
#include "render/redaction.h"
#include "sources/limits.h"
#include "util/text.h"

/**
 * struct redactor - a redaction under way
 * @input: the original
 * @file: the result
 * @kept: whom the user asked for
 * @written: the threads whose names have been written
 * @ns: the moment for which ids are looked up
 * @named: the CPUs whose synthetic thread has been written
 */
struct redactor {
	struct input *input;
	FILE *file;
	struct kept kept;
	struct kept written;
	u64 ns;
	bool named[MAX_CPUS];
};

static bool keeps_process(const struct redactor *redactor, s32 pid)
{
	return kept_has_process(&redactor->kept, pid, redactor->ns);
}

static const struct life *thread_of(const struct redactor *redactor, s32 tid)
{
	return input_thread_at(redactor->input, tid, redactor->ns);
}

static bool keeps_thread(const struct redactor *redactor, const struct life *thread)
{
	return kept_has(&redactor->kept, thread) || keeps_process(redactor, thread->pid);
}

static void write_process_name(void *data, s32 pid, const struct life *process)
{
	struct redactor *redactor = data;

	if (kept_has(&redactor->kept, process))
		capture_write_name(redactor->file, pid, 0, process->name);
}

static void write_thread_name(struct redactor *redactor, s32 tid, const struct life *thread)
{
	s32 pid = keeps_process(redactor, thread->pid) ? thread->pid : 0;

	if (kept_has(&redactor->written, thread))
		return;
	kept_add(&redactor->written, thread);
	capture_write_name(redactor->file, pid, tid, thread->name);
}

static s32 stand_in_for(struct redactor *redactor, s32 cpu, char name[ADRENO_TSYNC_COMM_LEN])
{
	if (cpu < 0 || cpu >= MAX_CPUS) {
		strcpy(name, REDACTED_NAME);
		return REDACTED_PID;
	}
	snprintf(name, ADRENO_TSYNC_COMM_LEN, "cpu-%d", REDACTED_FIRST_TID + cpu);
	if (!redactor->named[cpu])
		capture_write_name(redactor->file, REDACTED_PID, REDACTED_FIRST_TID + cpu, name);
	redactor->named[cpu] = true;
	return REDACTED_FIRST_TID + cpu;
}

/*
 * Rewrites a task that was seen on @cpu, unless it is kept or is the idle task.
 * @pid may be NULL. The module's records have no CPU, and go to the main thread.
 */
static void redact_task(struct redactor *redactor, s32 cpu, s32 *pid, s32 *tid, char *comm)
{
	const struct life *thread = thread_of(redactor, *tid);
	bool kept = *tid && keeps_thread(redactor, thread);
	s32 owner = *tid ? thread->pid : pid ? *pid : 0;
	char name[ADRENO_TSYNC_COMM_LEN] = "";

	if (kept) {
		/* The event's own name may be of another owner of the tid. */
		text_copy(name, sizeof(name), thread->name, sizeof(name));
		write_thread_name(redactor, *tid, thread);
	} else if (*tid) {
		*tid = stand_in_for(redactor, cpu, name);
	}
	memcpy(comm, name, sizeof(name));
	if (pid && keeps_process(redactor, owner))
		*pid = owner;
	else if (pid)
		*pid = !kept && (owner || *tid) ? REDACTED_PID : 0;
}

static void redact_kgsl(struct redactor *redactor, struct item *to, const struct item_kgsl *kgsl)
{
	struct item_task *task = &to->kgsl.task;

	memcpy(&to->kgsl, kgsl, offsetof(struct item_kgsl, task));
	if (kgsl->kind == KGSL_QUEUED || kgsl->kind == KGSL_CONTEXT_CREATE) {
		*task = kgsl->task;
		redact_task(redactor, to->cpu, &task->pid, &task->tid, task->comm);
	} else {
		to->kgsl.retired = kgsl->retired;
	}
}

static void redact_switch(struct redactor *redactor, s32 cpu, struct item_switch *to)
{
	redact_task(redactor, cpu, NULL, &to->prev_tid, to->prev_comm);
	redact_task(redactor, cpu, NULL, &to->next_tid, to->next_comm);
}

static void redact_waking(struct redactor *redactor, s32 cpu, struct item_waking *to)
{
	char unused[ADRENO_TSYNC_COMM_LEN] = "";

	redact_task(redactor, cpu, NULL, &to->waker_tid, unused);
	redact_task(redactor, to->target_cpu, NULL, &to->tid, to->comm);
}

/* An app chooses the names of its render stages, and the context may be an address. */
static void redact_stage(struct redactor *redactor, struct item_stage *to,
			 const struct item_stage *stage)
{
	if (keeps_process(redactor, stage->pid)) {
		*to = *stage;
		return;
	}
	to->duration_ns = stage->duration_ns;
	to->submission_id = stage->submission_id;
	to->pid = stage->pid ? REDACTED_PID : 0;
}

/* Returns false if the item belongs to somebody who is not kept. */
static bool redact_series(struct redactor *redactor, struct item_series *to,
			  const struct item_series *item)
{
	const struct series *series = series_by_id(item->id);
	const struct life *thread = thread_of(redactor, item->tid);
	bool owned = series->keys & KEY_TID || (series->keys & KEY_PID && item->pid);
	bool keeps_pid = keeps_process(redactor, item->pid);

	if (series->keys & KEY_TID) {
		/*
		 * A marker says whose it is, which shows up a thread that was taken for
		 * another's.
		 */
		if (!keeps_thread(redactor, thread) ||
		    (item->pid && item->pid != thread->pid && !keeps_pid))
			return false;
		write_thread_name(redactor, item->tid, thread);
	} else if (owned && !keeps_pid) {
		return false;
	}
	memcpy(to, item, offsetof(struct item_series, pid));
	to->pid = keeps_pid ? item->pid : 0;
	to->tid = series->keys & KEY_TID ? item->tid : 0;
	to->key = series->keys & KEY_NUMBER ? item->key : 0;
	if (series->settled)
		to->ticks = item->ticks;
	else if (owned || series->safe_text)
		text_copy(to->text, sizeof(to->text), item->text, sizeof(item->text));
	return true;
}

static void write_item(void *data, const struct item *item)
{
	struct item to = { .ns = item->ns, .type = item->type, .cpu = item->cpu };
	struct redactor *redactor = data;

	redactor->ns = item->ns;
	switch (item->type) {
	case ITEM_BATCH:
	case ITEM_SUBMIT:
		redactor->ns = item_queued_ns(item);
		to.batch = item->batch;
		redact_task(redactor, -1, &to.batch.pid, &to.batch.tid, to.batch.thread);
		break;
	case ITEM_FAULT:
		redactor->ns = elapsed(elapsed(fault_span(&item->fault).from,
					       fault_span(&item->fault).to), item->ns);
		to.fault = item->fault;
		redact_task(redactor, -1, &to.fault.pid, &to.fault.tid, to.fault.thread);
		break;
	case ITEM_KGSL:
		redact_kgsl(redactor, &to, &item->kgsl);
		break;
	case ITEM_SWITCH:
		to.sched_switch = item->sched_switch;
		redact_switch(redactor, to.cpu, &to.sched_switch);
		break;
	case ITEM_WAKING:
		to.waking = item->waking;
		redact_waking(redactor, to.cpu, &to.waking);
		break;
	case ITEM_STAGE:
		redact_stage(redactor, &to.stage, &item->stage);
		break;
	case ITEM_CLOCK:
		to.clock = item->clock;
		break;
	case ITEM_LOST:
		to.hole = item->hole;
		break;
	case ITEM_UNLOAD:
		to.unload = (struct item_unload){ OUR_MODULE };
		break;
	case ITEM_SERIES:
		if (!redact_series(redactor, &to.series, &item->series))
			return;
		break;
	case ITEM_SNAPSHOT:
		to.snapshot = item->snapshot;
		break;
	default:
		return;
	}
	capture_write(redactor->file, &to);
}

void redact_write(struct input *input, FILE *file, const char *const *keep, size_t count)
{
	const struct input_info *info = input_info(input);
	struct redactor redactor = { .input = input, .file = file };

	kept_find(&redactor.kept, input, keep, count);
	capture_write_header(file, info->trace_clock, info->stamp_early_ns);
	capture_write_name(file, REDACTED_PID, 0, REDACTED_NAME);
	input_lives(input, false, write_process_name, &redactor);
	input_items(input, write_item, &redactor);
	if (!info->cut_short)
		capture_write_end(file, info->recorded.to);
	kept_free(&redactor.kept);
	kept_free(&redactor.written);
}
