/* SPDX-License-Identifier: GPL-2.0 */
/* What it takes to write a copy of a Perfetto input with packets added */
#ifndef TOOL_INPUT_PERFETTO_H
#define TOOL_INPUT_PERFETTO_H

#include "input/input.h"
#include "input/offsets.h"

/* "tsyn". Perfetto counts its sequences up from 1. */
#define OUR_FIRST_SEQUENCE 0x7473796e

/**
 * struct perfetto_facts - offsets are in the trace once any gzip is removed
 * @insert_at: where packets can be added
 * @whole_size: the end of the last whole packet
 * @free_sequence: a sequence id that the trace does not use
 * @primary_clock: the clock that Perfetto shows the trace in
 * @boot_to_primary: how to get there
 */
struct perfetto_facts {
	u64 insert_at;
	u64 whole_size;
	u32 free_sequence;
	u32 primary_clock;
	struct offsets boot_to_primary;
};

/* The track that the trace has for a process or thread. A second would mean a reused id. */
struct perfetto_track {
	u64 uuid;
	u64 parent;
};

/* Its uuid is 0 if there is none. */
struct perfetto_track input_task_track(const struct input *input, s32 id, bool thread);

/* NULL for other formats */
const struct perfetto_facts *input_perfetto(const struct input *input);

/* Copies the input's bytes from one offset to another. */
void input_copy(struct input *input, FILE *file, u64 from, u64 to);

#endif /* TOOL_INPUT_PERFETTO_H */
