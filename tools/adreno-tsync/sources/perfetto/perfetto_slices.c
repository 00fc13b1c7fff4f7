// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the track events of Perfetto's SDK, which is how a headset's runtime marks its frames.
 * Those on a thread's own track become that thread's markers and instants. They nest apart from
 * atrace's, except in a timeline made from a capture, which has both as atrace's. Counters, other
 * tracks and Chrome's legacy events are passed over.
 */
#include "formats/atrace.h"
#include "sources/perfetto/perfetto_reader.h"
#include "util/text.h"

/* A browser's trace can intern more names than that. It must leave room for what batches need. */
#define MAX_SLICE_DEFINITIONS	(MAX_DEFINITIONS / 2)
#define UNNAMED			"unnamed slice"

/* What an item's numbers hold while it waits for its track's descriptor, which may come later */
enum { WAITING_TRACK = ATRACE_BILLIONTHS, WAITING_SEQUENCE = ATRACE_NUMBER, WAITING_LOSSES = 3 };

static struct definition *define_if_room(struct perfetto_reader *reader, enum definition_kind kind,
					 u32 sequence, u64 id)
{
	if (HASH_COUNT(reader->definitions) < MAX_SLICE_DEFINITIONS)
		return perfetto_define(reader, kind, sequence, id);
	return perfetto_find(reader, kind, sequence, id);
}

static void set_name(struct definition *definition, struct proto name)
{
	text_copy(definition->name, sizeof(definition->name), (const char *)name.data, name.size);
}

void perfetto_read_slice_name(struct perfetto_reader *reader, struct proto pair)
{
	struct definition *name = define_if_room(reader, DEFINED_SLICE_NAME, reader->sequence,
						 proto_field(pair, INTERNED_IID).value);

	if (!name)
		return;
	name->value = reader->packet.sequence->state.clearings;
	set_name(name, proto_field(pair, INTERNED_VALUE));
}

static void define_track(struct perfetto_reader *reader, u64 uuid, struct proto task, bool thread)
{
	struct definition *track = define_if_room(reader, DEFINED_TRACK, 0, uuid);

	if (!track)
		return;
	track->track.pid = proto_field(task, thread ? (u32)THREAD_PID : PROCESS_PID).value;
	track->track.tid = thread ? proto_field(task, THREAD_TID).value : 0;
	set_name(track, proto_field(task, thread ? (u32)THREAD_NAME : PROCESS_NAME));
}

void perfetto_read_track(struct perfetto_reader *reader, struct proto descriptor)
{
	struct perfetto_track track = {};
	struct proto task = {};
	bool thread = false;

	while (proto_next(&descriptor)) {
		if (descriptor.number == TRACK_UUID) {
			track.uuid = descriptor.value;
		} else if (descriptor.number == TRACK_PARENT) {
			track.parent = descriptor.value;
		} else if (descriptor.number == TRACK_PROCESS ||
			   descriptor.number == TRACK_THREAD) {
			thread = descriptor.number == TRACK_THREAD;
			task = proto_enter(&descriptor);
		}
	}
	if (!task.end)
		return;
	input_set_task_track(reader->input,
			     proto_field(task, thread ? (u32)THREAD_TID : PROCESS_PID).value,
			     thread, track);
	/* Track 0 is the whole trace's. */
	if (track.uuid)
		define_track(reader, track.uuid, task, thread);
}

/* Before there were tracks, a sequence named its thread. This makes up a track for that. */
void perfetto_read_sequence_thread(struct perfetto_reader *reader, struct proto thread)
{
	u64 uuid = ~proto_field(thread, THREAD_TID).value;

	define_track(reader, uuid, thread, true);
	reader->packet.sequence->state.thread_track = uuid;
}

static void name_slice(struct perfetto_reader *reader, struct proto event, struct item_series *to)
{
	const struct definition *interned = perfetto_find(reader, DEFINED_SLICE_NAME,
							  reader->sequence,
							  proto_field(event, EVENT_NAME_IID).value);
	struct proto name = proto_field(event, EVENT_NAME);

	if (interned && interned->value == reader->packet.sequence->state.clearings)
		strcpy(to->text, interned->name);
	else
		text_copy(to->text, sizeof(to->text), (const char *)name.data, name.size);
	if (!*to->text)
		strcpy(to->text, UNNAMED);
}

