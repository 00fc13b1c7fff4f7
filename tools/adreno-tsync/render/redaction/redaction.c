// SPDX-License-Identifier: GPL-2.0
/*
 * This is a list of what may stay. Each item is built anew from the members that are known to
 * be harmless, and a kind of item, event or series that is not named is left out.
 */
#include "formats/atrace.h"
#include "formats/capture_file.h"
#include "formats/fault.h"
#include "formats/known_markers.h"
#include "render/redaction/aliases.h"
#include "render/redaction/redaction.h"
#include "render/redaction/stand_ins.h"
#include "util/memory.h"

/* These are copied whole. Before changing a size here, see that the new member names nobody. */
_Static_assert(sizeof(struct adreno_tsync_batch) == 152 &&
	       sizeof(struct adreno_tsync_clock) == 104 &&
	       sizeof(struct adreno_tsync_fault) == 64 && sizeof(struct item_hole) == 56 &&
	       sizeof(struct item_snapshot) == 16 && sizeof(struct item_switch) == 56 &&
	       sizeof(struct item_waking) == 40, "redaction must know every member");

/**
 * struct open_markers - the markers that one thread has begun. An end names none of them.
 * @nest: the thread, and the key among which they nest
 * @written: for each, outermost first, the tid that it was written with, or -1 if it was not
 * @depth: how many
 * @hh: for finding it by @nest
 */
struct open_markers {
	u64 nest;
	s32 *written;
	size_t depth;
	UT_hash_handle hh;
};

/**
 * struct redactor - a redaction under way
 * @file: the result
 * @kept: whom the user asked for
 * @stand_ins: for everybody else's threads
 * @aliases: and for text that names them
 * @markers: by thread
 * @ns: the moment for which ids are looked up
 */
struct redactor {
	FILE *file;
	struct kept kept;
	struct stand_ins stand_ins;
	struct aliases aliases;
	struct open_markers *markers;
	u64 ns;
};

static bool keeps_process(const struct redactor *redactor, s32 pid)
{
	return kept_has_process(&redactor->kept, pid, redactor->ns);
}

static void write_process_name(void *data, s32 pid, const struct life *process)
{
	struct redactor *redactor = data;

	if (kept_has(&redactor->kept, process))
		capture_write_name(redactor->file, pid, 0, process->name);
}

/* @pid and @comm may be NULL. */
static void redact_task(struct redactor *redactor, s32 cpu, s32 *pid, s32 *tid, char *comm)
{
	struct item_task task = stand_in_for(&redactor->stand_ins, redactor->ns, cpu,
					     pid ? *pid : 0, *tid);

	*tid = task.tid;
	if (pid)
		*pid = task.pid;
	if (comm)
		memcpy(comm, task.comm, sizeof(task.comm));
}

static bool redact_kgsl(struct redactor *redactor, s32 cpu, struct item_kgsl *to,
			const struct item_kgsl *kgsl)
{
	memcpy(to, kgsl, offsetof(struct item_kgsl, task));
	switch (kgsl->kind) {
	case KGSL_QUEUED:
	case KGSL_CONTEXT_CREATE:
		to->task = stand_in_for(&redactor->stand_ins, redactor->ns, cpu, kgsl->task.pid,
					kgsl->task.tid);
		return true;
	case KGSL_SUBMITTED:
		to->secs = kgsl->secs;
		to->usecs = kgsl->usecs;
		to->nsecs = kgsl->nsecs;
		to->inflight = kgsl->inflight;
		to->ticks = kgsl->ticks;
		return true;
	case KGSL_SYNC:
	case KGSL_GMU_SYNC:
		to->ticks = kgsl->ticks;
		return true;
	case KGSL_RETIRED:
		to->retired = kgsl->retired;
		return true;
	case KGSL_POWER:
		to->power_state = kgsl->power_state;
		return true;
	case KGSL_RECOVERY:
		to->action = kgsl->action;
		return true;
	case KGSL_READY:
	case KGSL_FAULT:
	case KGSL_GPU_FAULT:
	case KGSL_CONTEXT_DETACH:
	case KGSL_CONTEXT_DESTROY:
	case KGSL_CONTEXT_SWITCH:
		return true;
	}
	return false;
}

/* An app chooses the names of its render stages, and the context may be an address. */
static void redact_stage(struct redactor *redactor, struct item_stage *to,
			 const struct item_stage *stage)
{
	struct aliases *aliases = &redactor->aliases;

	to->duration_ns = stage->duration_ns;
	to->submission_id = stage->submission_id;
	to->pid = stage->pid ? REDACTED_PID : 0;
	if (!keeps_process(redactor, stage->pid))
		return;
	to->pid = stage->pid;
	to->context = stage->context;
	alias_others(aliases, to->name, sizeof(to->name), stage->name, stage->pid, redactor->ns);
	alias_others(aliases, to->queue, sizeof(to->queue), stage->queue, stage->pid, redactor->ns);
}

