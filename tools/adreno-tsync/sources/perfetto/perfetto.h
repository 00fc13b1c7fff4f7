/* SPDX-License-Identifier: GPL-2.0 */
/* What it takes to write a copy of a Perfetto input with packets added */
#ifndef SOURCES_PERFETTO_PERFETTO_H
#define SOURCES_PERFETTO_PERFETTO_H

#include "sources/input.h"
#include "sources/offsets.h"

/* "tsyn". Perfetto counts its sequences up from 1. */
#define OUR_FIRST_SEQUENCE	0x7473796e
#define OUR_SEQUENCES		256

/* The names of the marks by which a timeline says what its input lacked as a whole */
#define MARK_CUT_SHORT		"the trace was cut short"
#define MARK_END		"recording ends"
/* Only in stored timelines: it is now drawn as a hole. */
#define MARK_UNRECORDED		"batches that the module did not record"

/**
 * struct perfetto_facts - offsets are in the trace once any gzip is removed
 * @insert_at: where packets can be added
 * @whole_size: the end of the last whole packet
 * @ours_from: where the packets of an earlier conversion begin, which a copy leaves out
 * @ours_to: and where they end
 * @free_sequence: a sequence id that the trace does not use
 * @primary_clock: the clock that Perfetto shows the trace in
 * @boot_to_primary: how to get there
 * @redrawn: the trace holds nothing but our own tracks, so there is nothing to copy
 */
struct perfetto_facts {
	u64 insert_at;
	u64 whole_size;
	u64 ours_from;
	u64 ours_to;
	u32 free_sequence;
	u32 primary_clock;
	struct offsets boot_to_primary;
	bool redrawn;
};

/* The track that the trace has for a process or thread. A second would mean a reused id. */
struct perfetto_track {
	u64 uuid;
	u64 parent;
};

/* Its uuid is 0 if there is none. */
struct perfetto_track input_task_track(const struct input *input, s32 id, bool thread);

/* NULL for other formats, and for a timeline of ours that holds no original */
const struct perfetto_facts *input_perfetto(const struct input *input);

/* Copies the input's bytes from one offset to another. */
void input_copy(struct input *input, FILE *file, u64 from, u64 to);

/**
 * struct perfetto_ends - how a recording began and ended, by the tracing service's own events
 * @whole_packets: the file ends where a packet does
 * @started_ns: when the recording began, or 0 if the trace does not say
 * @ended_ns: when it was stopped; 0 unless all its buffers were then read out into the file
 */
struct perfetto_ends {
	bool whole_packets;
	u64 started_ns;
	u64 ended_ns;
};

/* Says nothing, and reads no events. */
struct perfetto_ends perfetto_find_ends(int fd);

#endif /* SOURCES_PERFETTO_PERFETTO_H */
