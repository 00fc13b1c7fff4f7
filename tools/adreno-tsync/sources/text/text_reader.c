// SPDX-License-Identifier: GPL-2.0
/* Reads ftrace text, bare or with whatever adb, atrace, systrace or trace-cmd put around it. */
#include "formats/cursor.h"
#include "formats/events.h"
#include "formats/ftrace_line.h"
#include "sources/bytes/foreign.h"
#include "sources/reader.h"
#include "sources/text/widths.h"
#include "util/spans.h"
#include "util/text.h"

#define SNIFF_SIZE	4096
#define UTF8_BOM	"\xef\xbb\xbf"
/* Perfetto's text export writes these counts in its header, whatever the trace holds. */
#define EXPORTED_COUNTS	" 30624/30624   #P:4"
#define CUT_HINT	"If the lines were cut off at one width, save the trace straight to a file"

/**
 * struct cpu_state - what the text has said of one CPU
 * @last_ns: its latest event
 * @lost: events that went missing after that
 * @hole: whether any did, counted or not
 */
struct cpu_state {
	u64 last_ns;
	u64 lost;
	bool hole;
};

/**
 * struct text_reader - the state between lines
 * @input: where items go
 * @line: the latest, parsed
 * @newline: what ends a line
 * @foreign: what the file is, should it turn out to have no events
 * @has_header: ftrace's has been seen
 * @events: lines that were events of any kind
 * @others: lines that stand for an entry of the buffer too, but gave no event
 * @counted: the entries that the headers say there are
 * @first_ns: the first event's time
 * @last_ns: the latest one's
 * @has_counts: the header says how many events were kept, which is surer than its other signs
 * @lost_later: a header after the first says that some were not
 * @overwritten: how many, until the next event
 * @widest: the length of the longest line that was an event of interest
 * @may_run_on: the line before was as long as that, so it may have been wrapped
 * @widths: whether lines were cut off
 * @plain: room for a line without its colours
 * @dump: the part of systrace's process list that is being read
 * @fields: the fields that each event had the first time
 * @cpus: by number
 */
struct text_reader {
	struct input *input;
	struct ftrace_line line;
	char newline;
	const char *foreign;
	bool has_header;
	u64 events;
	u64 others;
	u64 counted;
	u64 first_ns;
	u64 last_ns;
	bool has_counts;
	bool lost_later;
	u64 overwritten;
	size_t widest;
	bool may_run_on;
	struct widths widths;
	char plain[MAX_LINE];
	enum { DUMP_NONE, DUMP_PROCESSES, DUMP_THREADS } dump;
	u32 fields[MAX_EVENTS];
	struct cpu_state cpus[MAX_CPUS];
};

/* One of ps's lines: "user pid ppid vsz rss wchan pc state name", or "user pid tid name" */
static bool read_dump_line(struct text_reader *reader, const char *text)
{
	int pid, tid, name = 0;

	if (reader->dump == DUMP_THREADS) {
		if (sscanf(text, "%*s %9d %9d %n", &pid, &tid, &name) < 2)
			return false;
		input_name_thread(reader->input, tid, pid, text + name, strcspn(text + name, "\r"));
		return true;
	}
	if (sscanf(text, "%*s %9d %*s %*s %*s %*s %*s %*s %n", &pid, &name) < 1 || !name)
		return false;
	input_name_process(reader->input, pid, text + name, strcspn(text + name, " \r"));
	return true;
}

/* A second header is that of a second reading of the buffer, which has lost what came between. */
static void note_counts(struct text_reader *reader, u64 kept, u64 written, bool exported)
{
	u64 overwritten = elapsed(kept, written);

	reader->counted += exported ? 0 : kept;
	reader->has_counts = true;
	reader->lost_later = reader->events && overwritten;
	if (reader->events)
		reader->overwritten = overwritten;
	else
		input_note_overwritten(reader->input, overwritten, written);
}

static void read_remark(struct text_reader *reader, const char *start, size_t length)
{
	char text[256], third[8];
	u64 kept, written;
	u32 cpu;

	text_copy(text, sizeof(text), start, length);
	reader->has_header |= text_begins(text, "# tracer:");
	if (sscanf(text, "# entries-in-buffer/entries-written: %llu/%llu", &kept, &written) == 2)
		note_counts(reader, kept, written, strstr(text, EXPORTED_COUNTS));
	else if (strstr(text, CLOCK_SYNC_MARK))
		reader->others++;
	else if (sscanf(text, "##### CPU %4u buffer %7s", &cpu, third) == 2 && cpu < MAX_CPUS)
		reader->cpus[cpu].hole |= !reader->has_counts || reader->lost_later;
	else if (sscanf(text, "USER PID %7s", third) == 1)
		reader->dump = strcmp(third, "TID") ? DUMP_PROCESSES : DUMP_THREADS;
	else if (reader->dump && !read_dump_line(reader, text) && length > 2)
		reader->dump = DUMP_NONE;
}

