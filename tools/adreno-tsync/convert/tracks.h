/* SPDX-License-Identifier: GPL-2.0 */
/* The tracks of a Perfetto output. Each is described when it is first asked for. */
#ifndef TOOL_TRACKS_H
#define TOOL_TRACKS_H

#include "convert/labels.h"
#include "convert/packets.h"
#include "util/memory.h"

enum track_kind {
	TRACKS_ROOT,
	TRACKS_PROCESS,
	TRACKS_THREAD,		/* id is the tid */
	TRACKS_GPU,		/* id is the context */
	TRACKS_WAIT,		/* id is the context */
	TRACKS_STAGES,
	TRACKS_MARKS,
	TRACKS_FREQUENCY,
	TRACKS_POWER,
	TRACKS_BUSY,
	TRACKS_ERROR,
	TRACKS_KINDS
};

struct lane {
	u64 uuid;
	u64 free_ns;
};

/**
 * struct track - what the user sees as one track
 * @key: what it is for
 * @label: the user's for that context, or NULL
 * @parent: the uuid of the track that it is under, or 0
 * @lanes: Perfetto's tracks, which it shows merged since they share a name
 * @lane_count: at least 1
 * @hh: for uthash
 */
struct track {
	struct {
		u32 kind;
		s32 pid;
		u32 id;
	} key;
	const struct label *label;
	u64 parent;
	struct lane *lanes;
	size_t lane_count;
	UT_hash_handle hh;
};

struct tracks {
	const struct input *input;
	struct packets *packets;
	struct labels *labels;
	struct track *table;
};

/* @pid is 0 for a track of no process, or of an unknown one. */
struct track *tracks_get(struct tracks *tracks, enum track_kind kind, s32 pid, u32 id);

/* Slices that overlap on one of Perfetto's tracks get each other's ends: find a free lane. */
u64 tracks_book_lane(struct tracks *tracks, struct track *track, u64 from_ns, u64 to_ns);

void tracks_free(struct tracks *tracks);

#endif /* TOOL_TRACKS_H */
