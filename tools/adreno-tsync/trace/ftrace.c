// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "trace/events.h"
#include "trace/ftrace.h"
#include "util/message.h"
#include "util/text.h"

#define COMM_MAX	(ADRENO_TSYNC_COMM_LEN - 1)
#define MAX_CPU		4095
/* A century, which leaves room to add and subtract times as signed numbers */
#define MAX_SECONDS	(1ULL << 32)

/* Text that is still to be read */
struct span {
	const char *at;
	const char *end;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static void skip_blanks(struct span *text)
{
	while (text->at < text->end && is_blank(*text->at))
		text->at++;
}

static const char *word_end(const char *at, const char *end)
{
	while (at < end && !is_blank(*at))
		at++;
	return at;
}

static inline bool take(struct span *text, const char *literal)
{
	size_t length = strlen(literal);

	if ((size_t)(text->end - text->at) < length || memcmp(text->at, literal, length))
		return false;
	text->at += length;
	return true;
}

static inline bool is(struct span text, const char *literal)
{
	return take(&text, literal) && text.at == text.end;
}

static bool take_decimal(struct span *text, u64 *value)
{
	const char *first = text->at, *at = first;
	u64 sum = 0;

	for (; at < text->end && is_digit(*at); at++)
		sum = sum * 10 + (*at - '0');
	*value = sum;
	text->at = at;
	if (at - first == 20)
		return memcmp(first, "18446744073709551615", 20) <= 0;
	return at > first && at - first < 20;
}

static bool take_hex(struct span *text, u64 *value)
{
	const char *first = text->at;

	for (*value = 0; text->at < text->end; text->at++) {
		char c = *text->at | 0x20;

		if (!is_digit(*text->at) && (c < 'a' || c > 'f'))
			break;
		*value = *value << 4 | (is_digit(c) ? c - '0' : c - 'a' + 10);
	}
	return text->at > first && text->at - first <= 16;
}

static bool take_number(struct span *text, u64 *value)
{
	if (take(text, "0x"))
		return take_hex(text, value);
	if (!take(text, "-"))
		return take_decimal(text, value);
	if (!take_decimal(text, value))
		return false;
	*value = -*value;
	return true;
}

static bool parse_words(const struct word *words, struct span text, u64 *value)
{
	for (*value = 0; text.at < text.end;) {
		struct span one = { text.at, memchr(text.at, '|', text.end - text.at) ?: text.end };
		const struct word *word = word_find(words, one.at, one.end - one.at);
		u64 number;

		text.at = one.end + (one.end < text.end);
		if (word)
			*value |= word->value;
		else if (take_number(&one, &number))
			*value |= number;
		/* KGSL may gain flags and states, but an unknown doubt must not read as none. */
		else if (words != batch_flag_words && words != power_words && !is(one, "ok"))
			return false;
	}
	return true;
}

static u64 parse_task_state(struct span text)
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

/* A name may hold anything, so it ends at the last place where the next key could begin. */
static void take_name(struct span *text, const struct event_field *field, struct ftrace_line *line)
{
	const struct event_field *next = field + 1;
	const char *end = text->end;

	if (next < line->event->fields + line->event->field_count) {
		for (size_t length = min_t(size_t, end - text->at, COMM_MAX) + 1; length--;) {
			struct span rest = { text->at + length, text->end };

			if (take(&rest, " ") && take(&rest, next->key) && take(&rest, "=")) {
				end = text->at + length;
				break;
			}
		}
	}
	event_set_name(field, &line->item, text->at, end - text->at);
	text->at = end;
}

static bool take_value(struct span *text, const struct event_field *field, struct ftrace_line *line)
{
	struct span word = *text;
	u64 value;

	if (field->form == FORM_NAME) {
		take_name(text, field, line);
		return true;
	}
	if (field->form == FORM_NUMBER || field->form == FORM_HZ) {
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
	if (field->form == FORM_QUEUE_ID) {
		/* From 5.4 the text decodes a field that KGSL never writes. */
		line->item.kgsl.retired.recovery = 0;
		return true;
	}
	if (field->form == FORM_WORDS) {
		if (!parse_words(field->words, word, &value))
			return false;
	} else if (!take_number(&word, &value)) {
		value = field->form == FORM_TASK_STATE ? parse_task_state(word) :
							 !is(word, "none") && !is(word, "");
	}
	event_set(field, &line->item, value);
	return true;
}

static const struct event_field *field_for_key(const struct event *event, const char *key,
					       size_t length, int expected)
{
	for (int i = expected; i < expected + event->field_count; i++) {
		const struct event_field *field =
			&event->fields[i < event->field_count ? i : i - event->field_count];

		if (field->key_length == length && *field->key == *key &&
		    !memcmp(field->key, key, length))
			return field;
	}
	/* trace-cmd prints the record's own names when it cannot follow the format. */
	return event_field_named(event, key, length);
}

static enum ftrace_result parse_fields(struct span text, struct ftrace_line *line)
{
	const struct event *event = line->event;
	const struct event_field *field;
	int index = -1;

	for (skip_blanks(&text); text.at < text.end; skip_blanks(&text)) {
		const char *key = text.at;

		while (text.at < text.end && *text.at != '=' && !is_blank(*text.at))
			text.at++;
		field = take(&text, "=") ? field_for_key(event, key, text.at - 1 - key, index + 1) :
					   NULL;
		line->last_field = field;
		if (!field) {
			text.at = word_end(text.at, text.end);
			continue;
		}
		index = field - event->fields;
		if (line->fields & 1U << index)
			return damaged(line, "%s has %s twice", event->name, field->key);
		line->fields |= 1U << index;
		if (!take_value(&text, field, line))
			return damaged(line, "%s has a bad value in '%.*s'", event->name,
				       min_t(int, word_end(key, text.end) - key, 60), key);
	}
	field = event_missing(event, line->fields);
	return field ? damaged(line, "%s has no %s", event->name, field->key) : FTRACE_ITEM;
}

/* "comm:tid [prio] ", as trace-cmd's plugin prints a task */
static bool take_plugin_task(struct span *text, char *comm, s32 *tid, s32 *prio)
{
	for (size_t length = min_t(size_t, text->end - text->at, COMM_MAX) + 1; length--;) {
		struct span rest = { text->at + length, text->end };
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

static bool parse_plugin_switch(struct span text, struct item_switch *to)
{
	struct span state;

	if (!take_plugin_task(&text, to->prev_comm, &to->prev_tid, &to->prev_prio))
		return false;
	state = (struct span){ text.at, word_end(text.at, text.end) };
	/* The plugin names the bits by a list from before 4.14. */
	to->prev_state = is(state, "W") ? 0x80 : parse_task_state(state);
	text.at = state.end;
	return take(&text, " ==> ") &&
	       take_plugin_task(&text, to->next_comm, &to->next_tid, &to->next_prio);
}

static bool parse_plugin_waking(struct span text, struct item_waking *to)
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

static enum ftrace_result parse_event(struct span text, struct ftrace_line *line)
{
	struct item *item = &line->item;

	event_begin(line->event, item, &line->task);
	skip_blanks(&text);
	if (parse_fields(text, line) == FTRACE_ITEM)
		return FTRACE_ITEM;
	if ((item->type == ITEM_SWITCH && parse_plugin_switch(text, &item->sched_switch)) ||
	    (item->type == ITEM_WAKING && parse_plugin_waking(text, &item->waking))) {
		line->fields = (1U << line->event->field_count) - 1;
		line->last_field = &line->event->fields[line->event->field_count - 1];
		return FTRACE_ITEM;
	}
	return FTRACE_DAMAGED;
}

static void trim_end(struct span *text)
{
	while (text->end > text->at && (is_blank(text->end[-1]) || text->end[-1] == '\r' ||
					text->end[-1] == '\n'))
		text->end--;
}

/* Takes digits off the end of @text. */
static bool take_last_id(struct span *text, s32 *id)
{
	struct span digits = { text->end, text->end };
	u64 value;

	while (digits.at > text->at && is_digit(digits.at[-1]))
		digits.at--;
	text->end = digits.at;
	if (!take_decimal(&digits, &value) || value > INT32_MAX)
		return false;
	*id = value;
	return true;
}

/* "comm-tid", or "comm-tid (tgid)" where the tgid may be dashes */
static bool parse_task(struct span text, struct item_task *task)
{
	const char *instance;

	task->pid = 0;
	trim_end(&text);
	if (text.end > text.at && text.end[-1] == ')') {
		text.end--;
		take_last_id(&text, &task->pid);
		text.end = memrchr(text.at, '(', text.end - text.at);
		if (!text.end)
			return false;
		trim_end(&text);
	}
	if (!take_last_id(&text, &task->tid) || text.end == text.at || *--text.end != '-')
		return false;

	/* trace-cmd puts the name of an instance first. */
	instance = text.end - text.at > COMM_MAX ? memchr(text.at, ':', text.end - text.at) : NULL;
	if (instance) {
		text.at = instance + 1;
		skip_blanks(&text);
	}
	if (is(text, "<...>") || !task->tid)
		text.end = text.at;
	text_copy(task->comm, sizeof(task->comm), text.at, text.end - text.at);
	return true;
}

static bool take_time(struct span *text, struct ftrace_line *line)
{
	u64 seconds, fraction = 0;

	if (!take_decimal(text, &seconds))
		return false;
	line->decimals = 0;
	if (take(text, ".")) {
		const char *first = text->at;

		if (!take_decimal(text, &fraction) || text->at - first > 9 || seconds > MAX_SECONDS)
			return false;
		line->decimals = text->at - first;
	}
	for (u32 i = line->decimals; i < 9; i++)
		fraction *= 10;
	line->item.ns = line->decimals ? seconds * NSEC_PER_SEC + fraction : seconds;
	return take(text, ":");
}

/* "[cpu] flags time: ", where the flags may be left out */
static bool take_stamp(struct span *text, struct ftrace_line *line)
{
	const char *flags;
	u64 cpu;

	if (!take(text, "[") || !take_decimal(text, &cpu) || cpu > MAX_CPU || !take(text, "]"))
		return false;
	line->item.cpu = cpu;
	skip_blanks(text);
	flags = text->at;
	if (!take_time(text, line)) {
		text->at = word_end(flags, text->end);
		skip_blanks(text);
		if (!take_time(text, line))
			return false;
	}
	skip_blanks(text);
	return true;
}

/* Leaves @text at the event's name. */
static bool take_prefix(struct span *text, struct ftrace_line *line)
{
	const char *bracket = text->at;

	for (; (bracket = memchr(bracket, '[', text->end - bracket)); bracket++) {
		struct span rest = { bracket, text->end };

		/* A thread's name can imitate a prefix, but only a shorter one than any real. */
		if (take_stamp(&rest, line) && rest.at - text->at > COMM_MAX + 1 &&
		    parse_task((struct span){ text->at, bracket }, &line->task)) {
			*text = rest;
			return true;
		}
	}
	return false;
}

/* The kernel's "CPU:1 [LOST 20 EVENTS]" or trace-cmd's "CPU:1 [20 EVENTS DROPPED]" */
static bool parse_lost(struct span text, struct item *item)
{
	u64 cpu, count;

	text.at = memmem(text.at, text.end - text.at, "CPU:", 4);
	if (!text.at || !take(&text, "CPU:") || !take_decimal(&text, &cpu) || cpu > MAX_CPU ||
	    !take(&text, " ["))
		return false;
	take(&text, "LOST ");
	take_decimal(&text, &count);
	skip_blanks(&text);
	if (!take(&text, "EVENTS"))
		return false;
	*item = (struct item){ .type = ITEM_LOST, .cpu = cpu };
	item->lost.events = count;
	item->lost.where = ADRENO_TSYNC_LOST_TRACE;
	item->lost.cpu = cpu;
	return true;
}

static bool contains(struct span text, const char *literal)
{
	return memmem(text.at, text.end - text.at, literal, strlen(literal));
}

static bool mentions_batches(struct span text)
{
	return (contains(text, ": adreno_cmdbatch_") || contains(text, ": adreno_tsync_")) &&
	       contains(text, "ctx=");
}

enum ftrace_result ftrace_parse_line(const char *start, size_t length, struct ftrace_line *line)
{
	struct span text = { start, start + length };
	const char *colon;

	line->event = NULL;
	line->fields = 0;
	line->last_field = NULL;
	trim_end(&text);
	if (take(&text, "#"))
		return FTRACE_TEXT;
	skip_blanks(&text);
	if (!take_prefix(&text, line)) {
		if (parse_lost(text, &line->item))
			return FTRACE_ITEM;
		if (mentions_batches(text))
			return damaged(line, "an event has no 'TASK-PID [CPU] SECONDS:' before it");
		return FTRACE_TEXT;
	}

	colon = memchr(text.at, ':', text.end - text.at);
	line->event = colon ? event_named(text.at, colon - text.at) : NULL;
	/* Every line of text names its thread, so the events that do so add nothing. */
	if (!line->event || line->event->type == ITEM_NAME)
		return FTRACE_OTHER;
	text.at = colon + 1;
	return parse_event(text, line);
}
