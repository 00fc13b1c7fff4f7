// SPDX-License-Identifier: GPL-2.0
/* Which frames were late, and why */
#include "report/sections.h"

/* A shorter hold explains nothing, and may be only the error of the two batches' times. */
#define LEAST_HOLD_NS (10 * NSEC_PER_USEC)

static const char *const phase_names[PHASES] = {
	[PHASE_APP] = "not queued yet",
	[PHASE_DEPENDENCY] = "dependency",
	[PHASE_DISPATCH] = "dispatch",
	[PHASE_QUEUED] = "dependency or dispatch",
	[PHASE_RING] = "ring wait",
	[PHASE_ACTIVE] = "active",
	[PHASE_PREEMPTED] = "preempted",
};

static const char *const excuses[FRAME_OUTCOMES] = {
	[FRAME_TOO_CLOSE] = "within the error bound of the budget",
	[FRAME_NOT_TIMED] = "with a doubtful or untimed batch",
	[FRAME_PARTIAL] = "that may be partly missing from the trace",
	[FRAME_UNBOUNDED] = "single batches in a stream with no pause; try a smaller --frame-gap",
};

/* One context's frames, and what is needed to explain them */
struct subject {
	const struct timeline *timeline;
	const struct frame_rules *rules;
	struct context *context;
	struct frames frames;
};

static void append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

static void append(char **text, const char *format, ...)
{
	char *old = *text, *more;
	va_list arguments;

	va_start(arguments, format);
	more = printable_text(format, arguments);
	va_end(arguments);
	*text = xasprintf("%s%s", old ?: "", more);
	free(old);
	free(more);
}

static const char *name_of(const struct subject *subject, enum phase phase)
{
	return phase == PHASE_APP && !subject->frames.has_queued ? "not submitted yet" :
								   phase_names[phase];
}

static u64 length_of(const struct frame *frame)
{
	return frame->span.to - frame->span.from;
}

static void add_summary(struct table *table, const struct subject *subject, u64 *all_outcomes)
{
	const struct frames *frames = &subject->frames;
	struct figures lengths = {}, intervals = {};
	u64 outcomes[FRAME_OUTCOMES] = {};

	for (size_t i = 0; i < frames->count; i++) {
		const struct frame *frame = &frames->all[i];

		outcomes[frame->outcome]++;
		all_outcomes[frame->outcome]++;
		if (frame->outcome > FRAME_TOO_CLOSE)
			continue;
		figures_add(&lengths, length_of(frame));
		if (i && frame[-1].outcome <= FRAME_TOO_CLOSE)
			figures_add(&intervals, elapsed(frame[-1].span.to, frame->span.to));
	}
	table_row(table, ROW_PLAIN);
	table_cell(table, "%s ctx %u%s", subject->context->process, subject->context->key.id,
		   frames->has_queued ? "" : " *");
	table_cell(table, "%s", frames->by_flag ? "EOF" : "pause");
	table_cell(table, "%llu", outcomes[FRAME_ON_TIME]);
	table_cell(table, "%llu", outcomes[FRAME_LATE]);
	table_cell(table, "%llu", frames->count - outcomes[FRAME_ON_TIME] - outcomes[FRAME_LATE]);
	table_percentile(table, &lengths, 50);
	table_percentile(table, &lengths, 99);
	table_percentile(table, &intervals, 50);
	table_percentile(table, &intervals, 99);
	figures_clear(&lengths);
	figures_clear(&intervals);
}

static void describe_holders(char **lines, const struct holders *holders, const struct context *own)
{
	u64 others_ns = 0;

	for (size_t i = 0; i < holders->count && holders->all[i].ns >= LEAST_HOLD_NS; i++) {
		const struct context *context = holders->all[i].context;

		if (i >= NAMED_HOLDERS) {
			others_ns += holders->all[i].ns;
			continue;
		}
		append(&lines[i], i ? "and by " : "GPU held by ");
		if (context == own)
			append(&lines[i], "its own earlier batches");
		else
			append(&lines[i], "%s ctx %u", context->process, context->key.id);
		append(&lines[i], " for %.3f ms", to_ms(holders->all[i].ns));
	}
	if (others_ns)
		append(&lines[NAMED_HOLDERS], "and by others for %.3f ms", to_ms(others_ns));
}

static char *title_of(const struct frame *frame, u64 budget_ns)
{
	char *title = NULL;

	append(&title, "At %.6f s, ", to_seconds(frame->span.from));
	if (frame->first == frame->last)
		append(&title, "batch %u", frame->first->timestamp);
	else
		append(&title, "batches %u to %u", frame->first->timestamp, frame->last->timestamp);
	append(&title, ": %.3f ms, %.3f ms over", to_ms(length_of(frame)),
	       to_ms(length_of(frame) - budget_ns));
	return title;
}

static const char *caveat_for(const struct timeline *timeline, const struct frame *frame)
{
	for (const struct batch *batch = frame->first; batch <= frame->last; batch++)
		if (batch->quality & ADRENO_TSYNC_Q_REPLAYED)
			return "A batch was replayed after a fault: lost runs count as waiting.";
	if (spans_touch(&timeline->unplaced, frame->span.from, frame->span.to))
		return "A doubtful or untimed batch was in flight, and may have held the GPU too.";
	return NULL;
}

