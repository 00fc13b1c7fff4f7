// SPDX-License-Identifier: GPL-2.0
#include "convert/timeline.h"
#include "convert/tracks.h"
#include "util/text.h"

#define NAME_SIZE (LABEL_LEN + QUALITY_TEXT_SIZE + 32)

/**
 * struct timeline - a Perfetto trace being drawn
 * @input: what is drawn
 * @options: the user's
 * @packets: the output
 * @tracks: those so far
 * @error_ns: the error counter's value
 * @epoch: the latest that was marked
 * @unreliable: the latest verdict was that
 * @frequency: the frequency counter's value, which KGSL reports twice
 * @last_ns: where the latest batch was drawn, for a loss that has no time of its own
 * @early_loss: such a loss that came before any batch
 */
struct timeline {
	const struct input *input;
	const struct timeline_options *options;
	struct packets packets;
	struct tracks tracks;
	u32 error_ns;
	u32 epoch;
	bool unreliable;
	u64 frequency;
	u64 last_ns;
	struct adreno_tsync_lost early_loss;
};

static void begin_named(struct timeline *timeline, u64 ns, u32 type, u64 uuid, const char *name,
			const char *category)
{
	packets_begin_event(&timeline->packets, ns, type, uuid);
	proto_put_string(&timeline->packets.draft, EVENT_NAME, name);
	proto_put_string(&timeline->packets.draft, EVENT_CATEGORY, category);
}

static void write_end(struct timeline *timeline, u64 ns, u64 uuid)
{
	packets_begin_event(&timeline->packets, ns, TYPE_END, uuid);
	packets_finish(&timeline->packets);
}

static u64 global_track(struct timeline *timeline, enum track_kind kind)
{
	return tracks_get(&timeline->tracks, kind, 0, 0)->lanes->uuid;
}

static void begin_mark(struct timeline *timeline, u64 ns, const char *name)
{
	begin_named(timeline, ns, TYPE_INSTANT, global_track(timeline, TRACKS_MARKS), name,
		    "gpu_mark");
}

static void write_counter(struct timeline *timeline, enum track_kind kind, u64 ns, double value)
{
	packets_begin_event(&timeline->packets, ns, TYPE_COUNTER, global_track(timeline, kind));
	proto_put_double(&timeline->packets.draft, EVENT_DOUBLE_VALUE, value);
	packets_finish(&timeline->packets);
}

