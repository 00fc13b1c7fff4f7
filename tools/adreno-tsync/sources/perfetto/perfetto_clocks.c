// SPDX-License-Identifier: GPL-2.0
/*
 * Learns how a Perfetto trace's clocks relate: from its snapshots, from the pair of times
 * in each ftrace bundle, and from the events that tell when a suspend stopped the clocks.
 */
#include "sources/perfetto/perfetto_reader.h"
#include "util/order.h"

#define MAX_READINGS	32

struct reading {
	u32 clock;
	u64 ns;
};

static bool is_sequence_clock(u32 clock)
{
	return clock >= FIRST_SEQUENCE_CLOCK && clock <= LAST_SEQUENCE_CLOCK;
}

static struct definition *define_clock(struct perfetto_reader *reader, u32 clock)
{
	return perfetto_define(reader, DEFINED_CLOCK,
			       is_sequence_clock(clock) ? reader->sequence : 0, clock);
}

/* MAX_NS if it is no less */
static u64 in_ns(u64 count, u64 unit_ns)
{
	return count < MAX_NS / unit_ns ? count * unit_ns : MAX_NS;
}

/* An impossible one gets id 0, and so is never converted. */
static struct reading read_reading(struct perfetto_reader *reader, struct proto message)
{
	u64 values[READING_UNIT + 1] = {}, unit_ns, ns;

	proto_values(message, values, ARRAY_SIZE(values));
	unit_ns = values[READING_UNIT] ?: 1;
	ns = in_ns(values[READING_TIMESTAMP], unit_ns);
	define_clock(reader, values[READING_CLOCK_ID])->counting =
		(struct clock_counting){ unit_ns, ns, values[READING_INCREMENTAL] };
	return (struct reading){ ns < MAX_NS ? values[READING_CLOCK_ID] : 0, ns };
}

void perfetto_decode_time(struct perfetto_reader *reader)
{
	struct clock_counting *counting = &define_clock(reader, reader->packet.clock)->counting;
	u64 ns = in_ns(reader->packet.ns, counting->unit_ns ?: 1);

	if (counting->incremental)
		ns = min_t(u64, counting->last_ns + ns, MAX_NS);
	counting->last_ns = ns;
	reader->packet.ns = ns;
}

static void add_snapshot(struct input *input, enum trace_clock clock, u64 ns, u64 boot_ns)
{
	struct item item = { .ns = ns, .type = ITEM_SNAPSHOT, .cpu = -1 };

	item.snapshot = (struct item_snapshot){ .boot_ns = boot_ns, .clock = clock };
	input_add(input, &item);
}

static void take_reading(struct perfetto_reader *reader, struct reading reading,
			 struct reading base)
{
	struct perfetto_facts *facts = &reader->input->perfetto;
	struct definition *clock = define_clock(reader, reading.clock);

	if (clock->offsets.count && clock->value != base.clock)
		return;
	clock->value = base.clock;
	if (++reader->clock_points > MAX_CLOCK_POINTS) {
		input_fail(reader->input, "its clock snapshots hold over %d readings",
			   MAX_CLOCK_POINTS);
		return;
	}
	offsets_add(&clock->offsets, reading.ns, base.ns - reading.ns);
	if (base.clock != TRACE_CLOCK_BOOT)
		return;
	if (reading.clock == facts->primary_clock)
		offsets_add(&facts->boot_to_primary, base.ns, reading.ns - base.ns);
	if (reading.clock == TRACE_CLOCK_MONO_RAW)
		add_snapshot(reader->input, reading.clock, reading.ns, base.ns);
}

void perfetto_read_snapshot(struct perfetto_reader *reader, struct proto snapshot)
{
	struct reading readings[MAX_READINGS], base = {};
	int count = 0;

	while (proto_next(&snapshot)) {
		if (snapshot.number == SNAPSHOT_CLOCKS && count < MAX_READINGS) {
			struct reading reading = read_reading(reader, proto_enter(&snapshot));

			if (reading.clock == TRACE_CLOCK_BOOT ||
			    (!base.clock && reading.clock < FIRST_SEQUENCE_CLOCK))
				base = reading;
			readings[count++] = reading;
		} else if (snapshot.number == SNAPSHOT_PRIMARY_CLOCK && !reader->has_snapshot) {
			reader->input->perfetto.primary_clock = snapshot.value ?: TRACE_CLOCK_BOOT;
			reader->has_snapshot = true;
		}
	}
	/* Our own snapshot only names the timeline's clock. */
	if (!base.clock || perfetto_in_our_sequence(reader))
		return;
	/* A producer may tie a clock of its own to another than BOOTTIME. */
	for (int i = 0; i < count; i++)
		if (readings[i].clock && readings[i].clock != base.clock &&
		    (base.clock == TRACE_CLOCK_BOOT || readings[i].clock >= FIRST_SEQUENCE_CLOCK))
			take_reading(reader, readings[i], base);
}

/*
 * A bundle that names no clock is in BOOTTIME. But Perfetto can also leave the name out of the
 * first few that it writes, and then the bundles that name it go on from where those stopped.
 */
static bool names_clock_late(const struct perfetto_reader *reader, u64 cpu,
			     struct proto first_event)
{
	u64 ns = proto_field(first_event, FTRACE_EVENT_TIMESTAMP).value;

	return reader->input->info.trace_clock == TRACE_CLOCK_BOOT && !reader->session.stopped &&
	       (!ns || ns >= reader->cpus[cpu].last_ns);
}