static void explain_frame(const struct page *page, const struct subject *subject,
			  const struct frame *frame)
{
	u64 origin = subject->timeline->extent.from;
	struct frame_card card = {
		.title = title_of(frame, subject->rules->budget_ns),
		.caveat = caveat_for(subject->timeline, frame),
		.row = subject->context->row,
		.span = { frame->span.from - origin, frame->span.to - origin },
		.budget_ns = subject->rules->budget_ns,
	};
	struct frame_split split = {};

	frame_split_add(&split, frame, subject->timeline, subject->context);
	for (int phase = 0; phase < PHASES; phase++) {
		if (!split.known[phase] || (phase == PHASE_APP && !split.ns[phase]))
			continue;
		card.parts[phase].name = name_of(subject, phase);
		card.parts[phase].ns = split.ns[phase];
		if (split.ns[phase] >= LEAST_HOLD_NS)
			describe_holders(card.parts[phase].holders, &split.holders[phase],
					 subject->context);
	}
	page_frame(page, &card);

	for (int phase = 0; phase < PHASES; phase++)
		for (char **line = card.parts[phase].holders; *line; line++)
			free(*line);
	free(card.title);
	frame_split_free(&split);
}

static void say_shares(const struct page *page, const struct subject *subject, size_t late)
{
	struct frame_split split = {};
	char *shares = NULL;
	double total_ns = 0;

	for (size_t i = 0; i < late; i++) {
		frame_split_add(&split, &subject->frames.all[i], NULL, subject->context);
		total_ns += length_of(&subject->frames.all[i]);
	}
	for (int phase = 0; phase < PHASES; phase++)
		if (split.ns[phase] >= total_ns / 200)
			append(&shares, "%s%s %.0f%%", shares ? ", " : "", name_of(subject, phase),
			       100 * (split.ns[phase] / total_ns));
	page_say(page, STYLE_PLAIN, "Time in late frames: %s.", shares ?: "unknown");
	free(shares);
}

static int by_lateness(const void *first, const void *second)
{
	const struct frame *a = first, *b = second;

	return ORDER(length_of(b), length_of(a)) ?: ORDER(a->span.from, b->span.from);
}

static void explain_context(const struct page *page, struct subject *subject, size_t listed)
{
	struct context *context = subject->context;
	struct frame *frames = subject->frames.all;
	size_t late = 0;

	for (size_t i = 0; i < subject->frames.count; i++) {
		if (frames[i].outcome != FRAME_LATE)
			continue;
		spans_add(&context->late, frames[i].span.from, frames[i].span.to);
		frames[late++] = frames[i];
	}
	if (!late)
		return;
	spans_merge(&context->late);
	SORT(frames, late, by_lateness);

	page_say(page, STYLE_SUBHEADING, "%s %s: %zu late frame%s", context->process,
		 context->label, late, plural(late, "s"));
	say_shares(page, subject, late);
	if (listed < late)
		page_say(page, STYLE_NOTE, "Only the worst %zu; --late all lists them all.",
			 listed);
	for (size_t i = 0; i < late && i < listed; i++)
		explain_frame(page, subject, &frames[i]);
}

static void say_summary(const struct page *page, const struct subject *subjects, size_t count)
{
	static const char *const titles[] = {
		"", "ends", "on time", "late", "unjudged", "p50 ms", "p99 ms", "every p50",
		"every p99", NULL
	};
	bool any_by_pauses = false, any_from_submit = false;
	u64 outcomes[FRAME_OUTCOMES] = {};
	struct table table = {};

	table_header(&table, titles);
	for (size_t i = 0; i < count; i++) {
		if (!subjects[i].frames.count)
			continue;
		add_summary(&table, &subjects[i], outcomes);
		any_by_pauses |= !subjects[i].frames.by_flag;
		any_from_submit |= !subjects[i].frames.has_queued;
	}
	page_table(page, &table);

	page_say(page, STYLE_NOTE,
		 "A frame runs from its first batch's queuing to its last one's end. 'every' is from one frame's end to the next, in ms.");
	if (any_by_pauses)
		page_say(page, STYLE_NOTE,
			 "pause: with no EOF flag, a frame is taken to end when no batch arrives for %.3f ms.",
			 to_ms(subjects->rules->gap_ns));
	if (any_from_submit)
		page_say(page, STYLE_NOTE,
			 "* No queued events: frames run from submission. Dependency and dispatch wait are unknown.");
	for (int outcome = 0; outcome < FRAME_OUTCOMES; outcome++)
		if (excuses[outcome] && outcomes[outcome])
			page_say(page, STYLE_NOTE, "Unjudged: %llu %s.", outcomes[outcome],
				 excuses[outcome]);
}

void section_frames(const struct page *page, struct timeline *timeline,
		    const struct frame_rules *rules, size_t listed)
{
	size_t count = timeline->context_count;
	struct subject *subjects = xcalloc(count, sizeof(*subjects));

	for (size_t i = 0; i < count; i++) {
		subjects[i] = (struct subject){ timeline, rules, .context = timeline->contexts[i] };
		frames_find(&subjects[i].frames, timeline, timeline->contexts[i], rules);
	}
	page_say(page, STYLE_HEADING, "Frames at %g Hz: a budget of %.3f ms", rules->hz,
		 to_ms(rules->budget_ns));
	say_summary(page, subjects, count);
	for (size_t i = 0; i < count; i++) {
		explain_context(page, &subjects[i], listed);
		free(subjects[i].frames.all);
	}
	free(subjects);
}
