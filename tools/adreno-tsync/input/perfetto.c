// SPDX-License-Identifier: GPL-2.0
/* Reads a Perfetto trace's packets: their framing, compression, clocks and names. */
#include "input/foreign.h"
#include "input/perfetto_reader.h"
#include "util/text.h"

#define MAX_HEADER	6
#define SNIFF_SIZE	4096
#define MAX_READINGS	32

struct definition *perfetto_find(struct perfetto_reader *reader, enum definition_kind kind,
				 u32 sequence, u64 id)
{
	struct definition *definition;
	typeof(definition->key) key = { id, sequence, kind };

	HASH_FIND(hh, reader->definitions, &key, sizeof(key), definition);
	return definition;
}

struct definition *perfetto_define(struct perfetto_reader *reader, enum definition_kind kind,
				   u32 sequence, u64 id)
{
	struct definition *definition = perfetto_find(reader, kind, sequence, id);

	if (definition)
		return definition;
	if (HASH_COUNT(reader->definitions) >= MAX_DEFINITIONS) {
		input_fail(reader->input, "it defines over %d sequences, clocks, events and names",
			   MAX_DEFINITIONS);
		reader->damaged = true;
	}
	definition = xcalloc(1, sizeof(*definition));
	definition->key = (typeof(definition->key)){ id, sequence, kind };
	HASH_ADD(hh, reader->definitions, key, sizeof(definition->key), definition);
	return definition;
}

struct reading {
	u32 clock;
	u64 ns;
};

/* A clock that counts in steps or other units gets id 0, and so is never converted. */
static struct reading read_reading(struct proto message)
{
	struct reading reading = {};
	bool plain = true;

	while (proto_next(&message)) {
		if (message.number == READING_CLOCK_ID)
			reading.clock = message.value;
		else if (message.number == READING_TIMESTAMP)
			reading.ns = message.value;
		else if (message.number == READING_INCREMENTAL)
			plain &= !message.value;
		else if (message.number == READING_UNIT)
			plain &= message.value == 1;
	}
	return plain && reading.ns < MAX_NS ? reading : (struct reading){};
}

static void take_reading(struct perfetto_reader *reader, struct reading reading, u64 boot_ns)
{
	struct perfetto_facts *facts = &reader->input->perfetto;
	struct item item = { .ns = reading.ns, .type = ITEM_SNAPSHOT, .cpu = -1 };

	perfetto_define(reader, DEFINED_CLOCK, perfetto_clock_scope(reader, reading.clock),
			reading.clock)->value = boot_ns - reading.ns;
	if (reading.clock == facts->primary_clock &&
	    !offsets_add(&facts->boot_to_primary, boot_ns, reading.ns - boot_ns))
		input_fail(reader->input, "it has over %d clock snapshots", MAX_CLOCK_POINTS);
	if (reading.clock == TRACE_CLOCK_MONO_RAW) {
		item.snapshot.boot_ns = boot_ns;
		item.snapshot.clock = reading.clock;
		input_add(reader->input, &item);
	}
}

static void read_snapshot(struct perfetto_reader *reader, struct proto snapshot)
{
	struct reading readings[MAX_READINGS], *boot = NULL;
	int count = 0;

	while (proto_next(&snapshot)) {
		if (snapshot.number == SNAPSHOT_CLOCKS && count < MAX_READINGS) {
			readings[count] = read_reading(proto_enter(&snapshot));
			if (readings[count].clock == TRACE_CLOCK_BOOT)
				boot = &readings[count];
			count++;
		} else if (snapshot.number == SNAPSHOT_PRIMARY_CLOCK && !reader->has_snapshot) {
			reader->input->perfetto.primary_clock = snapshot.value ?: TRACE_CLOCK_BOOT;
			reader->has_snapshot = true;
		}
	}
	for (int i = 0; boot && i < count; i++)
		if (readings[i].clock && &readings[i] != boot)
			take_reading(reader, readings[i], boot->ns);
}

static void read_process(struct input *input, struct proto process)
{
	struct proto name = { .data = process.end };
	s32 pid = 0;

	while (proto_next(&process)) {
		if (process.number == TREE_PROCESS_PID)
			pid = process.value;
		else if (process.number == TREE_PROCESS_CMDLINE && !name.size)
			name = process;
	}
	input_name_process(input, pid, (const char *)name.data, name.size);
}

static void read_thread(struct input *input, struct proto thread)
{
	struct proto name = { .data = thread.end };
	s32 tid = 0, pid = 0;

	while (proto_next(&thread)) {
		if (thread.number == TREE_THREAD_TID)
			tid = thread.value;
		else if (thread.number == TREE_THREAD_TGID)
			pid = thread.value;
		else if (thread.number == TREE_THREAD_NAME)
			name = thread;
	}
	input_name_thread(input, tid, pid, (const char *)name.data, name.size);
}

