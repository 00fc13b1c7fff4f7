// SPDX-License-Identifier: GPL-2.0
/* Reads the "key=value" pairs of an event's line, and the few events that are printed otherwise. */
#include <stdio.h>

#include "formats/events.h"
#include "formats/ftrace_parts.h"
#include "util/message.h"
#include "util/text.h"

/* Of clone()'s flags: a thread shares memory and signal handlers, and has no exit signal. */
#define THREAD_FLAGS		0x10900
#define THREAD_FLAGS_MASK	0x109ff

static bool parse_words(const struct word *words, struct cursor text, u64 *value)
{
	for (*value = 0; text.at < text.end;) {
		struct cursor one = { text.at,
				      memchr(text.at, '|', text.end - text.at) ?: text.end };
		const struct word *word = word_find(words, one.at, one.end - one.at);
		u64 number;

		text.at = one.end + (one.end < text.end);
		if (word)
			*value |= word->value;
		else if (take_number(&one, &number))
			*value |= number;
		/* KGSL's words may grow, but an unknown doubt must not read as none. */
		else if (words != batch_flag_words && words != power_words &&
			 words != recovery_words && !is(one, "ok"))
			return false;
	}
	return true;
}

static u64 parse_task_state(struct cursor text)
{
	static const char letters[] = "SDTtXZPI+";
	u64 state = 0;

	for (; text.at < text.end; text.at++) {
		const char *letter = memchr(letters, *text.at == 'x' ? 'X' : *text.at,
					    sizeof(letters) - 1);

		if (letter)
			state |= 1 << (letter - letters);
	}
	return state;
}

static enum ftrace_result PRINTF_LIKE(2, 3) damaged(struct ftrace_line *line, const char *format,
						    ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line->problem, sizeof(line->problem), format, arguments);
	va_end(arguments);
	return FTRACE_DAMAGED;
}

static bool begins_pair(struct cursor text, const char *key)
{
	return *key && take(&text, key) && take(&text, "=");
}

/* Whether a field that the line has not yet given begins at @at */
static bool begins_field(const char *at, const char *end, const struct ftrace_line *line)
{
	const struct cursor text = { at, end };

	for (int i = 0; i < line->event->field_count; i++) {
		const struct event_field *field = &line->event->fields[i];

		if (!(line->fields & 1U << i) &&
		    (begins_pair(text, field->key) || begins_pair(text, field->name)))
			return true;
	}
	return false;
}

/*
 * A name may hold anything, even what looks like a field. In the kernel's order it
 * ends at the last place, within its longest, where the next key could begin. An export
 * may have another order, and then it ends where any of the remaining fields does.
 */
static const char *name_end(struct cursor text, const struct event_field *field,
			    const struct ftrace_line *line)
{
	const char *next = field + 1 < line->event->fields + line->event->field_count ?
			   field[1].key : "";
	size_t longest = line->item.type == ITEM_SERIES ? ITEM_TEXT_LEN : COMM_MAX;
	const char *last = text.at + min_t(size_t, text.end - text.at, longest + 1);

	for (const char *at = last; at > text.at; at--)
		if (at[-1] == ' ' && begins_pair((struct cursor){ at, text.end }, next))
			return at - 1;
	/* Old kernels leave a name that fills its field unended, so a pid's bytes follow it. */
	last += min_t(size_t, text.end - last, 1 + sizeof(s32));
	for (const char *at = text.at; at < last; at++)
		if (*at == ' ' && begins_field(at + 1, text.end, line))
			return at;
	return text.end;
}

/* Fails if a thread's name runs on into other events, as when newlines were lost. */
static bool take_name(struct cursor *text, const struct event_field *field,
		      struct ftrace_line *line)
{
	struct cursor name = { text->at, name_end(*text, field, line) };

	event_set_name(field, &line->item, name.at, name.end - name.at);
	text->at = name.end;
	return name.end - name.at < ITEM_TEXT_LEN || line->item.type == ITEM_SERIES;
}

/* The text does not show its base, but the flags of a thread make sense in only one. */
static u64 parse_clone_flags(struct cursor word)
{
	struct cursor other = word;
	u64 flags;

	take(&word, "0x");
	if (take_hex(&word, &flags) && (flags & THREAD_FLAGS_MASK) == THREAD_FLAGS)
		return flags;
	if (take_decimal(&other, &flags) && (flags & THREAD_FLAGS_MASK) == THREAD_FLAGS)
		return flags;
	return 0;
}

/* It is only a hint, so one that cannot be read is left unknown. */
static void parse_kgsl_time(struct cursor word, struct item_kgsl *kgsl)
{
	u64 secs, fraction;
	const char *first;

	if (!take_decimal(&word, &secs) || !take(&word, "."))
		return;
	first = word.at;
	if (!take_decimal(&word, &fraction))
		return;
	kgsl->secs = secs;
	if (word.at - first == 9)
		kgsl->nsecs = fraction;
	else
		kgsl->usecs = fraction;
}

