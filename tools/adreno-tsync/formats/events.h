/* SPDX-License-Identifier: GPL-2.0 */
/* Every trace event that the tool knows: those of events.c, then those of the series */
#ifndef FORMATS_EVENTS_H
#define FORMATS_EVENTS_H

#include "formats/event.h"

#define MAX_EVENTS 96

/* Filled in before main() */
extern struct event events[MAX_EVENTS];
extern int event_count;

/* Perfetto's text export puts "SYSTEM_" before some names, so that is understood too. */
const struct event *event_named(const char *name, size_t length);
const struct event_field *event_field_named(const struct event *event, const char *name,
					    size_t length);

/* A quick test, which is false for most words that are neither a key nor a name of a field */
bool event_may_have(const struct event *event, const char *word, size_t length);

/* The first required field whose bit is not in @present, or NULL */
const struct event_field *event_missing(const struct event *event, u32 present);

/* Sets all of @item but its time and CPU. @task is the thread that the event fired in. */
void event_begin(const struct event *event, struct item *item, const struct item_task *task);

/* The bits of an event's common_flags that say that it fired in a hard or soft interrupt, or NMI */
#define FLAGS_HARD_INTERRUPT	0x08
#define FLAGS_ANY_INTERRUPT	0x58

static inline void event_set_flags(struct item *item, u64 common_flags)
{
	if (item->type == ITEM_WAKING)
		item->waking.in_interrupt = !!(common_flags & FLAGS_ANY_INTERRUPT);
}

/* For a field of which field_is_text() is true */
void event_set_name(const struct event_field *field, struct item *item, const char *text,
		    size_t length);

static inline bool field_is_text(const struct event_field *field)
{
	return field->form == FORM_NAME || field->form == FORM_MARKER || field->form == FORM_DRIVER;
}

/* The rare part of event_set(). Returns the value to store. */
u64 event_convert(const struct event_field *field, struct item *item, u64 value);

static inline void event_set(const struct event_field *field, struct item *item, u64 value)
{
	u32 low;

	if (field->form != FORM_NUMBER)
		value = event_convert(field, item, value);
	low = value;
	if (field->size == sizeof(value))
		memcpy((char *)item + field->offset, &value, sizeof(value));
	else if (field->size == sizeof(low))
		memcpy((char *)item + field->offset, &low, sizeof(low));
}

#endif /* FORMATS_EVENTS_H */
