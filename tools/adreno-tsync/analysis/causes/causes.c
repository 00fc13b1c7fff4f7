// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/causes.h"
#include "analysis/causes/cpu_causes.h"
#include "analysis/causes/gpu_causes.h"
#include "analysis/sentences.h"
#include "util/units.h"

/* Lateness can build up over several frames, and is followed back through this many. */
#define MAX_CHAIN	12
/* An app has at most this many frames in flight, so only these can be holding it back. */
#define IN_FLIGHT	3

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

	for (size_t i = last; frame_has_path(inquiry->drawing, i) && last - i < MAX_CHAIN &&
	     left_ns > late_ns / 5; i--) {
		struct frame_path path = frame_path_of(inquiry, i);
		double idle_ns = path.ns[PATH_IDLE] - inquiry->usual_ns[PATH_IDLE];
		double grown_ns = 0, share = 1;
		struct blame on_gpu = {};

		for (int part = 0; part < PATH_PARTS; part++)
			grown_ns += path.ns[part] - inquiry->usual_ns[part];
		/*
		 * An earlier frame that had a hitch of its own passes on only a part of its
		 * delay.
		 */
		if (i < last && grown_ns > left_ns)
			share = left_ns / grown_ns;
		left_ns -= grown_ns;
		gpu_causes_blame(&on_gpu, inquiry, i, &path, 0.5);
		blame_move(&chain->on_gpu, &on_gpu, share * blame_total(&on_gpu));
		cpu_causes_blame(&chain->on_cpu, habits, i);
		chain->idle_ns += share * idle_ns;
		chain->first = i;
		if (idle_ns > most_idle_ns) {
			most_idle_ns = idle_ns;
			chain->idlest = i;
		}
	}
}

/* What held up the frames before frame @i, for which the app may have had to wait */
static void blame_earlier(struct blame *blame, struct habits *habits, size_t i)
{
	const struct inquiry *inquiry = habits->inquiry;

	for (size_t back = 1; back <= IN_FLIGHT && frame_has_path(inquiry->drawing, i - back);
	     back++) {
		struct frame_path path = frame_path_of(inquiry, i - back);

		gpu_causes_blame(blame, inquiry, i - back, &path, 1);
		cpu_causes_blame(blame, habits, i - back);
	}
}

/*
 * The app queued late because its threads were held up; or else because it was waiting for
 * an earlier frame, or for the next refresh after one, which can add up to a period.
 * Returns how much is neither, and may be a pause that the app chose.
 */
static double blame_idle(struct blame *blame, struct habits *habits, struct chain *chain)
{
	const struct drawing *drawing = habits->inquiry->drawing;
	double period_ns = NSEC_PER_SEC / drawing->hz, left_ns = fmax(chain->idle_ns, 0);
	double own_ns = fmin(blame_total(&chain->on_cpu), left_ns), earlier_ns;
	struct blame earlier = {};

	blame_move(blame, &chain->on_cpu, own_ns);
	left_ns -= own_ns;
	if (!left_ns)
		return 0;
	blame_earlier(&earlier, habits, chain->idlest);
	earlier_ns = blame_total(&earlier);
	earlier_ns = earlier_ns > drawing->refresh_ns / 10 ?
		     fmin(left_ns, earlier_ns + period_ns) : 0;
	blame_move(blame, &earlier, earlier_ns);
	left_ns -= earlier_ns;
	/* A thread that overruns its frame then waits for the next refresh. */
	if (own_ns > drawing->refresh_ns / 10)
		left_ns -= period_ns;
	if (left_ns > 0 && cpu_causes_blame_idle(blame, habits, chain->idlest, left_ns))
		return left_ns;
	return 0;
}

/*
 * Charges the stops whose reset came while frame @i was awaited. A frame that finished before
 * the reset was on a ring that the hang did not hold up.
 */
static void blame_faults(struct blame *blame, const struct inquiry *inquiry, size_t i)
{
	const struct frame *frame = &inquiry->drawing->frames[i];
	struct span wait = { i ? frame[-1].span.to : frame->span.from, frame->span.to };
	const struct fault *faults = inquiry->timeline->faults;
	size_t low = 0, high = inquiry->timeline->fault_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (faults[middle].span.to < wait.from)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < inquiry->timeline->fault_count && faults[low].span.to <= wait.to; low++) {
		const struct fault *fault = &faults[low];

		blame_add(blame, CAUSE_GPU_FAULT, span_overlap(fault->span, wait),
			  xasprintf("%s", fault->culprit ?: ""), "the GPU %s%s",
			  fault->culprit ? "was reset after a fault in " : "was reset",
			  fault->culprit ?: "");
	}
}