void perfetto_note_bundle_clock(struct perfetto_reader *reader, const u64 *header,
				struct proto first_event)
{
	static const enum trace_clock clocks[] = {
		TRACE_CLOCK_BOOT, TRACE_CLOCK_UNKNOWN, TRACE_CLOCK_GLOBAL, TRACE_CLOCK_LOCAL,
		TRACE_CLOCK_MONO_RAW
	};
	u64 number = header[BUNDLE_CLOCK], ns = header[BUNDLE_FTRACE_TIMESTAMP];
	enum trace_clock clock = number < ARRAY_SIZE(clocks) ? clocks[number] : TRACE_CLOCK_UNKNOWN;
	struct input *input = reader->input;

	if (reader->has_bundle && clock != input->info.trace_clock &&
	    !names_clock_late(reader, header[BUNDLE_CPU], first_event))
		input_fail(input, "its ftrace events change clock; convert each recording alone");
	reader->has_bundle = true;
	input->info.trace_clock = clock;

	/* The bundles of all CPUs that were read together carry the same pair. */
	if (ns && ns != reader->pair_ns && header[BUNDLE_BOOT_TIMESTAMP] &&
	    clock != TRACE_CLOCK_BOOT)
		add_snapshot(input, clock, ns, header[BUNDLE_BOOT_TIMESTAMP]);
	reader->pair_ns = ns;
}

/*
 * The kernel's clocks stand still during these two steps: the first in deep sleep, else the
 * other.
 */
void perfetto_read_suspend(struct perfetto_reader *reader, struct proto event, u64 ns)
{
	struct proto action = proto_field(event, SUSPEND_ACTION);

	if ((!proto_is(&action, "machine_suspend") && !proto_is(&action, "timekeeping_freeze")) ||
	    reader->suspend_count == MAX_CLOCK_POINTS || ns >= MAX_NS)
		return;
	reader->suspends = array_grow(reader->suspends, reader->suspend_count, sizeof(ns));
	reader->suspends[reader->suspend_count++] = ns;
}

u64 perfetto_packet_time(struct perfetto_reader *reader)
{
	const struct input *input = reader->input;
	const struct offsets *offsets = &input->clocks.to_boot[input->info.trace_clock];

	if (!reader->packet.ns || reader->packet.ns >= MAX_NS ||
	    reader->packet.clock != TRACE_CLOCK_BOOT)
		return reader->last_ns;
	return offsets_undo(offsets, reader->packet.ns);
}

s32 perfetto_use_clock(struct perfetto_reader *reader)
{
	struct definition *clock = define_clock(reader, reader->packet.clock);

	if (!clock->use) {
		clock->use = ++reader->clock_uses;
		perfetto_define(reader, DEFINED_CLOCK_USE, 0, clock->use)->value =
			(u64)clock->key.sequence << 32 | clock->key.id;
	}
	return clock->use;
}

static int compare_times(const void *a, const void *b)
{
	return ORDER(*(const u64 *)a, *(const u64 *)b);
}

/*
 * Snapshots tell only that the offset jumped between two of them. This moves each jump to its
 * time.
 */
static void place_suspends(struct perfetto_reader *reader)
{
	struct input *input = reader->input;
	enum trace_clock clock = input->info.trace_clock;
	const struct offsets *offsets = clocks_to_boot(input, clock);
	const u64 *times = reader->suspends;
	struct offsets found = {};

	SORT(reader->suspends, reader->suspend_count, compare_times);
	for (size_t i = 0; i < reader->suspend_count; i++) {
		const struct offset_point *before = offsets_find(offsets, times[i]);

		if (!offsets_doubt(offsets, times[i]))
			continue;
		offsets_add(&found, times[i], before->offset_ns);
		while (i + 1 < reader->suspend_count && times[i + 1] < before[1].ns)
			i++;
		offsets_add(&found, times[i] + 1, before[1].offset_ns);
	}
	for (size_t i = 0; i < found.count; i++)
		add_snapshot(input, clock, found.points[i].ns,
			     found.points[i].ns + found.points[i].offset_ns);
	free(found.points);
	clocks_sort(input);
}

void perfetto_end_clocks(struct perfetto_reader *reader)
{
	/* With no ftrace events, all times are those of packets, which are put in BOOTTIME. */
	if (!reader->has_bundle && !reader->input->info.from_timeline)
		reader->input->info.trace_clock = TRACE_CLOCK_BOOT;
	for (struct definition *each = reader->definitions; each; each = each->hh.next)
		offsets_sort(&each->offsets);
	clocks_sort(reader->input);
	if (reader->suspend_count)
		place_suspends(reader);
}

bool perfetto_to_boot(struct perfetto_reader *reader, s32 use, u64 *ns, bool *in_doubt)
{
	u64 key = perfetto_find(reader, DEFINED_CLOCK_USE, 0, use)->value;
	u32 sequence = key >> 32, id = key;

	/* A producer's own clock can take two steps. Any other takes one. */
	for (; id != TRACE_CLOCK_BOOT; sequence = 0) {
		const struct definition *clock = perfetto_find(reader, DEFINED_CLOCK, sequence, id);
		const struct offsets *offsets = clock ? &clock->offsets : NULL;

		if (id == TRACE_CLOCK_MONO_RAW)
			offsets = clocks_to_boot(reader->input, id);
		if (!offsets || !offsets->count)
			return false;
		*in_doubt |= !!offsets_doubt(offsets, *ns);
		*ns += offsets_at(offsets, *ns);
		id = id == TRACE_CLOCK_MONO_RAW ? TRACE_CLOCK_BOOT : clock->value;
	}
	return *ns < MAX_NS;
}
