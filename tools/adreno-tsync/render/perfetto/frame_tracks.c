// SPDX-License-Identifier: GPL-2.0
#include "analysis/limits/limit_words.h"
#include "render/perfetto/frame_tracks.h"
#include "util/text.h"

static struct track *add_track(struct tracks *tracks, const struct context *context,
			       const char *what, const char *description)
{
	char name[32];

	if (context->count)
		snprintf(name, sizeof(name), "%s ctx %u", what, context->key.id);
	else
		snprintf(name, sizeof(name), "%s", what);
	return tracks_add(tracks, context->key.pid,
			  &(struct track_look){ name, NULL, description });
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

static void draw_frames(struct tracks *tracks, const struct drawing *drawing)
{
	struct packets *packets = tracks->packets;
	struct track *track = add_track(tracks, drawing->context, "Frames",
					"Each frame from its first batch or marker to its end on the GPU");

	for (size_t i = 0; i < drawing->frame_count; i++) {
		const struct frame *frame = &drawing->frames[i];
		u64 lane;

		if ((frame->first && !frame->timed) || !frame->whole)
			continue;
		lane = begin_slice(tracks, track, drawing->context, frame->span,
				   surface_computes(drawing_main(drawing)) ? "iteration" :
				   frame->missed ? "late frame" : "frame", "gpu_frame");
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

static void draw_hitches(struct tracks *tracks, const struct drawing *drawing)
{
	struct packets *packets = tracks->packets;
	struct track *track = add_track(tracks, drawing->context, "Hitches",
					"Refreshes that showed no new frame, named by their main cause");

	for (size_t i = 0; i < drawing->hitch_count; i++) {
		const struct hitch *hitch = &drawing->hitches[i];
		char why[512];
		u64 lane;

		lane = begin_slice(tracks, track, drawing->context, hitch->span,
				   cause_table[hitch->reasons->cause].name, "gpu_hitch");
		packets_put_number(packets, "frame", hitch->frame);
		packets_put_number(packets, "missed", hitch->missed);
		packets_put_text(packets, "cause", cause_table[hitch->reasons->cause].name);
		packets_put_number(packets, "cause_ns", hitch->reasons->ns);
		packets_put_text(packets, "why",
				 text_printable(why, sizeof(why), hitch->reasons->sentence));
		packets_finish(packets);
		packets_write_end(packets, hitch->span.to, lane);
	}
}

static void draw_phases(struct tracks *tracks, const struct app *app)
{
	struct packets *packets = tracks->packets;
	struct track *track = add_track(tracks, app->context, "Phases",
					"Stretches in which the app stands the same, named by its limit");

	for_each_in(phase, app->phases.all, app->phases.count) {
		const char *limit = limit_names[phase->standing.limit].key ?: "unknown";
		char *range = phase_range(phase), why[512];
		u64 lane =
			begin_slice(tracks, track, app->context, phase->span, limit, "gpu_phase");

		packets_put_text(packets, "limit", limit);
		packets_put_text(packets, "range", range);
		packets_put_text(packets, "why", text_printable(why, sizeof(why), phase->sentence));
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

void frame_tracks_draw(struct tracks *tracks, const struct drawings *drawings,
		       const struct apps *apps)
{
	for_each_in(app, apps->all, apps->count)
		if (!app_is_backstage(app) &&
		    (app->phases.count > 1 || app->leading->standing.limit))
			draw_phases(tracks, app);
	for_each_in(drawing, drawings->all, drawings->count) {
		if (has_frame_times(drawing))
			draw_frames(tracks, drawing);
		if (drawing->hitch_count)
			draw_hitches(tracks, drawing);
	}
}
