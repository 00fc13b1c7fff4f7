/* SPDX-License-Identifier: GPL-2.0 */
/* The state that the parts of the Perfetto reader share */
#ifndef SOURCES_PERFETTO_PERFETTO_READER_H
#define SOURCES_PERFETTO_PERFETTO_READER_H

#include "formats/events.h"
#include "formats/perfetto_fields.h"
#include "formats/proto.h"
#include "sources/reader.h"

/* Events that matter have fewer fields than this, and Perfetto's own have lower numbers. */
#define MAX_FIELD_NUMBER	64
#define MAX_TYPED_NUMBER	1024

/* How to read an event's message: its fields by number */
struct binding {
	const struct event *event;
	const struct event_field *fields[MAX_FIELD_NUMBER];
};

enum definition_kind {
	DEFINED_SEQUENCE,	/* state, has_ftrace and has_beginning */
	DEFINED_CLOCK,		/* counting; offsets, to the clock that value names; use */
	DEFINED_CLOCK_USE,	/* value is the sequence and id of a clock that stamped items */
	DEFINED_DENSE_EVENT,	/* name and binding; with no binding, value counts the events */
	DEFINED_GPU_NAME,	/* name */
	DEFINED_GPU_CONTEXT,	/* value is its process */
	DEFINED_OLD_QUEUE,	/* name */
	DEFINED_OLD_STAGE,	/* name */
	DEFINED_SLICE_NAME,	/* name; value is its sequence's clearings at the time */
	DEFINED_TRACK,		/* track and name, of a thread or a process */
	DEFINED_UID_PROCESS,	/* name of the app; value is its main process, or 0 */
	DEFINED_PID_USER,	/* value is one more than the process's uid */
	DEFINED_UID_PACKAGE,	/* name */
	DEFINED_ARGUMENT,	/* name and field, for a column of a batch that we drew */
	DEFINED_COUNTER		/* value is the series of a track that we drew */
};

/**
 * struct sequence_state - what a sequence's packets leave out, since an earlier one has said it
 * @default_track: of a track event that names none
 * @thread_track: the same where there is no default, in older traces
 * @default_clock: of a packet that names none
 * @clearings: how often the sequence has started afresh
 * @losses: how often packets of it have gone missing
 * @whole: none has since it last started afresh
 */
struct sequence_state {
	u64 default_track;
	u64 thread_track;
	u32 default_clock;
	u32 clearings;
	u32 losses;
	bool whole;
};

/**
 * struct clock_counting - how packets give their time in one clock
 * @unit_ns: what they count in, or 0 before the clock's first snapshot
 * @last_ns: the latest snapshot's or packet's time
 * @incremental: each gives only its distance from @last_ns
 */
struct clock_counting {
	u64 unit_ns;
	u64 last_ns;
	bool incremental;
};

/**
 * struct slice_track - the track of a thread, while its track events are put in order
 * @pid: its process
 * @tid: the thread, or 0 if it is the track of the process
 * @nest: the key of its markers, or 0 before the first
 * @depth: how many of those are open
 * @sequence: that of its latest event
 * @losses: and that sequence's losses by then
 * @last_ns: and when that was
 */
struct slice_track {
	s32 pid;
	s32 tid;
	u32 nest;
	u32 depth;
	u32 sequence;
	u32 losses;
	u64 last_ns;
};

/* Something that a trace says once and then refers to by number */
struct definition {
	struct {
		u64 id;
		u32 sequence;
		u32 kind;
	} key;
	u64 value;
	bool has_ftrace;
	bool has_beginning;
	s32 use;
	struct binding *binding;
	const struct event_field *field;
	struct offsets offsets;
	union {
		struct sequence_state state;
		struct clock_counting counting;
		struct slice_track track;
	};
	char name[ITEM_TEXT_LEN];
	UT_hash_handle hh;
};

