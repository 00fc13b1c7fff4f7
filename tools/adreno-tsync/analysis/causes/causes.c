// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/causes.h"
#include "analysis/causes/compositor_causes.h"
#include "analysis/causes/cpu_causes.h"
#include "analysis/causes/gpu_causes.h"
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "analysis/sentences.h"
#include "model/gpu_clock.h"
#include "util/units.h"

/* Lateness can build up over several frames, and is followed back through this many. */
#define MAX_CHAIN	12
/* An app has at most this many frames in flight, so only these can be holding it back. */
#define IN_FLIGHT	3
/* A delay of this share of a refresh can be enough to make an app wait for the next. */
#define NUDGE		0.1
/* Causes that come to less than this share of the lateness do not explain it. */
#define ENOUGH		0.25

/**
 * struct chain - the frames over which a hitch's lateness built up
 * @first: the earliest of them
 * @idlest: the one that the app was the latest to queue
 * @idle_ns: how much of the lateness came from the app queuing late
 * @on_gpu: the rest
 * @on_cpu: what grew on the app's threads in those frames
 */
struct chain {
	size_t first;
	size_t idlest;
	double idle_ns;
	struct blame on_gpu;
	struct blame on_cpu;
};

static void follow_back(struct chain *chain, struct habits *habits, size_t last, double late_ns)
{
	const struct inquiry *inquiry = habits->inquiry;
	double left_ns = late_ns, most_idle_ns = -INFINITY;

	for (size_t i = last; frame_has_path(inquiry->surface, i) && last - i < MAX_CHAIN &&
	     left_ns > (1 - MOST) * late_ns; i--) {
		struct frame_path path = frame_path_of(inquiry, i);
		double idle_ns = path.ns[PATH_IDLE] - inquiry->usual_ns[PATH_IDLE];
		double grown_ns = 0, share = 1;
		struct blame on_gpu = {};

		for (int part = 0; part < PATH_PARTS; part++)
			grown_ns += path.ns[part] - inquiry->usual_ns[part];
		/*
		 * An earlier frame that had a hitch of its own passes on only a part of its delay.
		 */
		if (i < last && grown_ns > left_ns)
			share = left_ns / grown_ns;
		left_ns -= grown_ns;
		gpu_causes_blame(&on_gpu, inquiry, i, &path);
		blame_move(&chain->on_gpu, &on_gpu, share * blame_total(&on_gpu));
		cpu_causes_blame(&chain->on_cpu, habits, i);
		chain->idle_ns += share * idle_ns;
		chain->first = i;
		if (idle_ns > most_idle_ns) {
			most_idle_ns = idle_ns;
			chain->idlest = i;
		}
		/* No lateness is carried over a rest. */
		if (inquiry->surface->frames[i].rest_ns)
			break;
	}
}

/* What held up the frames before frame @i, for which the app may have had to wait */
static void blame_earlier(struct blame *blame, struct habits *habits, size_t i)
{
	const struct inquiry *inquiry = habits->inquiry;

	for (size_t last = i; i && last - i < IN_FLIGHT && !inquiry->surface->frames[i].rest_ns &&
	     frame_has_path(inquiry->surface, i - 1); i--) {
		struct frame_path path = frame_path_of(inquiry, i - 1);

		gpu_causes_blame(blame, inquiry, i - 1, &path);
		cpu_causes_blame(blame, habits, i - 1);
	}
}

/*
 * The app queued late because its threads were held up; or else because it was waiting for
 * an earlier frame, or for the next refresh after one, which can add up to a period.
 */
static void blame_idle(struct blame *blame, struct habits *habits, struct chain *chain)
{
	const struct inquiry *inquiry = habits->inquiry;
	double left_ns = fmax(chain->idle_ns, 0), least_ns = NUDGE * inquiry->refresh_ns;
	double own_ns = fmin(blame_total(&chain->on_cpu), left_ns), earlier_ns;
	struct blame earlier = {};

	blame_move(blame, &chain->on_cpu, own_ns);
	left_ns -= own_ns;
	if (!left_ns)
		return;
	blame_earlier(&earlier, habits, chain->idlest);
	earlier_ns = blame_total(&earlier);
	earlier_ns = earlier_ns > least_ns ? fmin(left_ns, earlier_ns + inquiry->budget_ns) : 0;
	blame_move(blame, &earlier, earlier_ns);
	left_ns -= earlier_ns;
	/* A thread that overruns its frame then waits for the next refresh. */
	if (own_ns > least_ns)
		left_ns -= inquiry->budget_ns;
	if (left_ns > 0)
		cpu_causes_blame_idle(blame, habits, chain->idlest, left_ns);
}

