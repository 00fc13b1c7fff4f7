/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a trace event is described: its name, and where each of its fields goes in
 * an item. Text, Perfetto's three encodings and trace.dat all bind fields by name,
 * so those that a newer kernel adds are passed over. The descriptions themselves
 * are in events.c and series.c.
 */
#ifndef FORMATS_EVENT_H
#define FORMATS_EVENT_H

#include "formats/item.h"
#include "formats/words.h"

/* How a field is printed in text. A number will do for any but a name or a marker. */
enum field_form {
	FORM_NUMBER,
	FORM_HZ,		/* a number, kept in kHz */
	FORM_LEVEL,		/* a power level, kept as one more, so that 0 is unknown */
	FORM_RING,		/* a number, or -1 for the address that 4.x records in its place */
	FORM_NAME,
	FORM_DRIVER,		/* the name of a fence's driver, kept as an enum fence_driver */
	FORM_MARKER,		/* all of the text, with no key: what an app wrote for atrace */
	FORM_MARKER_LETTER,	/* a driver's marker has its first character as a field, */
	FORM_MARKER_BEGIN,	/* or else 1 for 'B' and 0 for 'E' */
	FORM_CLONE_FLAGS,	/* hexadecimal with no 0x, but decimal in Perfetto's export */
	FORM_WORDS,		/* of the field's list, joined by '|' */
	FORM_TASK_STATE,	/* "S", "R+" and so on */
	FORM_KGSL_TIME,		/* "secs.usecs", with no zeroes before the usecs */
	FORM_QUEUE_ID		/* not kept, but marks a KGSL that prints the wrong recovery */
};

/* What an event is wanted for. A recording turns events on by these. */
enum event_group {
	EVENTS_MODULE = 1 << 0,		/* adreno_tsync's records */
	EVENTS_BATCHES = 1 << 1,	/* KGSL's own, from which the tool can time batches */
	EVENTS_GPU = 1 << 2,		/* the GPU's frequency, power, memory, heat and faults */
	EVENTS_WAITS = 1 << 3,		/* what held a batch or a thread back */
	EVENTS_DISPLAY = 1 << 4,
	EVENTS_CPU = 1 << 5,		/* scheduling, CPU frequency and idle */
	EVENTS_SYSTEM = 1 << 6,		/* the names of threads, and the module's unloading */
	EVENTS_MARKERS = 1 << 7		/* written by apps; there is no event to turn on */
};

/**
 * struct event_field - one field of an event
 * @name: in the kernel's record
 * @key: in text. Fields that share a key are filled in their order.
 * @words: for FORM_WORDS
 * @key_length: of @key
 * @offset: in struct item
 * @size: there
 * @form: enum field_form
 * @number: in Perfetto's own message for the event, or 0
 * @required: the event means nothing without it
 */
struct event_field {
	const char *name;
	const char *key;
	const struct word *words;
	u8 key_length;
	u8 offset;
	u8 size;
	u8 form;
	u8 number;
	bool required;
};

/**
 * struct event - one kind of event
 * @system: its folder in tracefs, or NULL for another name that some exports give an event
 * @name: without its system
 * @fields: in the order of the text
 * @name_length: of @name
 * @field_count: at most 32
 * @type: enum item_type
 * @kind: enum kgsl_kind, a series' id, or 1 for sched_wakeup and task_newtask
 * @edge: for a series, enum edge
 * @group: enum event_group
 * @number: its field in Perfetto's FtraceEvent, or 0
 */
struct event {
	const char *system;
	const char *name;
	const struct event_field *fields;
	u8 name_length;
	u8 field_count;
	u8 type;
	u8 kind;
	u8 edge;
	u8 group;
	u16 number;
};

#define FIELD(record_name, text_key, member, ...)					\
	{										\
		.name = record_name, .key = text_key, .key_length = sizeof(text_key) - 1,	\
		.offset = offsetof(struct item, member),				\
		.size = sizeof(((struct item *)0)->member), __VA_ARGS__			\
	}
#define NEEDED(record_name, member, ...) \
	FIELD(record_name, record_name, member, .required = true, __VA_ARGS__)
/* Not kept, but listed so that a name before or in it is not misread */
#define IGNORED(record_name, ...)							\
	{ .name = record_name, .key = record_name, .key_length = sizeof(record_name) - 1,	\
	  __VA_ARGS__ }
#define WORDS(list) .form = FORM_WORDS, .words = list

#endif /* FORMATS_EVENT_H */
