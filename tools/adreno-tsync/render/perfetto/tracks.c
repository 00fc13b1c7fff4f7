// SPDX-License-Identifier: GPL-2.0
#include "render/perfetto/tracks.h"
#include "util/text.h"

#define MAX_TRACKS	100000
/* KGSL lets a context queue 50 batches. */
#define MAX_LANES	4096

static const struct track_look kinds[TRACKS_KINDS] = {
	[TRACKS_ROOT] = { "Adreno GPU", NULL, "Added by adreno-tsync" },
	[TRACKS_GPU] = { "GPU", NULL,
		"Each batch from its start to its end on the GPU, including any preemption" },
	[TRACKS_WAIT] = { "GPU wait", NULL,
		"Each batch from being queued, or submitted if that is unknown, to its start" },
	[TRACKS_STAGES] = { "GPU render stages", NULL, "As the graphics driver reported them" },
	[TRACKS_MARKS] = { "GPU marks", NULL, "Counter epochs, verdicts, faults and lost events" },
	[TRACKS_FAULTS] = { "GPU faults", NULL,
		"From when the guilty batch could run until the GPU was back from its reset" },
	[TRACKS_ERROR] = { "GPU time error bound", "ns",
		"The true start and end of a batch lie within this of the slice's" },
};

static void name_track(const struct tracks *tracks, struct track *track)
{
	u32 kind = track->key.kind, id = track->key.id;
	const char *usual = track->look.name;
	char name[3 * LABEL_LEN], safe[sizeof(name)];

	if (kind == TRACKS_THREAD)
		snprintf(name, sizeof(name), "%s %u", input_thread_name(tracks->input, id), id);
	else if (track->label)
		snprintf(name, sizeof(name), "%s %s (ctx %u)", usual, track->label->name, id);
	else if (kind == TRACKS_GPU || kind == TRACKS_WAIT)
		snprintf(name, sizeof(name), "%s ctx %u", usual, id);
	else
		snprintf(name, sizeof(name), "%s", usual);
	track->look.name = xasprintf("%s", text_printable(safe, sizeof(safe), name));
}

/* Call inside the descriptor's packet. */
static void add_lane(struct proto_draft *draft, struct track *track, u64 uuid, u64 parent)
{
	track->lanes = array_grow(track->lanes, track->lane_count, sizeof(*track->lanes));
	track->lanes[track->lane_count++] = (struct lane){ uuid, 0 };
	proto_put(draft, TRACK_UUID, uuid);
	if (parent)
		proto_put(draft, TRACK_PARENT, parent);
}

static void describe_lane(struct tracks *tracks, struct track *track)
{
	struct proto_draft *draft = &tracks->packets->draft;
	const struct track_look *look = &track->look;

	packets_begin(tracks->packets, PACKET_TRACK_DESCRIPTOR);
	add_lane(draft, track, packets_new_id(tracks->packets), track->parent);
	proto_put_string(draft, TRACK_NAME, look->name);
	if (look->description)
		proto_put_string(draft, TRACK_DESCRIPTION, look->description);
	if (look->unit) {
		proto_begin(draft, TRACK_COUNTER);
		if (*look->unit)
			proto_put_string(draft, COUNTER_UNIT_NAME, look->unit);
	}
	packets_finish(tracks->packets);
}

/* A process's or a thread's own track. It gets no name, which would rename the task. */
static void describe_task(struct tracks *tracks, struct track *track, u64 ns)
{
	struct proto_draft *draft = &tracks->packets->draft;
	bool thread = track->key.kind == TRACKS_THREAD;
	struct perfetto_track own = input_task_track(tracks->input,
						     thread ? (s32)track->key.id : track->key.pid,
						     thread);

	packets_begin_task(tracks->packets, ns);
	add_lane(draft, track, own.uuid ?: packets_new_id(tracks->packets), own.parent);
	proto_begin(draft, thread ? TRACK_THREAD : TRACK_PROCESS);
	proto_put(draft, thread ? (u32)THREAD_PID : PROCESS_PID, track->key.pid);
	if (thread)
		proto_put(draft, THREAD_TID, track->key.id);
	packets_finish(tracks->packets);
}

void tracks_refuse_too_many(const struct tracks *tracks, size_t count)
{
	if (count >= MAX_TRACKS)
		die("%s needs over %d tracks; convert it to CSV instead",
		    input_info(tracks->input)->name, MAX_TRACKS);
}

static struct track *find_or_add(struct tracks *tracks, enum track_kind kind, s32 pid, u32 id,
				 u64 ns, const struct track_look *look)
{
	struct track *track;
	typeof(track->key) key = { kind, max_t(s32, pid, 0), id };
	u32 hash = ((key.pid * 2654435761U + id) * 2654435761U >> 8) + kind;

	HASH_FIND_BYHASHVALUE(hh, tracks->table, &key, sizeof(key), hash, track);
	if (track)
		return track;
	tracks_refuse_too_many(tracks, HASH_COUNT(tracks->table));
	track = xcalloc(1, sizeof(*track));
	track->key = key;
	HASH_ADD_BYHASHVALUE(hh, tracks->table, key, sizeof(key), hash, track);

	if (key.pid && (kind == TRACKS_PROCESS || kind == TRACKS_THREAD)) {
		describe_task(tracks, track, ns);
		return track;
	}
	if (kind == TRACKS_GPU || kind == TRACKS_WAIT)
		track->label = labels_find(tracks->labels, tracks->input, pid, id);
	if (kind != TRACKS_ROOT)
		track->parent = tracks_get(tracks, key.pid ? TRACKS_PROCESS : TRACKS_ROOT, key.pid,
					   0, ns)->lanes->uuid;
	track->look = *look;
	name_track(tracks, track);
	describe_lane(tracks, track);
	return track;
}

struct track *tracks_get(struct tracks *tracks, enum track_kind kind, s32 pid, u32 id, u64 ns)
{
	return find_or_add(tracks, kind, pid, id, ns, &kinds[kind]);
}

struct track *tracks_add(struct tracks *tracks, s32 pid, u64 ns, const struct track_look *look)
{
	return find_or_add(tracks, TRACKS_ADDED, pid, HASH_COUNT(tracks->table), ns, look);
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
		free((char *)track->look.name);
		free(track->lanes);
		free(track);
	}
}
