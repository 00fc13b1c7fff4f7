// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "formats/fault.h"
#include "render/perfetto/carry.h"
#include "render/perfetto/frame_tracks.h"
#include "render/perfetto/series_tracks.h"
#include "render/perfetto/writer.h"
#include "util/text.h"

#define NAME_SIZE (LABEL_LEN + QUALITY_TEXT_SIZE + 32)

/**
 * struct writer - a Perfetto trace being drawn
 * @input: what is drawn
 * @options: the user's
 * @original: the input if it is a Perfetto trace, whose own packets are kept; otherwise NULL
 * @packets: the output
 * @tracks: those so far
 * @group: Perfetto's standard GPU group
 * @series: the tracks of series
 * @error_ns: the error counter's value
 * @epoch: the latest that was marked
 * @unreliable: the latest verdict was that
 * @frequency: the latest in Hz, or 0 before the first
 * @last_ns: where the latest batch was drawn, for a loss that has no time of its own
 * @early_holes: by cause, such losses that came before any batch
 * @unfinished_ns: where the earliest batch was drawn that the trace ends before, or 0
 */
struct writer {
	const struct input *input;
	const struct timeline_options *options;
	const struct perfetto_facts *original;
	struct packets packets;
	struct tracks tracks;
	struct gpu_group group;
	struct series_tracks series;
	u32 error_ns;
	u32 epoch;
	bool unreliable;
	double frequency;
	u64 last_ns;
	struct item_hole early_holes[HOLE_CAUSES];
	u64 unfinished_ns;
};

static u64 global_track(struct writer *writer, enum track_kind kind)
{
	return tracks_get(&writer->tracks, kind, 0, 0, 0)->lanes->uuid;
}

static void begin_mark(struct writer *writer, u64 ns, const char *name)
{
	packets_begin_named(&writer->packets, ns, TYPE_INSTANT, global_track(writer, TRACKS_MARKS),
			    name, "gpu_mark");
}

static void put_identity(struct writer *writer, const struct adreno_tsync_batch *batch)
{
	packets_put_number(&writer->packets, "ctx", batch->ctx);
	packets_put_number(&writer->packets, "timestamp", batch->timestamp);
}

static const char *category_of(const struct track *track, const char *usual)
{
	return track->label && *track->label->category ? track->label->category : usual;
}

static bool is_placed(const struct adreno_tsync_batch *batch)
{
	return !(batch->quality & ADRENO_TSYNC_Q_NO_GPU_TIME) && batch->start_ns;
}

/* The last moment of a batch that the CPU saw */
static u64 last_seen_ns(const struct adreno_tsync_batch *batch)
{
	return batch->retired_ns ?: batch->submit_ns ?: batch->queued_ns;
}

/* Where it is drawn on the GPU's track, or 0 if nowhere */
static u64 drawn_at_ns(const struct adreno_tsync_batch *batch)
{
	return is_placed(batch) ? batch->start_ns : last_seen_ns(batch);
}

static void draw_queued(struct writer *writer, const struct adreno_tsync_batch *batch, u64 flow)
{
	struct track *track = tracks_get(&writer->tracks, TRACKS_THREAD, batch->pid, batch->tid,
					 batch->queued_ns);

	packets_begin_named(&writer->packets, batch->queued_ns, TYPE_INSTANT, track->lanes->uuid,
			    "GPU queue", "gpu_queue");
	if (flow)
		proto_put_fixed64(&writer->packets.draft, EVENT_FLOW, flow);
	if (flow && is_placed(batch))
		gpu_group_put_submission(&writer->group, flow);
	put_identity(writer, batch);
	packets_finish(&writer->packets);
}

/*
 * A batch waits until it starts. If its start is unknown, only the wait to be submitted is
 * drawn.
 */
