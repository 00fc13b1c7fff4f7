// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/requests.h"
#include "analysis/display/rest.h"
#include "analysis/display/wanted.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "model/stints.h"

/* An app that is idle for this long has stopped, as when it is put in the background. */
#define STOPPED_NS	(2 * NSEC_PER_SEC)
/* A gap this long is no longer a skipped beat. An app that lives mostly in such draws on demand. */
#define LONG_GAP_NS	(100 * NSEC_PER_MSEC)
/* A frame passes through this many threads: a UI's or a game's, a renderer's and a driver's. */
#define PIPELINE_THREADS 3

/* For how much of @gap one of the threads that lead up to @frame had something to do */
static u64 busy_ns(const struct frame *frame, const struct timeline *timeline, struct span gap)
{
	s32 tid = frame_queuer(frame) ?: frame->surface->lead_tid, pid = frame->surface->pid;
	/* An engine's own wait for its next frame is a marker too, but never a long one. */
	bool in_markers = span_length(gap) >= LONG_GAP_NS;
	u64 whole_ns = span_length(gap), ns = 0;
	struct spans busy = {};

	gap.from = max_t(u64, gap.from, elapsed(LONGEST_LOOK_NS, gap.to));
	for (int hop = 0; tid && hop < PIPELINE_THREADS; hop++) {
		const struct thread *thread = threads_find(&timeline->threads, tid);
		s32 owner = timeline_thread_pid(timeline, tid);

		if (hop && pid && owner && owner != pid)
			break;
		thread_add_busy(&busy, thread, gap, in_markers && (!hop || tid == pid));
		tid = thread_longest_stint(thread, gap, 1 << THREAD_ASLEEP).waker;
	}
	if (pid && !timeline->threads.cpu_count)
		thread_add_busy(&busy, threads_find(&timeline->threads, pid), gap, in_markers);
	spans_merge(&busy);
	for (size_t i = 0; i < busy.count; i++)
		ns += span_length(busy.all[i]);
	free(busy.all);
	return ns ? ns * ((double)whole_ns / span_length(gap)) : 0;
}

static double missed_ns(const struct frame *frame)
{
	return frame->missed * (double)frame->refresh_ns;
}

/* Whether nothing shows that the app was trying to draw while @frame was missed */
static bool was_idle(const struct frame *frame, const struct timeline *timeline)
{
	struct span gap = { frame[-1].handed_ns, frame->span.from };
	/* An app waits for the GPU to finish the frame before, at the most. */
	double waited_ns = elapsed(gap.from + frame->budget_ns, frame[-1].ready_ns);

	if (!frame->missed ||
	    timeline_fault_during(timeline, (struct span){ gap.from, frame->ready_ns }) ||
	    (frame_gpu_work_ns(frame) > frame->budget_ns && span_length(gap) < LONG_GAP_NS))
		return false;
	return span_length(gap) - waited_ns - busy_ns(frame, timeline, gap) >=
	       fmax(frame->refresh_ns, missed_ns(frame) / 2);
}

/* The long gaps in which @surface was idle: how many, and in *@ns how long */
static size_t count_long_gaps(const struct surface *surface, const bool *idle, double *ns)
{
	size_t count = 0;

	*ns = 0;
	for (size_t i = 0; i < surface->frame_count; i++) {
		if (idle[i] && missed_ns(&surface->frames[i]) >= LONG_GAP_NS) {
			*ns += missed_ns(&surface->frames[i]);
			count++;
		}
	}
	return count;
}

/*
 * Where its threads are not known, an app that draws on demand is seen to want @frame by a vsync
 * at every refresh, up to the one that began it. Other apps can keep those going, but hardly
 * for a whole long gap by chance.
 */
static bool vsync_went_on(const struct frame *frame, const struct timeline *timeline,
			  const struct display *display)
{
	const struct figures *ticks = &display->ticks[TICKS_APP].times;
	size_t first = FIRST_FROM(ticks->all, ticks->count, frame[-1].handed_ns);
	size_t end = FIRST_FROM(ticks->all, ticks->count, frame->span.from);

	return !timeline->threads.cpu_count && missed_ns(frame) < LONG_GAP_NS && end > first &&
	       elapsed(frame[-1].handed_ns, ticks->all[end - 1]) <
		       (end - first) * frame->refresh_ns;
}

