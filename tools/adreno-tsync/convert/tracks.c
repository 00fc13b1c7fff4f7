// SPDX-License-Identifier: GPL-2.0
#include "convert/tracks.h"
#include "util/text.h"

#define MAX_TRACKS	100000
/* KGSL lets a context queue 50 batches. */
#define MAX_LANES	4096

static const struct {
	const char *name;
	const char *unit;
	const char *description;
} kinds[TRACKS_KINDS] = {
	[TRACKS_ROOT] = { "Adreno GPU", NULL, "Added by adreno-tsync" },
	[TRACKS_GPU] = { "GPU", NULL,
		"Each batch from its start to its end on the GPU, including any preemption" },
	[TRACKS_WAIT] = { "GPU wait", NULL,
		"Each batch from being queued, or submitted if that is unknown, to its start" },
	[TRACKS_STAGES] = { "GPU render stages", NULL, "As the graphics driver reported them" },
	[TRACKS_MARKS] = { "GPU marks", NULL, "Counter epochs, verdicts, faults and lost events" },
	[TRACKS_FREQUENCY] = { "GPU frequency", "Hz", "The core clock that KGSL asked for" },
	[TRACKS_POWER] = { "GPU power state", "",
		"3 active, 2 napping, 1 between states, 0 asleep or suspended" },
	[TRACKS_BUSY] = { "GPU busy", "%", "By KGSL's own sampling" },
	[TRACKS_ERROR] = { "GPU time error bound", "ns",
		"The true start and end of a batch lie within this of the slice's" },
};

static void name_track(const struct tracks *tracks, const struct track *track, char *to,
		       size_t size)
{
	u32 kind = track->key.kind, id = track->key.id;

	if (kind == TRACKS_THREAD)
		snprintf(to, size, "%s %u", input_thread_name(tracks->input, id), id);
	else if (track->label)
		snprintf(to, size, "%s %s (ctx %u)", kinds[kind].name, track->label->name, id);
	else if (kind == TRACKS_GPU || kind == TRACKS_WAIT)
		snprintf(to, size, "%s ctx %u", kinds[kind].name, id);
	else
		snprintf(to, size, "%s", kinds[kind].name);
}

static void add_lane(struct track *track, u64 uuid)
{
	track->lanes = array_grow(track->lanes, track->lane_count, sizeof(*track->lanes));
	track->lanes[track->lane_count++] = (struct lane){ uuid, 0 };
}

static void describe_lane(struct tracks *tracks, struct track *track)
{
	struct proto_draft *draft = &tracks->packets->draft;
	u64 uuid = packets_new_id(tracks->packets);
	char name[2 * LABEL_LEN], safe[sizeof(name)];
	u32 kind = track->key.kind;

	add_lane(track, uuid);
	name_track(tracks, track, name, sizeof(name));
	packets_begin_track(tracks->packets, uuid, track->parent);
	proto_put_string(draft, TRACK_NAME, text_printable(safe, sizeof(safe), name));
	if (kinds[kind].description)
		proto_put_string(draft, TRACK_DESCRIPTION, kinds[kind].description);
	if (kinds[kind].unit) {
		proto_begin(draft, TRACK_COUNTER);
		if (*kinds[kind].unit)
			proto_put_string(draft, COUNTER_UNIT_NAME, kinds[kind].unit);
	}
	packets_finish(tracks->packets);
}

/* With no name, which would override the one that the trace gives the task */
static void describe_task(struct tracks *tracks, struct track *track)
{
	struct proto_draft *draft = &tracks->packets->draft;
	bool thread = track->key.kind == TRACKS_THREAD;
	struct perfetto_track own = input_task_track(tracks->input,
						     thread ? (s32)track->key.id : track->key.pid,
						     thread);

	add_lane(track, own.uuid ?: packets_new_id(tracks->packets));
	packets_begin_track(tracks->packets, track->lanes->uuid, own.parent);
	proto_begin(draft, thread ? TRACK_THREAD : TRACK_PROCESS);
	proto_put(draft, thread ? (u32)THREAD_PID : PROCESS_PID, track->key.pid);
	if (thread)
		proto_put(draft, THREAD_TID, track->key.id);
	packets_finish(tracks->packets);
}

struct track *tracks_get(struct tracks *tracks, enum track_kind kind, s32 pid, u32 id)
{
	struct track *track;
	typeof(track->key) key = { kind, max_t(s32, pid, 0), id };

	HASH_FIND(hh, tracks->table, &key, sizeof(key), track);
	if (track)
		return track;
	if (HASH_COUNT(tracks->table) >= MAX_TRACKS)
		die("%s needs over %d tracks; convert it to CSV instead",
		    input_info(tracks->input)->name, MAX_TRACKS);
	track = xcalloc(1, sizeof(*track));
	track->key = key;
	HASH_ADD(hh, tracks->table, key, sizeof(key), track);

	if (key.pid && (kind == TRACKS_PROCESS || kind == TRACKS_THREAD)) {
		describe_task(tracks, track);
		return track;
	}
	if (kind == TRACKS_GPU || kind == TRACKS_WAIT)
		track->label = labels_find(tracks->labels, tracks->input, pid, id);
	if (kind != TRACKS_ROOT)
		track->parent = tracks_get(tracks, key.pid ? TRACKS_PROCESS : TRACKS_ROOT, key.pid,
					   0)->lanes->uuid;
	describe_lane(tracks, track);
	return track;
}

u64 tracks_book_lane(struct tracks *tracks, struct track *track, u64 from_ns, u64 to_ns)
{
	size_t i = 0;

	while (i < track->lane_count && track->lanes[i].free_ns > from_ns)
		i++;
	if (i == MAX_LANES)
		die("%s has over %d slices at once on one track; convert it to CSV instead",
		    input_info(tracks->input)->name, MAX_LANES);
	if (i == track->lane_count)
		describe_lane(tracks, track);
	track->lanes[i].free_ns = to_ns;
	return track->lanes[i].uuid;
}

void tracks_free(struct tracks *tracks)
{
	struct track *track, *next;

	HASH_ITER(hh, tracks->table, track, next) {
		HASH_DEL(tracks->table, track);
		free(track->lanes);
		free(track);
	}
}
