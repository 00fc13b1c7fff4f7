// SPDX-License-Identifier: GPL-2.0
/*
 * This is a list of what may stay. Each item is built anew from the members that are known to
 * be harmless, and a kind of item, event or series that is not named is left out.
 */
#include "formats/atrace.h"
#include "formats/capture_file.h"
#include "formats/fault.h"
#include "formats/known_markers.h"
#include "render/redaction/own_layers.h"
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
 * @layers: those of kept apps
 * @markers: by thread
 * @ns: the moment for which ids are looked up
 * @cpu: of the latest item that had one
 */
struct redactor {
	FILE *file;
	struct kept kept;
	struct stand_ins stand_ins;
	struct aliases aliases;
	struct own_layers layers;
	struct open_markers *markers;
	u64 ns;
	s32 cpu;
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

static s32 writer_of(const struct redactor *redactor, const struct item_series *item)
{
	return input_thread_at(redactor->kept.input, item->tid, redactor->ns)->pid ?: item->pid;
}

static bool is_frame(const struct item_series *item)
{
	return item->id == SERIES_FRAME_PLANNED || item->id == SERIES_FRAME_ACTUAL;
}

static bool copy_kept(struct redactor *redactor, struct item_series *to,
		      const struct item_series *item)
{
	const struct known_marker *known = known_marker(item->text, U32_MAX);
	s32 writer = writer_of(redactor, item);

	copy_numbers(redactor, to, item);
	copy_thread(redactor, to, item);
	if (is_frame(item))
		own_layers_name_frame(&redactor->layers, to->text, item->text);
	else if (item->id == SERIES_MARKER)
		alias_marker(&redactor->aliases, to->text, item->text, writer, redactor->ns);
	else
		alias_others(&redactor->aliases, to->text, sizeof(to->text), item->text, writer,
			     redactor->ns);
	/* A name that counts only when it is whole loses its role to an alias after it. */
	if (known && !known->is_prefix && !known_marker(to->text, U32_MAX))
		strcpy(to->text, known->name);
	/* A task's key is a checksum of its name, by which a guess could be confirmed. */
	if (item->id == SERIES_APP_TASK && strncmp(to->text, item->text, strcspn(item->text, "|")))
		to->key = alias_number(&redactor->aliases, &item->key, sizeof(item->key));
	/* A counter that has lost the name by which it was no layer's could pass for one. */
	return !known || item->id != SERIES_APP_VALUE ||
	       item->pid != redactor->layers.compositor_pid || known_marker(to->text, U32_MAX);
}

static bool copy_layer(struct redactor *redactor, struct item_series *to,
		       const struct item_series *item)
{
	if (!own_layers_copy_counter(&redactor->layers, to, item, redactor->ns))
		return false;
	to->id = SERIES_APP_VALUE;
	to->numbers[ATRACE_LETTER] = 'C';
	to->pid = keeps_process(redactor, item->pid) ? item->pid : REDACTED_PID;
	return true;
}

/*
 * Whether a frame was on time depends on what others record of the display: its own frames,
 * its refreshes, and the compositor's work and calls. Of those, only fixed names stay.
 * REDACTED_PID thereby becomes SurfaceFlinger's, so the analysis judges no hidden app's
 * frames, and gives none of them a kept layer.
 */
static bool copy_display(struct redactor *redactor, s32 cpu, struct item_series *to,
			 const struct item_series *item)
{
	const struct known_marker *known = known_marker(item->text, U32_MAX);
	u32 roles = known && item->edge != EDGE_END ? known->roles : 0;
	bool composes = roles & ROLE_COMPOSES && item->tid &&
			item->tid == redactor->layers.compositor_pid;

	if (is_frame(item) && !*item->text) {
		copy_numbers(redactor, to, item);
	} else if (item->id == SERIES_MARKER &&
		   (composes || roles & (ROLES_OF_THE_DISPLAY | ROLES_OF_A_CALL))) {
		*to = (struct item_series){ item->id, item->edge, .numbers[ATRACE_LETTER] = 'B' };
		strcpy(to->text, known->name);
	} else if (item->id == SERIES_APP_VALUE && roles & ROLES_OF_THE_DISPLAY) {
		*to = (struct item_series){ item->id, .numbers[ATRACE_LETTER] = 'C' };
		to->numbers[ATRACE_NUMBER] = !!item->numbers[ATRACE_NUMBER];
		/* Each display has counters of its own, which end in its id. */
		alias_rest(&redactor->aliases, to->text, sizeof(to->text),
			   known->is_prefix ? item->text : known->name, strlen(known->name));
	} else {
		return false;
	}
	to->pid = REDACTED_PID;
	if (item->id == SERIES_MARKER && composes) {
		to->tid = REDACTED_PID;
	} else if (item->id == SERIES_MARKER) {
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
		if (copy_layer(redactor, to, item))
			return true;
		return is_kept(redactor, item) ? copy_kept(redactor, to, item) :
						 copy_display(redactor, cpu, to, item);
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

/* Some names depend on those of later items. */
static void preview_item(void *data, const struct item *item)
{
	const struct item_series *series = &item->series;
	struct redactor *redactor = data;
	bool kept;

	if (item->type != ITEM_SERIES || !series_by_id(series->id))
		return;
	redactor->ns = item->ns;
	kept = is_kept(redactor, series);
	own_layers_preview(&redactor->layers, series, item->ns, kept);
	if (kept && series->id == SERIES_MARKER)
		alias_preview_marker(&redactor->aliases, series->text, writer_of(redactor, series),
				     item->ns);
}

static void write_item(void *data, const struct item *item)
{
	struct item to = { .ns = item->ns, .type = item->type, .cpu = item->cpu };
	struct redactor *redactor = data;

	item_clear_body(&to);
	redactor->ns = item->ns;
	if (item->cpu >= 0)
		redactor->cpu = item->cpu;
	if (redact_item(redactor, &to, item))
		capture_write(redactor->file, &to);
}

/*
 * A trace that was cut short gets no end mark. If its last events were hidden markers, the end of
 * a nameless one tells for how long it went on. Its key is such that it closes nothing.
 */
static void write_end(const struct redactor *redactor, const struct input_info *info)
{
	struct item last = { info->recorded.to, .type = ITEM_SERIES, .cpu = redactor->cpu };

	last.series = (struct item_series){ SERIES_MARKER, EDGE_END, .tid = REDACTED_PID,
					    .key = U32_MAX, .numbers[ATRACE_LETTER] = 'E' };
	if (!info->cut_short)
		capture_write_end(redactor->file, info->recorded.to);
	else if (info->has_markers)
		capture_write(redactor->file, &last);
}

void redact_write(struct input *input, FILE *file, const char *const *keep, size_t count)
{
	const struct input_info *info = input_info(input);
	struct redactor redactor = { .file = file };

	kept_find(&redactor.kept, input, keep, count);
	stand_ins_init(&redactor.stand_ins, &redactor.kept, file);
	aliases_init(&redactor.aliases, &redactor.kept);
	own_layers_init(&redactor.layers, &redactor.aliases);
	if (redactor.kept.lives)
		input_items(input, preview_item, &redactor);
	capture_write_header(file, info->trace_clock, info->stamp_early_ns);
	capture_write_name(file, REDACTED_PID, 0, REDACTED_NAME);
	input_lives(input, false, write_process_name, &redactor);
	input_items(input, write_item, &redactor);
	write_end(&redactor, info);

	while (redactor.markers)
		forget_markers(&redactor, redactor.markers);
	own_layers_free(&redactor.layers);
	aliases_free(&redactor.aliases);
	stand_ins_free(&redactor.stand_ins);
	kept_free(&redactor.kept);
}