static void draw_wait(struct writer *writer, const struct adreno_tsync_batch *batch,
		      const struct row *row)
{
	u64 from_ns = batch->queued_ns ?: batch->submit_ns;
	u64 to_ns = is_placed(batch) ? batch->start_ns : batch->submit_ns;
	const char *name = !is_placed(batch) ? "wait for submit" :
			   batch->quality & ADRENO_TSYNC_Q_DOUBTFUL ? "doubtful: wait" : "wait";
	struct track *track;
	u64 uuid;

	if (!from_ns || to_ns <= from_ns)
		return;
	track = tracks_get(&writer->tracks, TRACKS_WAIT, batch->pid, batch->ctx, from_ns);
	uuid = tracks_book_lane(&writer->tracks, track, from_ns, to_ns);
	packets_begin_named(&writer->packets, from_ns, TYPE_BEGIN, uuid, name, "gpu_wait");
	if (writer->options->gpu)
		put_identity(writer, batch);
	else
		packets_put_row(&writer->packets, row);
	packets_finish(&writer->packets);
	packets_write_end(&writer->packets, to_ns, uuid);
}

/* Perfetto colours a slice by its name, so doubt goes there. */
static void name_slice(char *to, const struct track *track, const struct adreno_tsync_batch *batch,
		       const struct row *row)
{
	const char *name = track->label ? track->label->name : *row->process ? row->process :
									       row->thread;

	if (!is_placed(batch)) {
		snprintf(to, NAME_SIZE, "time unknown: %s", row->quality);
		return;
	}
	if (batch->quality & ADRENO_TSYNC_Q_DOUBTFUL)
		to = stpcpy(to, "doubtful: ");
	if (*name)
		stpcpy(to, name);
	else
		*text_decimal(stpcpy(to, "ctx "), batch->ctx) = '\0';
}

/* A batch with no GPU time is a point where the CPU last saw it, never a slice. */
static void draw_on_gpu(struct writer *writer, const struct adreno_tsync_batch *batch,
			const struct row *row, u64 flow)
{
	bool placed = is_placed(batch);
	u64 from_ns = drawn_at_ns(batch);
	struct track *track =
		tracks_get(&writer->tracks, TRACKS_GPU, batch->pid, batch->ctx, from_ns);
	u64 uuid = placed ? tracks_book_lane(&writer->tracks, track, from_ns, batch->end_ns) :
			    track->lanes->uuid;
	char name[NAME_SIZE];

	name_slice(name, track, batch, row);
	packets_begin_named(&writer->packets, from_ns, placed ? TYPE_BEGIN : TYPE_INSTANT, uuid,
			    name, placed ? category_of(track, "gpu") : "gpu_unknown");
	if (flow)
		proto_put_fixed64(&writer->packets.draft, EVENT_LAST_FLOW, flow);
	packets_put_row(&writer->packets, row);
	packets_finish(&writer->packets);
	if (!placed)
		return;
	packets_write_end(&writer->packets, batch->end_ns, uuid);

	if (!track->gpu_context)
		track->gpu_context = gpu_group_add_context(&writer->group, batch->pid);
	gpu_group_draw_batch(&writer->group, batch, row, track->gpu_context,
			     flow ?: packets_new_id(&writer->packets));

	/*
	 * To save packets, the bound's counter falls only by a quarter or more. It is never
	 * too low.
	 */
	if (batch->error_ns > writer->error_ns ||
	    batch->error_ns < writer->error_ns - writer->error_ns / 4) {
		writer->error_ns = batch->error_ns;
		packets_write_counter(&writer->packets, from_ns, global_track(writer, TRACKS_ERROR),
				      batch->error_ns);
	}
}

static void mark_trouble(struct writer *writer, const struct adreno_tsync_batch *batch)
{
	u32 explained = ADRENO_TSYNC_Q_CUT_SHORT | ADRENO_TSYNC_Q_EVENTS_LOST |
			ADRENO_TSYNC_Q_FAULTED;

	if (!(batch->quality & ADRENO_TSYNC_Q_NEVER_RETIRED) || batch->quality & explained)
		return;
	begin_mark(writer, last_seen_ns(batch), "never retired");
	put_identity(writer, batch);
	packets_finish(&writer->packets);
}