/*
 * Charges the stops whose reset came while frame @i was awaited. A frame that finished before
 * the reset was on a ring that the hang did not hold up.
 */
static void blame_faults(struct blame *blame, const struct inquiry *inquiry, size_t i)
{
	const struct timeline *timeline = inquiry->timeline;
	const struct frame *frame = &inquiry->surface->frames[i];
	struct span wait = { i ? frame[-1].ready_ns : frame->span.from, frame->ready_ns };

	for (size_t next = timeline_first_fault_to(timeline, wait.from);
	     next < timeline->fault_count && timeline->faults[next].span.to <= wait.to; next++) {
		const struct fault *fault = &timeline->faults[next];
		struct witness stop = { .span = fault->span, .holder = fault->context };

		blame_add(blame, CAUSE_GPU_FAULT, span_overlap(fault->span, wait), stop, "the GPU",
			  fault->culprit ?: "", "%s%s", fault->culprit ? " after a fault in " : "",
			  fault->culprit ?: "");
	}
}

/* Charges @late_ns to what grew in frame @i and those before, or is always too much. */
static void blame_app(struct blame *blame, struct habits *habits, size_t i, double late_ns)
{
	const struct inquiry *inquiry = habits->inquiry;
	double usual_ns = inquiry->usual_ns[PATH_IDLE] + inquiry->usual_ns[PATH_ACTIVE];
	double excess_ns = fmin(late_ns, fmax(usual_ns - inquiry->budget_ns, inquiry->budget_ns));
	struct chain chain = { .idlest = i };

	/* What is always too slow never grew, and by itself costs a refresh now and then. */
	if (frame_has_path(inquiry->surface, i) &&
	    (gpu_causes_blame_budget(blame, inquiry, i, excess_ns) ||
	     cpu_causes_blame_budget(blame, habits, i, excess_ns)))
		late_ns -= excess_ns;
	follow_back(&chain, habits, i, late_ns);
	blame_move(blame, &chain.on_gpu, blame_total(&chain.on_gpu));
	blame_idle(blame, habits, &chain);
}

/* Adds @part to @blame, scaled down to @most_ns if it comes to more. */
static void add_at_most(struct blame *blame, struct blame *part, double most_ns)
{
	blame_move(blame, part, fmin(blame_total(part), most_ns));
}

/* For a frame that was ready @past_ns after its deadline, or before it if that is negative */
static const char *why_unknown(const struct inquiry *inquiry, s64 past_ns)
{
	if (past_ns >= 0 || !due_is_recorded(inquiry->surface->due))
		return "nothing in the trace grew by enough to explain it";
	if (past_ns < -inquiry->refresh_ns)
		return "the frame was queued early, but asked for a later time or waited for the GPU";
	return "the frame was queued in time, so its GPU work or SurfaceFlinger was late";
}

static void find_reasons(struct hitch *hitch, struct habits *habits)
{
	const struct inquiry *inquiry = habits->inquiry;
	const struct frame *frames = inquiry->surface->frames, *frame = &frames[hitch->frame];
	size_t awaited = frame_first_awaited(inquiry->surface, hitch->frame);
	s64 past_ns = frames[awaited].ready_ns - frame_deadline_ns(frame);
	double late_ns = past_ns + inquiry->usual_slack_ns, stopped_ns, held_ns, left_ns;
	bool was_early = due_is_recorded(inquiry->surface->due) && past_ns < -frame->refresh_ns;
	struct blame blame = {}, running = {}, app = {}, faults = {};

	/* An app seems slow while it waits for SurfaceFlinger, so it gets only what is left. */
	held_ns = compositor_causes_blame(&running, inquiry, hitch->frame);
	left_ns = frame->missed * frame->refresh_ns - held_ns;
	if (left_ns > frame->refresh_ns / 2 && !was_early)
		blame_app(&app, habits, awaited, late_ns);
	add_at_most(&running, &app, held_ns ? MOST * left_ns : INFINITY);

	/* Likewise all else, while the GPU is stopped. */
	blame_faults(&faults, inquiry, hitch->frame);
	stopped_ns = fmin(blame_total(&faults), fmax(late_ns, 1));
	add_at_most(&blame, &running, stopped_ns ? late_ns - stopped_ns : INFINITY);
	add_at_most(&blame, &faults, stopped_ns);

	if (!held_ns && blame_total(&blame) < fmax(ENOUGH * late_ns, 1))
		blame_add(&blame, CAUSE_UNKNOWN, late_ns > 1 ? late_ns : left_ns + 1,
			  (struct witness){}, "", "", "%s", why_unknown(inquiry, past_ns));
	blame_settle(&blame, hitch, inquiry->refresh_ns);
}

