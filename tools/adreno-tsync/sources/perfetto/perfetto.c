// SPDX-License-Identifier: GPL-2.0
/* Reads a Perfetto trace's packets: their framing, compression and names, and who reads the rest */
#include "sources/bytes/foreign.h"
#include "sources/bytes/spool.h"
#include "sources/perfetto/perfetto_reader.h"
#include "util/text.h"

#define KGSL_RETIRED_EVENT	"adreno_cmdbatch_retired"
#define OUR_BATCH_EVENT		"adreno_tsync_cmdbatch"

#define MAX_HEADER	6
#define SNIFF_SIZE	4096
/* What follows the last packet is text if this much of it is. */
#define TAIL_SIZE	(1 << 20)

/* Only the event that holds the GPU's times is needed, from KGSL or from the module. */
static void note_absent_events(struct perfetto_reader *reader, struct proto stats)
{
	reader->has_ftrace_stats = true;
	while (proto_next(&stats)) {
		bool refused = stats.number == STATS_FAILED_EVENTS;

		if (!refused && stats.number != STATS_UNKNOWN_EVENTS)
			continue;
		if (proto_is(&stats, "kgsl/" KGSL_RETIRED_EVENT))
			reader->kgsl.off = refused ? "this build does not allow it" :
				"this kernel lacks it, or this build hides it";
		else if (proto_is(&stats, OUR_MODULE "/" OUR_BATCH_EVENT))
			reader->module.off = refused ? "this build does not allow it" :
				"the module is not loaded, or this build hides it";
	}
}

static bool mentions(const struct proto *config, const char *text)
{
	return memmem(config->data, config->size, text, strlen(text));
}

static void note_wanted_events(struct perfetto_reader *reader, const struct proto *config)
{
	reader->kgsl.wanted |= mentions(config, "kgsl/" KGSL_RETIRED_EVENT);
	reader->module.wanted |= mentions(config, OUR_MODULE "/" OUR_BATCH_EVENT);
}

/* Why the trace has no batches, should that be so */
static char *explain_no_batches(const struct perfetto_reader *reader)
{
	const struct wanted_event *kgsl = &reader->kgsl, *module = &reader->module;

	if (reader->ours == OURS_ALONE)
		return xasprintf("It is a timeline in which none was drawn");
	if (kgsl->off)
		return xasprintf("Perfetto could not enable kgsl/%s: %s", KGSL_RETIRED_EVENT,
				 kgsl->off);
	if (module->off && !kgsl->wanted)
		return xasprintf("Perfetto could not enable %s/%s: %s", OUR_MODULE, OUR_BATCH_EVENT,
				 module->off);
	if (reader->has_ftrace_stats && (kgsl->wanted || module->wanted))
		return xasprintf("%s events were enabled, but the GPU finished no work",
				 kgsl->wanted ? "KGSL's" : "The module's");
	return NULL;
}

static void read_defaults(struct packet_header *header, struct proto defaults)
{
	struct proto events = proto_field(defaults, DEFAULTS_TRACK_EVENT);

	header->sets_defaults = true;
	header->default_clock = proto_field(defaults, DEFAULTS_CLOCK_ID).value;
	header->default_track = proto_field(proto_enter(&events), EVENT_DEFAULTS_TRACK).value;
}

static void read_packets(struct perfetto_reader *reader, struct source *source);

static struct source *open_compressed(const struct proto *packet, u64 *budget)
{
	struct source *source = source_memory(packet->data, packet->size, budget);

	return packet->number == PACKET_ZLIB_PACKETS ? source_inflate(source) :
						       source_unzstd(source);
}

static void read_compressed(struct perfetto_reader *reader, const struct proto *packet)
{
	struct input *input = reader->input;
	struct source *source = open_compressed(packet, &input->budget);
	struct packet_header header = reader->packet;
	u32 sequence = reader->sequence;

	read_packets(reader, source);
	/* The outer packet may have more fields. */
	reader->packet = header;
	reader->sequence = sequence;
	if (source->error || source->cut_short || source->has_tail || source->available)
		input_fail(input, "in a compressed packet, %s",
			   source->error ?: "the data stops early");
	source_close(source);
}