static void note_event(struct text_reader *reader)
{
	const struct ftrace_line *line = &reader->line;
	struct cpu_state *cpu = &reader->cpus[line->item.cpu];
	struct input *input = reader->input;
	u64 ns = line->item.ns;

	if (!reader->events++)
		reader->first_ns = ns;
	if (reader->overwritten)
		input_add_overflow(input, -1, reader->last_ns, ns, reader->overwritten);
	reader->overwritten = 0;
	if (cpu->hole)
		input_add_overflow(input, line->item.cpu, cpu->last_ns ?: reader->first_ns, ns,
				   cpu->lost);
	*cpu = (struct cpu_state){ .last_ns = ns };
	reader->last_ns = ns;
	input->now_ns = ns;
	input_note_time(input, ns);
	input_name_thread(input, line->task.tid, line->task.pid, line->task.comm,
			  sizeof(line->task.comm));
}

static void note_rounding(struct input_info *info, u32 decimals)
{
	u32 rounding_ns = NSEC_PER_SEC / 2;

	for (; decimals; decimals--)
		rounding_ns /= 10;
	info->stamp_early_ns = max_t(u32, info->stamp_early_ns, rounding_ns);
}

static void take_item(struct text_reader *reader)
{
	const struct ftrace_line *line = &reader->line;
	const struct event *event = line->event;
	u32 *usual, missing;

	if (!event) {
		reader->cpus[line->item.cpu].hole = true;
		reader->cpus[line->item.cpu].lost += line->item.lost.events;
		return;
	}
	usual = &reader->fields[event - events];
	missing = event->type == ITEM_SERIES ? 0 : *usual & ~line->fields;
	if (missing) {
		input_fail(reader->input, "%s has no %s, though earlier ones had. " CUT_HINT,
			   event->name, event->fields[__builtin_ctz(missing)].key);
		return;
	}
	/* trace-cmd 3.1 prints boot and mono_raw in nanoseconds, just as it prints cycles. */
	if (!line->decimals && !reader->input->options.clock) {
		input_fail(reader->input, "the time is a count, not seconds. %s",
			   "If its clock is boot or mono_raw, say so with --trace-clock");
		return;
	}
	if (line->decimals && (!*usual || line->decimals < 6))
		note_rounding(&reader->input->info, line->decimals);
	*usual = line->fields;
	note_event(reader);
	input_add(reader->input, &line->item);
}

/*
 * An editor may drop the last newline, and a cut may fall inside a number. Keep
 * such a line only if nothing that it says can have been changed by a cut.
 */
static bool surely_whole(const struct text_reader *reader)
{
	const struct ftrace_line *line = &reader->line;
	const struct event_field *last = line->last_field;
	u32 usual;

	if (!line->event)
		return true;
	usual = reader->fields[line->event - events] ?: 1U << (line->event->field_count - 1);
	if (usual & ~line->fields)
		return false;
	return !last || last->form == FORM_NAME || widths_ends_whole(line);
}

/* How many of the entries that the headers count have not been read */
static u64 entries_to_come(const struct text_reader *reader)
{
	return elapsed(reader->events + reader->others, reader->counted);
}

static void read_last_line(struct text_reader *reader, const char *text, size_t length)
{
	enum ftrace_result result = ftrace_parse_line(text, length, &reader->line);
	bool markup = memchr(text, '>', length) && *text == '<';
	/* Text after all that the header counts is no part of the trace. */
	bool prompt = *text && reader->counted && !entries_to_come(reader);

	if (result == FTRACE_ITEM && surely_whole(reader))
		take_item(reader);
	else if (result != FTRACE_TEXT ||
		 (reader->events && !markup && !prompt && *text != '#' && length > 2))
		input_cut_short(reader->input, "its last line has no end");
}

static void refuse_foreign(const struct text_reader *reader)
{
	struct input *input = reader->input;

	/* No one place is to blame. */
	input->line = 0;
	if (!input->source->error)
		input->source->offset = 0;
	input_fail(input, "%s", reader->foreign);
}