static void put_known(struct writer *writer, const char *name, s64 value)
{
	if (value)
		packets_put_number(&writer->packets, name, value);
}

/* A mark where it was reported, and a slice for as much of the stop as is known */
static void draw_fault(void *data, const struct adreno_tsync_fault *fault)
{
	struct writer *writer = data;
	struct track *track = tracks_get(&writer->tracks, TRACKS_FAULTS, 0, 0, 0);
	struct span span = fault_span(fault);
	u64 uuid = tracks_book_lane(&writer->tracks, track, span.from, span.to);

	begin_mark(writer, fault_time(fault), "fault");
	put_known(writer, "ctx", fault->ctx);
	put_known(writer, "timestamp", fault->timestamp);
	packets_finish(&writer->packets);

	packets_begin_named(&writer->packets, span.from, TYPE_BEGIN, uuid, "GPU stopped", "gpu_fault");
	put_known(writer, "ctx", fault->ctx);
	put_known(writer, "timestamp", fault->timestamp);
	put_known(writer, "pid", fault->pid);
	put_known(writer, "fault_ns", fault->fault_ns);
	put_known(writer, "began_ns", fault->began_ns);
	put_known(writer, "resumed_ns", fault->resumed_ns);
	packets_finish(&writer->packets);
	packets_write_end(&writer->packets, span.to, uuid);
}

static void draw_hole(void *data, const struct item_hole *hole)
{
	const struct adreno_tsync_lost *lost = &hole->lost;
	struct writer *writer = data;
	u64 ns = lost->from_ns ?: lost->to_ns ?: writer->last_ns;
	char name[NAME_SIZE];

	if (!ns) {
		struct item_hole *early = &writer->early_holes[hole_cause(hole)];
		struct adreno_tsync_lost before = early->lost;

		*early = *hole;
		early->lost.events += before.events;
		early->lost.batches += before.batches;
		early->lost.cpu = -1;
		return;
	}
	snprintf(name, sizeof(name), "lost (%s)", word_for(where_words, lost->where));
	begin_mark(writer, ns, name);
	if (hole_cause(hole) != lost->where)
		packets_put_text(&writer->packets, "cause", hole_meaning(hole_cause(hole))->name);
	put_known(writer, "ctx", hole->ctx);
	put_known(writer, "events", lost->events);
	put_known(writer, "written", hole->written);
	put_known(writer, "batches", lost->batches);
	if (lost->cpu >= 0)
		packets_put_number(&writer->packets, "cpu", lost->cpu);
	put_known(writer, "duration_ns", elapsed(ns, lost->to_ns));
	put_known(writer, "time_unknown", !lost->from_ns && !lost->to_ns);
	put_known(writer, "end_unknown", lost->from_ns && !lost->to_ns);
	packets_finish(&writer->packets);
}

/* So that a report on the timeline knows what a report on its input would have known */
static void mark_shortfalls(struct writer *writer, const struct input_totals *totals)
{
	if (input_info(writer->input)->cut_short && writer->last_ns) {
		begin_mark(writer, writer->last_ns, MARK_CUT_SHORT);
		packets_finish(&writer->packets);
	}
	if (elapsed(writer->unfinished_ns ?: TSYNC_NEVER, totals->recorded.to) >= OVERDUE_NS) {
		begin_mark(writer, totals->recorded.to, MARK_END);
		packets_finish(&writer->packets);
	}
}