/* What is usual is reckoned for each rate of the display. */
static void explain_surface(struct inquiry *inquiry, const struct surface *surface)
{
	struct hitch *end = surface->hitches + surface->hitch_count;

	inquiry->surface = surface;
	for (struct hitch *first = surface->hitches; first < end; first++) {
		struct habits habits;

		if (first->reason_count)
			continue;
		inquiry->refresh_ns = surface->frames[first->frame].refresh_ns;
		inquiry_learn_usual(inquiry);
		habits_init(&habits, inquiry);
		for (struct hitch *hitch = first; hitch < end; hitch++)
			if (!hitch->reason_count && about(surface->frames[hitch->frame].refresh_ns,
							  inquiry->refresh_ns, SAME_RATE))
				find_reasons(hitch, &habits);
		habits_free(&habits);
		free(inquiry->samples);
	}
}

void causes_find(const struct surfaces *surfaces, const struct timeline *timeline,
		 s32 compositor_pid)
{
	struct waits waits = waits_list(timeline);
	struct core_speeds cores = core_speeds_find(timeline);
	struct inquiry inquiry = {
		.timeline = timeline, .waits = &waits, .compositor_pid = compositor_pid,
		.top_hz = gpu_levels_find(timeline).top_hz, .cores = &cores
	};

	for (size_t i = 0; i < surfaces->count; i++)
		if (surfaces->all[i]->is_compositor)
			inquiry.compositor = surfaces->all[i];
	for (size_t i = 0; i < surfaces->count; i++)
		if (surfaces->all[i]->hitch_count)
			explain_surface(&inquiry, surfaces->all[i]);
	core_speeds_free(&cores);
	free(waits.all);
}

static void advise(char **list, bool needed, const char *events)
{
	if (needed)
		sentence_extend(list, "%s%s", *list ? "; " : "", events);
}

char *causes_advice(const struct surfaces *surfaces, const struct timeline *timeline)
{
	const struct point_list *of = timeline->points.of;
	bool first[CAUSES] = {}, queued = true, guessed = false, unknown, vague, on_cpu;
	char *list = NULL, *advice = NULL;

	for (size_t i = 0; i < surfaces->count; i++) {
		const struct surface *surface = surfaces->all[i];

		for (size_t j = 0; j < surface->hitch_count; j++) {
			const struct hitch *hitch = &surface->hitches[j];
			const struct batch *last = surface->frames[hitch->frame].last;

			first[hitch->reasons->cause] = true;
			queued &= !last || last->queued;
			guessed |= surface->due >= DUE_RELEASES;
		}
	}
	/* Without batches, the verdict has said what KGSL's events would add. */
	unknown = first[CAUSE_UNKNOWN] && timeline->context_count;
	vague = unknown || (first[CAUSE_NO_WORK] && !queued);
	on_cpu = first[CAUSE_NO_WORK] || first[CAUSE_CPU_BUSY] || first[CAUSE_CPU_BLOCKED];
	advise(&list, vague && !queued, "adreno_cmdbatch_queued, for when the app handed work over");
	advise(&list, (first[CAUSE_NO_WORK] || (first[CAUSE_UNKNOWN] && !unknown)) &&
	       !timeline->threads.cpu_count,
	       "sched_switch and sched_waking, for what its threads did");
	advise(&list, on_cpu && !of[SERIES_MARKER].count, "the app's atrace markers, for where");
	advise(&list, unknown && !of[SERIES_FREQUENCY].count,
	       "kgsl_pwrlevel and gpu_frequency, for the GPU's clock");
	advise(&list,
	       (unknown || first[CAUSE_LOW_CLOCK]) && !of[SERIES_FREQUENCY_CAP].count,
	       "kgsl_thermal_constraint, for a cap on the clock");
	advise(&list, vague && !of[SERIES_POWER].count, "kgsl_pwr_set_state, for wakes");
	advise(&list, vague && !of[SERIES_FENCE_WAIT].count && !of[SERIES_HARDWARE_FENCE].count,
	       "the syncpoint_* and adreno_syncobj_* events, for fences");
	advise(&list, guessed, "drm_vblank_event or FrameTimeline, for exact deadlines");
	if (list)
		advice = xasprintf("To learn more, record %s. 'record' and 'capture' ask for all of these.",
				   list);
	free(list);
	return advice;
}
