/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace events that the tool knows, and where each field goes in an item.
 * Text, Perfetto's three encodings and trace.dat all bind by this one table, by
 * name, so fields that a newer kernel adds are passed over.
 */
#ifndef TOOL_EVENTS_H
#define TOOL_EVENTS_H

#include "trace/item.h"
#include "util/words.h"

#define EVENT_COUNT 26

/* How a field is printed in text. A number will do for any but a name. */
enum field_form {
	FORM_NUMBER,
	FORM_HZ,		/* a number, kept in kHz */
	FORM_NAME,
	FORM_WORDS,		/* of the field's list, joined by '|' */
	FORM_TASK_STATE,	/* "S", "R+" and so on */
	FORM_RECOVERY,		/* "none", or what was done */
	FORM_QUEUE_ID		/* not kept, but marks a KGSL that prints the wrong recovery */
};

/**
 * struct event_field - one field of an event
 * @name: in the kernel's record
 * @key: in text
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
 * @name: without its system
 * @fields: in the order of the text
 * @name_length: of @name
 * @field_count: at most 32
 * @type: enum item_type
 * @kind: enum kgsl_kind or counter_kind, or 1 for sched_wakeup and task_newtask
 * @number: its field in Perfetto's FtraceEvent, or 0
 */
struct event {
	const char *name;
	const struct event_field *fields;
	u8 name_length;
	u8 field_count;
	u8 type;
	u8 kind;
	u16 number;
};

extern const struct event events[EVENT_COUNT];

const struct event *event_named(const char *name, size_t length);
const struct event_field *event_field_named(const struct event *event, const char *name,
					    size_t length);

/* The first required field whose bit is not in @present, or NULL */
const struct event_field *event_missing(const struct event *event, u32 present);

/* Sets all of @item but its time and CPU. @task is the thread that the event fired in. */
void event_begin(const struct event *event, struct item *item, const struct item_task *task);
void event_set_name(const struct event_field *field, struct item *item, const char *text,
		    size_t length);

static inline void event_set(const struct event_field *field, struct item *item, u64 value)
{
	u32 low = value;

	if (field->form == FORM_HZ)
		value = low / 1000;
	if (field->size == sizeof(value))
		memcpy((char *)item + field->offset, &value, sizeof(value));
	else if (field->size == sizeof(low))
		memcpy((char *)item + field->offset, &low, sizeof(low));
}

#endif /* TOOL_EVENTS_H */
