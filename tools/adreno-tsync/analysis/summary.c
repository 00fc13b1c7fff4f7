// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/rhythm.h"
#include "analysis/headline.h"
#include "analysis/limits/steady.h"
#include "analysis/summary.h"
#include "util/os.h"
#include "util/text.h"
#include "util/units.h"

/* How many of the trace's processes an error offers in place of one that is not there */
#define OFFERED_PROCESSES 8
/* Hitches that are no more than this many refreshes apart are felt as one stutter. */
#define SAME_STUTTER	5
/* Fewer equal intervals between stutters could be chance. */
#define LEAST_RECURRENCES 3

bool frame_has_gpu_time(const struct frame *frame)
{
	for_each_batch_of(batch, frame)
		if (!batch_skipped(batch) && !batch_has_duration(batch))
			return false;
	return frame->first && frame->whole;
}

static bool wants_process(const void *data, s32 pid)
{
	const struct summary *summary = data;

	return timeline_process_is(summary->timeline, pid, summary->options.process);
}

static char *refuse_process(const struct summary *summary)
{
	const struct drawings *drawings = &summary->pacing.drawings;
	char *error = xasprintf("%s has no %s of a process '%s'", summary->timeline->info->name,
				summary->timeline->context_count ? "batches" : "frames",
				summary->options.process);
	int offered = 0;

	for (size_t i = 0; i < drawings->count && offered < OFFERED_PROCESSES; i++)
		if (!i ||
		    drawings->all[i].context->key.pid != drawings->all[i - 1].context->key.pid)
			sentence_extend(&error, "%s%s", offered++ ? ", " : "; the busiest are ",
					drawings->all[i].context->process);
	return error;
}

/* A context whose frame was awaited in the selection is shown, even if it queued nothing. */
static bool is_selected(const struct drawing *drawing, const struct selection *selection)
{
	const struct context *context = drawing->context;

	for (size_t i = 0; i < context->count; i++)
		if (selection_has_batch(selection, &context->batches[i]))
			return true;
	for (size_t i = 0; i < drawing->frame_count; i++)
		if (selection_has(selection, drawing->frames[i].span.from))
			return true;
	for (size_t i = 0; !selection->marked && i < drawing->hitch_count; i++)
		if (selection_overlap(selection, drawing->hitches[i].span))
			return true;
	return false;
}

