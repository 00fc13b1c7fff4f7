// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "analysis/summary.h"
#include "util/text.h"
#include "util/units.h"

/* How many of the trace's processes an error offers in place of one that is not there */
#define OFFERED_PROCESSES 8

bool frame_has_gpu_time(const struct frame *frame)
{
	for (const struct batch *batch = frame->first; batch <= frame->last; batch++)
		if (!batch_skipped(batch) && !batch_has_duration(batch))
			return false;
	return frame->whole;
}

char *hitch_sentence(const struct hitch *hitch)
{
	return xasprintf("%u refresh%s missed at %.3f s: %s", hitch->missed,
			 plural(hitch->missed, "es"), to_seconds(hitch->span.from),
			 hitch->reasons->sentence);
}

static bool wants_process(const void *data, s32 pid)
{
	const struct summary *summary = data;
	const char *wanted = summary->options.process;
	char number[16];

	if (!wanted)
		return true;
	snprintf(number, sizeof(number), "%d", pid);
	return pid && (!strcmp(wanted, number) ||
		       !strcmp(wanted, timeline_process_name(summary->timeline, pid)));
}

static char *refuse_process(const struct summary *summary)
{
	const struct timeline *timeline = summary->timeline;
	char *error = xasprintf("%s has no batches of a process '%s'", timeline->info->name,
				summary->options.process);
	int offered = 0;

	for (size_t i = 0; i < timeline->context_count && offered < OFFERED_PROCESSES; i++)
		if (!i || timeline->contexts[i]->key.pid != timeline->contexts[i - 1]->key.pid)
			sentence_extend(&error, "%s%s", offered++ ? ", " : "; the busiest are ",
					timeline->contexts[i]->process);
	return error;
}

/* Returns whether any of @context's batches is selected, and their GPU time. */
static bool weigh_context(const struct context *context, const struct selection *selection,
			  u64 *gpu_ns)
{
	bool any = false;

	*gpu_ns = 0;
	for (size_t i = 0; i < context->count; i++) {
		if (selection_has_batch(selection, &context->batches[i])) {
			any = true;
			*gpu_ns += context->batches[i].active;
		}
	}
	return any;
}

/* A context, with the GPU time of its selected batches and of its whole process's */
struct ranked_context {
	const struct context *context;
	u64 gpu_ns;
	u64 process_gpu_ns;
};

static int by_load(const void *first, const void *second)
{
	const struct ranked_context *a = first, *b = second;

	return ORDER(b->process_gpu_ns, a->process_gpu_ns) ?:
	       ORDER(a->context->key.pid, b->context->key.pid) ?: ORDER(b->gpu_ns, a->gpu_ns) ?:
	       ORDER(a->context->row, b->context->row);
}

/* A context whose frame was awaited in the selection is shown, even if it queued nothing. */
static bool hitches_in(const struct drawing *drawing, const struct selection *selection)
{
	for (size_t i = 0; !selection->marked && i < drawing->hitch_count; i++)
		if (selection_overlap(selection, drawing->hitches[i].span))
			return true;
	return false;
}

