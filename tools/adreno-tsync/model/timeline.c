// SPDX-License-Identifier: GPL-2.0
#include "core/preemption.h"
#include "formats/words.h"
#include "model/holders.h"
#include "model/timeline.h"
#include "util/order.h"
#include "util/text.h"

/* A batch with no known owner joins a context only if its number is about the next there. */
#define NEAR_TIMESTAMPS 64

/* The context that last used an id */
struct id_user {
	u32 id;
	struct context *context;
	UT_hash_handle hh;
};

/**
 * struct loader - a timeline being filled
 * @timeline: the result
 * @input: what fills it
 * @request: the caller's
 * @by_key: the contexts
 * @by_id: who last used each id
 * @fit: the latest clock record
 */
struct loader {
	struct timeline *timeline;
	const struct input *input;
	const struct timeline_request *request;
	struct context *by_key;
	struct id_user *by_id;
	struct adreno_tsync_clock fit;
};

static void free_names(struct context *context)
{
	free(context->process_name);
	free(context->process);
	free(context->label);
	free(context->title);
}

static char *name_process(const char *name, s32 pid)
{
	return !pid ? xasprintf("unknown process") :
	       *name ? xasprintf("%s (pid %d)", name, pid) : xasprintf("pid %d", pid);
}

static void name_context(struct context *context, const struct input *input,
			 const struct adreno_tsync_batch *record)
{
	bool shifted = input_info(input)->timeline_clock == TRACE_CLOCK_BOOT;
	const char *name = input_batch_process(input, record, shifted ? record->boot_offset_ns : 0);

	free_names(context);
	context->process_name = xasprintf("%s", name);
	context->process = name_process(name, record->pid);
	text_copy(context->thread, sizeof(context->thread), record->thread, sizeof(record->thread));
	context->label = xasprintf("ctx %u%s%s", record->ctx, *context->thread ? " " : "",
				   context->thread);
	context->title = *name ? xasprintf("%s ctx %u", context->process, record->ctx) :
				 xasprintf("%s %s", context->process, context->label);
}

static struct context *add_context(struct timeline *timeline)
{
	struct context *context = xcalloc(1, sizeof(*context));

	context->prio = -1;
	timeline->contexts = array_grow(timeline->contexts, timeline->context_count,
					sizeof(*timeline->contexts));
	timeline->contexts[timeline->context_count++] = context;
	return context;
}

static struct id_user *user_of(struct loader *loader, u32 id)
{
	struct id_user *user;

	HASH_FIND(hh, loader->by_id, &id, sizeof(id), user);
	if (!user) {
		user = xcalloc(1, sizeof(*user));
		user->id = id;
		HASH_ADD(hh, loader->by_id, id, sizeof(id), user);
	}
	return user;
}

static bool continues(const struct context *context, const struct adreno_tsync_batch *record)
{
	return context && record->timestamp - context->batches[context->count - 1].timestamp - 1 <
			  NEAR_TIMESTAMPS;
}

/* Batches that were queued before the trace began, or in a hole, do not say whose they are. */
static struct context *context_of(struct loader *loader, const struct adreno_tsync_batch *record)
{
	struct id_user *user = user_of(loader, record->ctx);
	struct context_key key = { record->pid, record->ctx };
	struct context *context, *last = user->context;

	if (!record->pid && continues(last, record))
		context = last;
	else
		HASH_FIND(hh, loader->by_key, &key, sizeof(key), context);
	if (!context) {
		if (continues(last, record) && !last->key.pid) {
			HASH_DEL(loader->by_key, last);
			context = last;
		} else {
			context = add_context(loader->timeline);
		}
		context->key = key;
		HASH_ADD(hh, loader->by_key, key, sizeof(key), context);
		name_context(context, loader->input, record);
	} else if (!*context->thread && *record->thread && record->pid == context->key.pid) {
		name_context(context, loader->input, record);
	}
	user->context = context;
	return context;
}

static void take_sample(void *data, u64 ns, s64 late_ns)
{
	struct timeline *timeline = ((struct loader *)data)->timeline;

	timeline->residuals = array_grow(timeline->residuals, timeline->residual_count,
					 sizeof(*timeline->residuals));
	timeline->residuals[timeline->residual_count++] = (struct residual){ ns, late_ns };
}

/*
 * The module keeps its samples to itself, but places each batch with all of
 * them. So a batch's distance from the last published fit shows how that aged.
 */
