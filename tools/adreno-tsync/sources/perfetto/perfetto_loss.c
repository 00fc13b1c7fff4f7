// SPDX-License-Identifier: GPL-2.0
/*
 * Turns every sign of loss in a Perfetto trace into a hole. Events can go missing in the
 * kernel's buffer, when Perfetto parses a page of that, on the way to the service, and in
 * the service's own buffer, which either overwrites its oldest data or takes no more.
 */
#include "sources/perfetto/perfetto_reader.h"
#include "util/text.h"

/* Perfetto reads each CPU's buffer ten times a second by default. One silent for this is idle. */
#define LONGEST_DRAIN_NS	NSEC_PER_SEC
/* The config's buffers are counted in the bits of a u64. */
#define LAST_BUFFER		63

/* The service tells of the stop before the last data, and reads its buffers out after. */
void perfetto_follow_session(struct perfetto_session *session, struct proto event, u64 ns)
{
	while (proto_next(&event)) {
		if (event.number == SERVICE_STARTED) {
			*session = (struct perfetto_session){ .started = true, .started_ns = ns };
		} else if (event.number == SERVICE_DISABLED ||
			   event.number == SERVICE_CLONE_STARTED) {
			session->stopped = true;
			session->stopped_ns = ns < MAX_NS ? ns : 0;
		} else if (event.number == SERVICE_BUFFERS_READ) {
			session->ended = session->stopped;
		}
	}
}

/* CPUs are drained in turn, so what is missing now can follow on from any one's last event. */
static u64 whole_until_ns(const struct perfetto_reader *reader)
{
	u64 ns = reader->last_ns;

	for (int i = 0; i < MAX_CPUS; i++)
		if (reader->cpus[i].last_ns + LONGEST_DRAIN_NS > reader->last_ns)
			ns = min_t(u64, ns, reader->cpus[i].last_ns ?: ns);
	return ns;
}

/* Every sequence begins with the flag for dropped packets, so that means loss only later. */
void perfetto_note_sequence(struct perfetto_reader *reader)
{
	struct perfetto_loss *loss = &reader->loss;

	reader->packet.sequence->has_beginning |= reader->packet.first;
	if (!reader->packet.dropped || !reader->packet.sequence->has_ftrace || loss->drop.open)
		return;
	loss->drop.open = true;
	loss->drop.from_ns = whole_until_ns(reader);
	loss->drop.seen_ns = reader->last_ns;
	loss->had_drop = true;
}

static void end_drop(struct perfetto_reader *reader)
{
	if (reader->loss.drop.open)
		input_add_hole(reader->input, hole_in_trace(HOLE_DROPPED, reader->loss.drop.from_ns,
							    reader->last_ns));
	reader->loss.drop.open = false;
}

static void open_hole(struct perfetto_cpu *cpu, enum hole_cause cause, u64 from_ns)
{
	cpu->hole_from_ns = cpu->hole ? min_t(u64, cpu->hole_from_ns, from_ns) : from_ns;
	cpu->hole = cpu->hole ?: cause;
}

/* Where the trace starts is known only at its end, so a hole from there has to wait. */
static void close_hole(struct perfetto_reader *reader, s32 number, u64 to_ns)
{
	struct perfetto_cpu *cpu = &reader->cpus[number];
	struct item_hole hole = hole_in_trace(cpu->hole, cpu->hole_from_ns, to_ns);

	hole.lost.cpu = number;
	if (cpu->hole_from_ns)
		input_add_hole(reader->input, hole);
	else
		cpu->late = hole;
	cpu->hole = 0;
	cpu->had_hole = true;
}

void perfetto_begin_bundle(struct perfetto_reader *reader, s32 number, const u64 *header)
{
	struct definition *sequence = reader->packet.sequence;
	struct perfetto_cpu *cpu = &reader->cpus[number];
	struct perfetto_loss *loss = &reader->loss;
	u64 previous_ns = header[BUNDLE_PREVIOUS_END];

	loss->has_beginning |= sequence->has_beginning;
	loss->bundle_from_ns = cpu->last_ns;
	sequence->has_ftrace = true;
	loss->round.over |= loss->round.bundles && number <= loss->round.last_cpu;
	if (!loss->round.over) {
		if (!loss->round.bundles++)
			loss->round.first_cpu = number;
		loss->round.last_cpu = number;
	}

	/* The older field also counts events that only another recording wanted. */
	if (!previous_ns && !cpu->last_ns && !loss->has_beginning)
		previous_ns = header[BUNDLE_LAST_READ];
	if (header[BUNDLE_LOST_EVENTS])
		open_hole(cpu, HOLE_OVERFLOW, cpu->last_ns);
	if (previous_ns > cpu->last_ns && previous_ns < MAX_NS) {
		/* The bundle before this one is not in the file. */
		if (!cpu->last_ns && !loss->had_drop)
			loss->wrapped_until_ns = max_t(u64, loss->wrapped_until_ns, previous_ns);
		else if (!loss->drop.open || previous_ns > reader->last_ns)
			open_hole(cpu, HOLE_DROPPED, cpu->last_ns ?: loss->drop.from_ns);
	}
	/* Who was running cannot be known across a hole. */
	if (cpu->hole || loss->drop.open)
		cpu->running = (struct item_switch){};
}