static void refuse_binary(const struct text_reader *reader, enum ftrace_result result)
{
	if (reader->events || reader->has_header || result != FTRACE_TEXT)
		input_fail(reader->input, "there is binary data in the text");
	else
		refuse_foreign(reader);
}

/* What a terminal or an editor leaves of an event on the next line: fields, or a number's end */
static bool is_end_of_event(const char *start, size_t length)
{
	char text[256];

	text_copy(text, sizeof(text), start, length);
	text[strcspn(text, "\r")] = '\0';
	return *text && !strpbrk(text, "#<:") &&
	       (strchr(text, '=') || !text[strspn(text, "0123456789")]);
}

static void note_width(struct text_reader *reader, size_t length)
{
	const struct ftrace_line *line = &reader->line;

	if (!line->event || length < reader->widest)
		return;
	reader->widest = length;
	reader->may_run_on = !line->last_field || line->last_field->form != FORM_NAME;
}

static void pass_over(struct text_reader *reader)
{
	note_event(reader);
	input_left_out(reader->input, reader->line.name, reader->line.name_length, 1);
}

/* Old systrace pages hold the trace as one JavaScript string, with an escape after each line. */
static size_t without_escape(const char *text, size_t length)
{
	struct cursor line = { text, text + length };

	trim_end(&line);
	if (line.end - text >= 3 && !memcmp(line.end - 3, "\\n\\", 3))
		return line.end - 3 - text;
	if (line.end - text >= 4 && !memcmp(line.end - 4, "\\n\";", 4))
		return line.end - 4 - text;
	return length;
}

/* Text saved from 'grep --color=always' has ESC [ ... m and ESC [ K around each match. */
static const char *without_colours(struct text_reader *reader, const char *text, size_t *length)
{
	const char *end = text + *length;
	char *to = reader->plain;

	if (!memchr(text, '\033', *length))
		return text;
	while (text < end) {
		struct cursor code = { text, end };
		bool begun = take(&code, "\033[");

		while (begun && code.at < code.end && strchr("0123456789;", *code.at))
			code.at++;
		if (begun && (take(&code, "m") || take(&code, "K")))
			text = code.at;
		else
			*to++ = *text++;
	}
	*length = to - reader->plain;
	return reader->plain;
}

static void read_line(struct text_reader *reader, const char *text, size_t length,
		      enum ftrace_result result)
{
	bool may_run_on = reader->may_run_on;
	struct input *input = reader->input;

	if (memchr(text, '\0', length)) {
		refuse_binary(reader, result);
		return;
	}
	reader->may_run_on = false;
	switch (result) {
	case FTRACE_ITEM:
		note_width(reader, length);
		widths_note(&reader->widths, &reader->line, length);
		take_item(reader);
		break;
	case FTRACE_OTHER:
		widths_note(&reader->widths, &reader->line, length);
		pass_over(reader);
		break;
	case FTRACE_TEXT:
		if (may_run_on && is_end_of_event(text, length))
			input_fail(input, "this is the end of the line before: %s",
				   "the text was wrapped. Save it again without wrapping");
		read_remark(reader, text, length);
		break;
	case FTRACE_DAMAGED:
		if (memmem(text, length, "^C", 2) || memchr(text, '\3', length))
			input_cut_short(input, "^C interrupted a line");
		else if (input->line == 1 && !reader->line.event)
			warning("%s: skipped line 1, whose start is missing", input->info.name);
		else if (reader->line.event && reader->line.event->type == ITEM_SERIES)
			pass_over(reader);
		else if (reader->line.event && length >= reader->widths.widest)
			input_fail(input, "%s. " CUT_HINT, reader->line.problem);
		else
			input_fail(input, "%s", reader->line.problem);
		break;
	}
}

/*
 * systrace's viewer has lines of megabytes. No event has. But so has a stretch
 * that a crash left as zeroes, where events were.
 */
static void skip_long_line(struct text_reader *reader)
{
	struct source *source = reader->input->source;
	enum ftrace_result result = ftrace_parse_line((const char *)source->data, SNIFF_SIZE,
						      &reader->line);
	bool binary = false, is_event = result == FTRACE_ITEM || result == FTRACE_DAMAGED;
	const u8 *end = NULL;

	while (!end && source_peek(source, 1)) {
		size_t size;

		end = memchr(source->data, reader->newline, source->available);
		size = end ? (size_t)(end + 1 - source->data) : source->available;
		binary |= !!memchr(source->data, '\0', size);
		source_skip(source, size);
	}
	if (binary && !end && reader->events)
		input_cut_short(reader->input, "its last line has no end");
	else if (binary)
		refuse_binary(reader, result);
	else if (is_event)
		input_fail(reader->input, "the line is longer than %d bytes", MAX_LINE);
}