static void put_identity(struct timeline *timeline, const struct adreno_tsync_batch *batch)
{
	packets_put_number(&timeline->packets, "ctx", batch->ctx);
	packets_put_number(&timeline->packets, "timestamp", batch->timestamp);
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

static void draw_queued(struct timeline *timeline, const struct adreno_tsync_batch *batch, u64 flow)
{
	struct track *track = tracks_get(&timeline->tracks, TRACKS_THREAD, batch->pid, batch->tid);

	begin_named(timeline, batch->queued_ns, TYPE_INSTANT, track->lanes->uuid, "GPU queue",
		    "gpu_queue");
	if (flow)
		proto_put_fixed64(&timeline->packets.draft, EVENT_FLOW, flow);
	put_identity(timeline, batch);
	packets_finish(&timeline->packets);
}

/* With no start time, all that is known to have been a wait is the time to the submission. */
static void draw_wait(struct timeline *timeline, const struct adreno_tsync_batch *batch,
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
	track = tracks_get(&timeline->tracks, TRACKS_WAIT, batch->pid, batch->ctx);
	uuid = tracks_book_lane(&timeline->tracks, track, from_ns, to_ns);
	begin_named(timeline, from_ns, TYPE_BEGIN, uuid, name, "gpu_wait");
	if (timeline->options->gpu)
		put_identity(timeline, batch);
	else
		packets_put_row(&timeline->packets, row);
	packets_finish(&timeline->packets);
	write_end(timeline, to_ns, uuid);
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
static void draw_on_gpu(struct timeline *timeline, const struct adreno_tsync_batch *batch,
			const struct row *row, u64 flow)
{
	struct track *track = tracks_get(&timeline->tracks, TRACKS_GPU, batch->pid, batch->ctx);
	bool placed = is_placed(batch);
	u64 from_ns = placed ? batch->start_ns : last_seen_ns(batch);
	u64 uuid = placed ? tracks_book_lane(&timeline->tracks, track, from_ns, batch->end_ns) :
			    track->lanes->uuid;
	char name[NAME_SIZE];

	name_slice(name, track, batch, row);
	begin_named(timeline, from_ns, placed ? TYPE_BEGIN : TYPE_INSTANT, uuid, name,
		    placed ? category_of(track, "gpu") : "gpu_unknown");
	if (flow)
		proto_put_fixed64(&timeline->packets.draft, EVENT_LAST_FLOW, flow);
	packets_put_row(&timeline->packets, row);
	packets_finish(&timeline->packets);
	if (!placed)
		return;
	write_end(timeline, batch->end_ns, uuid);

	/* It follows a rise at once, and a fall only when that is worth a packet. */
	if (batch->error_ns > timeline->error_ns ||
	    batch->error_ns < timeline->error_ns - timeline->error_ns / 4) {
		timeline->error_ns = batch->error_ns;
		write_counter(timeline, TRACKS_ERROR, from_ns, batch->error_ns);
	}
}

static void mark_trouble(struct timeline *timeline, const struct adreno_tsync_batch *batch)
{
	u32 benign = ADRENO_TSYNC_Q_CUT_SHORT | ADRENO_TSYNC_Q_EVENTS_LOST;

	if (batch->quality & ADRENO_TSYNC_Q_FAULTED)
		begin_mark(timeline, last_seen_ns(batch), "fault");
	else if (batch->quality & ADRENO_TSYNC_Q_NEVER_RETIRED && !(batch->quality & benign))
		begin_mark(timeline, last_seen_ns(batch), "never retired");
	else
		return;
	put_identity(timeline, batch);
	packets_finish(&timeline->packets);
}

static void draw_lost(void *data, const struct adreno_tsync_lost *lost)
{
	struct timeline *timeline = data;
	u64 ns = lost->from_ns ?: lost->to_ns ?: timeline->last_ns;
	char name[NAME_SIZE];

	if (!ns) {
		timeline->early_loss.where = lost->where;
		timeline->early_loss.events += lost->events;
		timeline->early_loss.batches += lost->batches;
		timeline->early_loss.cpu = -1;
		return;
	}
	snprintf(name, sizeof(name), "lost (%s)", word_for(where_words, lost->where));
	begin_mark(timeline, ns, name);
	if (lost->events)
		packets_put_number(&timeline->packets, "events", lost->events);
	if (lost->batches)
		packets_put_number(&timeline->packets, "batches", lost->batches);
	if (lost->cpu >= 0)
		packets_put_number(&timeline->packets, "cpu", lost->cpu);
	if (lost->to_ns > ns)
		packets_put_number(&timeline->packets, "duration_ns", lost->to_ns - ns);
	packets_finish(&timeline->packets);
}

static void draw_batch(void *data, const struct adreno_tsync_batch *batch)
{
	struct timeline *timeline = data;
	const struct timeline_options *options = timeline->options;
	bool shifted = input_info(timeline->input)->timeline_clock == TRACE_CLOCK_BOOT;
	u64 gpu_ns = is_placed(batch) ? batch->start_ns : last_seen_ns(batch), flow = 0;
	struct row row;

	row_fill(&row, timeline->input, batch, shifted ? batch->boot_offset_ns : 0);
	if (options->cpu && batch->queued_ns && batch->tid > 0) {
		if (options->gpu && gpu_ns >= batch->queued_ns)
			flow = packets_new_id(&timeline->packets);
		draw_queued(timeline, batch, flow);
	}
	if (options->cpu)
		draw_wait(timeline, batch, &row);
	if (options->gpu && gpu_ns)
		draw_on_gpu(timeline, batch, &row, flow);
	mark_trouble(timeline, batch);
	timeline->last_ns = gpu_ns;
	if (timeline->early_loss.where && gpu_ns) {
		draw_lost(timeline, &timeline->early_loss);
		timeline->early_loss.where = 0;
	}
}

static void draw_clock(void *data, const struct adreno_tsync_clock *clock)
{
	bool unreliable = clock->state == ADRENO_TSYNC_STATE_UNRELIABLE;
	struct timeline *timeline = data;
	char name[NAME_SIZE];

	if (!clock->sample_ns)
		return;
	if (clock->epoch != timeline->epoch) {
		snprintf(name, sizeof(name), "epoch %u (%s)", clock->epoch,
			 word_for(cause_words, clock->cause));
		begin_mark(timeline, clock->sample_ns, name);
		packets_put_number(&timeline->packets, "epoch", clock->epoch);
		packets_put_number(&timeline->packets, "step_ns", clock->step_ns);
		packets_finish(&timeline->packets);
	}
	if (unreliable != timeline->unreliable) {
		snprintf(name, sizeof(name), "clock %s (%s)", word_for(state_words, clock->state),
			 word_for(reason_words, clock->reason));
		begin_mark(timeline, clock->sample_ns, name);
		packets_finish(&timeline->packets);
	}
	timeline->epoch = clock->epoch;
	timeline->unreliable = unreliable;
}

static int power_level(u64 state)
{
	const char *name = word_for(power_words, state);

	if (state == TSYNC_KGSL_ACTIVE)
		return 3;
	if (state == TSYNC_KGSL_NAP)
		return 2;
	return strcmp(name, "SLUMBER") && strcmp(name, "SUSPEND") && strcmp(name, "SLEEP");
}

static void draw_counter(void *data, u64 ns, const struct item_counter *counter)
{
	struct timeline *timeline = data;

	if (counter->kind == COUNTER_FREQUENCY && counter->value != timeline->frequency) {
		timeline->frequency = counter->value;
		write_counter(timeline, TRACKS_FREQUENCY, ns, 1000.0 * counter->value);
	} else if (counter->kind == COUNTER_POWER) {
		write_counter(timeline, TRACKS_POWER, ns, power_level(counter->value));
	} else if (counter->kind == COUNTER_BUSY && counter->total) {
		write_counter(timeline, TRACKS_BUSY, ns, 100.0 * counter->value / counter->total);
	}
}

static void draw_stage(void *data, u64 ns, const struct item_stage *stage)
{
	struct timeline *timeline = data;
	struct track *track = tracks_get(&timeline->tracks, TRACKS_STAGES, stage->pid, 0);
	u64 uuid = tracks_book_lane(&timeline->tracks, track, ns, ns + stage->duration_ns);
	char name[sizeof(stage->name)];

	text_printable(name, sizeof(name), *stage->name ? stage->name : "stage");
	begin_named(timeline, ns, TYPE_BEGIN, uuid, name, "gpu_stage");
	packets_finish(&timeline->packets);
	write_end(timeline, ns + stage->duration_ns, uuid);
}

static void carry_sched(void *data, const struct item *item)
{
	packets_write_sched(&((struct timeline *)data)->packets, item);
}

/* A process that only its main thread names gets that name. */
static void carry_name(void *data, const struct item *item)
{
	struct timeline *timeline = data;
	struct item_name name = item->name;

	if (!name.tid || !name.pid)
		return;
	if (name.tid == name.pid) {
		struct item_name process = { .pid = name.pid };

		text_copy(process.name, sizeof(process.name),
			  input_process_name(timeline->input, name.pid), sizeof(process.name));
		packets_write_name(&timeline->packets, &process);
	}
	packets_write_name(&timeline->packets, &name);
}

/* Perfetto has no id for other clocks, and takes scheduling events to be in BOOTTIME. */
static enum trace_clock stand_alone_clock(const struct input_info *info)
{
	bool has_id = info->timeline_clock == TRACE_CLOCK_MONO ||
		      info->timeline_clock == TRACE_CLOCK_MONO_RAW;

	return has_id && !info->items[ITEM_SWITCH] && !info->items[ITEM_WAKING] ?
	       info->timeline_clock : TRACE_CLOCK_BOOT;
}

void write_timeline(struct input *input, FILE *file, struct timeline_options *options,
		    struct input_totals *totals)
{
	const struct perfetto_facts *original = input_perfetto(input);
	const struct perfetto_facts own = {
		.free_sequence = OUR_FIRST_SEQUENCE,
		.primary_clock = stand_alone_clock(input_info(input)),
	}, *facts = original ?: &own;
	struct timeline timeline = {
		.input = input,
		.options = options,
		.packets = {
			.file = file,
			.sequence = facts->free_sequence,
			.clock = facts->primary_clock,
			.to_clock = &facts->boot_to_primary,
		},
		.tracks = { input, &timeline.packets, &options->labels, NULL },
	};
	const struct input_sink sink = {
		.batch = draw_batch,
		.clock = draw_clock,
		.lost = draw_lost,
		.counter = options->gpu ? draw_counter : NULL,
		.sched = original ? NULL : carry_sched,
		.stage = original || !options->gpu ? NULL : draw_stage,
		.data = &timeline,
	};

	if (facts->free_sequence != OUR_FIRST_SEQUENCE)
		warning("%s was converted before, so it will show these tracks twice",
			input_info(input)->name);

	/* Ours go first: Perfetto sorts a long trace as it reads, and drops what comes late. */
	input_copy(input, file, 0, facts->insert_at);
	packets_start(&timeline.packets, !original);
	if (!original)
		input_names(input, carry_name, &timeline);
	input_replay(input, &sink, totals);
	input_copy(input, file, facts->insert_at, facts->whole_size);

	labels_warn_unused(&options->labels);
	tracks_free(&timeline.tracks);
}