void perfetto_note_time(struct perfetto_reader *reader, s32 number, u64 ns)
{
	struct perfetto_cpu *cpu = &reader->cpus[number];

	if (cpu->hole)
		close_hole(reader, number, ns);
	if (!cpu->last_ns && ns)
		reader->first_ns = min_t(u64, reader->first_ns ?: ns, ns);
	cpu->last_ns = max_t(u64, cpu->last_ns, ns);
	reader->last_ns = max_t(u64, reader->last_ns, ns);
	reader->input->now_ns = ns;
	input_note_time(reader->input, ns);
}

void perfetto_end_bundle(struct perfetto_reader *reader, s32 number, const struct proto *error)
{
	struct perfetto_loss *loss = &reader->loss;

	/*
	 * The rest of a bad page is skipped, but the bundle does not say where the next one
	 * begins.
	 */
	if (error) {
		u64 page_ns = proto_field(*error, ERROR_TIMESTAMP).value;
		struct perfetto_cpu *cpu = &reader->cpus[number];

		open_hole(cpu, HOLE_UNPARSED,
			  min_t(u64, page_ns ?: loss->bundle_from_ns, cpu->last_ns));
		loss->had_page_error = true;
	}
	if (!loss->round.over)
		loss->round.end_ns = reader->last_ns;
	if (reader->last_ns > loss->drop.seen_ns)
		end_drop(reader);
}

void perfetto_read_config(struct perfetto_reader *reader, struct proto config)
{
	while (proto_next(&config)) {
		struct proto source, name;
		u64 bit;

		if (config.number != CONFIG_DATA_SOURCE)
			continue;
		source = proto_field(proto_enter(&config), DATA_SOURCE_CONFIG);
		source = proto_enter(&source);
		name = proto_field(source, SOURCE_NAME);
		bit = 1ULL << min_t(u64, proto_field(source, SOURCE_BUFFER).value, LAST_BUFFER);
		if (proto_is(&name, "linux.ftrace"))
			reader->loss.ftrace_buffers |= bit;
		else if (proto_is(&name, "android.surfaceflinger.frametimeline"))
			reader->loss.frame_buffers |= bit;
	}
}

static void read_cpu_stats(struct perfetto_reader *reader, struct proto stats, u32 phase)
{
	struct proto now = proto_field(stats, CPU_STATS_NOW);
	u64 values[CPU_STATS_DROPPED + 1] = {};
	double now_ns = proto_double(&now) * NSEC_PER_SEC;
	struct perfetto_cpu *cpu;

	if (phase == PHASE_END && now_ns > 0 && now_ns < MAX_NS)
		reader->loss.last_flush_ns = now_ns;
	proto_values(stats, values, ARRAY_SIZE(values));
	if (values[CPU_STATS_CPU] >= MAX_CPUS)
		return;
	cpu = &reader->cpus[values[CPU_STATS_CPU]];
	cpu->lost[phase].known = true;
	cpu->lost[phase].count = values[CPU_STATS_OVERRUN] + values[CPU_STATS_COMMIT_OVERRUN] +
				 values[CPU_STATS_DROPPED];
}

void perfetto_read_ftrace_stats(struct perfetto_reader *reader, struct proto stats)
{
	u64 phase = proto_field(stats, STATS_PHASE).value;

	reader->loss.has_last_stats |= phase == PHASE_END;
	while (proto_next(&stats)) {
		if (stats.number == STATS_CPU && (phase == PHASE_START || phase == PHASE_END))
			read_cpu_stats(reader, proto_enter(&stats), phase);
		else if (stats.number == STATS_PARSE_ERRORS)
			reader->loss.has_parse_errors = true;
	}
}

