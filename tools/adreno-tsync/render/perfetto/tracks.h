/* SPDX-License-Identifier: GPL-2.0 */
/* The tracks of a Perfetto output. Each is described when it is first asked for. */
#ifndef RENDER_PERFETTO_TRACKS_H
#define RENDER_PERFETTO_TRACKS_H

#include "render/perfetto/labels.h"
#include "render/perfetto/packets.h"
#include "util/memory.h"

enum track_kind {
	TRACKS_ROOT,
	TRACKS_PROCESS,
	TRACKS_THREAD,		/* id is the tid */
	TRACKS_GPU,		/* id is the context */
	TRACKS_WAIT,		/* id is the context */
	TRACKS_STAGES,
	TRACKS_MARKS,
	TRACKS_FAULTS,
	TRACKS_ERROR,
	TRACKS_ADDED,		/* by tracks_add() */
	TRACKS_KINDS
};

/* Only a counter has a @unit, which may be "". */
struct track_look {
	const char *name;
	const char *unit;
	const char *description;
};

/* One of Perfetto's tracks, which has no slice from @free_ns on */
struct lane {
	u64 uuid;
	u64 free_ns;
};

/**
 * struct track - what the user sees as one track
 * @key: what it is for
 * @look: its name, which it owns, and the rest
 * @label: the user's for that context, or NULL
 * @parent: the uuid of the track that it is under, or 0
 * @lanes: Perfetto's tracks, which it shows merged since they share a name
 * @lane_count: at least 1
 * @gpu_context: for TRACKS_GPU, its graphics context in the GPU group, or 0 if it has none yet
 * @hh: for uthash
 */
struct track {
	struct {
		u32 kind;
		s32 pid;
		u32 id;
	} key;
	struct track_look look;
	const struct label *label;
	u64 parent;
	struct lane *lanes;
	size_t lane_count;
	u32 gpu_context;
	UT_hash_handle hh;
};

struct tracks {
	const struct input *input;
	struct packets *packets;
	struct labels *labels;
	struct track *table;
};

/*
 * @pid is 0 for a track of no process, or of an unknown one.
 * Otherwise @ns is a moment at which that process or thread was alive.
 */
struct track *tracks_get(struct tracks *tracks, enum track_kind kind, s32 pid, u32 id, u64 ns);

/* A new track, which the caller must keep. All of @look but its name must outlive it. */
struct track *tracks_add(struct tracks *tracks, s32 pid, u64 ns, const struct track_look *look);

/* Exits if one more than @count is too many for Perfetto to show. */
void tracks_refuse_too_many(const struct tracks *tracks, size_t count);

/*
 * Returns the uuid of a lane that is free for a slice, adding one if need be.
 * Slices that overlapped on one lane would get each other's ends.
 */
u64 tracks_book_lane(struct tracks *tracks, struct track *track, u64 from_ns, u64 to_ns);

void tracks_free(struct tracks *tracks);

#endif /* RENDER_PERFETTO_TRACKS_H */
