/* SPDX-License-Identifier: GPL-2.0 */
/* Writes Perfetto's packets, one at a time. */
#ifndef RENDER_PERFETTO_PACKETS_H
#define RENDER_PERFETTO_PACKETS_H

#include "formats/perfetto_fields.h"
#include "formats/proto.h"
#include "render/columns.h"
#include "sources/perfetto/perfetto.h"

/**
 * struct packets - a sequence being written
 * @file: where it goes
 * @sequence: its id. The next is used too, by packets_begin_task().
 * @clock: the one that Perfetto shows the trace in
 * @to_clock: what to add to a time of the replay to get that clock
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

/* The first packet of a trace of our own, which tells Perfetto its clock */
void packets_write_clock(struct packets *packets, bool has_ftrace_events);

/* Opens the sequence. Call it before any of the rest. */
void packets_start(struct packets *packets);

/* For a track, a flow or a render stage. It is most unlikely to be one that the input uses. */
u64 packets_new_id(struct packets *packets);

/* These leave the draft inside the packet's payload, until packets_finish(). */
void packets_begin(struct packets *packets, u32 payload);
void packets_begin_at(struct packets *packets, u64 ns, u32 payload);
/* The track of a process or thread that was alive at @ns */
void packets_begin_task(struct packets *packets, u64 ns);
/* A track event whose @type is TYPE_BEGIN or TYPE_INSTANT */
void packets_begin_named(struct packets *packets, u64 ns, u32 type, u64 track, const char *name,
			 const char *category);
void packets_finish(struct packets *packets);

/* Arguments of a track event. Text must be printable. */
void packets_put_row(struct packets *packets, const struct row *row);
void packets_put_number(struct packets *packets, const char *name, s64 value);
void packets_put_text(struct packets *packets, const char *name, const char *value);

/* Whole track events */
void packets_write_end(struct packets *packets, u64 ns, u64 track);
void packets_write_counter(struct packets *packets, u64 ns, u64 track, double value);

#endif /* RENDER_PERFETTO_PACKETS_H */
