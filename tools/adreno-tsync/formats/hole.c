// SPDX-License-Identifier: GPL-2.0
#include "formats/hole.h"

static const struct hole_meaning meanings[HOLE_CAUSES] = {
	[HOLE_QUEUE] = {
		"queue", "queue", "KGSL's events outran the module",
		"Load it with a larger queue_events or max_batches",
	},
	[HOLE_READER] = {
		"reader", "reader", "the recorder fell behind the module's ring",
		"Load the module with a larger ring_records, or record to faster storage",
	},
	[HOLE_BLIND] = {
		"blind", "blind", "a CPU was briefly unwatched, as after a resume",
		"Keep the device awake and its CPUs online",
	},
	[HOLE_DETACHED] = {
		"detached", "detached", "the module was detached from KGSL",
		"'adreno-tsync status' says why",
	},
	[HOLE_OVERFLOW] = {
		"overflow", "trace", "the trace buffer overflowed, or the tracer lost events",
		"Raise buffer_size_kb, in tracefs or Perfetto's config, or record fewer events",
	},
	[HOLE_WRAPPED] = {
		"wrapped", "trace",
		"Perfetto's ring buffer wrapped, so the start of the recording is missing",
		"Raise the config's size_kb, or set write_into_file",
	},
	[HOLE_FILLED] = {
		"filled", "trace", "the end of the recording is missing, as Perfetto's buffer filled",
		"Raise the config's size_kb, or set write_into_file",
	},
	[HOLE_UNFLUSHED] = {
		"unflushed", "trace",
		"the end of the recording is missing, as ftrace did not answer Perfetto's last flush",
		"Raise the config's flush_timeout_ms",
	},
	[HOLE_DROPPED] = {
		"dropped", "trace", "Perfetto dropped packets of ftrace events",
		"Raise the config's size_kb, or record fewer events",
	},
	[HOLE_UNPARSED] = {
		"unparsed", "trace",
		"Perfetto could not parse some of the kernel's pages, and skipped them",
		"Use a newer Perfetto, or 'adreno-tsync record'",
	},
	[HOLE_FRAMES_LOST] = {
		"frames_lost", "trace",
		"the buffer that holds FrameTimeline's frames or track events overflowed",
		"Raise that buffer's size_kb",
	},
	[HOLE_UNLOADED] = {
		"unloaded", "trace",
		"the module was unloaded, which ends its events and empties the trace buffer",
		"Stop the trace, and save it, before rmmod",
	},
	[HOLE_LINES_MISSING] = {
		"lines_missing", "trace",
		"the header counts more events than there are, so the end is taken to be cut off",
		"Save the whole trace again. If it was filtered, they may be missing anywhere",
	},
	[HOLE_LINES_CUT] = {
		"lines_cut", "trace",
		"the lines are cut off at one width, so the numbers at their ends are not used",
		"Save the trace straight to a file, not from a terminal or a pager",
	},
	[HOLE_UNREADABLE] = {
		"unreadable", "trace", "some events could not be read, and were skipped",
		"Use the recording as it was first saved, with the newest adreno-tsync",
	},
	[HOLE_EVENTS_SKIP] = {
		"events_skip", "inferred", "events are missing from the order queued, submitted, retired",
		"Was the trace filtered? Record and keep all of kgsl/adreno_cmdbatch_*",
	},
	[HOLE_RECORDS_SKIP] = {
		"records_skip", "inferred",
		"the module's records skip batches, or stop while the GPU still works",
		"Was it unloaded? Keep it loaded, with no filter on its events",
	},
	[HOLE_UNRECORDED] = {
		"unrecorded", "inferred", "batches went to the GPU, but the module's records lack them",
		"Was it unloaded? Keep it loaded, with no filter on its events, or try --from-kgsl",
	},
};

enum hole_cause hole_cause(const struct item_hole *hole)
{
	u32 cause = hole->cause ?: hole->lost.where;

	return cause < HOLE_CAUSES && meanings[cause].name ? cause : HOLE_OVERFLOW;
}

const struct hole_meaning *hole_meaning(enum hole_cause cause)
{
	return &meanings[cause];
}

enum hole_cause hole_cause_named(const char *name, size_t length)
{
	for (int cause = 0; cause < HOLE_CAUSES; cause++)
		if (meanings[cause].name && strlen(meanings[cause].name) == length &&
		    !memcmp(meanings[cause].name, name, length))
			return cause;
	return 0;
}