/* Returns the contexts to show, in order, and sets their count. May set @error. */
static const struct context **choose_contexts(struct summary *summary, char **error)
{
	const struct timeline *timeline = summary->timeline;
	const struct drawings *drawings = &summary->pacing.drawings;
	const struct context **chosen = xcalloc(drawings->count, sizeof(*chosen));
	const char *what = timeline->context_count ? "batches" : "frames";
	bool has_process = false;

	for_each_in(drawing, drawings->all, drawings->count) {
		const struct context *context = drawing->context;

		if (!wants_process(summary, context->key.pid) &&
		    (context->count || strcmp(summary->options.process, context->process_name)))
			continue;
		has_process = true;
		if (is_selected(drawing, &summary->selection))
			chosen[summary->context_count++] = context;
	}
	if (summary->options.process && !has_process)
		*error = refuse_process(summary);
	else if (summary->selection.partial && !summary->context_count)
		*error = xasprintf(
			"%s has no such %s in that range. Its %s run from %.6f to %.6f s; %s",
			timeline->info->name, what, what, to_seconds(timeline->extent.from),
			to_seconds(timeline->extent.to), "+SECONDS counts from the first");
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
	part->pauses = xcalloc(whole->pause_count, sizeof(*part->pauses));
	part->pause_count = 0;
	for (size_t i = 0; i < whole->pause_count; i++)
		if (selection_overlap(selection, whole->pauses[i].span))
			part->pauses[part->pause_count++] = whole->pauses[i];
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

	summary->frames = drawing_main(drawing)->ends ? drawing->frame_count : 0;
	for (size_t i = 0; i < drawing->frame_count; i++) {
		const struct frame *frame = &drawing->frames[i];

		summary->judged += !!frame->due_ns;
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

/* The time from one hitch to the next, if most of them keep to one; otherwise 0 */
static u64 find_period(const struct context_summary *summary)
{
	struct figures intervals = {};
	double refresh_ns = 0, period_ns;
	size_t regular = 0, count;
	u64 last_ns = 0, end_ns = 0;

	for_each_in(hitch, summary->hitches, summary->hitch_count) {
		if (hitch->parts)
			continue;
		refresh_ns = summary->drawing->frames[hitch->frame].refresh_ns;
		if (elapsed(end_ns, hitch->span.from) > SAME_STUTTER * refresh_ns) {
			if (last_ns)
				figures_add(&intervals, elapsed(last_ns, hitch->span.from));
			last_ns = hitch->span.from;
		}
		end_ns = hitch->span.to;
	}
	count = intervals.count;
	period_ns = count >= LEAST_RECURRENCES ? figures_percentile(&intervals, 50) : 0;
	for (size_t i = 0; period_ns && i < count; i++)
		regular += fabs(intervals.all[i] - period_ns) <= SAME_RATE * period_ns;
	figures_clear(&intervals);
	return regular >= MOST * count ? period_ns : 0;
}

static void rank_hitches(struct context_summary *summary)
{
	summary->hitches = steady_join(summary->drawing, summary->app, &summary->hitch_count);
	summary->worst_hitches = xcalloc(summary->hitch_count, sizeof(*summary->worst_hitches));
	for (size_t i = 0; i < summary->hitch_count; i++) {
		summary->worst_hitches[i] = &summary->hitches[i];
		summary->missed += summary->hitches[i].missed;
		summary->hitches_by_cause[summary->hitches[i].reasons->cause]++;
	}
	SORT(summary->worst_hitches, summary->hitch_count, hitch_by_length);
	summary->hitch_period_ns = find_period(summary);
}

static void sum_up_context(struct summary *summary, struct context_summary *to,
			   const struct context *context)
{
	const struct drawing *drawing = &summary->pacing.drawings.all[context->row];
	const struct selection *selection = &summary->selection;

	to->context = context;
	to->app = summary->apps.by_row[context->row];
	to->name = context->title;
	to->process = context->process_name;
	to->thread = context->thread;
	to->drawing = selection->partial ? select_drawing(drawing, selection) : drawing;
	gpu_use_measure(&to->use, &context, 1, selection, summary->duration_ns);
	measure_frames(to);
	rank_hitches(to);
	latency_measure(&to->latency, summary->timeline, to->drawing,
			surface_computes(drawing_main(drawing)) ? 0 :
			summary->pacing.display.rates.usual_ns ?: summary->pacing.display.guess_ns,
			&summary->options.latency);
	summary->hitches += to->hitch_count;
	for_each_in(hitch, to->hitches, to->hitch_count)
		summary->doubted += !!hitch->doubt;
	summary->missed += to->missed;
}

/* Those with none come last. */
static size_t count_with_batches(const struct summary *summary)
{
	size_t count = summary->context_count;

	while (count && !summary->contexts[count - 1].context->count)
		count--;
	return count;
}

static int by_frames(const void *first, const void *second)
{
	const struct context_summary *a = first, *b = second;

	return ORDER(b->frames, a->frames) ?: ORDER(a->context->row, b->context->row);
}

static void sum_up_processes(struct summary *summary, const struct context *const *chosen,
			     size_t count)
{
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

static void choose_apps(struct summary *summary)
{
	const struct apps *apps = &summary->apps;

	summary->shown_apps = xcalloc(apps->count, sizeof(*summary->shown_apps));
	for_each_in(context, summary->contexts, summary->context_count)
		summary->shown_apps[context->app - apps->all] = context->app;
	for (size_t i = 0; i < apps->count; i++)
		if (summary->shown_apps[i])
			summary->shown_apps[summary->app_count++] = summary->shown_apps[i];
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
	const struct selection *selection = &summary->selection;
	const struct context **chosen;
	size_t with_batches;
	char *error;

	*summary = (struct summary){
		.timeline = timeline,
		.options = *options,
		.title = path_name(timeline->info->name),
	};
	error = selection_find(&summary->selection, timeline, &options->times);
	if (error)
		return error;
	measure_extent(summary);
	error = pacing_find(&summary->pacing, timeline, &options->pacing);
	if (error) {
		selection_free(&summary->selection);
		return error;
	}

	chosen = choose_contexts(summary, &error);
	if (error) {
		free(chosen);
		summary_free(summary);
		return error;
	}
	apps_find(&summary->apps, timeline, &summary->pacing, selection, false);
	summary->contexts = xcalloc(summary->context_count, sizeof(*summary->contexts));
	for (size_t i = 0; i < summary->context_count; i++)
		sum_up_context(summary, &summary->contexts[i], chosen[i]);
	with_batches = count_with_batches(summary);
	SORT(summary->contexts + with_batches, summary->context_count - with_batches, by_frames);
	sum_up_processes(summary, chosen, with_batches);
	choose_apps(summary);
	choose_faults(summary);
	summary->markers = marker_costs_find(timeline, selection);
	summary->headline = headline_make(summary);
	summary->triggers = triggers_find(summary);
	trust_judge(&summary->trust, timeline, chosen, summary->context_count, selection);
	series_lines_find(&summary->series, timeline, selection, wants_process, summary);
	stages_check(&summary->stages, timeline, chosen, with_batches, selection);
	free(chosen);
	return NULL;
}

char *summary_in_brief(const struct summary *summary)
{
	u32 told = 0, worst = 0;
	char *text = NULL;

	for_each_in(trigger, summary->triggers.all, summary->triggers.count) {
		sentence_extend(&text, "%s. ", trigger->sentence);
		told = max_t(u32, told, trigger->missed);
	}
	for_each_in(context, summary->contexts, summary->context_count)
		if (context->hitch_count)
			worst = max_t(u32, worst, (*context->worst_hitches)->missed);
	/* The headline would only repeat the sentence of a hitch that is the worst. */
	if (!told || worst > told || summary->fault_count)
		sentence_extend(&text, "%s ", summary->headline);
	else if (summary->hitches > 1)
		sentence_extend(&text, "%llu hitches in all. ", summary->hitches);
	sentence_extend(&text, "Verdict: %s.", verdict_names[summary->trust.verdict]);
	return text;
}

void summary_free(struct summary *summary)
{
	for (size_t i = 0; i < summary->context_count; i++) {
		struct context_summary *context = &summary->contexts[i];

		if (summary->selection.partial) {
			free(context->drawing->frames);
			free(context->drawing->hitches);
			free(context->drawing->pauses);
			free((void *)context->drawing);
		}
		free(context->hitches);
		free(context->worst_hitches);
		latency_free(&context->latency);
	}
	free(summary->contexts);
	free(summary->processes);
	free(summary->shown_apps);
	free(summary->markers.all);
	free(summary->headline);
	free(summary->faults);
	free(summary->stages.all);
	series_lines_free(&summary->series);
	triggers_free(&summary->triggers);
	trust_free(&summary->trust);
	apps_free(&summary->apps);
	pacing_free(&summary->pacing);
	selection_free(&summary->selection);
}
