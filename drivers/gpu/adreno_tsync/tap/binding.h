/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Bindings
 *
 * The arguments of KGSL's tracepoints change with each generation, but the field names
 * in its trace records do not. binding.c lists the fields that the core wants. A
 * binding says where each lies in this KGSL's records, so that the by-name route can
 * copy them into a struct tsync_event. Only integer fields can be bound.
 */
#ifndef TSYNC_BINDING_H
#define TSYNC_BINDING_H

#include <linux/trace_events.h>

#include "core/event.h"

#define TSYNC_MAX_FIELDS	12

/* How to copy one field from a record to a struct tsync_event: offsets and sizes in bytes */
struct tsync_move {
	u16 from;
	u8 to;
	u8 from_size : 4;
	u8 to_size : 4;
	bool is_signed;
};

/**
 * struct tsync_binding - how to read one event's records
 * @type: enum tsync_event_type
 * @words: the first so many of @moves copy 32 bits
 * @quads: the next so many copy 64
 * @count: the rest change size
 * @moves: one for each field found
 */
struct tsync_binding {
	u8 type;
	u8 words;
	u8 quads;
	u8 count;
	struct tsync_move moves[TSYNC_MAX_FIELDS];
};

/* KGSL's events by type, and how to read them. An absent one has no call. */
struct tsync_kgsl {
	struct trace_event_call *calls[TSYNC_EVENT_TYPES];
	struct tsync_binding bindings[TSYNC_EVENT_TYPES];
};

#define for_each_event_type(type) for (type = 0; type < TSYNC_EVENT_TYPES; type++)

const char *tsync_event_name(enum tsync_event_type type);
bool tsync_event_required(enum tsync_event_type type);

/* Returns NULL, or the name of a field that the event needs and lacks. */
const char *tsync_binding_init(struct tsync_binding *binding, enum tsync_event_type type,
			       struct trace_event_call *call);

/* Copy the fields that @record has into @event. */
void tsync_binding_decode(const struct tsync_binding *binding, const void *record,
			  struct tsync_event *event);

/* The name of a field in which two events of one type differ, or NULL */
const char *tsync_binding_difference(const struct tsync_event *a, const struct tsync_event *b);

#endif /* TSYNC_BINDING_H */
