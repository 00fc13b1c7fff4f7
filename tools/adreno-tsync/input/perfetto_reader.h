/* SPDX-License-Identifier: GPL-2.0 */
/* The state that the parts of the Perfetto reader share */
#ifndef TOOL_PERFETTO_READER_H
#define TOOL_PERFETTO_READER_H

#include "input/reader.h"
#include "trace/events.h"
#include "trace/perfetto_fields.h"
#include "trace/proto.h"

/* Events that matter have fewer fields than this, and Perfetto's own have lower numbers. */
#define MAX_FIELD_NUMBER	64
#define MAX_TYPED_NUMBER	1024

/* How to read an event's message: its fields by number */
struct binding {
	const struct event *event;
	const struct event_field *fields[MAX_FIELD_NUMBER];
};

enum definition_kind {
	DEFINED_SEQUENCE,	/* value is its default clock; flag says that it carries ftrace */
	DEFINED_CLOCK,		/* value is BOOTTIME minus the clock */
	DEFINED_DENSE_EVENT,	/* binding, which is NULL for an event of no interest */
	DEFINED_GPU_NAME,	/* name */
	DEFINED_GPU_CONTEXT,	/* value is its process */
	DEFINED_OLD_QUEUE,	/* name */
	DEFINED_OLD_STAGE	/* name */
};

/* Something that a trace says once and then refers to by number */
struct definition {
	struct {
		u64 id;
		u32 sequence;
		u32 kind;
	} key;
	u64 value;
	bool flag;
	struct binding *binding;
	char name[ITEM_STAGE_NAME_LEN];
	UT_hash_handle hh;
};

/**
 * struct perfetto_cpu - what the bundles of one CPU have said
 * @last_ns: its latest event
 * @hole: events went missing after that
 * @running: the latest switch, of which compact ones leave out the previous half
 */
struct perfetto_cpu {
	u64 last_ns;
	bool hole;
	struct item_switch running;
};

/**
 * struct perfetto_reader - the state between packets
 * @input: where items go
 * @damaged: some wire data was bad
 * @definitions: see struct definition
 * @sequence: that of the present packet
 * @has_snapshot: a clock snapshot has been seen
 * @has_bundle: and a bundle of ftrace events
 * @last_ns: the latest event of all
 * @drop: packets that went missing, until an event tells when that ended
 * @drop.open: there are such
 * @drop.from_ns: the earliest that their events can have been
 * @drop.seen_ns: the latest event before them
 * @undescribed: dense events that had no descriptor
 * @unplaced_stages: render stages in a clock with no snapshot
 * @foreign_packets: packets from another machine
 * @typed: bindings of Perfetto's own messages, by field number
 * @bindings: what @typed points to
 * @cpus: by number
 */
struct perfetto_reader {
	struct input *input;
	bool damaged;
	struct definition *definitions;
	u32 sequence;
	bool has_snapshot;
	bool has_bundle;
	u64 last_ns;
	struct {
		bool open;
		u64 from_ns;
		u64 seen_ns;
	} drop;
	u64 undescribed;
	u64 unplaced_stages;
	u64 foreign_packets;
	const struct binding *typed[MAX_TYPED_NUMBER];
	struct binding bindings[EVENT_COUNT];
	struct perfetto_cpu cpus[MAX_CPUS];
};

struct definition *perfetto_find(struct perfetto_reader *reader, enum definition_kind kind,
				 u32 sequence, u64 id);
struct definition *perfetto_define(struct perfetto_reader *reader, enum definition_kind kind,
				   u32 sequence, u64 id);

/* The sequence that a clock id means something in, or 0 for all */
static inline u32 perfetto_clock_scope(const struct perfetto_reader *reader, u32 clock)
{
	return clock >= FIRST_SEQUENCE_CLOCK && clock <= LAST_SEQUENCE_CLOCK ? reader->sequence : 0;
}

void perfetto_bind_typed(struct perfetto_reader *reader);
void perfetto_read_bundle(struct perfetto_reader *reader, struct proto bundle);

void perfetto_begin_drop(struct perfetto_reader *reader);
/* At the end of the trace */
void perfetto_end_holes(struct perfetto_reader *reader);
void perfetto_read_interned(struct perfetto_reader *reader, struct proto interned);
void perfetto_read_stage(struct perfetto_reader *reader, struct proto stage, u64 ns, u32 clock);

#endif /* TOOL_PERFETTO_READER_H */