/* Whether it is Android's vsync that begins the chain of wakes that ends in a usual frame */
static bool is_woken_by_vsync(const struct surface *surface, const struct timeline *timeline)
{
	size_t samples = 0, woken = 0;

	for (size_t i = 1; i < surface->frame_count;
	     i += surface->frame_count / USUAL_SAMPLES + 1) {
		struct span window = { surface->frames[i - 1].handed_ns,
				       surface->frames[i].handed_ns };
		s32 tid = frame_queuer(&surface->frames[i]);

		for (int hop = 0; tid && hop < PIPELINE_THREADS; hop++) {
			tid = thread_longest_stint(threads_find(&timeline->threads, tid), window,
						   1 << THREAD_ASLEEP).waker;
			if (thread_sends_vsync(timeline_thread_name(timeline, tid))) {
				woken++;
				break;
			}
		}
		samples++;
	}
	return 2 * woken > samples;
}

/* An idle app that misses at every frame, or every other, for long enough has a new rate. */
static void take_new_rates(struct surface *surface, const bool *idle)
{
	struct frame *frames = surface->frames;

	for (size_t first = 1, end; first < surface->frame_count; first = end + 1) {
		struct figures misses = {};
		size_t idlers = 0;

		for (end = first; end < surface->frame_count &&
		     (frames[end].missed || (end > first && frames[end - 1].missed)); end++) {
			idlers += idle[end];
			if (frames[end].missed)
				figures_add(&misses, frames[end].missed);
		}
		if (idlers > RHYTHM_MIN_INTERVALS && idlers > MOST * misses.count &&
		    elapsed(frames[first].span.from, frames[end - 1].span.to) >= NEW_RATE_NS) {
			u32 skipped = figures_percentile(&misses, 100 * MOST);

			for (size_t i = first; i < end; i++) {
				limit_missed(&frames[i], (double)frames[i].missed - skipped);
				frames[i].budget_ns += skipped * frames[i].refresh_ns;
			}
		}
		figures_clear(&misses);
	}
}

/*
 * Batches alone do not tell an app that stalls from one that rests, or whose display slowed down.
 * Only a loop that never stops for long is sure to have wanted every frame.
 */
static void doubt_gaps(struct surface *surface)
{
	for (size_t i = 1; i < surface->frame_count; i++) {
		struct frame *frame = &surface->frames[i];
		double late_ns = elapsed(frame[-1].span.from, frame->span.from) - frame->budget_ns;

		if (frame->missed && late_ns > 0 && frame_gpu_work_ns(frame) < frame->budget_ns)
			frame->doubt = DOUBT_REST;
	}
}

void wanted_find(struct surface *surface, const struct timeline *timeline,
		 const struct display *display)
{
	/* A phone pauses an engine whenever it is hidden, which its idle threads show sooner. */
	double stopped_ns = due_is_recorded(surface->due) && timeline->threads.cpu_count ?
				    PAUSE_NS :
				    STOPPED_NS;
	struct frame *frames = surface->frames;
	bool *idle, has_markers = frames->present || surface->lead_tid;
	size_t long_gaps;
	double long_ns;

	if (surface_asks(surface)) {
		requests_follow(surface, timeline, display);
		return;
	}
	idle = xcalloc(surface->frame_count, sizeof(*idle));
	for (size_t i = 1; i < surface->frame_count; i++)
		idle[i] = was_idle(&frames[i], timeline);
	long_gaps = count_long_gaps(surface, idle, &long_ns);
	/* A compositor runs only when there is something new. */
	if (surface->is_compositor || (!has_markers && is_woken_by_vsync(surface, timeline)) ||
	    (long_gaps > 1 && 2 * long_ns > elapsed(frames->span.from,
						    frames[surface->frame_count - 1].span.to)))
		surface->wanted = WANTED_WHILE_BUSY;
	surface->wanted = surface->wanted ?: WANTED_ALWAYS;

	for (size_t i = 1; i < surface->frame_count; i++) {
		if (!idle[i] || (surface->wanted == WANTED_ALWAYS ?
					 missed_ns(&frames[i]) < stopped_ns :
					 vsync_went_on(&frames[i], timeline, display)))
			continue;
		set_rest(&frames[i], frames[i].missed, frames[i].span.from);
		limit_missed(&frames[i], 0);
		surface->untold_gaps += !has_markers && !surface->is_compositor &&
					surface->wanted == WANTED_WHILE_BUSY;
	}
	take_new_rates(surface, idle);
	if (!has_markers && (surface->wanted == WANTED_WHILE_BUSY ||
			     (long_gaps && !timeline->threads.cpu_count)))
		doubt_gaps(surface);
	free(idle);
}