static void compare_with_fit(struct loader *loader, const struct adreno_tsync_batch *record)
{
	const struct adreno_tsync_clock *fit = &loader->fit;
	s64 ticks = record->start_ticks - fit->anchor_ticks;
	u64 predicted;

	if (!fit->epoch || fit->epoch != record->epoch || fit->shift >= 64)
		return;
	if (fit->width == 32)
		ticks = (s32)ticks;
	predicted = fit->anchor_ns + (u64)((__int128)ticks * fit->mult >> fit->shift);
	if (loader->timeline->info->timeline_clock == TRACE_CLOCK_BOOT &&
	    fit->boot_offset_ns != ADRENO_TSYNC_NO_OFFSET)
		predicted += (u64)record->boot_offset_ns - fit->boot_offset_ns;
	take_sample(loader, record->start_ns, record->start_ns - predicted);
}

static struct batch batch_from(const struct adreno_tsync_batch *record)
{
	struct batch batch = {
		.queued = record->queued_ns,
		.ready = record->ready_ns,
		.submit = record->submit_ns,
		.ring = record->ring_ns,
		.start = record->start_ns,
		.end = record->end_ns,
		.active = record->active_ns,
		.timestamp = record->timestamp,
		.error = record->error_ns,
		.quality = record->quality,
		.tid = record->tid,
		.ends_frame = record->flags & TSYNC_KGSL_END_OF_FRAME,
		.concurrent = record->rb == TSYNC_COMPUTE_RING,
		.active_inferred = !record->active_ns,
	};

	if (!batch.start || batch.end < batch.start)
		batch.quality |= ADRENO_TSYNC_Q_NO_GPU_TIME;
	if (batch.quality & ADRENO_TSYNC_Q_NO_GPU_TIME) {
		batch.start = batch.submit ?: record->retired_ns ?: batch.queued;
		batch.end = batch.start;
	} else {
		batch.active = min_t(u64, batch.active, batch.end - batch.start);
	}
	return batch;
}

static void take_batch(void *data, const struct adreno_tsync_batch *record)
{
	struct loader *loader = data;
	struct timeline *timeline = loader->timeline;
	struct batch batch = batch_from(record);
	struct context *context;

	if (timeline->context_count > REPORT_MAX_CONTEXTS)
		return;
	context = context_of(loader, record);
	if (record->prio >= 0)
		context->prio = record->prio;
	tally_add(&timeline->batches, batch.quality);
	context->batches = array_grow(context->batches, context->count, sizeof(batch));
	context->batches[context->count++] = batch;
	if (batch_skipped(&batch))
		return;

	span_extend(&timeline->extent, batch_arrival(&batch));
	span_extend(&timeline->extent, batch.start);
	span_extend(&timeline->extent, batch.end);
	if (!batch_timed(&batch))
		spans_add(&timeline->unplaced, batch.submit ?: batch.start, record->retired_ns);
	else if (loader->request->for_plots && timeline->info->from_module)
		compare_with_fit(loader, record);
}

static void take_clock(void *data, const struct adreno_tsync_clock *clock)
{
	struct loader *loader = data;

	if (loader->fit.epoch && clock->epoch && clock->epoch != loader->fit.epoch)
		spans_add(&loader->timeline->epochs, clock->sample_ns, clock->sample_ns);
	if (clock->state == ADRENO_TSYNC_STATE_UNRELIABLE)
		loader->timeline->condemned_for |= 1U << min_t(u32, clock->reason, 31);
	loader->fit = *clock;
}

static void take_hole(void *data, const struct item_hole *hole)
{
	struct timeline *timeline = ((struct loader *)data)->timeline;

	spans_add(&timeline->losses, hole->lost.from_ns ?: hole->lost.to_ns, hole->lost.to_ns);
	timeline->holes = array_grow(timeline->holes, timeline->hole_count, sizeof(*hole));
	timeline->holes[timeline->hole_count++] = *hole;
}

static void take_fault(void *data, const struct adreno_tsync_fault *record)
{
	struct loader *loader = data;
	struct timeline *timeline = loader->timeline;
	struct context_key key = { record->pid, record->ctx };
	struct fault fault = { fault_span(record), *record, .process = "" };
	struct context *context = NULL;

	if (record->ctx)
		HASH_FIND(hh, loader->by_key, &key, sizeof(key), context);
	fault.context = context;
	if (context) {
		fault.process = context->process_name;
		fault.culprit = xasprintf("%s", context->title);
	} else if (record->pid && record->ctx) {
		char *owner;

		fault.process = timeline_process_name(timeline, record->pid);
		owner = name_process(fault.process, record->pid);
		fault.culprit = xasprintf("%s ctx %u", owner, record->ctx);
		free(owner);
	} else if (record->ctx) {
		fault.culprit = xasprintf("ctx %u", record->ctx);
	}
	timeline->faults = array_grow(timeline->faults, timeline->fault_count, sizeof(fault));
	timeline->faults[timeline->fault_count++] = fault;
	span_extend(&timeline->extent, fault.span.from);
	span_extend(&timeline->extent, fault.span.to);
}

