// SPDX-License-Identifier: GPL-2.0
/*
 * Items that are stamped by their packet and not by ftrace: render stages, FrameTimeline's
 * frames, track events, and the GPU's memory and frequency. A packet can be in any clock, and
 * the snapshot in force at its time can come later in the file. So these items wait in a spool
 * of their own, with their clock in place of a CPU, until the whole trace has been read.
 */
#include "formats/known_markers.h"
#include "sources/bytes/spool.h"
#include "sources/perfetto/perfetto_reader.h"
#include "util/text.h"

/* A few frames of each layer are open at once. Beyond this, the oldest will never end. */
#define MAX_OPEN_FRAMES 4096

void perfetto_add_stamped(struct perfetto_reader *reader, struct item *item)
{
	/*
	 * SurfaceFlinger stamps a frame whose time it does not know with -1, or with nearly
	 * 2^63.
	 */
	if (reader->packet.ns >= MAX_NS)
		return;
	if (!reader->stamped)
		reader->stamped = spool_new();
	item->ns = reader->packet.ns;
	item->cpu = perfetto_use_clock(reader);
	spool_add(reader->stamped, item);
}

static void add_series(struct perfetto_reader *reader, const struct item_series *series)
{
	struct item item = { .type = ITEM_SERIES, .series = *series };

	perfetto_add_stamped(reader, &item);
}

static bool is_false(const u64 *values, u32 present, u32 number)
{
	return present & 1U << number && !values[number];
}

/* @values and the bits of @present begin at the frame's OUTCOME_PRESENT_TYPE. */
static void read_outcome(const u64 *values, u32 present, struct item_series *to)
{
	to->numbers[FRAME_JANK_TYPE] = values[OUTCOME_JANK_TYPE];
	to->numbers[FRAME_PRESENT_TYPE] = values[OUTCOME_PRESENT_TYPE] & FRAME_PRESENT_MASK;
	if (is_false(values, present, OUTCOME_ON_TIME))
		to->numbers[FRAME_PRESENT_TYPE] |= FRAME_FINISHED_LATE;
	if (values[OUTCOME_PREDICTION] > PREDICTION_VALID)
		to->numbers[FRAME_PRESENT_TYPE] |= FRAME_PLAN_EXPIRED;
}

static void read_display_frame(struct proto frame, struct item_series *to)
{
	u64 values[DISPLAY_FRAME_OUTCOME + OUTCOME_PREDICTION + 1] = {};
	u32 present = proto_values(frame, values, ARRAY_SIZE(values));

	to->key = values[FRAME_FIELD_COOKIE];
	to->pid = values[DISPLAY_FRAME_PID];
	to->numbers[FRAME_TOKEN] = values[FRAME_FIELD_TOKEN];
	to->numbers[FRAME_DISPLAY_TOKEN] = values[FRAME_FIELD_TOKEN];
	read_outcome(values + DISPLAY_FRAME_OUTCOME, present >> DISPLAY_FRAME_OUTCOME, to);
}

static void read_app_frame(struct proto frame, struct item_series *to)
{
	struct proto layer = proto_field(frame, APP_FRAME_LAYER);
	u64 values[APP_FRAME_IS_BUFFER + 1] = {};
	u32 present = proto_values(frame, values, ARRAY_SIZE(values));

	to->key = values[FRAME_FIELD_COOKIE];
	to->pid = values[APP_FRAME_PID];
	to->numbers[FRAME_TOKEN] = values[FRAME_FIELD_TOKEN];
	to->numbers[FRAME_DISPLAY_TOKEN] = values[APP_FRAME_DISPLAY_TOKEN];
	read_outcome(values + APP_FRAME_OUTCOME, present >> APP_FRAME_OUTCOME, to);
	if (is_false(values, present, APP_FRAME_IS_BUFFER))
		to->numbers[FRAME_PRESENT_TYPE] |= FRAME_NO_BUFFER;
	layer_name_copy(to->text, (const char *)layer.data, layer.size);
	/* Only a display frame may have no text. */
	if (!*to->text)
		strcpy(to->text, "unnamed layer");
}

void perfetto_read_frame(struct perfetto_reader *reader, struct proto event)
{
	while (proto_next(&event)) {
		struct item_series series = { .id = SERIES_FRAME_ACTUAL, .edge = EDGE_BEGIN };

		if (event.number == FRAME_EVENT_DISPLAY_PLANNED ||
		    event.number == FRAME_EVENT_APP_PLANNED)
			series.id = SERIES_FRAME_PLANNED;
		switch (event.number) {
		case FRAME_EVENT_DISPLAY_PLANNED:
		case FRAME_EVENT_DISPLAY_ACTUAL:
			read_display_frame(proto_enter(&event), &series);
			break;
		case FRAME_EVENT_APP_PLANNED:
		case FRAME_EVENT_APP_ACTUAL:
			read_app_frame(proto_enter(&event), &series);
			break;
		case FRAME_EVENT_END:
			series.edge = EDGE_END;
			series.key = proto_field(proto_enter(&event), FRAME_FIELD_COOKIE).value;
			break;
		default:
			continue;
		}
		add_series(reader, &series);
	}
}