/**
 * struct packet_header - what a packet says of itself, in fields that may follow its contents
 * @ns: its time, or 0
 * @clock: Perfetto's id for the clock of that
 * @default_clock: the clock of the sequence's later packets
 * @default_track: and the track of its later track events
 * @sets_defaults: it gives those two
 * @has_time: it gives a time. In an incremental clock, that can be 0.
 * @clears_state: the sequence starts afresh, with no defaults or interned names
 * @needs_state: it cannot be read without what the sequence has said since then
 * @dropped: packets before it are missing, or it is the first of its sequence in the file
 * @first: it is the first that its sequence ever wrote
 * @foreign: it comes from another machine
 * @has_snapshot: it holds a clock snapshot
 * @sequence: its DEFINED_SEQUENCE
 */
struct packet_header {
	u64 ns;
	u32 clock;
	u32 default_clock;
	u64 default_track;
	bool sets_defaults;
	bool has_time;
	bool clears_state;
	bool needs_state;
	bool dropped;
	bool first;
	bool foreign;
	bool has_snapshot;
	struct definition *sequence;
};

/**
 * struct perfetto_session - what the tracing service has said of the recording
 * @started: it began. A trace that other tools made does not say so.
 * @stopped: it was stopped, or cloned
 * @ended: and all its buffers have been read out since
 * @started_ns: when it began, in BOOTTIME
 * @stopped_ns: and when it was stopped
 */
struct perfetto_session {
	bool started;
	bool stopped;
	bool ended;
	u64 started_ns;
	u64 stopped_ns;
};

/**
 * struct perfetto_cpu - what the trace has said of one CPU
 * @last_ns: its latest event
 * @hole: why events went missing before its next one, or 0 if none did
 * @hole_from_ns: from when, or 0 for the start of the trace
 * @late: its events from the start of the trace are missing, if this has an end
 * @had_hole: some loss on it has been placed in time
 * @lost: the kernel's count of events that it lost, at PHASE_START and PHASE_END
 * @capacity: as the kernel's scheduler rates it, or 0
 * @top_khz: its highest frequency, or 0
 * @running: the latest switch, of which compact ones leave out the previous half
 */
struct perfetto_cpu {
	u64 last_ns;
	enum hole_cause hole;
	u64 hole_from_ns;
	struct item_hole late;
	bool had_hole;
	struct {
		bool known;
		u64 count;
	} lost[PHASE_END + 1];
	u32 capacity;
	u32 top_khz;
	struct item_switch running;
};

/**
 * struct perfetto_loss - signs of loss that are not one CPU's
 * @drop: packets that went missing, until an event tells when that ended
 * @drop.open: there are such
 * @drop.from_ns: the earliest that their events can have been
 * @drop.seen_ns: the latest event before them
 * @round: the first bundles in the file, while their CPUs rise: one reading of each buffer
 * @round.over: a later bundle has come
 * @round.first_cpu: the CPU of the first
 * @round.last_cpu: and of the latest
 * @round.bundles: how many
 * @round.end_ns: their latest event
 * @bundle_from_ns: the event before the present bundle, on its CPU
 * @has_beginning: the first packet that ftrace's sequence wrote is in the file
 * @wrapped_until_ns: the latest event that is known to have been overwritten at the start
 * @had_drop: some packets went missing after the start
 * @had_page_error: a bundle has told of a page that could not be parsed
 * @has_parse_errors: the statistics tell of one
 * @has_last_stats: ftrace's statistics at a flush are there
 * @flush_failed: some source did not hand over its last data
 * @last_flush_ns: when ftrace last handed its events over, in its own clock; or 0
 * @frame_buffers: a bit for each buffer that FrameTimeline writes to
 * @ftrace_buffers: a bit for each buffer that ftrace writes to; 0 if the config is absent
 * @overwritten: a bit for each buffer that overwrote data before it was read
 * @discarded: and for each that filled and took no more
 */
struct perfetto_loss {
	struct {
		bool open;
		u64 from_ns;
		u64 seen_ns;
	} drop;
	struct {
		bool over;
		s32 first_cpu;
		s32 last_cpu;
		u32 bundles;
		u64 end_ns;
	} round;
	u64 bundle_from_ns;
	bool has_beginning;
	u64 wrapped_until_ns;
	bool had_drop;
	bool had_page_error;
	bool has_parse_errors;
	bool has_last_stats;
	bool flush_failed;
	u64 last_flush_ns;
	u64 frame_buffers;
	u64 ftrace_buffers;
	u64 overwritten;
	u64 discarded;
};

