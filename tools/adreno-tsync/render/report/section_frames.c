// SPDX-License-Identifier: GPL-2.0
/* What people saw: each app's frames, and the hitches with their causes */
#include "analysis/frames/evidence.h"
#include "analysis/frames/rhythm.h"
#include "analysis/headline.h"
#include "render/report/sections.h"

/* The JSON has any further changes of the display's rate. */
#define SAID_RATES 6

static void add_row(struct table *table, const struct context_summary *context)
{
	const struct spread *time = &context->frame_time;
	double hz = drawing_main(context->drawing)->hz;

	table_row(table, ROW_PLAIN);
	table_cell(table, "%s", context->name);
	table_cell(table, "%llu", context->frames);
	table_real(table, 1, hz, hz);
	table_real(table, 0, context->hitch_count, context->judged);
	table_real(table, 2, to_ms(time->p50), time->count);
	table_real(table, 2, to_ms(time->p90), time->count);
	table_real(table, 2, to_ms(time->p99), time->count);
	table_real(table, 2, to_ms(time->worst), time->count);
	table_ms(table, context->frame_gpu.mean, context->frame_gpu.count);
	table_real(table, 3, context->frame_cycles.mean / 1e6, context->frame_cycles.count);
}

static void say_rate(const struct page *page, const struct summary *summary)
{
	const struct rates *rates = &summary->pacing.display.rates;
	char *text = NULL;

	if (summary->options.pacing.hz) {
		page_say(page, STYLE_PLAIN, "The display refreshes at %g Hz, as --hz says.",
			 summary->options.pacing.hz);
		return;
	}
	if (!summary->pacing.refresh_hz) {
		page_say(page, STYLE_PLAIN, "The display's rate is unknown; --hz gives it.");
		return;
	}
	for (size_t i = 0; i < rates->count && i < SAID_RATES; i++) {
		page_append(&text, "%s%.1f Hz", i ? ", then " : "", NSEC_PER_SEC / rates->all[i].period_ns);
		if (i)
			page_append(&text, " from %.3f s", to_seconds(rates->all[i].from_ns));
	}
	page_say(page, STYLE_PLAIN, "The display refreshes at %s%s, going by %s.", text,
		 rates->count > SAID_RATES ? " and so on" : "", due_names[rates->from].phrase);
	free(text);
}

static void say_evidence(const struct page *page, const struct context_summary *context,
			 const struct surface *surface)
{
	char *text = NULL;

	page_append(&text, "%s", context->name);
	if (surface->name)
		page_append(&text, ", '%s'", surface->name);
	page_append(&text, "%s: %s from %s", surface->is_compositor ? ", taken to be the compositor" : "",
		    surface_computes(surface) ? "iterations" : "frames", ends_names[surface->ends].phrase);
	if (surface->unjudged)
		page_append(&text, ". None was judged: %s", unjudged_names[surface->unjudged].phrase);
	else
		page_append(&text, "; %s %s; wanted %s; GPU's end %s",
			    due_is_recorded(surface->due) ? "shown as recorded by" : "deadlines from",
			    due_names[surface->due].phrase, wanted_names[surface->wanted].phrase,
			    gpu_end_names[surface->gpu_end].phrase);
	page_say(page, STYLE_ITEM, "%s.", text);
	free(text);
}

void section_frames(const struct page *page, const struct summary *summary)
{
	static const char *const titles[] = {
		"", "frames", "Hz", "hitches", "p50", "p90", "p99", "worst", "GPU ms", "Mcycles", NULL
	};
	struct table table = {};
	size_t frameless = 0, drawing = 0;

	table_header(&table, titles);
	for (size_t i = 0; i < summary->context_count; i++) {
		if (surface_computes(drawing_main(summary->contexts[i].drawing)))
			continue;
		drawing++;
		if (summary->contexts[i].frames)
			add_row(&table, &summary->contexts[i]);
		else
			frameless++;
	}

	if (drawing) {
		page_say(page, STYLE_HEADING, "Frames");
		say_rate(page, summary);
	}
	if (frameless < drawing) {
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
		const struct surfaces *surfaces = &summary->contexts[i].drawing->surfaces;

		if (!summary->contexts[i].frames)
			continue;
		if (!headed)
			page_say(page, STYLE_HEADING, "How frames were judged");
		headed = true;
		for (size_t j = 0; j < surfaces->count; j++)
			say_evidence(page, &summary->contexts[i], surfaces->all[j]);
	}
}

