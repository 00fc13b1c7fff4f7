// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "analysis/limits/laps.h"
#include "analysis/usage/gpu_use.h"
#include "model/stints.h"

/* A loop that sleeps between two iterations for this many times their length awaits a request. */
#define REST_LAPS 4

/**
 * struct app_work - all that one app gave the GPU
 * @frames: those of the surface that sets its pace, in order
 * @frame_count: how many
 * @batches: of all of its contexts, by arrival
 * @batch_count: how many
 * @next: the first that no lap has taken yet
 * @on_gpu: when any of them had been submitted and had not ended
 */
struct app_work {
	const struct frame **frames;
	size_t frame_count;
	struct keyed *batches;
	size_t batch_count;
	size_t next;
	struct spans on_gpu;
};

struct lap_evidence lap_evidence_gather(const struct timeline *timeline, const struct rates *rates)
{
	const struct spans *holds = &timeline->holds;
	u64 *before = xcalloc(holds->count + 1, sizeof(*before));

	for (size_t i = 0; i < holds->count; i++)
		before[i + 1] = before[i] + span_length(holds->all[i]);
	return (struct lap_evidence){ timeline, rates, gpu_levels_find(timeline), before,
				      followers_find(timeline) };
}

void lap_evidence_free(struct lap_evidence *evidence)
{
	free(evidence->held_before);
	free(evidence->followers.all);
}

static u64 held_by(const struct lap_evidence *evidence, u64 ns)
{
	const struct spans *holds = &evidence->timeline->holds;
	size_t i = spans_first_reaching(holds, ns);

	return evidence->held_before[i] + (i < holds->count ? elapsed(holds->all[i].from, ns) : 0);
}

u64 lap_evidence_held_ns(const struct lap_evidence *evidence, struct span span)
{
	return elapsed(held_by(evidence, span.from), held_by(evidence, span.to));
}

static int by_handing(const void *first, const void *second)
{
	const struct frame *a = *(const struct frame **)first, *b = *(const struct frame **)second;

	return ORDER(a->handed_ns, b->handed_ns) ?: ORDER(a->span.to, b->span.to);
}

static void add_drawing(struct app_work *work, const struct drawing *drawing,
			const struct surface *surface)
{
	for_each_in(frame, drawing->frames, drawing->frame_count) {
		if (frame->surface != surface)
			continue;
		work->frames = array_grow(work->frames, work->frame_count, sizeof(*work->frames));
		work->frames[work->frame_count++] = frame;
		if (!frame->first)
			spans_add(&work->on_gpu, frame->handed_ns, frame->ready_ns);
	}
	for_each_in(batch, drawing->context->batches, drawing->context->count) {
		if (batch_skipped(batch))
			continue;
		work->batches = array_grow(work->batches, work->batch_count, sizeof(struct keyed));
		work->batches[work->batch_count++] = (struct keyed){ batch_arrival(batch), batch };
		spans_add(&work->on_gpu, min_t(u64, batch->submit ?: batch->start, batch->start),
			  batch->end);
	}
}

/* A lap has the batches that arrived after the frame before had been queued, and by this one. */
static void take_batches(struct lap *lap, struct app_work *work, const struct frame *frame,
			 const struct timeline *timeline)
{
	double gpu_ns = 0, cycles = 0, count = 0;

	for (; work->next < work->batch_count && work->batches[work->next].key <= frame->handed_ns;
	     work->next++, count++) {
		const struct batch *batch = work->batches[work->next].data;

		gpu_ns += batch_has_duration(batch) ? batch->active : NAN;
		cycles += batch_has_duration(batch) ? batch_cycles(batch, timeline) : NAN;
	}
	if (!frame->whole || !frame->first)
		return;
	lap->of[LAP_GPU] = gpu_ns;
	lap->of[LAP_CYCLES] = cycles < 1e18 ? cycles : NAN;
	lap->of[LAP_BATCHES] = count;
}