static bool take_value(struct cursor *text, const struct event_field *field,
		       struct ftrace_line *line)
{
	struct cursor word = *text;
	u64 value;

	if (field->form == FORM_NAME)
		return take_name(text, field, line);
	if (field->form == FORM_NUMBER || field->form == FORM_HZ || field->form == FORM_LEVEL ||
	    field->form == FORM_RING) {
		if (!take_number(text, &value))
			return false;
		if (!take(text, ","))
			take(text, "Khz");
		if (text->at < text->end && !is_blank(*text->at))
			return false;
		if (field->size == sizeof(u32) && value > U32_MAX && -value > 1U << 31)
			return false;
		event_set(field, &line->item, value);
		return true;
	}

	word.end = word_end(word.at, word.end);
	text->at = word.end;
	if (field->form == FORM_DRIVER) {
		event_set_name(field, &line->item, word.at, word.end - word.at);
		return true;
	}
	if (field->form == FORM_KGSL_TIME) {
		parse_kgsl_time(word, &line->item.kgsl);
		return true;
	}
	if (field->form == FORM_QUEUE_ID) {
		/* From 5.4 the text decodes a field that KGSL never writes. */
		line->item.kgsl.retired.recovery = 0;
		return true;
	}
	if (field->form == FORM_CLONE_FLAGS) {
		value = parse_clone_flags(word);
	} else if (field->form == FORM_WORDS) {
		if (!parse_words(field->words, word, &value))
			return false;
	} else if (!take_number(&word, &value)) {
		value = parse_task_state(word);
	}
	event_set(field, &line->item, value);
	return true;
}

/* Most values are a few digits and no more. Returns false, having taken nothing, for any other. */
static inline bool take_plain_value(struct cursor *text, const struct event_field *field,
				    struct item *item)
{
	struct cursor rest = *text;
	u64 value;

	if (field->form != FORM_NUMBER || !take_decimal(&rest, &value) ||
	    (rest.at < rest.end && *rest.at != ' ') ||
	    (value > U32_MAX && field->size != sizeof(u64)))
		return false;
	event_set(field, item, value);
	text->at = rest.at;
	return true;
}

/* Keys are short, and a call of memcmp() would cost more than the comparing. */
static inline bool same_key(const char *a, const char *b, size_t length)
{
	if (length >= 4 && length <= 8)
		return !memcmp(a, b, 4) && !memcmp(a + length - 4, b + length - 4, 4);
	if (length >= 2 && length <= 4)
		return !memcmp(a, b, 2) && !memcmp(a + length - 2, b + length - 2, 2);
	return !memcmp(a, b, length);
}

static bool has_key(const struct event_field *field, const char *key, size_t length)
{
	return field->key_length == length && *field->key == *key &&
	       !memcmp(field->key, key, length);
}

/* Takes "key=", or a whole word that is no pair. The search for its field begins at @next. */
static const struct event_field *take_key(struct cursor *text, const struct event *event,
					  const struct event_field *next)
{
	const struct event_field *field, *end = event->fields + event->field_count;
	const char *key = text->at, *at = key;
	size_t length = next < end ? next->key_length : 0;

	/* It nearly always is the next, and then there is no need to look for its end. */
	if (length && (size_t)(text->end - key) > length && key[length] == '=' &&
	    same_key(next->key, key, length)) {
		text->at += length + 1;
		return next;
	}
	while (at < text->end && (*at > '=' || (*at != '=' && !is_blank(*at))))
		at++;
	length = at - key;
	text->at = at;
	if (!take(text, "=") || !event_may_have(event, key, length))
		return NULL;
	for (field = next; field < end; field++)
		if (has_key(field, key, length))
			return field;
	for (field = event->fields; field < next; field++)
		if (has_key(field, key, length))
			return field;
	/* trace-cmd prints the record's own names when it cannot follow the format. */
	return event_field_named(event, key, length);
}

static enum ftrace_result parse_pairs(struct cursor text, struct ftrace_line *line)
{
	const struct event *event = line->event;
	const struct event_field *field;
	int index = -1;