static void take_stage(void *data, u64 ns, const struct item_stage *stage)
{
	struct timeline *timeline = ((struct loader *)data)->timeline;

	timeline->stages = array_grow(timeline->stages, timeline->stage_count,
				      sizeof(*timeline->stages));
	timeline->stages[timeline->stage_count++] =
		(struct stage){ { ns, ns + stage->duration_ns }, stage->pid };
}

static void take_point(void *data, const struct point *point)
{
	struct points *points = &((struct loader *)data)->timeline->points;
	const struct series *series = point->series;
	s64 before = point->item->numbers[FREQUENCY_BEFORE];

	/* KGSL tells the frequency only when it changes, but may then say what it was before. */
	if (series->id == SERIES_FREQUENCY && !points->of[series->id].count && before > 0)
		points_add(points,
			   &(struct point){ series, 0, before * series->scale, point->item, -1 });
	points_add(points, point);
}

static void take_sched(void *data, const struct item *item)
{
	threads_add(&((struct loader *)data)->timeline->threads, item);
}

static int by_process_then_load(const void *first, const void *second)
{
	const struct context *a = *(struct context **)first, *b = *(struct context **)second;

	return ORDER(b->process_gpu_ns, a->process_gpu_ns) ?: ORDER(a->key.pid, b->key.pid) ?:
	       ORDER(b->gpu_ns, a->gpu_ns) ?: ORDER(a->key.id, b->key.id);
}

static int by_id_then_row(const void *first, const void *second)
{
	const struct context_id *a = first, *b = second;

	return ORDER(a->id, b->id) ?: ORDER(a->context->row, b->context->row);
}

static void rank_contexts(struct timeline *timeline)
{
	struct context **contexts = timeline->contexts;
	size_t count = timeline->context_count;

	/* No process has a total yet, so this only brings each one's contexts together. */
	SORT(contexts, count, by_process_then_load);
	for (size_t first = 0, last = 0; first < count; first = last) {
		u64 total = 0;

		while (last < count && contexts[last]->key.pid == contexts[first]->key.pid) {
			struct context *context = contexts[last++];

			for (size_t i = 0; i < context->count; i++)
				if (!batch_skipped(&context->batches[i]))
					context->gpu_ns += context->batches[i].active;
			total += context->gpu_ns;
		}
		for (size_t i = first; i < last; i++)
			contexts[i]->process_gpu_ns = total;
	}
	SORT(contexts, count, by_process_then_load);
	timeline->by_id = xcalloc(count + 1, sizeof(*timeline->by_id));
	for (size_t i = 0; i < count; i++) {
		contexts[i]->row = i;
		timeline->by_id[i] = (struct context_id){ contexts[i]->key.id, contexts[i] };
	}
	SORT(timeline->by_id, count, by_id_then_row);
}

static int by_time(const void *a, const void *b)
{
	return ORDER(((const struct residual *)a)->ns, ((const struct residual *)b)->ns);
}

static int by_end(const void *first, const void *second)
{
	const struct fault *a = first, *b = second;

	return ORDER(a->span.to, b->span.to) ?: ORDER(a->record.ctx, b->record.ctx);
}

static int by_process(const void *first, const void *second)
{
	const struct stage *a = first, *b = second;

	return ORDER(a->pid, b->pid) ?: ORDER(a->span.from, b->span.from);
}

static char *refuse_over(const struct input_info *info, bool for_plots, u64 count, const char *what)
{
	u32 most = for_plots ? PLOT_MAX_BATCHES : REPORT_MAX_BATCHES;

	if (count <= most)
		return NULL;
	return xasprintf("%s has %llu %s, and %s takes up to %u: record for less time", info->name,
			 count, what, for_plots ? "--html" : "a report", most);
}

static char *refuse_too_many(const struct input_info *info, bool for_plots)
{
	u64 batches = max_t(u64, info->kgsl[KGSL_SUBMITTED], info->kgsl[KGSL_RETIRED]);
	u64 samples = max_t(u64, info->kgsl[KGSL_SYNC], info->kgsl[KGSL_GMU_SYNC]);
	u64 holes = info->items[ITEM_LOST] + info->items[ITEM_UNLOAD];

	if (info->from_module) {
		batches = info->items[ITEM_BATCH] ?: info->items[ITEM_SUBMIT];
		samples = info->items[ITEM_CLOCK];
	}
	return refuse_over(info, for_plots, batches, "batches") ?:
	       refuse_over(info, for_plots, samples, "clock events") ?:
	       refuse_over(info, for_plots, holes, "holes") ?:
	       refuse_over(info, false, info->items[ITEM_STAGE], "render stages");
}