/* Whether the config asks for an event, and why Perfetto left it off, or NULL */
struct wanted_event {
	bool wanted;
	const char *off;
};

/**
 * struct perfetto_readback - a timeline of ours that is being read back
 * @last_ns: the stamp of its latest batch
 * @shifted: its slices were moved to BOOTTIME
 * @has_series: it has series as ftrace events, so its counter tracks are only copies
 */
struct perfetto_readback {
	u64 last_ns;
	bool shifted;
	bool has_series;
};

/**
 * struct perfetto_reader - the state between packets
 * @input: where items go
 * @damaged: some wire data was bad
 * @definitions: see struct definition
 * @packets: how many have been read
 * @sequence: that of the present packet
 * @packet: its header
 * @session: how far the recording has come
 * @ours: what the file has of our own packets
 * @readback: for OURS_ALONE
 * @has_snapshot: a clock snapshot has been seen
 * @has_bundle: and a bundle of ftrace events
 * @has_ftrace_stats: and ftrace's statistics
 * @has_process_tree: and a list of processes
 * @kgsl: KGSL's retired event
 * @module: the module's batch event
 * @clock_points: readings in all DEFINED_CLOCK
 * @clock_uses: how many DEFINED_CLOCK_USE there are
 * @pair_ns: ftrace's time in the latest bundle's pair of clocks
 * @suspends: when the clocks stopped or started again, in ftrace's clock
 * @suspend_count: how many
 * @stamped: items that wait for all clock snapshots, or NULL
 * @work: items of SERIES_GPU_WORK, which wait for all lists of processes; or NULL
 * @nests: how many keys the markers from track events have had
 * @stateless_slices: track events that could not be read, as their sequence had lost packets
 * @event_flags: the common_flags of the present ftrace event
 * @first_ns: the earliest ftrace event
 * @last_ns: the latest
 * @loss: what has gone missing
 * @undescribed: dense events that had no descriptor
 * @foreign_packets: packets from another machine
 * @skipped: how many of Perfetto's own messages nothing read, by field number
 * @typed: bindings of the others, by field number
 * @bindings: what @typed points to
 * @cpus: by number
 */
struct perfetto_reader {
	struct input *input;
	bool damaged;
	struct definition *definitions;
	u64 packets;
	u32 sequence;
	struct packet_header packet;
	struct perfetto_session session;
	enum { OURS_NONE, OURS_ADDED, OURS_ALONE } ours;
	struct perfetto_readback readback;
	bool has_snapshot;
	bool has_bundle;
	bool has_ftrace_stats;
	bool has_process_tree;
	struct wanted_event kgsl;
	struct wanted_event module;
	size_t clock_points;
	s32 clock_uses;
	u64 pair_ns;
	u64 *suspends;
	size_t suspend_count;
	struct spool *stamped;
	struct spool *work;
	u32 nests;
	u64 stateless_slices;
	u64 event_flags;
	u64 first_ns;
	u64 last_ns;
	struct perfetto_loss loss;
	u64 undescribed;
	u64 foreign_packets;
	u64 skipped[MAX_TYPED_NUMBER];
	const struct binding *typed[MAX_TYPED_NUMBER];
	struct binding bindings[MAX_EVENTS];
	struct perfetto_cpu cpus[MAX_CPUS];
};

static inline bool perfetto_in_our_sequence(const struct perfetto_reader *reader)
{
	return reader->sequence - OUR_FIRST_SEQUENCE < OUR_SEQUENCES;
}

/* perfetto_definitions.c */
struct definition *perfetto_find(struct perfetto_reader *reader, enum definition_kind kind,
				 u32 sequence, u64 id);
struct definition *perfetto_define(struct perfetto_reader *reader, enum definition_kind kind,
				   u32 sequence, u64 id);
void perfetto_free_definitions(struct perfetto_reader *reader);

/* perfetto_clocks.c. @header is a bundle's numbers, by field. */
void perfetto_read_snapshot(struct perfetto_reader *reader, struct proto snapshot);
void perfetto_note_bundle_clock(struct perfetto_reader *reader, const u64 *header,
				struct proto first_event);
