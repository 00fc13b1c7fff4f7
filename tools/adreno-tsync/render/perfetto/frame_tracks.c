// SPDX-License-Identifier: GPL-2.0
#include "analysis/limits/limit_words.h"
#include "render/perfetto/frame_tracks.h"
#include "util/order.h"
#include "util/text.h"

#define SENTENCE_SIZE 512

/* A longer name would push the rest of a track's name out of the room that the UI gives it. */
#define SHORT_NAME_LENGTH 16

/* Drops the first parts of a long package or path, which tell the least. */
static const char *short_name(const char *name)
{
	const char *mark;

	while (strlen(name) > SHORT_NAME_LENGTH && (mark = strpbrk(name, "./")) && mark[1])
		name = mark + 1;
	return name;
}

/*
 * A pinned track is shown apart from its process, so its name must say whose it is.
 * Perfetto sorts by name, so with that first, one context's tracks stay together.
 */
static struct track *add_track(struct tracks *tracks, const struct context *context, u64 ns,
			       const char *what, const char *description)
{
	char name[ITEM_NAME_LEN + 64], ctx[24] = "";

	if (context->count)
		snprintf(ctx, sizeof(ctx), " ctx %u", context->key.id);
	if (context->key.pid && *context->process_name)
		snprintf(name, sizeof(name), "%s %d%s: %s", short_name(context->process_name),
			 context->key.pid, ctx, what);
	else
		snprintf(name, sizeof(name), "%s%s: %s", context->process, ctx, what);
	return tracks_add(tracks, context->key.pid, ns,
			  &(struct track_look){ name, NULL, description });
}

static void put_why(struct packets *packets, const char *sentence)
{
	char safe[SENTENCE_SIZE];

	packets_put_text(packets, "why", text_printable(safe, sizeof(safe), sentence));
}

/*
 * Adds one end of a flow to the event under way, unless @flow is 0. Perfetto draws the arrow
 * forwards in time, and would drop one whose earlier end was marked as its last.
 */
static void put_flow(struct packets *packets, u64 flow)
{
	if (flow)
		proto_put_fixed64(&packets->draft, EVENT_FLOW, flow);
}

/* Returns the slice's lane, and leaves its packet open for more arguments. */
static u64 begin_slice(struct tracks *tracks, struct track *track, const struct context *context,
		       struct span span, const char *name, const char *category)
{
	u64 lane = tracks_book_lane(tracks, track, span.from, span.to);

	packets_begin_named(tracks->packets, span.from, TYPE_BEGIN, lane, name, category);
	if (context->key.pid)
		packets_put_number(tracks->packets, "pid", context->key.pid);
	if (context->count)
		packets_put_number(tracks->packets, "ctx", context->key.id);
	return lane;
}

/* Each late frame that is drawn starts a flow, whose id goes in @flows at the frame's index. */
static void draw_frames(struct tracks *tracks, const struct drawing *drawing, u64 *flows)
{
	struct packets *packets = tracks->packets;
	struct track *track = add_track(tracks, drawing->context, drawing->frames->span.from,
					"Frames",
					"Each frame from its first batch or marker to its end on the GPU");

	for (size_t i = 0; i < drawing->frame_count; i++) {
		const struct frame *frame = &drawing->frames[i];
		u64 lane;

		if ((frame->first && !frame->timed) || !frame->whole)
			continue;
		lane = begin_slice(tracks, track, drawing->context, frame->span,
				   surface_computes(drawing_main(drawing)) ? "iteration" :
				   frame->missed ? "late frame" : "frame", "gpu_frame");
		flows[i] = frame->missed ? packets_new_id(packets) : 0;
		put_flow(packets, flows[i]);
		packets_put_number(packets, "frame", i);
		if (frame->first) {
			packets_put_number(packets, "gpu_ns", frame->gpu_ns);
			packets_put_number(packets, "preempted_ns", frame->preempted_ns);
		}
		if (frame_on_judged_surface(frame))
			packets_put_number(packets, "missed", frame->missed);
		if (frame->cycles)
			packets_put_number(packets, "cycles", frame->cycles);
		if (frame->interval_ns)
			packets_put_number(packets, "frame_time_ns", frame->interval_ns);
		packets_finish(packets);
		packets_write_end(packets, frame->span.to, lane);
	}
}

/*
 * Marks where a cause begins on one thread's own track, and returns the flow from there, or 0.
 * A slice would have to nest among the thread's markers, so this is an instant.
 */