static void read_process_tree(struct input *input, struct proto tree)
{
	while (proto_next(&tree)) {
		if (tree.number == TREE_PROCESSES)
			read_process(input, proto_enter(&tree));
		else if (tree.number == TREE_THREADS)
			read_thread(input, proto_enter(&tree));
	}
}

static void read_track(struct input *input, struct proto descriptor)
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
	while (proto_next(&task))
		if (task.number == (thread ? (u32)THREAD_TID : PROCESS_PID))
			input_set_task_track(input, task.value, thread, track);
}

static void read_ftrace_stats(struct input *input, struct proto stats)
{
	while (proto_next(&stats)) {
		char name[64];

		if (stats.number != STATS_UNKNOWN_EVENTS && stats.number != STATS_FAILED_EVENTS)
			continue;
		text_copy(name, sizeof(name), (const char *)stats.data, stats.size);
		if (!input->hint && strstr(name, "cmdbatch"))
			input->hint = xasprintf("Perfetto could not enable %s: %s", name,
						"it is absent, or not allowed on this build");
	}
}

static u32 read_default_clock(struct proto defaults)
{
	while (proto_next(&defaults))
		if (defaults.number == DEFAULTS_CLOCK_ID)
			return defaults.value;
	return 0;
}

static void read_packets(struct perfetto_reader *reader, struct source *source);

static void read_compressed(struct perfetto_reader *reader, const struct proto *packet)
{
	struct input *input = reader->input;
	struct source *source = source_memory(packet->data, packet->size, &input->budget);

	source = packet->number == PACKET_ZLIB_PACKETS ? source_inflate(source) :
							 source_unzstd(source);
	read_packets(reader, source);
	if (source->error || source->cut_short || source->available)
		input_fail(input, "in a compressed packet, %s",
			   source->error ?: "the data stops early");
	source_close(source);
}

/* What a packet says of itself, in fields that may come after its contents */
struct packet_header {
	u64 ns;
	u32 clock;
	bool dropped;
	bool foreign;
	struct definition *sequence;
};

static struct packet_header read_header(struct perfetto_reader *reader, struct proto packet)
{
	struct packet_header header = {};
	bool cleared = false, has_defaults = false;
	u32 default_clock = 0;

	reader->sequence = 0;
	while (proto_next(&packet)) {
		switch (packet.number) {
		case PACKET_TIMESTAMP:
			header.ns = packet.value;
			break;
		case PACKET_CLOCK_ID:
			header.clock = packet.value;
			break;
		case PACKET_SEQUENCE_ID:
			reader->sequence = packet.value;
			break;
		case PACKET_SEQUENCE_FLAGS:
			cleared = packet.value & SEQUENCE_STATE_CLEARED;
			break;
		case PACKET_PREVIOUS_DROPPED:
			header.dropped = packet.value;
			break;
		case PACKET_MACHINE_ID:
			header.foreign = packet.value;
			break;
		case PACKET_DEFAULTS:
			default_clock = read_default_clock(proto_enter(&packet));
			has_defaults = true;
			break;
		}
	}
	header.sequence = perfetto_define(reader, DEFINED_SEQUENCE, reader->sequence, 0);
	if (cleared || has_defaults)
		header.sequence->value = default_clock;
	header.clock = header.clock ?: header.sequence->value ?: TRACE_CLOCK_BOOT;
	return header;
}

static void read_packet(struct perfetto_reader *reader, struct proto packet, bool outermost)
{
	struct packet_header header = read_header(reader, packet);
	struct input *input = reader->input;
	struct proto stage = {};

	if (header.foreign) {
		reader->foreign_packets++;
		return;
	}
	/* Every sequence begins with this flag, so it means loss only later. */
	if (header.dropped && header.sequence->flag)
		perfetto_begin_drop(reader);

	while (proto_next(&packet) && !input->failed) {
		switch (packet.number) {
		case PACKET_FTRACE_EVENTS:
			header.sequence->flag = true;
			perfetto_read_bundle(reader, proto_enter(&packet));
			break;
		case PACKET_PROCESS_TREE:
			read_process_tree(input, proto_enter(&packet));
			break;
		case PACKET_CLOCK_SNAPSHOT:
			read_snapshot(reader, proto_enter(&packet));
			break;
		case PACKET_TRACK_DESCRIPTOR:
			read_track(input, proto_enter(&packet));
			break;
		case PACKET_FTRACE_STATS:
			read_ftrace_stats(input, proto_enter(&packet));
			break;
		case PACKET_INTERNED_DATA:
			perfetto_read_interned(reader, proto_enter(&packet));
			break;
		case PACKET_RENDER_STAGE:
			stage = proto_enter(&packet);
			break;
		case PACKET_ZLIB_PACKETS:
		case PACKET_ZSTD_PACKETS:
			if (outermost)
				read_compressed(reader, &packet);
			else
				input_fail(input, "a compressed packet holds another");
			break;
		}
	}
	if (stage.end)
		perfetto_read_stage(reader, stage, header.ns, header.clock);
}