/* atrace -z follows its "TRACE:" line with a zlib stream. */
static void inflate_atrace(struct input *input)
{
	struct source *source = input->source;
	size_t size = min_t(size_t, source_peek(source, SNIFF_SIZE), SNIFF_SIZE);
	const u8 *mark = memmem(source->data, size, "TRACE:\n", strlen("TRACE:\n"));
	size_t skip = mark ? (mark - source->data) + strlen("TRACE:\n") : size;

	if (!source_is_deflated(source->data + skip, size - skip))
		return;
	source_skip(source, skip);
	input->source = source_inflate(source);
}

static void prepare(struct text_reader *reader)
{
	struct input *input = reader->input;
	bool utf16 = source_starts_with(input->source, "\xff\xfe", 2) ||
		     source_starts_with(input->source, "\xfe\xff", 2);
	const u8 *start;
	size_t size;

	if (utf16)
		input->source = source_utf16(input->source);
	if (source_starts_with(input->source, UTF8_BOM, strlen(UTF8_BOM)))
		source_skip(input->source, strlen(UTF8_BOM));
	inflate_atrace(input);

	size = min_t(size_t, source_peek(input->source, SNIFF_SIZE), SNIFF_SIZE);
	start = input->source->data;
	reader->newline = !memchr(start, '\n', size) && memchr(start, '\r', size) ? '\r' : '\n';
	reader->foreign = foreign_describe(start, size, utf16);
}

/* Reads the line of @size bytes at @start, with the next ones if it goes on. Returns the size. */
static size_t read_whole_line(struct text_reader *reader, const char *start, size_t size)
{
	size_t available = min_t(size_t, reader->input->source->available, MAX_LINE);

	for (;;) {
		size_t length = size;
		const char *text = without_colours(reader, start, &length), *end;
		enum ftrace_result result;

		length = without_escape(text, length);
		result = ftrace_parse_line(text, length, &reader->line);
		end = result == FTRACE_DAMAGED && ftrace_line_is_split(&reader->line) ?
			memchr(start + size + 1, reader->newline, available - size - 1) : NULL;
		if (!end) {
			read_line(reader, text, length, result);
			return size;
		}
		size = end - start;
		reader->input->line++;
	}
}

static void read_lines(struct text_reader *reader)
{
	struct input *input = reader->input;
	struct source *source = input->source;

	while (!input->failed && source_peek(source, MAX_LINE)) {
		const char *text = (const char *)source->data;
		const char *end = memchr(text, reader->newline,
					 min_t(size_t, source->available, MAX_LINE));
		size_t size = end ? (size_t)(end - text) : source->available, length = size;

		input->line++;
		if (size >= MAX_LINE) {
			skip_long_line(reader);
			continue;
		}
		if (end) {
			size = read_whole_line(reader, text, size) + 1;
		} else {
			text = without_colours(reader, text, &length);
			read_last_line(reader, text, length);
		}
		source_skip(source, size);
	}
}

static void add_last_holes(struct text_reader *reader)
{
	struct item_hole missing = hole_in_trace(HOLE_LINES_MISSING, reader->last_ns, 0);
	struct input *input = reader->input;

	for (int i = 0; i < MAX_CPUS; i++)
		if (reader->cpus[i].hole)
			input_add_overflow(input, i, reader->cpus[i].last_ns, reader->last_ns,
					   reader->cpus[i].lost);
	if (widths_are_cut(&reader->widths))
		input_add_hole(input, hole_in_trace(HOLE_LINES_CUT, 0, 0));

	missing.written = reader->counted;
	missing.lost.events = entries_to_come(reader);
	if (missing.lost.events && !input->info.cut_short && !input->source->cut_short)
		input_add_hole(input, missing);
}

void read_text(struct input *input)
{
	struct text_reader *reader = xcalloc(1, sizeof(*reader));

	reader->input = input;
	prepare(reader);
	if (foreign_is_json(input->source->data,
			    min_t(size_t, input->source->available, SNIFF_SIZE)))
		refuse_foreign(reader);
	read_lines(reader);
	if (reader->events)
		add_last_holes(reader);
	else if (reader->has_header)
		input_fail(input, "the trace has a header but no events: was tracing on?");
	else
		refuse_foreign(reader);
	free(reader);
}