/* Returns the contexts to show, in order, and sets their count. May set @error. */
static const struct context **choose_contexts(struct summary *summary, char **error)
{
	const struct timeline *timeline = summary->timeline;
	struct ranked_context *ranked = xcalloc(timeline->context_count, sizeof(*ranked));
	const struct context **chosen = xcalloc(timeline->context_count, sizeof(*chosen));
	bool has_process = false;
	size_t count = 0;

	for (size_t i = 0; i < timeline->context_count; i++) {
		const struct context *context = timeline->contexts[i];

		if (!wants_process(summary, context->key.pid))
			continue;
		has_process = true;
		if (weigh_context(context, &summary->selection, &ranked[count].gpu_ns) ||
		    hitches_in(&summary->pacing.drawings[i], &summary->selection))
			ranked[count++].context = context;
	}
	if (summary->options.process && !has_process)
		*error = refuse_process(summary);
	else if (summary->selection.partial && !count)
		*error = xasprintf("%s has no such batches in that range. %s %.6f to %.6f s; %s",
				   timeline->info->name, "Its batches run from",
				   to_seconds(timeline->extent.from),
				   to_seconds(timeline->extent.to),
				   "+SECONDS counts from the first");

	for (size_t first = 0, end = 0; first < count; first = end) {
		u64 total = 0;

		while (end < count &&
		       ranked[end].context->key.pid == ranked[first].context->key.pid)
			total += ranked[end++].gpu_ns;
		for (size_t i = first; i < end; i++)
			ranked[i].process_gpu_ns = total;
	}
	SORT(ranked, count, by_load);
	for (size_t i = 0; i < count; i++)
		chosen[i] = ranked[i].context;
	free(ranked);
	summary->context_count = count;
	return chosen;
}

/*
 * Returns a copy of @whole with only the selected frames and hitches. An app's marker selects
 * the hitches of the frames that it covers. A range of time selects the hitches that were
 * seen in it, each with the frame that ended it.
 */
static struct drawing *select_drawing(const struct drawing *whole,
				      const struct selection *selection)
{
	struct drawing *part = xcalloc(1, sizeof(*part));
	size_t next = 0;

	*part = *whole;
	part->frames = NULL;
	part->frame_count = 0;
	part->hitches = xcalloc(whole->hitch_count, sizeof(*part->hitches));
	part->hitch_count = 0;
	for (size_t i = 0; i < whole->frame_count; i++) {
		bool selected = selection_has(selection, whole->frames[i].span.from);

		for (; next < whole->hitch_count && whole->hitches[next].frame <= i; next++) {
			const struct hitch *hitch = &whole->hitches[next];

			if (selection->marked ? selected :
						selection_overlap(selection, hitch->span)) {
				part->hitches[part->hitch_count] = *hitch;
				part->hitches[part->hitch_count++].frame = part->frame_count;
				selected = true;
			}
		}
		if (selected) {
			part->frames = array_grow(part->frames, part->frame_count,
						  sizeof(*part->frames));
			part->frames[part->frame_count++] = whole->frames[i];
		}
	}
	return part;
}

static void measure_frames(struct context_summary *summary)
{
	const struct drawing *drawing = summary->drawing;
	struct figures intervals = {}, gpu = {}, cycles = {};
	double clocked_ns = 0;

	summary->frames = drawing->ends == ENDS_NONE ? 0 : drawing->frame_count;
	for (size_t i = 0; i < drawing->frame_count; i++) {
		const struct frame *frame = &drawing->frames[i];

		if (frame->interval_ns && summary->frames)
			figures_add(&intervals, frame->interval_ns);
		if (!frame_has_gpu_time(frame))
			continue;
		figures_add(&gpu, frame->gpu_ns);
		if (frame->cycles) {
			figures_add(&cycles, frame->cycles);
			clocked_ns += frame->gpu_ns;
		}
	}
	summary->frame_time = figures_spread(&intervals);
	summary->frame_gpu = figures_spread(&gpu);
	summary->frame_cycles = figures_spread(&cycles);
	if (clocked_ns)
		summary->gpu_hz = summary->frame_cycles.mean * summary->frame_cycles.count /
				  to_seconds(clocked_ns);
}

static int by_length(const void *first, const void *second)
{
	const struct hitch *a = *(const struct hitch **)first, *b = *(const struct hitch **)second;

	return ORDER(b->missed, a->missed) ?: ORDER(a->span.from, b->span.from);
}