void perfetto_read_trace_stats(struct perfetto_reader *reader, struct proto stats)
{
	struct perfetto_loss *loss = &reader->loss;
	u32 buffer = 0;

	while (proto_next(&stats)) {
		u64 values[BUFFER_CHUNKS_DISCARDED + 1] = {}, bit;

		if (stats.number == TRACE_STATS_FINAL_FLUSH)
			loss->flush_failed |= stats.value == FINAL_FLUSH_FAILED;
		if (stats.number != TRACE_STATS_BUFFER)
			continue;
		proto_values(proto_enter(&stats), values, ARRAY_SIZE(values));
		bit = 1ULL << min_t(u32, buffer, LAST_BUFFER);
		loss->overwritten |= values[BUFFER_CHUNKS_OVERWRITTEN] ? bit : 0;
		loss->discarded |= values[BUFFER_CHUNKS_DISCARDED] ? bit : 0;
		buffer++;
	}
}

/* Returns how many events the kernel says that it lost. */
static u64 end_cpu(struct perfetto_reader *reader, s32 number)
{
	struct perfetto_cpu *cpu = &reader->cpus[number];
	u64 before = cpu->lost[PHASE_START].count, after = cpu->lost[PHASE_END].count;
	u64 lost = cpu->lost[PHASE_START].known && after > before ? after - before : 0;

	if (cpu->hole)
		close_hole(reader, number, reader->last_ns);
	cpu->late.lost.from_ns = reader->first_ns;
	if (cpu->late.lost.to_ns)
		input_add_hole(reader->input, cpu->late);
	if (lost && !cpu->had_hole)
		input_add_overflow(reader->input, number, 0, 0, lost);
	return lost;
}

/* The service's times are in BOOTTIME, and are of use only if ftrace's are too. 0 if not. */
static u64 as_ftrace_time(const struct perfetto_reader *reader, u64 boot_ns)
{
	bool same_clock = reader->input->info.trace_clock == TRACE_CLOCK_BOOT;

	return same_clock && boot_ns < MAX_NS ? boot_ns : 0;
}

static void end_wrap(struct perfetto_reader *reader, bool overwritten)
{
	const struct perfetto_loss *loss = &reader->loss;
	u64 to_ns = max_t(u64, loss->wrapped_until_ns, reader->first_ns);
	u64 from_ns = as_ftrace_time(reader, reader->session.started_ns) ?: reader->first_ns;

	/* The chunks that were overwritten may all have been another source's. */
	if (!loss->wrapped_until_ns && (!overwritten || loss->has_beginning))
		return;
	/* The CPUs that come before the first in the file have lost that round's events too. */
	if (loss->round.first_cpu)
		to_ns = max_t(u64, to_ns, loss->round.end_ns);
	input_add_hole(reader->input,
		       hole_in_trace(HOLE_WRAPPED, min_t(u64, from_ns, reader->first_ns), to_ns));
}

/* Other sources can delay the stop by seconds, so ftrace's own word on its end comes first. */
static void end_recording(struct perfetto_reader *reader, bool filled)
{
	const struct perfetto_loss *loss = &reader->loss;
	u64 stopped_ns = as_ftrace_time(reader, reader->session.stopped_ns);

	if (filled || (loss->flush_failed && !loss->has_last_stats))
		input_add_hole(reader->input,
			       hole_in_trace(filled ? HOLE_FILLED : HOLE_UNFLUSHED,
					     whole_until_ns(reader),
					     max_t(u64, reader->last_ns, stopped_ns)));
	else
		input_note_time(reader->input, loss->last_flush_ns ?: stopped_ns);
}

void perfetto_end_holes(struct perfetto_reader *reader)
{
	const struct perfetto_loss *loss = &reader->loss;
	u64 ftrace = loss->ftrace_buffers ?: UINT64_MAX, lost = 0;
	u64 others = (loss->overwritten | loss->discarded) & ~ftrace;
	struct input *input = reader->input;

	if (!loss->round.bundles)
		return;
	end_drop(reader);
	for (int i = 0; i < MAX_CPUS; i++)
		lost += end_cpu(reader, i);
	if (lost)
		warning("%s: the kernel lost %llu event%s before Perfetto read them",
			input->info.name, lost, plural(lost, "s"));
	if (loss->has_parse_errors && !loss->had_page_error)
		input_add_hole(input, hole_in_trace(HOLE_UNPARSED, 0, 0));

	end_wrap(reader, loss->overwritten & ftrace);
	end_recording(reader, loss->discarded & ftrace);
	if (others & loss->frame_buffers)
		input_add_hole(input, hole_in_trace(HOLE_FRAMES_LOST, 0, 0));
	else if (others)
		warning("%s: a buffer other than ftrace's overflowed, so names may be missing",
			input->info.name);
}