static void explain(struct hitch *hitch, struct habits *habits)
{
	const struct inquiry *inquiry = habits->inquiry;
	const struct frame *frame = &inquiry->drawing->frames[hitch->frame];
	double late_ns = (s64)(frame->span.to - frame->due_ns) + inquiry->usual_slack_ns;
	struct chain chain = { .idlest = hitch->frame };
	struct blame blame = {}, faults = {}, others = {};
	double unexplained_ns, stopped_ns;

	follow_back(&chain, habits, hitch->frame, late_ns);
	blame_move(&blame, &chain.on_gpu, blame_total(&chain.on_gpu));
	unexplained_ns = blame_idle(&blame, habits, &chain);
	hitch->maybe_chosen = 2 * unexplained_ns > blame_total(&blame);

	/* All else seems slow too while the GPU is stopped, so it gets only what is left over. */
	blame_faults(&faults, inquiry, hitch->frame);
	stopped_ns = fmin(blame_total(&faults), fmax(late_ns, 1));
	if (stopped_ns) {
		hitch->maybe_chosen &= 2 * stopped_ns < late_ns;
		blame_move(&others, &blame, fmin(blame_total(&blame), late_ns - stopped_ns));
		blame = others;
		blame_move(&blame, &faults, stopped_ns);
	}
	if (blame_total(&blame) < fmax(late_ns / 4, 1))
		blame_add(&blame, CAUSE_UNKNOWN,
			  late_ns > 1 ? late_ns : hitch->span.to - hitch->span.from + 1,
			  xasprintf("%s", ""), "nothing in the trace grew by enough to explain it");
	blame_settle(&blame, hitch, inquiry->drawing->refresh_ns);
}

void causes_find(struct drawing *drawings, const struct timeline *timeline)
{
	struct waits waits = waits_list(timeline);
	struct inquiry inquiry = { .timeline = timeline, .waits = &waits };

	for (size_t i = 0; i < timeline->context_count; i++)
		if (drawings[i].is_compositor)
			inquiry.compositor = &drawings[i];
	for (size_t i = 0; i < timeline->context_count; i++) {
		struct habits habits;

		if (!drawings[i].hitch_count)
			continue;
		inquiry.drawing = &drawings[i];
		inquiry_learn_usual(&inquiry);
		habits_init(&habits, &inquiry);
		for (size_t j = 0; j < drawings[i].hitch_count; j++)
			explain(&drawings[i].hitches[j], &habits);
		habits_free(&habits);
		free(inquiry.samples);
	}
	free(waits.all);
}

static void advise(char **list, bool needed, const char *events)
{
	if (needed)
		sentence_extend(list, "%s%s", *list ? "; " : "", events);
}

char *causes_advice(const struct drawing *drawings, const struct timeline *timeline)
{
	const struct point_list *of = timeline->points.of;
	bool first[CAUSES] = {}, queued = true, guessed = false, vague, on_cpu;
	char *list = NULL, *advice = NULL;

	for (size_t i = 0; i < timeline->context_count; i++) {
		for (size_t j = 0; j < drawings[i].hitch_count; j++) {
			const struct hitch *hitch = &drawings[i].hitches[j];

			first[hitch->reasons->cause] = true;
			queued &= !!drawings[i].frames[hitch->frame].last->queued;
			guessed |= drawings[i].due >= DUE_RELEASES;
		}
	}
	vague = first[CAUSE_UNKNOWN] || (first[CAUSE_NO_WORK] && !queued);
	on_cpu = first[CAUSE_NO_WORK] || first[CAUSE_CPU_BUSY] || first[CAUSE_CPU_BLOCKED];
	advise(&list, vague && !queued, "adreno_cmdbatch_queued, for when the app handed work over");
	advise(&list, first[CAUSE_NO_WORK] && !timeline->threads.cpu_count,
	       "sched_switch and sched_waking, for what its threads did");
	advise(&list, on_cpu && !of[SERIES_MARKER].count, "the app's atrace markers, for where");
	advise(&list, first[CAUSE_UNKNOWN] && !of[SERIES_FREQUENCY].count,
	       "kgsl_pwrlevel and gpu_frequency, for the GPU's clock");
	advise(&list,
	       (first[CAUSE_UNKNOWN] || first[CAUSE_LOW_CLOCK]) && !of[SERIES_FREQUENCY_CAP].count,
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