static void measure_waits(struct lap *lap, const struct lap_evidence *evidence,
			  const struct app_work *work, const struct pipeline *pipeline,
			  struct span window)
{
	const struct spans *on_gpu = &work->on_gpu;
	double held_ns = 0, idle_ns = span_length(window);
	struct spans busy = {};

	for (size_t i = spans_first_reaching(on_gpu, window.from);
	     i < on_gpu->count && on_gpu->all[i].from < window.to; i++) {
		spans_add(&busy, max_t(u64, on_gpu->all[i].from, window.from),
			  min_t(u64, on_gpu->all[i].to, window.to));
		held_ns += lap_evidence_held_ns(evidence, busy.all[busy.count - 1]);
	}
	if (!isnan(lap->of[LAP_BATCHES]))
		lap->of[LAP_HELD] = held_ns;
	if (!isnan(lap->of[LAP_CPU])) {
		pipeline_add_busy(pipeline, &busy, window);
		spans_merge(&busy);
		for_each_in(span, busy.all, busy.count)
			idle_ns -= span_length(*span);
		lap->of[LAP_IDLE] = idle_ns;
		lap->of[LAP_AWAITED] = pipeline_awaited_ns(pipeline, window.to);
	}
	free(busy.all);
}

/* A doubtful batch has no frame time, but its bound can still be small beside a long lap. */
static u64 interval_of(const struct frame *before, const struct frame *frame)
{
	u64 ns = elapsed(before->span.to, frame->span.to);

	if (frame->interval_ns || frame->rest_ns || !frame->last || !before->last)
		return frame->interval_ns;
	return frame_judgeable(frame) && before->placed &&
	       (double)before->last->error + frame->last->error < NEGLIGIBLE * ns ? ns : 0;
}

/* For an app that asks for each frame, a lap's time is how long the one before stayed on show. */
static void measure_pace(struct lap *lap, const struct frame *frame, const struct rates *rates)
{
	if (frame->due_ns)
		lap->of[LAP_MISSED] = frame->missed;
	if (!rates->count || !frame->surface->ends || surface_computes(frame->surface))
		return;
	lap->of[LAP_REFRESH] = rates_period_at(rates, frame->ready_ns);
	if (surface_asks(frame->surface) && frame->due_ns) {
		lap->of[LAP_TIME] = frame->budget_ns + (double)frame->missed * frame->refresh_ns;
		lap->of[LAP_CHOSEN] = frame->budget_ns;
	}
}

static void note_clock(struct lap *lap, const struct lap_evidence *evidence)
{
	double cap_hz = gpu_cap_at(evidence->timeline, lap->span.to);

	lap->of[LAP_CAP] = cap_hz;
	if (evidence->levels.is_governed)
		lap->of[LAP_ALLOWED] = fmin(cap_hz, evidence->levels.top_hz);
}

/* Whether a marker at @ns holds the end of one of the two frames, and so is a part of that one */
static bool is_within_lap(const struct thread *thread, u64 ns, const struct frame *before,
			  const struct frame *frame)
{
	for (const struct kept_point *marker = thread_marker_at(thread, ns); marker;
	     marker = marker_outer(marker))
		if ((marker->span.from < before->handed_ns) != (marker->span.to > frame->span.from))
			return true;
	return false;
}

static void leave_out_rests(struct laps laps, const struct frame *const *frames,
			    const struct timeline *timeline)
{
	double least_ns = REST_LAPS * take_percentile(laps_figures(laps, LAP_TIME), 50);

	for (size_t i = 1; i < laps.count; i++) {
		const struct thread *thread =
			threads_find(&timeline->threads, frames[i]->last->tid);
		struct span gap = { frames[i - 1]->span.to, frames[i]->span.from };

		if (span_length(gap) > least_ns &&
		    2 * thread_running_ns(thread, gap) < span_length(gap) &&
		    !is_within_lap(thread, gap.from + span_length(gap) / 2, frames[i - 1],
				   frames[i]))
			laps.all[i].of[LAP_TIME] = NAN;
	}
}