static void draw_batch(void *data, const struct adreno_tsync_batch *batch)
{
	struct writer *writer = data;
	const struct timeline_options *options = writer->options;
	bool shifted = input_info(writer->input)->timeline_clock == TRACE_CLOCK_BOOT;
	u64 gpu_ns = drawn_at_ns(batch), flow = 0;
	bool is_first = !writer->last_ns;
	struct row row;

	row_fill(&row, writer->input, batch, shifted ? batch->boot_offset_ns : 0);
	if (options->cpu && batch->queued_ns && batch->tid > 0) {
		if (options->gpu && gpu_ns >= batch->queued_ns)
			flow = packets_new_id(&writer->packets);
		draw_queued(writer, batch, flow);
	}
	if (options->cpu)
		draw_wait(writer, batch, &row);
	if (options->gpu && gpu_ns)
		draw_on_gpu(writer, batch, &row, flow);
	mark_trouble(writer, batch);
	if (batch->quality & ADRENO_TSYNC_Q_CUT_SHORT)
		writer->unfinished_ns = min_t(u64, writer->unfinished_ns ?: gpu_ns, gpu_ns);
	if (!gpu_ns)
		return;
	writer->last_ns = gpu_ns;
	for (int cause = 0; is_first && cause < HOLE_CAUSES; cause++)
		if (writer->early_holes[cause].lost.where)
			draw_hole(writer, &writer->early_holes[cause]);
}

static void draw_clock(void *data, const struct adreno_tsync_clock *clock)
{
	bool unreliable = clock->state == ADRENO_TSYNC_STATE_UNRELIABLE;
	struct writer *writer = data;
	char name[NAME_SIZE];

	if (!clock->sample_ns)
		return;
	if (clock->epoch != writer->epoch) {
		snprintf(name, sizeof(name), "epoch %u (%s)", clock->epoch,
			 word_for(cause_words, clock->cause));
		begin_mark(writer, clock->sample_ns, name);
		packets_put_number(&writer->packets, "epoch", clock->epoch);
		packets_put_number(&writer->packets, "step_ns", clock->step_ns);
		packets_finish(&writer->packets);
	}
	if (unreliable != writer->unreliable) {
		snprintf(name, sizeof(name), "clock %s (%s)", word_for(state_words, clock->state),
			 word_for(reason_words, clock->reason));
		begin_mark(writer, clock->sample_ns, name);
		packets_finish(&writer->packets);
	}
	writer->epoch = clock->epoch;
	writer->unreliable = unreliable;
}

static void carry_over(struct writer *writer, const struct point *point)
{
	if (point->series->id == SERIES_FREQUENCY && !writer->frequency)
		carry_first_frequency(&writer->packets, point);
	/* Perfetto drops the memory of a process that it has not yet heard of. */
	if (point->series->id == SERIES_MEMORY && point->item->pid > 0)
		tracks_get(&writer->tracks, TRACKS_PROCESS, point->item->pid, 0, point->ns);
	carry_point(&writer->packets, point);
}

static void draw_point(void *data, const struct point *point)
{
	struct writer *writer = data;
	const struct series *series = point->series;
	bool needs_track;

	if (!writer->original && !series->from)
		carry_over(writer, point);
	/* What Perfetto understands it draws by itself, from the original or as carried over. */
	needs_track = writer->options->gpu && !carry_is_understood(series) &&
		      !gpu_group_draw_point(&writer->group, point);

	/* The frequency always has a track of ours too, in Hz. KGSL reports each change twice. */
	if (series->id == SERIES_FREQUENCY) {
		double hz = isnan(point->value) ? 0 : point->value;

		needs_track = writer->options->gpu && hz != writer->frequency;
		writer->frequency = hz;
	}
	if (needs_track)
		series_tracks_draw(&writer->series, point);
}

static void draw_stage(void *data, u64 ns, const struct item_stage *stage)
{
	struct writer *writer = data;
	struct track *track = tracks_get(&writer->tracks, TRACKS_STAGES, stage->pid, 0, ns);
	u64 uuid = tracks_book_lane(&writer->tracks, track, ns, ns + stage->duration_ns);
	char name[sizeof(stage->name)];

	text_printable(name, sizeof(name), *stage->name ? stage->name : "stage");
	packets_begin_named(&writer->packets, ns, TYPE_BEGIN, uuid, name, "gpu_stage");
	packets_finish(&writer->packets);
	packets_write_end(&writer->packets, ns + stage->duration_ns, uuid);
}

static void take_sched(void *data, const struct item *item)
{
	carry_sched(&((struct writer *)data)->packets, item);
}

