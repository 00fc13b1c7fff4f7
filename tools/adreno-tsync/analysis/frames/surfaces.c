// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/rhythm.h"
#include "analysis/frames/surfaces.h"

struct surface *surfaces_add(struct surfaces *surfaces)
{
	surfaces->all = array_grow(surfaces->all, surfaces->count, sizeof(*surfaces->all));
	surfaces->all[surfaces->count] = xcalloc(1, sizeof(struct surface));
	return surfaces->all[surfaces->count++];
}

static int by_surface(const struct present *a, const struct present *b)
{
	if (a->pid != b->pid || !a->layer != !b->layer)
		return ORDER(a->pid, b->pid) ?: ORDER(!a->layer, !b->layer);
	if (!a->layer)
		return ORDER(a->tid, b->tid);
	return a->layer == b->layer ? 0 : strcmp(a->layer, b->layer);
}

static int by_surface_then_time(const void *first, const void *second)
{
	const struct present *a = *(const struct present **)first;
	const struct present *b = *(const struct present **)second;

	return by_surface(a, b) ?: ORDER(a->queued_ns, b->queued_ns) ?: ORDER(a, b);
}

static struct frame frame_of(struct present *present, const struct timeline *timeline)
{
	u64 ready_ns = max_t(u64, present->queued_ns, present->gpu_end_ns);
	struct frame frame = {
		.present = present,
		.span = { present->began_ns, ready_ns },
		.handed_ns = present->queued_ns,
		.ready_ns = ready_ns,
		.placed = true,
		.whole = !spans_touch(&timeline->losses, present->began_ns, ready_ns),
	};

	if (present->finisher) {
		frame = *present->finisher;
		/*
		 * The last batch need not be queued by the call, and the thread can stall between.
		 */
		if (present->call)
			frame.handed_ns = max_t(u64, frame.handed_ns, present->queued_ns);
		frame.ready_ns = max_t(u64, frame.ready_ns, present->in_timeline || !frame.timed ?
						      ready_ns : frame.handed_ns);
		frame.placed |= !!present->gpu_end;
	}
	return frame;
}

/* Each kind of evidence counts if most of the frames have it. */
static void weigh_evidence(struct surface *surface, struct present **presents, size_t count,
			   const struct timeline *timeline)
{
	size_t in_timeline = 0, counted = 0, asked = 0, on_demand = 0, blast = 0, times;
	struct figures contexts = {}, leads = {}, gpu_ends = {};

	for (size_t i = 0; i < count; i++) {
		const struct present *present = presents[i];
		const struct frame *finisher = present->finisher;

		in_timeline += present->in_timeline;
		counted += present->is_counted;
		asked += !!present->asked;
		on_demand += !!marker_within(present->call, ROLE_DRAWS_ON_DEMAND);
		blast += present->queuings > 1;
		figures_add(&leads, present->asked ? present->asked->tid : 0);
		if (finisher)
			figures_add(&contexts, finisher->context->row);
		if (present->gpu_end || (finisher && finisher->timed))
			figures_add(&gpu_ends, finisher && finisher->timed ? GPU_END_BATCHES :
									     present->gpu_end);
	}
	surface->ends = ENDS_MARKER;
	surface->due = counted ? DUE_LATCHES : DUE_NONE;
	if (2 * in_timeline > count) {
		surface->ends = ENDS_FRAME_TIMELINE;
		surface->due = DUE_FRAME_TIMELINE;
		surface->wanted = WANTED_FRAME_TIMELINE;
	} else if (2 * asked > count) {
		surface->wanted = WANTED_VSYNC;
	} else if (2 * on_demand > count ||
		   thread_draws_on_demand(timeline_thread_name(timeline, presents[0]->tid))) {
		surface->wanted = WANTED_WHILE_BUSY;
	}
	surface->latches_unfinished = 2 * blast > count;
	surface->lead_tid = figures_commonest(&leads, &times);
	surface->gpu_end = figures_commonest(&gpu_ends, &times);
	if (contexts.count)
		surface->context = timeline->contexts[figures_commonest(&contexts, &times)];
	figures_clear(&contexts);
	figures_clear(&leads);
	figures_clear(&gpu_ends);
}

static void add_surface(struct surfaces *surfaces, struct present **presents, size_t count,
			const struct timeline *timeline)
{
	struct surface *surface = surfaces_add(surfaces);

	surface->name = presents[0]->layer;
	surface->pid = presents[0]->pid;
	surface->frames = xcalloc(count, sizeof(*surface->frames));
	weigh_evidence(surface, presents, count, timeline);
	for (size_t i = 0; i < count; i++) {
		struct frame *frame = &surface->frames[surface->frame_count];

		/* Unless the display's record speaks for it, a frame is as good as its batches. */
		if (surface->context && !presents[i]->finisher && !surface->due)
			continue;
		*frame = frame_of(presents[i], timeline);
		frame->surface = surface;
		frame->interval_ns = 0;
		if (surface->frame_count++ && frame_judgeable(frame) && frame[-1].placed &&
		    !spans_touch(&timeline->losses, frame[-1].span.to, frame->span.to) &&
		    (!frame->first || frame->timed) && (!frame[-1].first || frame[-1].timed))
			frame->interval_ns = elapsed(frame[-1].span.to, frame->span.to);
	}
}

/*
 * On a thread whose frames are those of layers, one with no layer is of unknown use. A thread
 * whose frames a context has cut for itself needs no surface besides. SurfaceFlinger's own
 * frames matter only for their batches.
 */
static bool has_surface(const struct presents *presents, const struct present *present,
			bool thread_has_layers)
{
	if (present->pid == presents->compositor_pid && present->pid && !present->finisher)
		return false;
	return present->layer || (!thread_has_layers && !present->is_spoken_for);
}

void surfaces_add_presented(struct surfaces *surfaces, const struct presents *presents,
			    const struct timeline *timeline)
{
	struct present **sorted = xcalloc(presents->count, sizeof(*sorted));
	size_t count = 0;

	for (const struct present *first = presents->all;
	     first < presents->all + presents->count;) {
		struct present_run run = presents_of_thread(presents, first->pid, first->tid);
		size_t layered = 0;

		for (size_t i = 0; i < run.count; i++)
			layered += !!run.all[i].layer;
		for (size_t i = 0; i < run.count; i++)
			if (has_surface(presents, &run.all[i], layered))
				sorted[count++] = &run.all[i];
		first += run.count;
	}
	SORT(sorted, count, by_surface_then_time);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !by_surface(sorted[first], sorted[end]))
			end++;
		add_surface(surfaces, sorted + first, end - first, timeline);
	}
	free(sorted);
}
