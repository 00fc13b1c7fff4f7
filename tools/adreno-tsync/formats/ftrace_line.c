// SPDX-License-Identifier: GPL-2.0
/* Tells what kind of line a line is, and which event. */
#include <stdio.h>

#include "formats/atrace.h"
#include "formats/events.h"
#include "formats/ftrace_parts.h"

static enum ftrace_result take_loss(struct item *item, s32 cpu, u64 count)
{
	*item = (struct item){ .type = ITEM_LOST, .cpu = cpu };
	item->lost.events = count;
	item->lost.where = ADRENO_TSYNC_LOST_TRACE;
	item->lost.cpu = cpu;
	return FTRACE_ITEM;
}

/* The kernel's "CPU:1 [LOST 20 EVENTS]" or trace-cmd's "CPU:1 [20 EVENTS DROPPED]" */
static bool is_loss(struct cursor text, u64 *cpu, u64 *count)
{
	text.at = memmem(text.at, text.end - text.at, "CPU:", 4);
	if (!text.at || !take(&text, "CPU:") || !take_decimal(&text, cpu) || *cpu > MAX_CPU ||
	    !take(&text, " ["))
		return false;
	take(&text, "LOST ");
	take_decimal(&text, count);
	skip_blanks(&text);
	return take(&text, "EVENTS");
}

static bool mentions_batches(struct cursor text)
{
	return (contains(text, "adreno_cmdbatch_") || contains(text, "adreno_tsync_")) &&
	       (contains(text, " ctx=") || contains(text, " timestamp=")) && contains(text, ": ") &&
	       !contains(text, "%");
}

static enum ftrace_result parse_unstamped(struct cursor text, struct ftrace_line *line)
{
	u64 cpu, count;

	if (is_loss(text, &cpu, &count))
		return take_loss(&line->item, cpu, count);
	if (!mentions_batches(text))
		return FTRACE_TEXT;
	snprintf(line->problem, sizeof(line->problem), "%s %s",
		 "an event has no 'TASK-PID [CPU] SECONDS:' before it.",
		 "The latency and function_graph layouts are not read");
	return FTRACE_DAMAGED;
}

/* "event:", or perf's "system:event:" */
static bool take_event_name(struct cursor *text, struct ftrace_line *line)
{
	const char *space = memchr(text->at, ' ', text->end - text->at) ?: text->end;
	const char *end = memchr(text->at, '\t', space - text->at) ?: space;
	const char *colon = memchr(text->at, ':', end - text->at);

	line->name = text->at;
	if (colon && colon + 1 < end && end[-1] == ':') {
		line->name = colon + 1;
		colon = end - 1;
	}
	line->name_length = (colon ?: end) - line->name;
	if (!colon)
		return false;
	text->at = colon + 1;
	skip_blanks(text);
	return true;
}

enum ftrace_result ftrace_parse_line(const char *start, size_t length, struct ftrace_line *line)
{
	struct cursor text = { start, start + length };
	u64 count;

	line->event = NULL;
	line->fields = 0;
	line->last_field = NULL;
	line->last_length = 0;
	trim_end(&text);
	if (take(&text, "#"))
		return FTRACE_TEXT;
	skip_blanks(&text);
	if (!ftrace_take_prefix(&text, line))
		return parse_unstamped(text, line);
	if (take(&text, "PERF_RECORD_LOST lost ") && take_decimal(&text, &count))
		return take_loss(&line->item, line->item.cpu, count);
	if (!take_event_name(&text, line))
		return FTRACE_OTHER;

	line->event = event_named(line->name, line->name_length);
	/* Vendors' drivers, and kernels that hide their symbols, have other names for markers. */
	if (!line->event && atrace_is_marker(text.at, text.end - text.at))
		line->event = event_named("print", strlen("print"));
	return line->event ? ftrace_parse_fields(text, line) : FTRACE_OTHER;
}

bool ftrace_line_is_split(const struct ftrace_line *line)
{
	const struct event_field *last = line->last_field;

	return last && last->form == FORM_NAME && line->item.type != ITEM_SERIES &&
	       line->last_length < COMM_MAX;
}

bool ftrace_line_is_marker(const struct ftrace_line *line)
{
	return line->event && line->event->fields->form == FORM_MARKER;
}