static struct input_info *copy_info(const struct input_info *info)
{
	struct input_info *copy = xcalloc(1, sizeof(*copy));

	*copy = *info;
	copy->name = xasprintf("%s", info->name);
	return copy;
}

char *timeline_load(struct timeline *timeline, struct input *input,
		    const struct timeline_request *request)
{
	const struct input_info *info = input_info(input);
	struct loader loader = { .timeline = timeline, .input = input, .request = request };
	char *error = refuse_too_many(info, request->for_plots);
	struct id_user *user, *next;
	const struct input_sink sink = {
		.batch = take_batch,
		.clock = take_clock,
		.lost = take_hole,
		.fault = take_fault,
		.sample = request->for_plots ? take_sample : NULL,
		.point = take_point,
		.sched = take_sched,
		.stage = take_stage,
		.data = &loader,
	};

	if (error)
		return error;
	*timeline = (struct timeline){ .info = copy_info(info) };
	tasks_copy(&timeline->process_names, input, false);
	tasks_copy(&timeline->thread_names, input, true);
	if (request->also)
		input_replay_both(input, &sink, request->also, &timeline->totals);
	else
		input_replay(input, &sink, &timeline->totals);
	HASH_CLEAR(hh, loader.by_key);
	HASH_ITER(hh, loader.by_id, user, next) {
		HASH_DEL(loader.by_id, user);
		free(user);
	}
	if (timeline->context_count > REPORT_MAX_CONTEXTS) {
		timeline_free(timeline);
		return xasprintf("%s has over %d contexts, which is more than a report takes",
				 info->name, REPORT_MAX_CONTEXTS);
	}

	if (!timeline->context_count)
		timeline->extent = timeline->totals.recorded;
	spans_merge(&timeline->unplaced);
	spans_merge(&timeline->losses);
	spans_merge(&timeline->epochs);
	SORT(timeline->residuals, timeline->residual_count, by_time);
	SORT(timeline->faults, timeline->fault_count, by_end);
	SORT(timeline->stages, timeline->stage_count, by_process);
	threads_add_markers(&timeline->threads, &timeline->points.of[SERIES_MARKER]);
	holders_find(timeline);
	rank_contexts(timeline);
	return NULL;
}

const char *timeline_clock_name(const struct timeline *timeline)
{
	enum trace_clock clock = timeline->info->timeline_clock;

	return clock ? word_for(clock_words, clock) : "trace's own";
}

bool timeline_process_is(const struct timeline *timeline, s32 pid, const char *wanted)
{
	char number[16];

	if (!wanted)
		return true;
	snprintf(number, sizeof(number), "%d", pid);
	return pid && (!strcmp(wanted, number) ||
		       !strcmp(wanted, timeline_process_name(timeline, pid)));
}

size_t timeline_first_fault_to(const struct timeline *timeline, u64 ns)
{
	struct fault key = { .span.to = ns - 1, .record.ctx = U32_MAX };

	return ns ? SORTED_AFTER(timeline->faults, timeline->fault_count, &key, by_end) : 0;
}

bool timeline_fault_during(const struct timeline *timeline, struct span span)
{
	size_t next = timeline_first_fault_to(timeline, span.from);

	return next < timeline->fault_count && timeline->faults[next].span.from < span.to;
}

struct context *context_without_batches(const struct timeline *timeline, s32 pid, size_t row)
{
	const char *name = timeline_process_name(timeline, pid);
	struct context *context = xcalloc(1, sizeof(*context));

	/* Text without a list of processes still names the main thread. */
	name = *name ? name : timeline_thread_name(timeline, pid);
	*context = (struct context){
		.key.pid = pid, .row = row, .prio = -1, .process_name = xasprintf("%s", name),
		.process = name_process(name, pid), .label = xasprintf("frames"),
		.title = name_process(name, pid)
	};
	return context;
}

void context_free(struct context *context)
{
	free_names(context);
	free(context->batches);
	free(context);
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->context_count; i++)
		context_free(timeline->contexts[i]);
	for (size_t i = 0; i < timeline->fault_count; i++)
		free(timeline->faults[i].culprit);
	free(timeline->faults);
	free(timeline->contexts);
	free(timeline->by_id);
	free(timeline->holds.all);
	free(timeline->holders);
	free(timeline->unplaced.all);
	free(timeline->losses.all);
	free(timeline->holes);
	free(timeline->epochs.all);
	free(timeline->residuals);
	free(timeline->stages);
	points_free(&timeline->points);
	threads_free(&timeline->threads);
	tasks_free(&timeline->process_names);
	tasks_free(&timeline->thread_names);
	free((void *)timeline->info->name);
	free((void *)timeline->info);
}