/* Returns the size of the tag and length before a packet: 0 if they are cut, -1 if wrong. */
static int frame_packet(struct source *source, u32 *size)
{
	size_t available = min_t(size_t, source_peek(source, MAX_HEADER), MAX_HEADER);
	pb_istream_t stream;

	if (!available)
		return 0;
	if (*source->data != TRACE_PACKET_TAG)
		return -1;
	stream = pb_istream_from_buffer(source->data + 1, available - 1);
	if (pb_decode_varint32(&stream, size))
		return available - stream.bytes_left;
	return available < MAX_HEADER ? 0 : -1;
}

/* Leaves anything that is not a whole packet in @source. */
static void read_packets(struct perfetto_reader *reader, struct source *source)
{
	struct input *input = reader->input;
	struct perfetto_facts *facts = &input->perfetto;
	bool outermost = source == input->source;

	while (!input->failed) {
		u32 size = 0;
		int header = frame_packet(source, &size);

		if (header < 0)
			input_fail(input, "the trace is damaged: no packet starts here");
		else if (size > MAX_PACKET_MIB << 20)
			input_fail(input, "a packet claims %u bytes; the limit is %d MiB", size,
				   MAX_PACKET_MIB);
		if (input->failed || !header || source_peek(source, header + size) < header + size)
			return;

		read_packet(reader, proto_open(source->data + header, size, &reader->damaged),
			    outermost);
		if (reader->damaged)
			input_fail(input, "the trace is damaged: a packet is not valid protobuf");
		source_skip(source, header + size);

		/* A trace's clock can be chosen only before the first time in it. */
		if (outermost && !facts->insert_at && facts->primary_clock != TRACE_CLOCK_BOOT)
			facts->insert_at = source->offset;
	}
}

/* Text can begin with a newline too, but has few other control characters. */
bool looks_like_perfetto(struct source *source)
{
	size_t size = min_t(size_t, source_peek(source, SNIFF_SIZE), SNIFF_SIZE);

	return size && *source->data == TRACE_PACKET_TAG &&
	       !memmem(source->data, size, "TRACE:\n", 7) && foreign_is_binary(source->data, size);
}

static void warn_of_skipped(const struct perfetto_reader *reader)
{
	const char *name = reader->input->info.name;

	if (reader->undescribed)
		warning("%s: skipped %llu generic events that have no descriptor", name,
			reader->undescribed);
	if (reader->unplaced_stages)
		warning("%s: skipped %llu render stages whose clock has no snapshot", name,
			reader->unplaced_stages);
	if (reader->foreign_packets)
		warning("%s: skipped %llu packets from other machines", name,
			reader->foreign_packets);
}

void read_perfetto(struct input *input)
{
	struct perfetto_reader *reader = xcalloc(1, sizeof(*reader));
	struct perfetto_facts *facts = &input->perfetto;
	struct definition *definition, *next;

	reader->input = input;
	facts->primary_clock = TRACE_CLOCK_BOOT;
	perfetto_bind_typed(reader);
	read_packets(reader, input->source);
	facts->whole_size = input->source->offset;
	if (input->source->available)
		input_cut_short(input, "its last packet is incomplete");
	perfetto_end_holes(reader);
	if (!input->failed)
		warn_of_skipped(reader);

	offsets_sort(&facts->boot_to_primary);
	facts->free_sequence = OUR_FIRST_SEQUENCE;
	while (perfetto_find(reader, DEFINED_SEQUENCE, facts->free_sequence, 0))
		facts->free_sequence++;

	HASH_ITER(hh, reader->definitions, definition, next) {
		HASH_DEL(reader->definitions, definition);
		free(definition->binding);
		free(definition);
	}
	free(reader);
}

const struct perfetto_facts *input_perfetto(const struct input *input)
{
	return input->info.format == INPUT_PERFETTO ? &input->perfetto : NULL;
}

void input_copy(struct input *input, FILE *file, u64 from, u64 to)
{
	u64 budget = UINT64_MAX;
	struct source *source = source_unwrap(source_file(input->fd, &budget));

	while (source->offset < to) {
		u64 limit = source->offset < from ? from : to;
		size_t size = min_t(u64, source_peek(source, 1), limit - source->offset);

		if (!size)
			die("%s changed while it was being read", input->info.name);
		if (source->offset >= from)
			fwrite(source->data, 1, size, file);
		source_skip(source, size);
		progress("copying", source->offset, to);
	}
	progress_end();
	source_close(source);
}