static void read_header(struct perfetto_reader *reader, struct proto packet)
{
	struct packet_header *header = &reader->packet;

	*header = (struct packet_header){};
	reader->sequence = 0;
	while (proto_next(&packet)) {
		switch (packet.number) {
		case PACKET_TIMESTAMP:
			header->ns = packet.value;
			header->has_time = true;
			break;
		case PACKET_CLOCK_ID:
			header->clock = packet.value;
			break;
		case PACKET_SEQUENCE_ID:
			reader->sequence = packet.value;
			break;
		case PACKET_SEQUENCE_FLAGS:
			header->clears_state |= !!(packet.value & SEQUENCE_STATE_CLEARED);
			header->needs_state = packet.value & SEQUENCE_NEEDS_STATE;
			break;
		case PACKET_STATE_CLEARED:
			header->clears_state |= !!packet.value;
			break;
		case PACKET_PREVIOUS_DROPPED:
			header->dropped = packet.value;
			break;
		case PACKET_FIRST_ON_SEQUENCE:
			header->first = packet.value;
			break;
		case PACKET_MACHINE_ID:
			header->foreign = packet.value;
			break;
		case PACKET_CLOCK_SNAPSHOT:
			header->has_snapshot = true;
			break;
		case PACKET_DEFAULTS:
			read_defaults(header, proto_enter(&packet));
			break;
		}
	}
}

static void join_sequence(struct perfetto_reader *reader)
{
	struct packet_header *header = &reader->packet;
	struct definition *sequence = perfetto_define(reader, DEFINED_SEQUENCE, reader->sequence,
						      0);
	struct sequence_state *state = &sequence->state;

	state->losses += header->dropped;
	state->clearings += header->clears_state;
	state->whole = header->clears_state || (state->whole && !header->dropped);
	if (header->clears_state || header->sets_defaults) {
		state->default_clock = header->default_clock;
		state->default_track = header->default_track;
	}
	header->clock = header->clock ?: state->default_clock ?: TRACE_CLOCK_BOOT;
	header->sequence = sequence;
	if (header->has_time && header->clock != TRACE_CLOCK_BOOT)
		perfetto_decode_time(reader);
	perfetto_note_sequence(reader);
}

/*
 * A timeline that we drew from another format begins with our own clock snapshot, and is
 * all that there is to read. Where we added to a Perfetto trace, only the original counts.
 * Returns whether to read the present packet.
 */
static bool sort_out_ours(struct perfetto_reader *reader)
{
	struct input *input = reader->input;
	bool ours = perfetto_in_our_sequence(reader);

	if (!reader->packets++) {
		reader->ours = ours && reader->packet.has_snapshot ? OURS_ALONE : OURS_NONE;
		input->perfetto.redrawn = reader->ours == OURS_ALONE;
		input->options.sched &= input->perfetto.redrawn || !input->options.copies_perfetto;
	}
	if (ours && reader->ours == OURS_NONE)
		reader->ours = OURS_ADDED;
	input->perfetto.redrawn &= ours;
	return !ours || reader->ours == OURS_ALONE;
}

static void read_payload(struct perfetto_reader *reader, const struct proto *packet)
{
	struct proto payload = proto_enter(packet);

	switch (packet->number) {
	case PACKET_FTRACE_EVENTS:
		perfetto_read_bundle(reader, payload);
		break;
	case PACKET_PROCESS_TREE:
		perfetto_read_process_tree(reader, payload);
		break;
	case PACKET_PACKAGES:
		perfetto_read_packages(reader, payload);
		break;
	case PACKET_CPU_INFO:
		perfetto_read_cpu_info(reader, payload);
		break;
	case PACKET_CLOCK_SNAPSHOT:
		perfetto_read_snapshot(reader, payload);
		break;
	case PACKET_TRACK_DESCRIPTOR:
		if (!perfetto_in_our_sequence(reader))
			perfetto_read_track(reader, payload);
		break;
	case PACKET_THREAD_DESCRIPTOR:
		perfetto_read_sequence_thread(reader, payload);
		break;
	case PACKET_TRACE_CONFIG:
		note_wanted_events(reader, packet);
		perfetto_read_config(reader, payload);
		break;
	case PACKET_FTRACE_STATS:
		note_absent_events(reader, payload);
		perfetto_read_ftrace_stats(reader, payload);
		break;
	case PACKET_TRACE_STATS:
		perfetto_read_trace_stats(reader, payload);
		break;
	case PACKET_SERVICE_EVENT:
		perfetto_follow_session(&reader->session, payload, reader->packet.ns);
		break;
	case PACKET_INTERNED_DATA:
		perfetto_read_interned(reader, payload);
		break;
	case PACKET_FRAME_TIMELINE:
		perfetto_read_frame(reader, payload);
		break;
	case PACKET_GPU_MEMORY:
		perfetto_read_gpu_memory(reader, payload);
		break;
	case PACKET_GPU_FREQUENCY:
		perfetto_read_gpu_frequency(reader, payload);
		break;
	}
}

