// SPDX-License-Identifier: GPL-2.0
/*
 * Reads who, where and when from the start of an event's line. One rule covers the
 * kernel, atrace, trace-cmd, perf script and Perfetto's export:
 *
 *	NAME-TID (TGID) [CPU] FLAGS TIME: REMARKS
 *
 * The TGID, the flags and the remarks are optional. perf has a blank for the dash,
 * and may give "PID/TID". A remark is a word that no event's name could be, such as
 * trace-cmd's "(+12)" or perf's period.
 */
#include "formats/ftrace_parts.h"
#include "util/text.h"

/* A century, which leaves room to add and subtract times as signed numbers */
#define MAX_STAMP_SECONDS	(1ULL << 32)

/* Takes digits off the end of @text. */
static inline ALWAYS_INLINE bool take_last_id(struct cursor *text, s32 *id)
{
	struct cursor digits = { text->end, text->end };
	u64 value;

	while (digits.at > text->at && is_digit(digits.at[-1]))
		digits.at--;
	text->end = digits.at;
	if (!take_decimal(&digits, &value) || value > INT32_MAX)
		return false;
	*id = value;
	return true;
}

/* Takes what is between the name and the tid off the end of @text. */
static bool take_separator(struct cursor *text, struct item_task *task)
{
	if (text->end > text->at && text->end[-1] == '/') {
		text->end--;
		if (!take_last_id(text, &task->pid))
			return false;
	}
	if (text->end > text->at && text->end[-1] == '-') {
		text->end--;
		return true;
	}
	if (text->end == text->at || !is_blank(text->end[-1]))
		return false;
	trim_end(text);
	return true;
}

/* Each tool has its way to show a thread whose name it does not know. */
static bool is_placeholder(struct cursor name, s32 tid)
{
	u64 number;

	if (is(name, "<...>") || is(name, "<unknown>"))
		return true;
	return take(&name, ":") && take_decimal(&name, &number) && number == (u64)tid;
}

/* The tgid may be dashes. */
static bool parse_task(struct cursor text, struct item_task *task)
{
	const char *instance;

	task->pid = 0;
	trim_end(&text);
	if (text.end > text.at && text.end[-1] == ')') {
		text.end--;
		take_last_id(&text, &task->pid);
		text.end = find_last_byte(text.at, '(', text.end - text.at);
		if (!text.end)
			return false;
		trim_end(&text);
	}
	if (!take_last_id(&text, &task->tid) || !take_separator(&text, task))
		return false;

	/* trace-cmd puts the name of an instance first. */
	instance = text.end - text.at > COMM_MAX ? memchr(text.at, ':', text.end - text.at) : NULL;
	if (instance) {
		text.at = instance + 1;
		skip_blanks(&text);
	}
	/* perf has ":-1 -1" for a thread that has just exited. */
	if (starts_with(text, ":-1 "))
		*task = (struct item_task){};
	if (!task->tid || is_placeholder(text, task->tid))
		text.end = text.at;
	text_copy(task->comm, sizeof(task->comm), text.at, text.end - text.at);
	return true;
}

static inline ALWAYS_INLINE bool take_time(struct cursor *text, struct ftrace_line *line)
{
	u64 seconds, fraction = 0;

	if (!take_decimal(text, &seconds))
		return false;
	line->decimals = 0;
	if (take(text, ".")) {
		const char *first = text->at;

		if (!take_decimal(text, &fraction) || text->at - first > 9 ||
		    seconds > MAX_STAMP_SECONDS)
			return false;
		line->decimals = text->at - first;
	}
	for (u32 i = line->decimals; i < 9; i++)
		fraction *= 10;
	line->item.ns = line->decimals ? seconds * NSEC_PER_SEC + fraction : seconds;
	return take(text, ":");
}

/* Kernels differ in their columns of flags, but use these letters in only one. */
static bool flags_tell_of_interrupt(const char *at, const char *end)
{
	for (; at < end; at++)
		if (*at == 'h' || *at == 'H' || *at == 's' || *at == 'z' || *at == 'Z')
			return true;
	return false;
}

/* "[cpu] flags time: ", where the flags may be left out */
static bool take_stamp(struct cursor *text, struct ftrace_line *line)
{
	const char *flags;
	u64 cpu;

	if (!take(text, "[") || !take_decimal(text, &cpu) || cpu > MAX_CPU || !take(text, "]"))
		return false;
	line->item.cpu = cpu;
	skip_blanks(text);
	flags = text->at;
	line->in_interrupt = false;
	if (!take_time(text, line)) {
		text->at = word_end(flags, text->end);
		line->in_interrupt = flags_tell_of_interrupt(flags, text->at);
		skip_blanks(text);
		if (!take_time(text, line))
			return false;
	}
	skip_blanks(text);
	return true;
}

static void skip_remarks(struct cursor *text)
{
	while (text->at < text->end && (*text->at == '(' || is_digit(*text->at))) {
		const char *end = word_end(text->at, text->end);

		/* A kernel that hides its symbols names a marker's event "0". */
		if (end[-1] == ':')
			break;
		text->at = end;
		skip_blanks(text);
	}
}

bool ftrace_take_prefix(struct cursor *text, struct ftrace_line *line)
{
	const char *bracket = text->at;

	for (; (bracket = memchr(bracket, '[', text->end - bracket)); bracket++) {
		struct cursor rest = { bracket, text->end };

		/* A thread's name can imitate a prefix, but only a shorter one than any real. */
		if (take_stamp(&rest, line) && rest.at - text->at > COMM_MAX + 1 &&
		    parse_task((struct cursor){ text->at, bracket }, &line->task)) {
			*text = rest;
			skip_remarks(text);
			return true;
		}
	}
	return false;
}