	for (skip_blanks(&text); text.at < text.end; skip_blanks(&text)) {
		const char *key = text.at;
		struct cursor rest;

		field = take_key(&text, event, event->fields + index + 1);
		line->last_field = field;
		line->last_length = text.end - text.at;
		if (!field) {
			text.at = word_end(text.at, text.end);
			continue;
		}
		index = field - event->fields;
		if (line->fields & 1U << index)
			return damaged(line, "%s has %s twice", event->name, field->key);
		line->fields |= 1U << index;
		if (take_plain_value(&text, field, &line->item))
			continue;
		/* A copy, so that @text can stay in registers */
		rest = text;
		if (!take_value(&rest, field, line))
			return damaged(line, "%s has a bad value in '%.*s'", event->name,
				       min_t(int, word_end(key, text.end) - key, 60), key);
		text.at = rest.at;
	}
	if (!line->fields)
		return damaged(line, "%s has none of its fields", event->name);
	field = event_missing(event, line->fields);
	return field ? damaged(line, "%s has no %s", event->name, field->key) : FTRACE_ITEM;
}

/* "comm:tid [prio] ", as trace-cmd's plugin prints a task */
static bool take_plugin_task(struct cursor *text, char *comm, s32 *tid, s32 *prio)
{
	for (size_t length = min_t(size_t, text->end - text->at, COMM_MAX) + 1; length--;) {
		struct cursor rest = { text->at + length, text->end };
		u64 id, priority;

		if (take(&rest, ":") && take_decimal(&rest, &id) && take(&rest, " [") &&
		    take_number(&rest, &priority) && take(&rest, "]")) {
			text_copy(comm, ADRENO_TSYNC_COMM_LEN, text->at, length);
			*tid = id;
			*prio = priority;
			*text = rest;
			skip_blanks(text);
			return true;
		}
	}
	return false;
}

static bool parse_plugin_switch(struct cursor text, struct item_switch *to)
{
	struct cursor state;

	if (!take_plugin_task(&text, to->prev_comm, &to->prev_tid, &to->prev_prio))
		return false;
	state = (struct cursor){ text.at, word_end(text.at, text.end) };
	/* The plugin names the bits by a list from before 4.14. */
	to->prev_state = is(state, "W") ? 0x80 : parse_task_state(state);
	text.at = state.end;
	return take(&text, " ==> ") &&
	       take_plugin_task(&text, to->next_comm, &to->next_tid, &to->next_prio);
}

static bool parse_plugin_waking(struct cursor text, struct item_waking *to)
{
	u64 cpu;

	if (!take_plugin_task(&text, to->comm, &to->tid, &to->prio))
		return false;
	text.at = memmem(text.at, text.end - text.at, "CPU:", 4);
	if (!text.at || !take(&text, "CPU:") || !take_decimal(&text, &cpu))
		return false;
	to->target_cpu = cpu;
	return true;
}

/* The kernel prints the module's name alone; Perfetto's text export puts a key before it. */
static enum ftrace_result parse_unload(struct cursor text, struct ftrace_line *line)
{
	take(&text, "name=");
	if (!is(text, OUR_MODULE))
		return FTRACE_OTHER;
	line->fields = 1;
	line->last_field = line->event->fields;
	take_name(&text, line->last_field, line);
	return FTRACE_ITEM;
}

/* trace-cmd and perf put the kernel's function first, or its address; with -R, as a field. */
static void skip_writer(struct cursor *text)
{
	if (!starts_with(*text, "ip=") && !starts_with(*text, "tracing_mark_write") &&
	    !starts_with(*text, "0xffff") && !starts_with(*text, "ffff"))
		return;
	text->at = word_end(text->at, text->end);
	skip_blanks(text);
	take(text, "buf=");
}

static enum ftrace_result parse_marker(struct cursor text, struct ftrace_line *line)
{
	skip_writer(&text);
	/* systrace's own note for its viewer, to which an export gives the time 0 */
	if (starts_with(text, CLOCK_SYNC_MARK))
		return FTRACE_TEXT;
	line->fields = 1;
	line->last_field = line->event->fields;
	event_set_name(line->last_field, &line->item, text.at, text.end - text.at);
	return FTRACE_ITEM;
}

enum ftrace_result ftrace_parse_fields(struct cursor text, struct ftrace_line *line)
{
	struct item *item = &line->item;

	event_begin(line->event, item, &line->task);
	event_set_flags(item, line->in_interrupt ? FLAGS_HARD_INTERRUPT : 0);
	skip_blanks(&text);
	if (item->type == ITEM_UNLOAD)
		return parse_unload(text, line);
	/* An export gives a driver's marker as fields. */
	if (line->event->fields->form == FORM_MARKER && !contains(text, "trace_name="))
		return parse_marker(text, line);
	if (parse_pairs(text, line) == FTRACE_ITEM)
		return FTRACE_ITEM;
	if ((item->type == ITEM_SWITCH && parse_plugin_switch(text, &item->sched_switch)) ||
	    (item->type == ITEM_WAKING && parse_plugin_waking(text, &item->waking))) {
		line->fields = (1U << line->event->field_count) - 1;
		line->last_field = &line->event->fields[line->event->field_count - 1];
		return FTRACE_ITEM;
	}
	return FTRACE_DAMAGED;
}