static bool is_compressed(const struct proto *packet)
{
	return packet->number == PACKET_ZLIB_PACKETS || packet->number == PACKET_ZSTD_PACKETS;
}

static void read_packet(struct perfetto_reader *reader, struct proto packet, bool outermost)
{
	bool ours = perfetto_in_our_sequence(reader);
	struct input *input = reader->input;
	struct proto stage = {}, slice = {};
	struct item item;

	if (reader->packet.foreign) {
		reader->foreign_packets++;
		return;
	}
	join_sequence(reader);
	while (proto_next(&packet) && !input->failed) {
		if (is_compressed(&packet) && outermost)
			read_compressed(reader, &packet);
		else if (is_compressed(&packet))
			input_fail(input, "a compressed packet holds another");
		else if (packet.number == PACKET_RENDER_STAGE)
			stage = proto_enter(&packet);
		else if (packet.number == PACKET_TRACK_EVENT)
			slice = proto_enter(&packet);
		else
			read_payload(reader, &packet);
		if (ours)
			perfetto_read_back(reader, &packet);
	}
	/* These come last, as the packet may intern their names. Ours only show our batches. */
	if (slice.end && !ours && perfetto_read_slice(reader, slice, &item))
		perfetto_add_stamped(reader, &item);
	if (stage.end && !ours)
		perfetto_read_stage(reader, stage);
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

static bool is_text_byte(u8 byte)
{
	return byte >= ' ' || byte == '\n' || byte == '\r' || byte == '\t' || byte == '\033';
}

/* Such as a log, which can begin with a newline just as a packet does */
static bool only_text_follows(struct source *source)
{
	size_t size;

	for (size = 0; size < TAIL_SIZE && source_peek(source, size + 1) > size; size++)
		if (!is_text_byte(source->data[size]))
			return false;
	/* A packet that was cut after its tag and length is no text, though it may look so. */
	return size > MAX_HEADER || (size && *source->data != TRACE_PACKET_TAG);
}

/* Keeps track of the one run of packets that an earlier conversion added. */
static void skip_ours(struct perfetto_reader *reader, u64 from, u64 to, bool outermost)
{
	struct perfetto_facts *facts = &reader->input->perfetto;

	if (outermost && !facts->ours_to)
		facts->ours_from = facts->ours_to = from;
	if (outermost && facts->ours_to == from)
		facts->ours_to = to;
	else
		perfetto_define(reader, DEFINED_SEQUENCE, reader->sequence, 0);
}

/* Stops at whatever is not a whole packet, and leaves that in @source. */
static void read_packets(struct perfetto_reader *reader, struct source *source)
{
	struct input *input = reader->input;
	struct perfetto_facts *facts = &input->perfetto;
	bool outermost = source == input->source;

	while (!input->failed && !(outermost && only_text_follows(source))) {
		u32 size = 0;
		int header = frame_packet(source, &size);
		struct proto packet;

		if (header <= 0 || size > MAX_PACKET_MIB << 20 ||
		    source_peek(source, header + size) < header + size)
			return;
		packet = proto_open(source->data + header, size, &reader->damaged);
		read_header(reader, packet);
		if (reader->damaged && outermost && reader->session.ended)
			return;
		if (sort_out_ours(reader))
			read_packet(reader, packet, outermost);
		else
			skip_ours(reader, source->offset, source->offset + header + size,
				  outermost);
		if (reader->damaged)
			input_fail(input, "the trace is damaged: a packet is not valid protobuf");
		source_skip(source, header + size);

		/* A trace's clock can be chosen only before the first time in it. */
		if (outermost && !facts->insert_at && facts->primary_clock != TRACE_CLOCK_BOOT)
			facts->insert_at = source->offset;
	}
}

/* Judges what read_packets() left of the file, and whether the recording reached its end. */
static void judge_end(struct perfetto_reader *reader, struct source *source)
{
	struct input *input = reader->input;
	u32 size = 0;
	int header;

	if (input->failed)
		return;
	header = frame_packet(source, &size);
	if (source->available && reader->packets &&
	    (reader->session.ended || only_text_follows(source)))
		warning("%s: ignoring what follows the trace, from byte %llu", input->info.name,
			source->offset);
	else if (header < 0 && source_last_zeroes(source))
		input_cut_short(input, "it ends in zeroes");
	else if (header < 0)
		input_fail(input, "the trace is damaged: no packet starts here");
	else if (size > MAX_PACKET_MIB << 20)
		input_fail(input, "a packet claims %u bytes; the limit is %d MiB", size,
			   MAX_PACKET_MIB);
	else if (source->available)
		input_cut_short(input, "its last packet is incomplete");
	if (reader->session.started && !reader->session.ended)
		input_cut_short(input, "Perfetto never marked its end");
}

/* Follows the service's events alone. Returns false on damage. */
static bool skim_packets(struct source *source, struct perfetto_session *session, bool outermost)
{
	bool damaged = false;
	u32 size;
	int header;

	while (!damaged && (header = frame_packet(source, &size)) > 0 &&
	       size <= MAX_PACKET_MIB << 20 &&
	       source_peek(source, header + size) >= header + size) {
		struct proto packet = proto_open(source->data + header, size, &damaged);
		u64 ns = proto_field(packet, PACKET_TIMESTAMP).value;

		while (proto_next(&packet)) {
			if (packet.number == PACKET_SERVICE_EVENT) {
				perfetto_follow_session(session, proto_enter(&packet), ns);
			} else if (is_compressed(&packet) && outermost) {
				struct source *inner = open_compressed(&packet, source->budget);

				damaged |= !skim_packets(inner, session, false);
				source_close(inner);
			}
		}
		source_skip(source, header + size);
	}
	return !damaged && !source->error && !source->cut_short;
}

struct perfetto_ends perfetto_find_ends(int fd)
{
	struct perfetto_session session = {};
	u64 budget = UINT64_MAX;
	struct source *source = source_unwrap(source_file(fd, &budget));
	bool whole = skim_packets(source, &session, true) && !source->available;

	source_close(source);
	return (struct perfetto_ends){
		whole, session.started_ns, session.ended ? session.stopped_ns : 0
	};
}

/*
 * Text can begin with a newline too, but has few other control characters. A trace that a shell
 * has saved as text keeps those, but has become UTF-8, which its timestamps never are.
 */
bool looks_like_perfetto(struct source *source)
{
	size_t size = min_t(size_t, source_peek(source, SNIFF_SIZE), SNIFF_SIZE);

	return size && *source->data == TRACE_PACKET_TAG &&
	       !memmem(source->data, size, "TRACE:\n", 7) &&
	       foreign_is_binary(source->data, size) && !text_is_wide_utf8(source->data, size);
}

static void own_up_to_skipped(const struct perfetto_reader *reader)
{
	const char *name = reader->input->info.name;

	if (reader->undescribed) {
		warning("%s: skipped %llu generic events that have no descriptor", name,
			reader->undescribed);
		input_add_unreadable(reader->input, reader->undescribed);
	}
	if (reader->foreign_packets)
		warning("%s: skipped %llu packets from other machines", name,
			reader->foreign_packets);
}

void read_perfetto(struct input *input)
{
	struct perfetto_reader *reader = xcalloc(1, sizeof(*reader));
	struct perfetto_facts *facts = &input->perfetto;

	reader->input = input;
	facts->primary_clock = TRACE_CLOCK_BOOT;
	perfetto_bind_typed(reader);
	read_packets(reader, input->source);
	facts->whole_size = input->source->offset;
	judge_end(reader, input->source);
	reader->damaged = false;
	if (!input->failed) {
		perfetto_end_holes(reader);
		perfetto_end_readback(reader);
		perfetto_end_clocks(reader);
		perfetto_place_stamped(reader);
		perfetto_end_slices(reader);
		perfetto_end_system(reader);
		perfetto_report_all_skipped(reader);
		own_up_to_skipped(reader);
	}
	input->hint = explain_no_batches(reader);
	input->info.is_timeline = reader->ours != OURS_NONE;

	offsets_sort(&facts->boot_to_primary);
	facts->free_sequence = OUR_FIRST_SEQUENCE;
	while (perfetto_find(reader, DEFINED_SEQUENCE, facts->free_sequence, 0))
		facts->free_sequence++;

	perfetto_free_definitions(reader);
	if (reader->stamped)
		spool_free(reader->stamped);
	if (reader->work)
		spool_free(reader->work);
	free(reader->suspends);
	free(reader);
}