static void take_thread(void *data, s32 tid, const struct life *life)
{
	struct writer *writer = data;
	struct item_name name = { .pid = life->pid };

	/* Perfetto is told of each thread once, so it hears of an id's last life. */
	if (!life->pid || life->name != input_thread_name(writer->input, tid))
		return;
	if (tid == life->pid) {
		text_copy(name.name, sizeof(name.name), input_process_name(writer->input, tid),
			  sizeof(name.name));
		carry_name(&writer->packets, &name);
	}
	name.tid = tid;
	text_copy(name.name, sizeof(name.name), life->name, sizeof(name.name));
	carry_name(&writer->packets, &name);
}

/*
 * A trace of our own names its true clock if Perfetto has an id for that and there are
 * no scheduling events. Otherwise it says BOOTTIME, which is what Perfetto expects.
 */
static enum trace_clock stand_alone_clock(const struct input_info *info)
{
	bool has_id = info->timeline_clock == TRACE_CLOCK_MONO ||
		      info->timeline_clock == TRACE_CLOCK_MONO_RAW;

	return has_id && !info->items[ITEM_SWITCH] && !info->items[ITEM_WAKING] ?
	       info->timeline_clock : TRACE_CLOCK_BOOT;
}

/* The replay that draws the batches also loads the timeline in which their frames are found. */
static char *draw_with_frames(struct writer *writer, struct input *input,
			      const struct input_sink *sink, struct input_totals *totals)
{
	struct timeline timeline;
	struct pacing pacing;
	struct apps apps;
	char *error = timeline_load(&timeline, input, &(struct timeline_request){ .also = sink });

	if (error)
		return error;
	*totals = timeline.totals;
	mark_shortfalls(writer, totals);
	error = pacing_find(&pacing, &timeline, writer->options->frames);
	if (!error) {
		apps_find(&apps, &timeline, &pacing, &(struct selection){}, true);
		frame_tracks_draw(&writer->tracks, &timeline.threads, &pacing.drawings, &apps);
		apps_free(&apps);
		pacing_free(&pacing);
	}
	timeline_free(&timeline);
	return error;
}

char *write_timeline(struct input *input, FILE *file, struct timeline_options *options,
		     struct input_totals *totals)
{
	const struct perfetto_facts *original = input_perfetto(input);
	const struct input_info *info = input_info(input);
	const struct perfetto_facts own = {
		.free_sequence = OUR_FIRST_SEQUENCE,
		.primary_clock = stand_alone_clock(info),
	}, *facts = original ?: &own;
	struct writer writer = {
		.input = input,
		.options = options,
		.original = original,
		.packets = {
			.file = file,
			.sequence = facts->free_sequence,
			.clock = facts->primary_clock,
			.to_clock = &facts->boot_to_primary,
		},
		.tracks = { input, &writer.packets, &options->labels, NULL },
		.group = { .packets = &writer.packets },
		.series = { &writer.tracks, &writer.group, NULL },
	};
	const struct input_sink sink = {
		.batch = draw_batch,
		.clock = draw_clock,
		.lost = draw_hole,
		.fault = draw_fault,
		.point = draw_point,
		.sched = original ? NULL : take_sched,
		.stage = original || !options->gpu ? NULL : draw_stage,
		.data = &writer,
	};
	char *error = NULL;

	/* Ours go first: Perfetto sorts a long trace as it reads, and drops what comes late. */
	input_copy(input, file, 0, facts->insert_at);
	if (!original)
		packets_write_clock(&writer.packets,
				    info->items[ITEM_SERIES] || info->kgsl[KGSL_POWER]);
	packets_start(&writer.packets);
	gpu_group_declare_submission(&writer.group);
	if (!original)
		input_lives(input, true, take_thread, &writer);
	if (options->frames) {
		error = draw_with_frames(&writer, input, &sink, totals);
	} else {
		input_replay(input, &sink, totals);
		mark_shortfalls(&writer, totals);
	}
	series_tracks_finish(&writer.series);
	input_copy(input, file, facts->insert_at, facts->whole_size);

	labels_warn_unused(&options->labels);
	tracks_free(&writer.tracks);
	return error;
}