static void say_hitch(const struct page *page, const struct context_summary *context,
		      const struct hitch *hitch, u64 origin)
{
	const struct frame *frame = &context->drawing->frames[hitch->frame];
	struct hitch_card card = { .kind = CARD_HITCH, .row = context->context->row,
				   .origin = origin, .span = hitch->span, .hitch = hitch,
				   .drawing = context->drawing };
	char *sentence = hitch_sentence(hitch);

	page_append(&card.text, "%s (%s).", sentence, cause_table[hitch->reasons->cause].name);
	for (size_t i = 1; i < hitch->reason_count; i++)
		page_append(&card.text, " Also, %s (%s).", hitch->reasons[i].sentence,
			    cause_table[hitch->reasons[i].cause].name);
	if (hitch->doubt)
		page_append(&card.text, " Cannot tell %s.", doubt_names[hitch->doubt].phrase);
	if (context->drawing->surfaces.count > 1 && frame->surface->name)
		page_append(&card.text, " In '%s'.", frame->surface->name);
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
				    context->hitches_by_cause[cause], cause_table[cause].name);
	page_say(page, STYLE_PLAIN, "By main cause: %s.", causes);
	free(causes);
}

/* Once for each cause that is some hitch's main one */
static void say_advice(const struct page *page, const struct summary *summary)
{
	page_say(page, STYLE_HEADING, "What to do");
	for (int cause = 0; cause < CAUSES; cause++) {
		u64 count = 0;

		for (size_t i = 0; i < summary->context_count; i++)
			count += summary->contexts[i].hitches_by_cause[cause];
		if (count)
			page_say(page, STYLE_ITEM, "%s: %s", cause_table[cause].name,
				 cause_table[cause].advice);
	}
	if (summary->pacing.advice)
		page_say(page, STYLE_PLAIN, "%s", summary->pacing.advice);
}

static int by_length(const void *first, const void *second)
{
	const struct pause *a = first, *b = second;

	return ORDER(a->is_rest, b->is_rest) ?: ORDER(span_length(b->span), span_length(a->span)) ?:
	       ORDER(a->span.from, b->span.from);
}

static void say_pause(const struct page *page, const struct context_summary *context,
		      const struct pause *pause, u64 origin)
{
	struct hitch_card card = { .kind = CARD_PAUSE, .row = context->context->row,
				   .origin = origin, .span = pause->span };
	char *why = pause_why(pause);

	page_append(&card.text, "No frame for %.3f s from %.3f s: %s.",
		    to_seconds(span_length(pause->span)), to_seconds(pause->span.from), why);
	page->hitch(page->file, &card);
	free(card.text);
	free(why);
}

static void say_pauses(const struct page *page, const struct summary *summary)
{
	for_each_in(context, summary->contexts, summary->context_count) {
		size_t count = context->drawing->pause_count;
		size_t listed = page_listed(page, summary, count);
		struct pause *pauses = xcalloc(count, sizeof(*pauses));

		if (count)
			page_say(page, STYLE_HEADING, "Pauses of %s: %zu", context->name, count);
		for (size_t i = 0; i < count; i++)
			pauses[i] = context->drawing->pauses[i];
		SORT(pauses, count, by_length);
		for_each_in(pause, pauses, listed)
			say_pause(page, context, pause, summary->timeline->extent.from);
		page_say_cut(page, "longest", listed, count);
		free(pauses);
	}
}

void section_hitches(const struct page *page, const struct summary *summary)
{
	for (size_t i = 0; i < summary->context_count; i++) {
		const struct context_summary *context = &summary->contexts[i];
		size_t count = context->hitch_count, listed = page_listed(page, summary, count);

		if (!count)
			continue;
		page_say(page, STYLE_HEADING, "Hitches of %s: %zu, with %llu refresh%s missed",
			 context->name, count, context->missed, plural(context->missed, "es"));
		if (count > 1)
			say_causes(page, context);
		if (context->hitch_period_ns)
			page_say(page, STYLE_PLAIN, "They come every %.2f s: look for a timer or a periodic job.",
				 to_seconds(context->hitch_period_ns));
		for_each_in(hitch, context->worst_hitches, listed)
			say_hitch(page, context, *hitch, summary->timeline->extent.from);
		page_say_cut(page, "worst", listed, count);
	}
	if (summary->hitches)
		say_advice(page, summary);
	say_pauses(page, summary);
}