struct laps laps_measure(const struct lap_evidence *evidence, const struct surface *surface,
			 const struct drawing *const *drawings, size_t count)
{
	const struct timeline *timeline = evidence->timeline;
	struct app_work work = {};
	struct pipeline pipeline;
	struct laps laps = {
		.kind = !surface->ends ? LAPS_RUN :
			surface_computes(surface) ? LAPS_ITERATIONS : LAPS_FRAMES,
		.are_guessed = !surface->ends || surface->ends == ENDS_PATTERN,
	};

	for (size_t i = 0; i < count; i++)
		add_drawing(&work, drawings[i], surface);
	SORT(work.frames, work.frame_count, by_handing);
	sort_keyed(work.batches, work.batch_count);
	spans_merge(&work.on_gpu);
	pipeline = pipeline_find(timeline, &evidence->followers, work.frames, work.frame_count);
	laps.all = xcalloc(work.frame_count, sizeof(*laps.all));

	for (size_t i = 0; i < work.frame_count; i++) {
		const struct frame *frame = work.frames[i], *before = work.frames[i - !!i];
		struct span queuing = { before->handed_ns + frame->rest_ns, frame->handed_ns };
		u64 interval_ns = interval_of(before, frame);
		struct lap *lap = &laps.all[laps.count++];

		*lap = (struct lap){ .span = frame->span };
		for (int figure = 0; figure < LAP_FIGURES; figure++)
			lap->of[figure] = NAN;
		note_clock(lap, evidence);
		/* The first lap would get all of a loop's warm-up, or of other contexts' past. */
		take_batches(i || !surface->ends || (count == 1 && !surface_computes(surface)) ?
			     lap : &(struct lap){}, &work, frame, timeline);
		/* A run's time counts from when its first batch arrived. */
		if (!i && !surface->ends && frame->placed)
			lap->of[LAP_TIME] = span_length(frame->span);
		if (!i)
			continue;
		lap->of[LAP_TIME] = interval_ns ?: NAN;
		measure_pace(lap, frame, evidence->rates);
		if (!frame->first && frame->whole && frame->present->gpu_end)
			lap->of[LAP_GPU] = frame_gpu_work_after_ns(before, frame);
		if (frame->whole && scheduling_known_during(timeline, queuing))
			pipeline_measure(&pipeline, lap, queuing, before->ready_ns);
		if (interval_ns)
			measure_waits(lap, evidence, &work, &pipeline,
				      (struct span){ before->span.to, frame->span.to });
	}
	if (laps.kind == LAPS_ITERATIONS)
		leave_out_rests(laps, work.frames, timeline);
	free(work.frames);
	free(work.batches);
	free(work.on_gpu.all);
	return laps;
}

struct figures laps_figures(struct laps laps, enum lap_figure figure)
{
	struct figures figures = {};

	for_each_in(lap, laps.all, laps.count)
		if (!isnan(lap->of[figure]))
			figures_add(&figures, fmin(lap->of[figure], 1e18));
	return figures;
}

double laps_mean(struct laps laps, enum lap_figure figure)
{
	double sum = 0, count = 0;

	for_each_in(lap, laps.all, laps.count) {
		sum += isnan(lap->of[figure]) ? 0 : lap->of[figure];
		count += !isnan(lap->of[figure]);
	}
	return sum / count;
}

double laps_slower_side_ns(struct laps laps, unsigned int percent)
{
	struct figures figures = {};

	for_each_in(lap, laps.all, laps.count)
		if (!isnan(lap->of[LAP_GPU]) || !isnan(lap->of[LAP_CPU]))
			figures_add(&figures, fmin(fmax(lap->of[LAP_GPU], lap->of[LAP_CPU]), 1e18));
	return take_percentile(figures, percent);
}