static void rank_hitches(struct context_summary *summary, size_t listed)
{
	const struct drawing *drawing = summary->drawing;

	summary->worst_hitches = xcalloc(drawing->hitch_count, sizeof(*summary->worst_hitches));
	for (size_t i = 0; i < drawing->hitch_count; i++) {
		summary->worst_hitches[i] = &drawing->hitches[i];
		summary->missed += drawing->hitches[i].missed;
		summary->hitches_by_cause[drawing->hitches[i].reasons->cause]++;
	}
	SORT(summary->worst_hitches, drawing->hitch_count, by_length);
	summary->worst_count = min_t(size_t, drawing->hitch_count, listed);
}

static void sum_up_context(struct summary *summary, struct context_summary *to,
			   const struct context *context)
{
	const struct drawing *drawing = &summary->pacing.drawings[context->row];
	const struct selection *selection = &summary->selection;

	to->context = context;
	to->name = context->title;
	to->process = context->process_name;
	to->thread = context->thread;
	to->drawing = selection->partial ? select_drawing(drawing, selection) : drawing;
	gpu_use_measure(&to->use, &context, 1, selection, summary->duration_ns);
	measure_frames(to);
	rank_hitches(to, summary->options.listed);
	latency_measure(&to->latency, summary->timeline, to->drawing, summary->pacing.refresh_hz,
			&summary->options.latency);
	summary->hitches += to->drawing->hitch_count;
	summary->missed += to->missed;
}

static void sum_up_processes(struct summary *summary, const struct context *const *chosen)
{
	size_t count = summary->context_count;

	summary->processes = xcalloc(count, sizeof(*summary->processes));
	for (size_t first = 0, end = 0; first < count; first = end) {
		struct process_summary *process = &summary->processes[summary->process_count++];

		while (end < count && chosen[end]->key.pid == chosen[first]->key.pid)
			end++;
		process->contexts = &summary->contexts[first];
		process->count = end - first;
		if (process->count == 1)
			process->use = process->contexts->use;
		else
			gpu_use_measure(&process->use, chosen + first, process->count,
					&summary->selection, summary->duration_ns);
	}
}

static void choose_faults(struct summary *summary)
{
	const struct timeline *timeline = summary->timeline;

	summary->faults = xcalloc(timeline->fault_count, sizeof(*summary->faults));
	for (size_t i = 0; i < timeline->fault_count; i++) {
		struct span span = timeline->faults[i].span;

		if (selection_has(&summary->selection, span.from) ||
		    selection_overlap(&summary->selection, span))
			summary->faults[summary->fault_count++] = &timeline->faults[i];
	}
}

/* A trace that lacks KGSL's report, or ends before it, shows a hang only by such batches. */
static bool never_finished(const struct summary *summary, const struct context *context)
{
	u32 excuses = ADRENO_TSYNC_Q_EVENTS_LOST | ADRENO_TSYNC_Q_RETIRE_LOST;

	/* A process that exits leaves such batches too. With power states, a reset would show. */
	if (summary->timeline->info->kgsl[KGSL_POWER])
		excuses |= ADRENO_TSYNC_Q_DETACHED;
	for (size_t i = 0; i < context->count; i++) {
		const struct batch *batch = &context->batches[i];

		if (batch->quality & ADRENO_TSYNC_Q_NEVER_RETIRED && !(batch->quality & excuses) &&
		    !batch_outlived_trace(batch, summary->timeline) &&
		    selection_has_batch(&summary->selection, batch))
			return true;
	}
	return false;
}

/* No hitch is looked for in a hole. */
static u64 count_judged(const struct timeline *timeline, const struct context_summary *context)
{
	u64 judged = 0;

	if (context->drawing->due == DUE_NONE || !context->frame_time.count)
		return 0;
	for (size_t i = 0; i < context->frames; i++) {
		struct span span = context->drawing->frames[i].span;

		judged += !spans_touch(&timeline->losses, span.from, span.to);
	}
	return judged;
}