bool perfetto_read_slice(struct perfetto_reader *reader, struct proto event, struct item *item)
{
	static const char letters[] = {
		[TYPE_BEGIN] = 'B', [TYPE_END] = 'E', [TYPE_INSTANT] = 'I'
	};
	const struct sequence_state *state = &reader->packet.sequence->state;
	u64 values[EVENT_TRACK + 1] = {
		[EVENT_TRACK] = state->default_track ?: state->thread_track
	};
	struct item_series *series = &item->series;

	proto_values(event, values, ARRAY_SIZE(values));
	if (!values[EVENT_TYPE] || values[EVENT_TYPE] >= sizeof(letters) || !reader->packet.ns)
		return false;
	if (reader->packet.needs_state && !state->whole) {
		reader->stateless_slices++;
		return false;
	}
	*item = (struct item){ .type = ITEM_SERIES };
	atrace_set_letter(series, letters[values[EVENT_TYPE]]);
	if (series->edge != EDGE_END)
		name_slice(reader, event, series);
	series->numbers[WAITING_TRACK] = values[EVENT_TRACK];
	series->numbers[WAITING_SEQUENCE] = reader->sequence;
	series->numbers[WAITING_LOSSES] = state->losses;
	return true;
}

struct slice_track *perfetto_thread_track(struct perfetto_reader *reader,
					  const struct item_series *waiting)
{
	struct definition *track = perfetto_find(reader, DEFINED_TRACK, 0,
						 waiting->numbers[WAITING_TRACK]);

	return track && track->track.tid > 0 ? &track->track : NULL;
}

static void add_loss(struct perfetto_reader *reader, const struct slice_track *track, u64 to_ns)
{
	input_add_hole(reader->input, hole_in_trace(HOLE_FRAMES_LOST, track->last_ns, to_ns));
}

bool perfetto_place_slice(struct perfetto_reader *reader, struct slice_track *track,
			  struct item *item)
{
	struct item_series *series = &item->series;
	bool lost = track->nest && track->sequence == series->numbers[WAITING_SEQUENCE] &&
		    track->losses != series->numbers[WAITING_LOSSES];

	if (lost)
		add_loss(reader, track, item->ns);
	/* An end after a loss need not be that of the slice that was open before it. */
	if (lost || !track->nest) {
		track->nest = ++reader->nests;
		track->depth = 0;
	}
	track->sequence = series->numbers[WAITING_SEQUENCE];
	track->losses = series->numbers[WAITING_LOSSES];
	track->last_ns = item->ns;
	if (series->edge == EDGE_END && !track->depth)
		return false;
	track->depth += (series->edge == EDGE_BEGIN) - (series->edge == EDGE_END);

	series->numbers[WAITING_TRACK] = 0;
	series->numbers[WAITING_SEQUENCE] = 0;
	series->numbers[WAITING_LOSSES] = 0;
	series->pid = track->pid;
	series->tid = track->tid;
	series->key = series->edge ? track->nest : 0;
	return true;
}

/* A list of processes is the better source: two names for one id would seem two owners. */
static void name_task(struct perfetto_reader *reader, const struct definition *definition)
{
	const struct slice_track *track = &definition->track;
	const char *name = definition->name;

	if (reader->has_process_tree)
		return;
	reader->input->now_ns = track->last_ns ?: reader->input->info.recorded.from;
	if (track->tid)
		input_name_thread(reader->input, track->tid, track->pid, name, COMM_MAX);
	else
		input_name_process(reader->input, track->pid, name, strlen(name));
}

void perfetto_end_slices(struct perfetto_reader *reader)
{
	for (struct definition *each = reader->definitions; each; each = each->hh.next) {
		const struct slice_track *track = &each->track;

		if (each->key.kind != DEFINED_TRACK)
			continue;
		name_task(reader, each);
		if (track->nest && track->losses !=
		    perfetto_find(reader, DEFINED_SEQUENCE, track->sequence, 0)->state.losses)
			add_loss(reader, track, reader->input->info.recorded.to);
	}
	if (reader->stateless_slices)
		warning("%s: skipped %llu track events whose names and clocks were lost. %s",
			reader->input->info.name, reader->stateless_slices,
			"Set clear_period_ms in the config's incremental_state_config");
}