void perfetto_read_suspend(struct perfetto_reader *reader, struct proto event, u64 ns);
/* Makes nanoseconds of the present packet's time, if its clock counts in another way. */
void perfetto_decode_time(struct perfetto_reader *reader);
/* The present packet's time in ftrace's clock, as well as can be told so far */
u64 perfetto_packet_time(struct perfetto_reader *reader);
/* A number that stands for the present packet's clock */
s32 perfetto_use_clock(struct perfetto_reader *reader);
void perfetto_end_clocks(struct perfetto_reader *reader);
/* Only after perfetto_end_clocks(). False if that clock has no snapshot. */
bool perfetto_to_boot(struct perfetto_reader *reader, s32 use, u64 *ns, bool *in_doubt);

/* perfetto_stamped.c: items that get the time of their packet */
void perfetto_add_stamped(struct perfetto_reader *reader, struct item *item);
void perfetto_read_frame(struct perfetto_reader *reader, struct proto event);
void perfetto_read_gpu_memory(struct perfetto_reader *reader, struct proto event);
void perfetto_read_gpu_frequency(struct perfetto_reader *reader, struct proto event);
void perfetto_place_stamped(struct perfetto_reader *reader);

/* perfetto_loss.c */
void perfetto_follow_session(struct perfetto_session *session, struct proto event, u64 ns);
void perfetto_note_sequence(struct perfetto_reader *reader);
void perfetto_begin_bundle(struct perfetto_reader *reader, s32 cpu, const u64 *header);
void perfetto_note_time(struct perfetto_reader *reader, s32 cpu, u64 ns);
/* @error is the bundle's first, or NULL. */
void perfetto_end_bundle(struct perfetto_reader *reader, s32 cpu, const struct proto *error);
void perfetto_read_config(struct perfetto_reader *reader, struct proto config);
void perfetto_read_ftrace_stats(struct perfetto_reader *reader, struct proto stats);
void perfetto_read_trace_stats(struct perfetto_reader *reader, struct proto stats);
void perfetto_end_holes(struct perfetto_reader *reader);

/* perfetto_skipped.c: tells the input of the events that nothing read */
void perfetto_report_skipped(struct perfetto_reader *reader, struct definition *dense);
void perfetto_report_all_skipped(struct perfetto_reader *reader);

/* perfetto_ftrace.c */
void perfetto_bind_typed(struct perfetto_reader *reader);
void perfetto_read_bundle(struct perfetto_reader *reader, struct proto bundle);

/* perfetto_system.c */
void perfetto_read_process_tree(struct perfetto_reader *reader, struct proto tree);
void perfetto_read_packages(struct perfetto_reader *reader, struct proto list);
void perfetto_read_cpu_info(struct perfetto_reader *reader, struct proto info);
void perfetto_hold_work(struct perfetto_reader *reader, const struct item *item);
void perfetto_end_system(struct perfetto_reader *reader);

/* perfetto_slices.c */
void perfetto_read_track(struct perfetto_reader *reader, struct proto descriptor);
void perfetto_read_sequence_thread(struct perfetto_reader *reader, struct proto thread);
void perfetto_read_slice_name(struct perfetto_reader *reader, struct proto pair);
/* Makes an item to be stamped. False if the event gives none. */
bool perfetto_read_slice(struct perfetto_reader *reader, struct proto event, struct item *item);
/* NULL if the track of such an item is no thread's */
struct slice_track *perfetto_thread_track(struct perfetto_reader *reader,
					  const struct item_series *waiting);
/* Completes such an item, once it has its time. False for an end with no beginning. */
bool perfetto_place_slice(struct perfetto_reader *reader, struct slice_track *track,
			  struct item *item);
void perfetto_end_slices(struct perfetto_reader *reader);

/* perfetto_stages.c */
void perfetto_read_interned(struct perfetto_reader *reader, struct proto interned);
void perfetto_read_stage(struct perfetto_reader *reader, struct proto stage);

/* perfetto_readback.c. @field is any one of a packet of ours. */
void perfetto_read_back(struct perfetto_reader *reader, const struct proto *field);
void perfetto_end_readback(struct perfetto_reader *reader);

#endif /* SOURCES_PERFETTO_PERFETTO_READER_H */