static char *make_headline(const struct summary *summary)
{
	const struct context_summary *victim = NULL, *stuck = NULL;
	char *worst, *headline = NULL;
	u64 judged = 0;

	for (size_t i = 0; i < summary->context_count; i++) {
		const struct context_summary *context = &summary->contexts[i];

		judged += count_judged(summary->timeline, context);
		if (context->missed &&
		    (!victim || by_length(context->worst_hitches, victim->worst_hitches) < 0))
			victim = context;
		if (!stuck && never_finished(summary, context->context))
			stuck = context;
	}
	if (summary->fault_count)
		headline = xasprintf("%zu GPU fault%s.", summary->fault_count,
				     plural(summary->fault_count, "s"));
	else if (stuck)
		headline = xasprintf("Work of %s never finished: %s.", stuck->name,
				     "it was abandoned, or the GPU hung");
	if (!victim && headline)
		return headline;
	if (!victim && !judged)
		return xasprintf("No hitches could be looked for: nothing %s draws at a steady rate.",
				 summary->trust.losses.count ? "outside the holes" : "here");
	if (!victim)
		return xasprintf("No hitches in %llu frame%s.", judged, plural(judged, "s"));
	worst = hitch_sentence(*victim->worst_hitches);
	if (headline)
		sentence_extend(&headline, " ");
	if (summary->hitches == 1)
		sentence_extend(&headline, "1 hitch, in %s. %s.", victim->name, worst);
	else
		sentence_extend(&headline, "%llu hitches. The worst was in %s. %s.",
				summary->hitches, victim->name, worst);
	free(worst);
	return headline;
}

static void measure_extent(struct summary *summary)
{
	const struct spans *spans = &summary->selection.spans;
	struct span whole = summary->timeline->extent;

	summary->extent.from = clamp_t(u64, spans->all->from, whole.from, whole.to);
	summary->extent.to = clamp_t(u64, spans->all[spans->count - 1].to, whole.from, whole.to);
	summary->duration_ns = selection_overlap(&summary->selection, whole);
}

char *summary_make(struct summary *summary, const struct timeline *timeline,
		   const struct summary_options *options)
{
	const char *slash = strrchr(timeline->info->name, '/');
	const struct selection *selection = &summary->selection;
	const struct context **chosen;
	char *error;

	*summary = (struct summary){
		.timeline = timeline,
		.options = *options,
		.title = slash ? slash + 1 : timeline->info->name,
	};
	error = selection_find(&summary->selection, timeline, &options->times);
	if (error)
		return error;
	measure_extent(summary);
	pacing_find(&summary->pacing, timeline, &options->pacing);

	chosen = choose_contexts(summary, &error);
	if (error) {
		free(chosen);
		summary_free(summary);
		return error;
	}
	summary->contexts = xcalloc(summary->context_count, sizeof(*summary->contexts));
	for (size_t i = 0; i < summary->context_count; i++)
		sum_up_context(summary, &summary->contexts[i], chosen[i]);
	sum_up_processes(summary, chosen);
	choose_faults(summary);
	summary->headline = make_headline(summary);
	trust_judge(&summary->trust, timeline, chosen, summary->context_count, selection);
	series_lines_find(&summary->series, timeline, selection, wants_process, summary);
	stages_check(&summary->stages, timeline, chosen, summary->context_count, selection);
	free(chosen);
	return NULL;
}

void summary_free(struct summary *summary)
{
	for (size_t i = 0; i < summary->context_count; i++) {
		struct context_summary *context = &summary->contexts[i];

		if (summary->selection.partial) {
			free(context->drawing->frames);
			free(context->drawing->hitches);
			free((void *)context->drawing);
		}
		free(context->worst_hitches);
		latency_free(&context->latency);
	}
	free(summary->contexts);
	free(summary->processes);
	free(summary->headline);
	free(summary->faults);
	free(summary->stages.all);
	series_lines_free(&summary->series);
	trust_free(&summary->trust);
	pacing_free(&summary->pacing);
	selection_free(&summary->selection);
}