/* Its writer can claim any pid, or none, so both the thread and the claim have to be kept. */
static bool is_kept(const struct redactor *redactor, const struct item_series *item)
{
	const struct life *thread = input_thread_at(redactor->kept.input, item->tid, redactor->ns);
	bool has_tid = series_by_id(item->id)->keys & KEY_TID;

	if (!item->tid || (!has_tid && !thread->pid && keeps_process(redactor, item->pid)))
		return !has_tid && keeps_process(redactor, item->pid);
	return kept_has_thread(&redactor->kept, thread, redactor->ns) &&
	       (!item->pid || item->pid == thread->pid || keeps_process(redactor, item->pid));
}

static void copy_numbers(struct redactor *redactor, struct item_series *to,
			 const struct item_series *item)
{
	const struct series *series = series_by_id(item->id);

	memcpy(to, item, offsetof(struct item_series, pid));
	to->pid = keeps_process(redactor, item->pid) ? item->pid : 0;
	to->key = series->keys & KEY_NUMBER ? item->key : 0;
	if (series->settled)
		to->ticks = item->ticks;
}

static void copy_thread(struct redactor *redactor, struct item_series *to,
			const struct item_series *item)
{
	if (series_by_id(item->id)->keys & KEY_TID)
		to->tid = stand_in_for(&redactor->stand_ins, redactor->ns, -1, 0, item->tid).tid;
}

/* For a marker or a counter that tells of the display, the name that it is known by; or NULL */
static const char *display_name(const struct item_series *item)
{
	const struct known_marker *call = known_marker(item->text, ROLE_PRESENTS | ROLE_DEQUEUES);

	return series_pick_text(series_by_id(SERIES_VSYNC_SIGNAL), item) ?:
	       series_pick_text(series_by_id(SERIES_VSYNC_PANEL), item) ?:
	       item->id == SERIES_MARKER && call ? call->name : NULL;
}

static void copy_kept(struct redactor *redactor, struct item_series *to,
		      const struct item_series *item)
{
	s32 owner = input_thread_at(redactor->kept.input, item->tid, redactor->ns)->pid;
	const char *name = display_name(item);

	copy_numbers(redactor, to, item);
	copy_thread(redactor, to, item);
	alias_others(&redactor->aliases, to->text, sizeof(to->text), item->text,
		     owner ?: item->pid, redactor->ns);
	if (name && !display_name(to))
		strcpy(to->text, name);
	/* A task's key is a checksum of its name, by which a guess could be confirmed. */
	if (item->id == SERIES_APP_TASK && strncmp(to->text, item->text, strcspn(item->text, "|")))
		to->key = alias_number(&redactor->aliases, &item->key, sizeof(item->key));
}

/*
 * Whether a frame was on time depends on what others record of the display: its own frames,
 * its refreshes, and the compositor's calls to present. Of those, only fixed names stay.
 */
static bool copy_display(struct redactor *redactor, s32 cpu, struct item_series *to,
			 const struct item_series *item)
{
	const char *name = display_name(item);

	if ((item->id == SERIES_FRAME_PLANNED || item->id == SERIES_FRAME_ACTUAL) && !*item->text) {
		copy_numbers(redactor, to, item);
	} else if (name) {
		*to = (struct item_series){ .id = item->id, .edge = item->edge };
		to->numbers[ATRACE_NUMBER] = !!item->numbers[ATRACE_NUMBER];
		to->numbers[ATRACE_LETTER] = item->id == SERIES_MARKER ? 'B' : 'C';
		strcpy(to->text, name);
	} else {
		return false;
	}
	to->pid = REDACTED_PID;
	if (item->id == SERIES_MARKER) {
		to->tid = item->tid;
		redact_task(redactor, cpu, &to->pid, &to->tid, NULL);
	}
	return true;
}

static bool share_series(struct redactor *redactor, s32 cpu, struct item_series *to,
			 const struct item_series *item)
{
	enum series_sharing shared = series_by_id(item->id)->shared;

	if (shared == SHARED_IF_KEPT_OR_DEVICE)
		shared = item->pid ? SHARED_IF_KEPT : SHARED_NUMBERS;
	switch (shared) {
	case SHARED_NUMBERS:
		copy_numbers(redactor, to, item);
		return true;
	case SHARED_WITH_TEXT:
		copy_numbers(redactor, to, item);
		strcpy(to->text, item->text);
		return true;
	case SHARED_WITH_ALIAS:
		copy_numbers(redactor, to, item);
		copy_thread(redactor, to, item);
		alias_fence(&redactor->aliases, to->text, item->text);
		return true;
	case SHARED_IF_KEPT:
		if (!is_kept(redactor, item))
			return copy_display(redactor, cpu, to, item);
		copy_kept(redactor, to, item);
		return true;
	default:
		return false;
	}
}

