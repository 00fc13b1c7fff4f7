// SPDX-License-Identifier: GPL-2.0
/* What people saw: each app's frames, and the hitches with their causes */
#include "render/report/sections.h"

static void add_row(struct table *table, const struct context_summary *context)
{
	const struct drawing *drawing = context->drawing;
	const struct spread *time = &context->frame_time;

	table_row(table, ROW_PLAIN);
	table_cell(table, "%s", context->name);
	table_cell(table, "%llu", context->frames);
	table_real(table, 1, drawing->hz, drawing->hz);
	table_real(table, 0, drawing->hitch_count, drawing->due != DUE_NONE);
	table_real(table, 2, to_ms(time->p50), time->count);
	table_real(table, 2, to_ms(time->p90), time->count);
	table_real(table, 2, to_ms(time->p99), time->count);
	table_real(table, 2, to_ms(time->worst), time->count);
	table_ms(table, context->frame_gpu.mean, context->frame_gpu.count);
	table_real(table, 3, context->frame_cycles.mean / 1e6, context->frame_cycles.count);
}

static void say_rate(const struct page *page, const struct summary *summary)
{
	const struct pacing *pacing = &summary->pacing;

	if (summary->options.pacing.hz)
		page_say(page, STYLE_PLAIN, "The display refreshes at %g Hz, as --hz says.",
			 summary->options.pacing.hz);
	else if (pacing->refresh_hz)
		page_say(page, STYLE_PLAIN, "The display refreshes at %.1f Hz, going by %s.",
			 pacing->refresh_hz, frame_due_phrases[pacing->rate_from]);
	else
		page_say(page, STYLE_PLAIN, "The display's rate is unknown; --hz gives it.");
}

static void say_evidence(const struct page *page, const struct context_summary *context)
{
	const struct drawing *drawing = context->drawing;
	const char *role = drawing->is_compositor ? ", taken to be the compositor" : "";

	if (drawing->due == DUE_NONE)
		page_say(page, STYLE_ITEM, "%s%s: frames from %s. With no steady rate, none was due.",
			 context->name, role, frame_ends_phrases[drawing->ends]);
	else
		page_say(page, STYLE_ITEM, "%s%s: frames from %s; deadlines from %s.", context->name,
			 role, frame_ends_phrases[drawing->ends], frame_due_phrases[drawing->due]);
}

void section_frames(const struct page *page, const struct summary *summary)
{
	static const char *const titles[] = {
		"", "frames", "Hz", "hitches", "p50", "p90", "p99", "worst", "GPU ms", "Mcycles", NULL
	};
	struct table table = {};
	size_t frameless = 0;

	if (!summary->context_count)
		return;
	table_header(&table, titles);
	for (size_t i = 0; i < summary->context_count; i++) {
		if (summary->contexts[i].frames)
			add_row(&table, &summary->contexts[i]);
		else
			frameless++;
	}

	page_say(page, STYLE_HEADING, "Frames");
	say_rate(page, summary);
	if (frameless < summary->context_count) {
		page_table(page, &table);
		page_say(page, STYLE_NOTE,
			 "p50 to worst are frame times, in ms from one frame's end to the next. GPU time and millions of GPU cycles are means for a frame.");
	} else {
		table_free(&table);
	}
	if (frameless)
		page_say(page, STYLE_ITEM,
			 "No frames were found in %zu context%s. If one does draw, --frame-gap can say where its frames end.",
			 frameless, plural(frameless, "s"));
}

void section_evidence(const struct page *page, const struct summary *summary)
{
	bool headed = false;

	for (size_t i = 0; i < summary->context_count; i++) {
		if (!summary->contexts[i].frames)
			continue;
		if (!headed)
			page_say(page, STYLE_HEADING, "How frames were judged");
		headed = true;
		say_evidence(page, &summary->contexts[i]);
	}
}

static void say_hitch(const struct page *page, const struct context_summary *context,
		      const struct hitch *hitch, u64 origin)
{
	u64 from = min_t(u64, context->drawing->frames[hitch->frame].span.from, hitch->span.from);
	struct hitch_card card = { .row = context->context->row,
				   .span = { elapsed(origin, from),
					     elapsed(origin, hitch->span.to) } };
	char *sentence = hitch_sentence(hitch);

	page_append(&card.text, "%s (%s).", sentence, cause_names[hitch->reasons->cause]);
	for (size_t i = 1; i < hitch->reason_count; i++)
		page_append(&card.text, " Also, %s (%s).", hitch->reasons[i].sentence,
			    cause_names[hitch->reasons[i].cause]);
	page->hitch(page->file, &card);
	free(card.text);
	free(sentence);
}

static void say_causes(const struct page *page, const struct context_summary *context)
{
	char *causes = NULL;

	for (int cause = 0; cause < CAUSES; cause++)
		if (context->hitches_by_cause[cause])
			page_append(&causes, "%s%llu %s", causes ? ", " : "",
				    context->hitches_by_cause[cause], cause_names[cause]);
	page_say(page, STYLE_PLAIN, "By main cause: %s.", causes);
	free(causes);
}

void section_hitches(const struct page *page, const struct summary *summary)
{
	for (size_t i = 0; i < summary->context_count; i++) {
		const struct context_summary *context = &summary->contexts[i];
		size_t count = context->drawing->hitch_count;

		if (!count)
			continue;
		page_say(page, STYLE_HEADING, "Hitches of %s: %zu, with %llu refresh%s missed",
			 context->name, count, context->missed, plural(context->missed, "es"));
		if (count > 1)
			say_causes(page, context);
		for (size_t j = 0; j < context->worst_count; j++)
			say_hitch(page, context, context->worst_hitches[j],
				  summary->timeline->extent.from);
		if (context->worst_count < count)
			page_say(page, STYLE_NOTE, "Only the worst %zu; --late all lists them all.",
				 context->worst_count);
	}
	if (summary->hitches && summary->pacing.advice)
		page_say(page, STYLE_PLAIN, "%s", summary->pacing.advice);
}