void perfetto_read_gpu_memory(struct perfetto_reader *reader, struct proto event)
{
	add_series(reader, &(struct item_series){
		.id = SERIES_MEMORY,
		.pid = proto_field(event, GPU_MEMORY_PID).value,
		.numbers = { proto_field(event, GPU_MEMORY_SIZE).value },
	});
}

void perfetto_read_gpu_frequency(struct perfetto_reader *reader, struct proto event)
{
	add_series(reader, &(struct item_series){
		.id = SERIES_FREQUENCY,
		.numbers = { (u32)proto_field(event, GPU_FREQUENCY_KHZ).value },
	});
}

/* A frame that has begun, found by its cookie */
struct open_frame {
	struct item_series series;
	UT_hash_handle hh;
};

/**
 * struct placing - the pass over the stamped items, in order of time
 * @reader: whose they are
 * @frames: those that are open, oldest first
 * @unplaced: items whose clock has no snapshot
 * @unplaced_series: those of them that are frames or other series
 */
struct placing {
	struct perfetto_reader *reader;
	struct open_frame *frames;
	u64 unplaced;
	u64 unplaced_series;
};

static void close_frame(struct placing *placing, struct open_frame *frame)
{
	HASH_DEL(placing->frames, frame);
	free(frame);
}

/* An end has only a cookie, and gets the rest from its beginning. False if it has none. */
static bool pair_frame(struct placing *placing, struct item_series *series)
{
	struct open_frame *frame;

	HASH_FIND(hh, placing->frames, &series->key, sizeof(series->key), frame);
	if (series->edge == EDGE_END) {
		if (!frame)
			return false;
		*series = frame->series;
		series->edge = EDGE_END;
		close_frame(placing, frame);
		return true;
	}
	if (frame || HASH_COUNT(placing->frames) == MAX_OPEN_FRAMES)
		close_frame(placing, frame ?: placing->frames);
	frame = xcalloc(1, sizeof(*frame));
	frame->series = *series;
	HASH_ADD(hh, placing->frames, series.key, sizeof(series->key), frame);
	return true;
}

/* A stage stays in BOOTTIME. A series goes into ftrace's clock, to be sorted with its events. */
static bool place_in_time(struct placing *placing, struct item *item)
{
	const struct input *input = placing->reader->input;
	enum trace_clock clock = input->info.trace_clock;
	bool in_doubt = false;

	/* All of a timeline of ours is in one clock. */
	if (input->info.from_timeline)
		return true;
	if (!perfetto_to_boot(placing->reader, item->cpu, &item->ns, &in_doubt))
		return false;
	if (in_doubt)
		return false;
	if (item->type == ITEM_STAGE || clock == TRACE_CLOCK_BOOT)
		return true;
	item->ns = offsets_undo(clocks_to_boot(input, clock), item->ns);
	return clocks_to_boot(input, clock)->count && item->ns < MAX_NS;
}

/* Our timeline has moved the module's losses to its own clock, and a replay will do so again. */
static void unshift_loss(const struct input *input, struct adreno_tsync_lost *lost)
{
	const struct offsets *offsets = clocks_to_boot(input, input->info.record_clock);

	if (lost->where == ADRENO_TSYNC_LOST_TRACE)
		return;
	lost->from_ns = offsets_undo(offsets, lost->from_ns);
	lost->to_ns = offsets_undo(offsets, lost->to_ns);
}

static void place(void *data, const struct item *waiting)
{
	struct placing *placing = data;
	struct perfetto_reader *reader = placing->reader;
	struct item item = *waiting;
	bool is_series = item.type == ITEM_SERIES;
	bool is_slice = is_series && (item.series.id == SERIES_MARKER ||
				      item.series.id == SERIES_APP_INSTANT);
	struct slice_track *track = is_slice ? perfetto_thread_track(reader, &item.series) : NULL;

	if (is_slice && !track)
		return;
	if (!place_in_time(placing, &item)) {
		placing->unplaced++;
		placing->unplaced_series += is_series;
		return;
	}
	item.cpu = -1;
	if (item.type == ITEM_LOST)
		unshift_loss(reader->input, &item.lost);
	if (is_slice && !perfetto_place_slice(reader, track, &item))
		return;
	if (is_series && !is_slice && item.series.edge && !pair_frame(placing, &item.series))
		return;
	/* Only for want of ftrace: a frame can be stamped well outside the recording. */
	if (is_series && item.series.edge && !reader->has_bundle)
		input_note_time(reader->input, item.ns);
	if (is_series && item.series.remark == REMARK_FROM_TRACK) {
		item.series.remark = REMARK_NONE;
		if (reader->readback.has_series)
			return;
	}
	input_add(reader->input, &item);
}

void perfetto_place_stamped(struct perfetto_reader *reader)
{
	struct placing placing = { .reader = reader };
	const char *name = reader->input->info.name;

	if (!reader->stamped)
		return;
	spool_replay(reader->stamped, place, &placing);
	while (placing.frames)
		close_frame(&placing, placing.frames);
	if (placing.unplaced)
		warning("%s: skipped %llu render stages or frames whose clock has no snapshot, %s",
			name, placing.unplaced, "or none on their side of a suspend");
	if (placing.unplaced_series)
		input_add_unreadable(reader->input, placing.unplaced_series);
}
