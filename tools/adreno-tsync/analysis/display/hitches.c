// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/cadence.h"
#include "analysis/display/hitches.h"
#include "analysis/display/slots.h"
#include "analysis/frames/rhythm.h"

/* An app that queues nothing for this long has stopped, as when it is put in the background. */
#define STOPPED_NS	(2 * NSEC_PER_SEC)
/* An app draws on demand if it spends most of its life in gaps at least this long. */
#define REST_NS		(100 * NSEC_PER_MSEC)
/* An app has chosen a lower rate once it has kept it for this long. */
#define NEW_RATE_NS	(3 * NSEC_PER_SEC)

/*
 * Where the deadline is only an estimate, a frame can miss the true one and seem on time. The
 * app then loses a refresh, which shows a frame or two later. This gives the miss to that frame.
 */
static void move_misses_back(struct drawing *drawing)
{
	double deviation_ns, usual_ns, period_ns = NSEC_PER_SEC / drawing->hz;
	struct figures slacks = {};

	for (size_t i = 0; i < drawing->frame_count; i++)
		if (drawing->frames[i].due_ns)
			figures_add(&slacks,
				    drawing->frames[i].due_ns - drawing->frames[i].span.to);
	usual_ns = take_median_and_deviation(&slacks, &deviation_ns);
	for (size_t i = 3; i < drawing->frame_count; i++) {
		struct frame *frame = &drawing->frames[i], *late = NULL;
		double skipped_ns = elapsed(frame[-1].span.from, frame->span.from) - period_ns;
		u64 refresh_ns = frame->shown_ns - frame->due_ns;

		if (!frame->missed || frame->missed > 2 || skipped_ns < refresh_ns / 2)
			continue;
		for (struct frame *before = frame - 1; before >= frame - 2; before--) {
			if (before->missed || !before->due_ns)
				break;
			if (usual_ns - (s64)(before->due_ns - before->span.to) >
			    4 * deviation_ns + refresh_ns / 20)
				late = before;
		}
		if (!late)
			continue;
		frame->missed--;
		late->missed = 1;
		for (; late < frame; late++) {
			late->shown_ns += refresh_ns;
			late[1].due_ns += refresh_ns;
		}
	}
}

static void judge_by_cadence(struct drawing *drawing, const struct display *display)
{
	double period_ns = NSEC_PER_SEC / drawing->hz;

	drawing->due = DUE_CADENCE;
	drawing->refresh_ns = display->period_ns;
	if (display->period_is_guess &&
	    !about(period_ns / display->period_ns, fmax(round(period_ns / display->period_ns), 1),
		   0.02))
		drawing->refresh_ns = period_ns;
	for (size_t i = 0; i < drawing->frame_count; i++)
		drawing->frames[i].shown_ns = 0;
	cadence_judge(drawing);
}

/* What the compositor takes up at @ns reaches the screen at the next vsync. */
static u64 on_screen(const struct drawing *drawing, const struct display *display, u64 ns)
{
	const struct refreshes *vsync = &display->vsync;
	u64 vsync_ns;

	if (drawing->due != DUE_COMPOSITOR || !vsync->count || !refreshes_known_at(vsync, ns))
		return ns;
	/* A compositor that vsync wakes queues its work just after one. */
	vsync_ns = refreshes_time(vsync, refreshes_first_from(vsync, ns));
	return vsync_ns - ns < 0.6 * vsync->period_ns ? vsync_ns : ns;
}

void hitches_find(struct drawing *drawing, const struct display *display)
{
	if (!drawing->hz)
		return;
	if (!(drawing->ends == ENDS_FRAME_TIMELINE &&
	      slots_judge(drawing, &display->frame_timeline)) &&
	    !(!drawing->is_compositor && slots_judge(drawing, &display->compositor)) &&
	    !slots_judge(drawing, &display->vsync) && !slots_judge(drawing, &display->releases))
		judge_by_cadence(drawing, display);
	if (drawing->due != DUE_FRAME_TIMELINE && drawing->due != DUE_COMPOSITOR)
		move_misses_back(drawing);

	for (size_t i = 0; i < drawing->frame_count; i++) {
		const struct frame *frame = &drawing->frames[i];

		if (!frame->missed)
			continue;
		drawing->hitches = array_grow(drawing->hitches, drawing->hitch_count,
					      sizeof(*drawing->hitches));
		drawing->hitches[drawing->hitch_count++] = (struct hitch){
			.span = { on_screen(drawing, display, frame->due_ns),
				  on_screen(drawing, display, frame->shown_ns) },
			.missed = frame->missed,
			.frame = i,
		};
	}
}

void hitch_free(struct hitch *hitch)
{
	for (size_t i = 0; i < hitch->reason_count; i++) {
		free(hitch->reasons[i].detail);
		free(hitch->reasons[i].sentence);
	}
	free(hitch->reasons);
}

static u64 length_of(const struct hitch *hitch)
{
	return elapsed(hitch->span.from, hitch->span.to);
}

/* FrameTimeline knows whether a frame was wanted sooner. */
static bool was_idle(const struct drawing *drawing, const struct hitch *hitch)
{
	return hitch->maybe_chosen &&
	       2 * drawing->frames[hitch->frame].past_deadline_ns < length_of(hitch);
}

static bool draws_on_demand(const struct drawing *drawing)
{
	u64 life_ns = elapsed(drawing->frames[0].span.from,
			      drawing->frames[drawing->frame_count - 1].span.to);
	u64 rest_ns = 0, rests = 0;

	for (size_t i = 0; i < drawing->hitch_count; i++) {
		const struct hitch *hitch = &drawing->hitches[i];

		if (was_idle(drawing, hitch) && length_of(hitch) >= REST_NS) {
			rest_ns += length_of(hitch);
			rests++;
		}
	}
	return rests > 1 && 2 * rest_ns > life_ns;
}

/* How many hitches from @first on are an idle app's, and recur evenly at every frame or other */
static size_t even_run(const struct drawing *drawing, size_t first)
{
	const struct hitch *hitches = drawing->hitches;
	size_t end = first;

	while (end < drawing->hitch_count && was_idle(drawing, &hitches[end]) &&
	       hitches[end].missed <= hitches[first].missed + 1 &&
	       (end == first || hitches[end].frame - hitches[end - 1].frame <= 2))
		end++;
	return end - first;
}

/* An even run is a new rate once it has lasted, or if FrameTimeline wanted no frame sooner. */
static bool is_new_rate(const struct drawing *drawing, const struct hitch *run, size_t count)
{
	return count > RHYTHM_MIN_INTERVALS &&
	       (drawing->due == DUE_FRAME_TIMELINE ||
		elapsed(run->span.from, run[count - 1].span.to) >= NEW_RATE_NS);
}

void hitches_drop_rests(struct drawing *drawing)
{
	/* A compositor runs only when there is something new. */
	bool on_demand = drawing->hitch_count &&
			 (drawing->is_compositor || draws_on_demand(drawing));
	size_t kept = 0, run_end = 0;
	bool new_rate = false;

	for (size_t i = 0; i < drawing->hitch_count; i++) {
		struct hitch *hitch = &drawing->hitches[i];

		if (i >= run_end) {
			run_end = i + even_run(drawing, i);
			new_rate = is_new_rate(drawing, hitch, run_end - i);
		}
		if (was_idle(drawing, hitch) &&
		    (on_demand || new_rate || length_of(hitch) >= STOPPED_NS)) {
			drawing->frames[hitch->frame].missed = 0;
			hitch_free(hitch);
		} else {
			drawing->hitches[kept++] = *hitch;
		}
	}
	drawing->hitch_count = kept;
}