static u64 mark_thread(struct tracks *tracks, const struct threads *threads,
		       const struct reason *reason, s32 tid, const char *role)
{
	const struct thread *thread = threads_find(threads, tid);
	struct packets *packets = tracks->packets;
	struct span span = reason->witness.span;
	struct track *track;
	char name[64];
	u64 flow;

	if (tid <= 0 || !span.from)
		return 0;
	/* The thread may have been born during the wait that it caused. */
	if (thread && thread->state_count && thread->states->ns < span.to)
		span.from = max_t(u64, span.from, thread->states->ns);
	track = tracks_get(tracks, TRACKS_THREAD, input_thread_pid(tracks->input, tid), tid,
			   span.from);
	flow = packets_new_id(packets);
	snprintf(name, sizeof(name), "%s: %s", role, cause_table[reason->cause].name);
	packets_begin_named(packets, span.from, TYPE_INSTANT, track->lanes->uuid, name,
			    "gpu_cause");
	put_flow(packets, flow);
	packets_put_number(packets, "duration_ns", elapsed(span.from, span.to));
	put_why(packets, reason->sentence);
	packets_finish(packets);
	return flow;
}

static int by_start(const void *a, const void *b)
{
	return ORDER(((const struct batch *)a)->start, ((const struct batch *)b)->start);
}

/* For a context that held the GPU, that is the thread that queued its batch of the time. */
static s32 holding_thread(const struct witness *witness)
{
	const struct context *holder = witness->holder;
	size_t after;

	if (witness->holder_tid || !holder)
		return witness->holder_tid;
	after = SORTED_AFTER(holder->batches, holder->count,
			     &(struct batch){ .start = witness->span.to - 1 }, by_start);
	return after ? holder->batches[after - 1].tid : 0;
}

static void draw_hitches(struct tracks *tracks, const struct threads *threads,
			 const struct drawing *drawing, const u64 *frame_flows)
{
	struct packets *packets = tracks->packets;
	struct track *track = add_track(tracks, drawing->context, drawing->hitches->span.from,
					"Hitches",
					"Refreshes that showed no new frame, named by their main cause");

	for (size_t i = 0; i < drawing->hitch_count; i++) {
		const struct hitch *hitch = &drawing->hitches[i];
		const struct reason *reason = hitch->reasons;
		const struct witness *witness = &reason->witness;
		u64 thread_flow = mark_thread(tracks, threads, reason, witness->tid, "hitch");
		u64 holder_flow =
			mark_thread(tracks, threads, reason, holding_thread(witness), "holder");
		u64 lane = begin_slice(tracks, track, drawing->context, hitch->span,
				       cause_table[reason->cause].name, "gpu_hitch");

		put_flow(packets, frame_flows[hitch->frame]);
		put_flow(packets, thread_flow);
		put_flow(packets, holder_flow);
		packets_put_number(packets, "frame", hitch->frame);
		packets_put_number(packets, "missed", hitch->missed);
		packets_put_text(packets, "cause", cause_table[reason->cause].name);
		packets_put_number(packets, "cause_ns", reason->ns);
		put_why(packets, reason->sentence);
		packets_finish(packets);
		packets_write_end(packets, hitch->span.to, lane);
	}
}

static void draw_phases(struct tracks *tracks, const struct app *app)
{
	struct packets *packets = tracks->packets;
	struct track *track = add_track(tracks, app->context, app->leading->span.from, "Phases",
					"Stretches in which the app stands the same, named by its limit");

	for_each_in(phase, app->phases.all, app->phases.count) {
		const char *limit = limit_label(phase->standing.limit);
		char *range = phase_range(phase);
		u64 lane =
			begin_slice(tracks, track, app->context, phase->span, limit, "gpu_phase");

		packets_put_text(packets, "limit", limit);
		packets_put_text(packets, "range", range);
		put_why(packets, phase->sentence);
		packets_finish(packets);
		packets_write_end(packets, phase->span.to, lane);
		free(range);
	}
}

/* Where it is unknown how frames end, each batch only stands for one. */
static bool has_frame_times(const struct drawing *drawing)
{
	for_each_in(frame, drawing->frames, drawing->frame_count)
		if (frame->interval_ns)
			return drawing_main(drawing)->ends;
	return false;
}

void frame_tracks_draw(struct tracks *tracks, const struct threads *threads,
		       const struct drawings *drawings, const struct apps *apps)
{
	for_each_in(app, apps->all, apps->count)
		if (!app_is_backstage(app) &&
		    (app->phases.count > 1 || app->leading->standing.limit))
			draw_phases(tracks, app);
	for_each_in(drawing, drawings->all, drawings->count) {
		u64 *flows = xcalloc(drawing->frame_count, sizeof(*flows));

		if (has_frame_times(drawing))
			draw_frames(tracks, drawing, flows);
		if (drawing->hitch_count)
			draw_hitches(tracks, threads, drawing, flows);
		free(flows);
	}
}