static void forget_markers(struct redactor *redactor, struct open_markers *open)
{
	HASH_DEL(redactor->markers, open);
	free(open->written);
	free(open);
}

/* A marker's end stays if its beginning did, and on the same thread. */
static bool redact_marker(struct redactor *redactor, s32 cpu, struct item_series *to,
			  const struct item_series *item)
{
	bool shared = share_series(redactor, cpu, to, item);
	u64 nest = (u64)item->tid << 32 | item->key;
	struct open_markers *open;
	s32 tid;

	to->key = item->key;
	HASH_FIND(hh, redactor->markers, &nest, sizeof(nest), open);
	if (item->edge != EDGE_END) {
		if (!open) {
			open = xcalloc(1, sizeof(*open));
			open->nest = nest;
			HASH_ADD(hh, redactor->markers, nest, sizeof(nest), open);
		}
		open->written = array_grow(open->written, open->depth, sizeof(*open->written));
		open->written[open->depth++] = shared ? to->tid : -1;
		return shared;
	}
	if (!open)
		return shared && to->tid == item->tid;
	tid = open->written[--open->depth];
	if (!open->depth)
		forget_markers(redactor, open);
	if (!shared || to->tid != tid)
		*to = (struct item_series){ SERIES_MARKER, EDGE_END, .tid = tid, .key = item->key,
					    .numbers[ATRACE_LETTER] = 'E' };
	return tid >= 0;
}

/* Returns false if nothing of @item may stay. */
static bool redact_item(struct redactor *redactor, struct item *to, const struct item *item)
{
	switch (item->type) {
	case ITEM_BATCH:
	case ITEM_SUBMIT:
		redactor->ns = item_queued_ns(item);
		to->batch = item->batch;
		redact_task(redactor, -1, &to->batch.pid, &to->batch.tid, to->batch.thread);
		return true;
	case ITEM_FAULT:
		redactor->ns = elapsed(elapsed(fault_span(&item->fault).from,
					       fault_span(&item->fault).to), item->ns);
		to->fault = item->fault;
		redact_task(redactor, -1, &to->fault.pid, &to->fault.tid, to->fault.thread);
		return true;
	case ITEM_KGSL:
		return redact_kgsl(redactor, item->cpu, &to->kgsl, &item->kgsl);
	case ITEM_SWITCH:
		to->sched_switch = item->sched_switch;
		redact_task(redactor, item->cpu, NULL, &to->sched_switch.prev_tid,
			    to->sched_switch.prev_comm);
		redact_task(redactor, item->cpu, NULL, &to->sched_switch.next_tid,
			    to->sched_switch.next_comm);
		return true;
	case ITEM_WAKING:
		to->waking = item->waking;
		to->waking.in_interrupt = !!item->waking.in_interrupt;
		redact_task(redactor, item->cpu, NULL, &to->waking.waker_tid, NULL);
		redact_task(redactor, item->waking.target_cpu, NULL, &to->waking.tid,
			    to->waking.comm);
		return true;
	case ITEM_STAGE:
		redact_stage(redactor, &to->stage, &item->stage);
		return true;
	case ITEM_SERIES:
		if (item->series.id == SERIES_MARKER)
			return redact_marker(redactor, item->cpu, &to->series, &item->series);
		return share_series(redactor, item->cpu, &to->series, &item->series);
	case ITEM_CLOCK:
		to->clock = item->clock;
		return true;
	case ITEM_LOST:
		to->hole = item->hole;
		return true;
	case ITEM_UNLOAD:
		to->unload = (struct item_unload){ OUR_MODULE };
		return true;
	case ITEM_SNAPSHOT:
		to->snapshot = item->snapshot;
		return true;
	}
	return false;
}

static void write_item(void *data, const struct item *item)
{
	struct item to = { .ns = item->ns, .type = item->type, .cpu = item->cpu };
	struct redactor *redactor = data;

	item_clear_body(&to);
	redactor->ns = item->ns;
	if (redact_item(redactor, &to, item))
		capture_write(redactor->file, &to);
}

void redact_write(struct input *input, FILE *file, const char *const *keep, size_t count)
{
	const struct input_info *info = input_info(input);
	struct redactor redactor = { .file = file };

	kept_find(&redactor.kept, input, keep, count);
	stand_ins_init(&redactor.stand_ins, &redactor.kept, file);
	aliases_init(&redactor.aliases, &redactor.kept);
	capture_write_header(file, info->trace_clock, info->stamp_early_ns);
	capture_write_name(file, REDACTED_PID, 0, REDACTED_NAME);
	input_lives(input, false, write_process_name, &redactor);
	input_items(input, write_item, &redactor);
	if (!info->cut_short)
		capture_write_end(file, info->recorded.to);

	while (redactor.markers)
		forget_markers(&redactor, redactor.markers);
	aliases_free(&redactor.aliases);
	stand_ins_free(&redactor.stand_ins);
	kept_free(&redactor.kept);
}
