/* SPDX-License-Identifier: GPL-2.0 */
/* Writes Perfetto's packets, one at a time and all on one sequence. */
#ifndef TOOL_PACKETS_H
#define TOOL_PACKETS_H

#include "convert/columns.h"
#include "input/perfetto.h"
#include "trace/perfetto_fields.h"
#include "trace/proto.h"

/**
 * struct packets - a sequence being written
 * @file: where it goes
 * @sequence: its id
 * @clock: the one that Perfetto shows the trace in
 * @to_clock: how to get there from the timeline
 * @last_id: of the tracks and flows so far
 * @draft: the packet under way, to which the caller may add fields
 */
struct packets {
	FILE *file;
	u32 sequence;
	u32 clock;
	const struct offsets *to_clock;
	u64 last_id;
	struct proto_draft draft;
};

/* Opens the sequence. A trace of our own also needs to be told its clock. */
void packets_start(struct packets *packets, bool stand_alone);

/* For a track or a flow. It is most unlikely to be one that the input uses. */
u64 packets_new_id(struct packets *packets);

/* These three leave the draft inside the packet's payload, until packets_finish(). */
void packets_begin(struct packets *packets, u32 payload);
void packets_begin_track(struct packets *packets, u64 uuid, u64 parent);
void packets_begin_event(struct packets *packets, u64 ns, u32 type, u64 track);
void packets_finish(struct packets *packets);

/* Arguments of an event */
void packets_put_row(struct packets *packets, const struct row *row);
void packets_put_number(struct packets *packets, const char *name, s64 value);

/* An ITEM_NAME, or an ITEM_SWITCH or ITEM_WAKING, as Perfetto would have recorded it */
void packets_write_name(struct packets *packets, const struct item_name *name);
void packets_write_sched(struct packets *packets, const struct item *item);

#endif /* TOOL_PACKETS_H */
